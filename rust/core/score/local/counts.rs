//! The few-valued variables, as a table of categories of their own.

use crate::basis::Basis;
use crate::data::Moments;
use crate::graph::Parents;
use crate::run::Run;
use crate::score::discrete::{Categories, Criterion, Discrete};
use crate::score::experiments::Experiments;
use crate::score::{Penalties, Score};

const JUDGED_RELATIONS: usize = 2;
/// On ratings cut from normal variables, a line and a table agree more closely than this ratio.
const MISJUDGED: f64 = 1.15;

pub struct Counts {
    pub score: Discrete,
    /// The variable of each of its columns.
    pub members: Vec<usize>,
    /// Each variable's column and number of values, if it has few.
    pub places: Vec<Option<(usize, usize)>>,
}

impl Counts {
    /// Of these variables, in ascending order, on all rows or on some. Edges cost nothing here.
    /// `None` after Ctrl-C.
    pub fn new(basis: Basis, members: Vec<usize>, rows: Option<&[usize]>, run: &Run) -> Option<Self> {
        let data = basis.data;
        let (mut codes, mut levels, mut places) = (Vec::new(), Vec::new(), vec![None; data.variables()]);
        let all: Vec<usize> = if rows.is_none() { (0..data.rows()).collect() } else { Vec::new() };
        for (column, &member) in members.iter().enumerate() {
            let count = match (data.codes_of(member).zip(data.levels_of(member)), rows) {
                (Some((own, count)), None) => {
                    codes.extend_from_slice(own);
                    count
                }
                _ => encode(&data.gather(member, rows.unwrap_or(&all)), &mut codes),
            };
            levels.push(count);
            places[member] = Some((column, count));
        }
        let column_of = |&target: &i64| Some(places[usize::try_from(target).ok()?]?.0 as i64);
        let targets =
            data.targets.iter().filter(|_| rows.is_none()).map(|target| column_of(target).unwrap_or(-1));
        let experiments = Experiments::new(&targets.collect::<Vec<_>>(), members.len());
        let free = Penalties { penalty: 1.0, per_edge: 0.0 };
        let score =
            Discrete::new(Categories::new(&codes, &levels, run)?, &experiments, Criterion::Growing, free);
        Some(Self { score, members, places })
    }

    /// Whether a line misjudges one of a number's strongest relations to other few-valued variables: it finds
    /// much less than their table does, or claims much more than the table or the entropy can hold. Its values are then codes.
    pub fn has_no_order(&self, variable: usize, lines: &Moments, per_parameter: f64) -> bool {
        let (mut found, Some((column, levels))) = (Vec::new(), self.places[variable]) else { return false };
        let mut scorer = self.score.scorer();
        scorer.candidates(column, &[], &mut found);
        let entropy = -scorer.family(column, &[]);
        found.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        found.iter().take(JUDGED_RELATIONS).any(|candidate| {
            let partner = self.members[candidate.node as usize];
            let parameters = (levels - 1) * (self.places[partner].map_or(1, |place| place.1) - 1);
            let line = -lines.rows() / 2.0 * (-lines.correlations_of(variable)[partner].powi(2)).ln_1p();
            let (table, slack) = (f64::from(candidate.gain), per_parameter * parameters as f64);
            table > MISJUDGED * line + 2.0 * per_parameter
                || line > MISJUDGED * (table + slack)
                || line > entropy / 2.0
        })
    }

    pub fn columns(&self, variables: &[usize]) -> Parents {
        variables.iter().filter_map(|&variable| Some(self.places[variable]?.0)).collect()
    }

    pub fn cells(&self, child: usize, parents: &[usize]) -> f64 {
        parents.iter().chain([&child]).filter_map(|&member| Some(self.places[member]?.1 as f64)).product()
    }
}

/// Appends codes in the order in which the values first appear, and gives their number.
fn encode(values: &[f64], codes: &mut Vec<i16>) -> usize {
    let mut seen: Vec<f64> = Vec::new();
    codes.extend(values.iter().map(|value| {
        let known = seen
            .iter()
            .enumerate()
            .fold(0, |code, (place, other)| code + (place + 1) * usize::from(other == value));
        if known == 0 {
            seen.push(*value);
        }
        (if known == 0 { seen.len() } else { known }) as i16 - 1
    }));
    seen.len()
}
