//! What the shape of the noise says of an edge's direction, given the other parents of its two ends.

use super::columns::Shape;
use super::discrete::{self, shared_noise};
use super::sample::{Description, Fit, LOG_LEVEL, Sample};
use crate::basis::Basis;
use crate::graph::{Arrow, Parents};
use crate::knowledge::Knowledge;
use crate::score::FamilyModel;

/// With fewer rows for each term, a noise has no shape to speak of.
const ROWS_PER_TERM: usize = 10;
/// A value that stands out by this share of the rows, and by more than chance, has no density.
const SPIKE: f64 = 0.03;
/// A line that leaves less than this share of a standard deviation leaves only rounding.
const COPY: f64 = 1e-7;

/// Evidence is a log-likelihood ratio, and positive for the direction asked about.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    /// By additive noise, or by a noise of varying scale where only that fits.
    pub evidence: f64,
    /// Of the test that the better direction's model holds.
    pub log_p: f64,
    pub model: Model,
    /// By the shapes of the noises of straight lines alone, for each row.
    pub by_lines: f64,
    /// What a line with normal noise prefers: not zero where a turn makes or breaks a collider.
    pub gaussian: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Model {
    #[default]
    None,
    Additive,
    Scaled,
    /// A few-valued variable and a number that is normal with it or without it.
    Mixed,
    Discrete,
}

impl Verdict {
    pub fn holds(&self) -> bool {
        self.model != Model::None && self.log_p > LOG_LEVEL
    }
}

pub struct NoiseModels<'a> {
    /// For the families without imputed or set cells.
    shared: Sample<'a>,
    shapes: &'a [Shape],
    most_rows: usize,
    is_target: Vec<bool>,
}

impl<'a> NoiseModels<'a> {
    pub fn new(
        basis: Basis<'a>,
        score: &'a dyn FamilyModel,
        shapes: &'a [Shape],
        has_ties: &'a [bool],
        most_rows: usize,
    ) -> Self {
        let mut is_target = vec![false; shapes.len()];
        basis
            .data
            .targets
            .iter()
            .filter(|&&target| target >= 0)
            .for_each(|&target| is_target[target as usize] = true);
        let rows = crate::data::spread_rows(basis.data.rows(), most_rows);
        Self { shared: Sample::new(basis, score, rows, has_ties), shapes, most_rows, is_target }
    }

    /// Whether knowledge or an experiment directs the edge, so that its noise has no say.
    pub fn is_fixed(&self, (parent, child): Arrow, knowledge: &Knowledge) -> bool {
        knowledge.directs(parent, child) || self.is_target[parent] || self.is_target[child]
    }

    pub fn is_few_valued(&self, variable: usize) -> bool {
        self.shapes[variable].is_few_valued
    }

    fn has_density(&self, variable: usize) -> bool {
        let Shape { is_few_valued, spike, mode, rows, .. } = self.shapes[variable];
        !is_few_valued && spike < SPIKE + 3.0 * (mode / rows).sqrt()
    }

    /// Whether every row counts for the families of `children` among `others`.
    pub fn is_whole(&self, children: &[usize], others: &[usize]) -> bool {
        children.iter().chain(others).all(|&member| self.shared.basis.data.imputed_of(member).is_none())
            && children.iter().all(|&child| !self.is_target[child])
    }

    /// On the rows that count for the families of `children` among `others`, if they are enough.
    pub fn on_rows<T>(
        &self,
        children: &[usize],
        others: &[usize],
        work: impl FnOnce(&Sample) -> T,
    ) -> Option<T> {
        let Sample { basis, score, has_ties, .. } = self.shared;
        let own = (!self.is_whole(children, others)).then(|| {
            Sample::new(basis, score, basis.data.family_rows(children, others, self.most_rows), has_ties)
        });
        let sample = own.as_ref().unwrap_or(&self.shared);
        (sample.rows.len() >= ROWS_PER_TERM * (3 + others.len() / 2)).then(|| work(sample))
    }

    /// `None` unless the child has a density.
    pub fn describe(&self, child: usize, parents: &[usize]) -> Option<Description> {
        self.has_density(child)
            .then(|| self.on_rows(&[child], parents, |sample| sample.describe(child, parents)))?
    }

    /// `above` and `below` are the other parents of the arrow's two ends.
    pub fn weigh(&self, (parent, child): Arrow, above: &[usize], below: &[usize]) -> Verdict {
        let weigh = |sample: &Sample| match (self.has_density(parent), self.has_density(child)) {
            (true, true) => between_numbers(sample, (parent, child), above, below),
            (false, true) if self.is_few_valued(parent) => into_number(sample, (parent, child), below),
            (true, false) if self.is_few_valued(child) => {
                let back = into_number(sample, (child, parent), above);
                Verdict { evidence: -back.evidence, ..back }
            }
            _ if self.is_few_valued(parent) && self.is_few_valued(child) => {
                let few = |others: &[usize]| {
                    others.iter().copied().filter(|&other| self.is_few_valued(other)).collect::<Parents>()
                };
                let fit = |child, others, parent| {
                    shared_noise(sample.basis.data, child, &with(&few(others), parent), &sample.rows)
                };
                let (forward, backward) = (fit(child, below, parent), fit(parent, above, child));
                let evidence = discrete::evidence(forward, backward) - discrete::evidence(backward, forward);
                Verdict { evidence, model: Model::Discrete, ..Verdict::default() }
            }
            _ => Verdict::default(),
        };
        self.on_rows(&[parent, child], &[above, below].concat(), weigh).unwrap_or_default()
    }
}

pub fn with(set: &[usize], node: usize) -> Parents {
    let mut grown = Parents::from_slice(set);
    grown.insert(set.partition_point(|&member| member < node), node);
    grown
}

fn between_numbers(sample: &Sample, (parent, child): Arrow, above: &[usize], below: &[usize]) -> Verdict {
    let forward = [sample.describe(child, &with(below, parent)), sample.describe(parent, above)];
    let backward = [sample.describe(parent, &with(above, child)), sample.describe(child, below)];
    if forward[0].gaussian > -(sample.rows.len() as f64) * COPY.ln() {
        return Verdict::default();
    }
    let lead = |part: &dyn Fn(&Description) -> f64| {
        forward.iter().map(part).sum::<f64>() - backward.iter().map(part).sum::<f64>()
    };
    let by = |model: Model, fit: fn(&Description) -> Fit| {
        let evidence = lead(&|description| fit(description).gain);
        let log_p = fit(if evidence >= 0.0 { &forward[0] } else { &backward[0] }).log_p;
        let by_lines = lead(&|description| description.line_shape) / sample.rows.len() as f64;
        Verdict { evidence, log_p, model, by_lines, gaussian: lead(&|description| description.gaussian) }
    };
    // The richer model only where it does better: a line with uniform noise, read backwards, fits it.
    let (additive, scaled) = (by(Model::Additive, |own| own.additive), by(Model::Scaled, |own| own.scaled));
    let best = |fit: fn(&Description) -> Fit| {
        let total =
            |side: &[Description; 2]| side.iter().map(|own| own.gaussian + fit(own).gain).sum::<f64>();
        total(&forward).max(total(&backward))
    };
    let is_enough = additive.holds() && (additive.evidence * scaled.evidence > 0.0 || !scaled.holds());
    if is_enough || best(|own| own.scaled) <= best(|own| own.additive) { additive } else { scaled }
}

/// Shifts of a normal noise make a mixture, and cutting a normal cause into classes leaves none normal.
fn into_number(sample: &Sample, (parent, child): Arrow, others: &[usize]) -> Verdict {
    let [within, overall] =
        [&with(others, parent)[..], others].map(|parents| sample.describe(child, parents).least_shape);
    Verdict {
        evidence: overall - within,
        log_p: -within.min(overall),
        model: Model::Mixed,
        ..Verdict::default()
    }
}
