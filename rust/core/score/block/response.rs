//! The ways in which a child can be modelled, and what a regression is worth under each.

use std::f64::consts::TAU;
use std::ops::Range;

use super::Model;
use super::design::Design;
use crate::basis::Feature;
use crate::basis::Scale;
use crate::data::Dataset;

/// The estimate of information is a few percent out, and must never beat a true likelihood by that alone.
const CAUTION: f64 = 0.85;

/// One way to model a child. A family scores the best of its child's responses.
pub struct Response {
    pub columns: Range<usize>,
    /// Whether numbers may enter as curves.
    pub bends: bool,
    /// The charge for one more column of a parent.
    pub per_column: f64,
    rows: f64,
    constant: f64,
    fit: Fit,
}

enum Fit {
    /// Normal noise, with a variance no smaller than this share.
    Normal { floor: f64 },
    /// Noise of variance 1, where the whole column has this sum of squares.
    UnitNoise { spread: f64 },
    /// Indicators taken as normal, which is Wilks's test.
    Indicators(Vec<Indicator>),
    /// An estimate of the information about each indicator, for curves and for families too large for the rows.
    Information(Vec<Indicator>),
}

/// One level against all the later ones.
#[derive(Clone)]
struct Indicator {
    /// Its unexplained share without parents.
    alone: f64,
    /// The share that amounts to too few rows for the normal approximation.
    floor: f64,
    entropy: f64,
}

/// What all the responses of a child have in common.
pub struct Child<'a> {
    pub variable: usize,
    /// The rows that do not count, in ascending order.
    pub omitted: &'a [usize],
    /// What a row is worth: less than 1 where cells were filled in.
    pub weight: f64,
    pub penalty: f64,
}

impl Response {
    pub fn all(child: &Child, source: &Dataset, design: &Design, spreads: &[f64], model: Model) -> Vec<Self> {
        let kept = (source.rows() - child.omitted.len()) as f64;
        let rows = kept * child.weight;
        if rows < 3.0 {
            return Vec::new();
        }
        let per_parameter = child.penalty * rows.ln() / 2.0;
        let is_curved = matches!(model, Model::Curved(_));
        let mut omitted = child.omitted.iter().peekable();
        let values = (0..source.rows())
            .filter(move |row| omitted.next_if_eq(&row).is_none())
            .map(|row| source.get(row, child.variable));
        let response = |columns: Range<usize>, bends, constant, fit| Self {
            per_column: per_parameter * columns.len() as f64,
            columns,
            bends,
            rows,
            constant,
            fit,
        };
        let Some(scales) = design.scales.get(child.variable) else {
            let columns = design.blocks[child.variable].clone();
            let mut counts = vec![0.0; source.levels[child.variable - design.scales.len()]];
            values.for_each(|code| counts[code as usize] += 1.0);
            let indicators = indicators(&design.columns[columns.clone()], &spreads[columns.clone()], &counts);
            let alone = -indicators.iter().map(|level| rows * level.entropy + per_parameter).sum::<f64>();
            let start = indicators.iter().map(|level| level.log_variance(level.alone)).sum::<f64>();
            let straight = Fit::Indicators(indicators.clone());
            return vec![
                response(columns.clone(), false, alone + rows / 2.0 * start, straight),
                response(columns, is_curved, alone, Fit::Information(indicators)),
            ];
        };
        let on_scale = |&(column, scale): &(usize, Scale)| {
            let spread = spreads[column].max(f64::MIN_POSITIVE);
            let log_slope = scale.mean_log_slope(values.clone());
            if model == Model::LeastSquares {
                let spread = spread * (-2.0 * log_slope).exp() * child.weight;
                return response(column..column + 1, false, 0.0, Fit::UnitNoise { spread });
            }
            let constant = rows * (log_slope - ((TAU * spread / kept).ln() + 1.0) / 2.0);
            let floor = if is_curved { 1e-8 } else { 1e-13 };
            let parameters = if scale.tames() { 4.0 } else { 2.0 };
            response(column..column + 1, true, constant - parameters * per_parameter, Fit::Normal { floor })
        };
        scales.iter().map(on_scale).collect()
    }

    /// The score before any charge for parents. `unexplained` has the share of each response column
    /// that is left by the parents and the response columns before it.
    #[inline(always)]
    pub fn value(&self, unexplained: &[f64]) -> f64 {
        let sum = |levels: &[Indicator], term: fn(&Indicator, f64) -> f64| {
            levels.iter().zip(unexplained).map(|(level, &share)| term(level, share)).sum::<f64>()
        };
        self.constant
            + match &self.fit {
                Fit::Normal { floor } => -self.rows / 2.0 * unexplained[0].max(*floor).ln(),
                Fit::UnitNoise { spread } => -spread / 2.0 * unexplained[0].max(0.0),
                Fit::Indicators(levels) => -self.rows / 2.0 * sum(levels, Indicator::log_variance),
                Fit::Information(levels) => CAUTION * self.rows * sum(levels, Indicator::information),
            }
    }

    /// The least share of a number that a parent must explain to gain `gain`, where `left` is unexplained.
    #[inline(always)]
    pub fn least_explained(&self, left: f64, gain: f64) -> f64 {
        match self.fit {
            Fit::Normal { .. } => left * gain / (self.rows / 2.0 + gain),
            Fit::UnitNoise { spread } => 2.0 * gain / spread,
            _ => 0.0,
        }
    }

    /// Wilks's ratio can exceed any likelihood of a category, by more with every row. It finds candidates
    /// well, but as a score it would be exploited with false edges.
    pub fn only_proposes(&self) -> bool {
        matches!(self.fit, Fit::Indicators(_))
    }

    /// The most columns that curves may bring a regression to.
    pub fn most_columns(&self) -> usize {
        (self.rows / 5.0) as usize
    }
}

impl Indicator {
    fn log_variance(&self, unexplained: f64) -> f64 {
        (unexplained * unexplained + self.floor * self.floor).ln() / 2.0
    }

    /// Rises as half the explained share at first, and reaches the entropy when all is explained.
    fn information(&self, unexplained: f64) -> f64 {
        let explained = (1.0 - unexplained / self.alone.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        self.entropy.min(0.5) * explained + (self.entropy - 0.5).max(0.0) * explained * explained
    }
}

fn indicators(columns: &[(usize, Feature)], spreads: &[f64], counts: &[f64]) -> Vec<Indicator> {
    let rows: f64 = counts.iter().sum();
    let mut later = rows;
    let indicator = |((_, feature), spread): (&(usize, Feature), &f64)| {
        let Feature::Level(level) = *feature else { unreachable!("a category has only indicators") };
        let (count, among) = (counts[level as usize], later.max(1.0));
        later -= count;
        let surprise = |part: f64| if part > 0.0 { part * (among / part).ln() } else { 0.0 };
        let entropy = (surprise(count) + surprise(later)) / rows;
        Indicator { alone: count * later / among / spread, floor: rows.sqrt() / spread, entropy }
    };
    columns.iter().zip(spreads).map(indicator).collect()
}
