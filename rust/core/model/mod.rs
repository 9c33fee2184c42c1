//! A fitted model of a column given its parents.

mod gaussian;
mod least_squares;
mod logistic;
mod table;

pub use gaussian::Gaussian;
pub use least_squares::LeastSquares;
pub use logistic::Logistic;
pub use table::ProbabilityTable;

use rand::RngExt;

use crate::basis::{Feature, Scale, Term};
use crate::data::Dataset;
use crate::graph::Parents;
use crate::run::Rng;

/// The model that a score chose for a family, without its parameters.
#[derive(Clone, Debug)]
pub struct Form {
    pub noise: Noise,
    /// On which a number is regressed.
    pub scale: Scale,
    pub terms: Vec<Term>,
    /// Terms that the rows hint at, but that did not pay. A test of an edge adjusts for them too.
    pub spare: Vec<Term>,
    /// The parents whose worth was judged by a table of counts.
    pub tabled: Parents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noise {
    Gaussian,
    Logistic,
    Table,
}

impl Form {
    /// A regression of `response`, which is the child's line on some scale.
    pub fn regression(noise: Noise, response: &Term, terms: impl Iterator<Item = Term>) -> Self {
        let scale = if let Feature::Scaled(scale) = response.0[0].1 { scale } else { Scale::IDENTITY };
        Self { noise, scale, terms: terms.collect(), spare: Vec::new(), tabled: Parents::new() }
    }

    /// Without the other parents.
    pub fn among(&self, parents: &[usize]) -> Self {
        let terms = self
            .terms
            .iter()
            .filter(|term| term.0.iter().all(|factor| parents.contains(&factor.0)))
            .cloned()
            .collect();
        Self {
            terms,
            spare: Vec::new(),
            tabled: self.tabled.iter().copied().filter(|other| parents.contains(other)).collect(),
            ..*self
        }
    }

    pub fn table(parents: &[usize]) -> Self {
        Self {
            noise: Noise::Table,
            scale: Scale::IDENTITY,
            terms: Vec::new(),
            spare: Vec::new(),
            tabled: Parents::from_slice(parents),
        }
    }
}

/// Plain data. Its methods read the parents, and the child where they need it, from the rows of any table
/// with the same variables.
#[derive(Clone, Debug)]
pub struct Mechanism {
    pub child: usize,
    pub parents: Vec<usize>,
    pub law: Law,
}

#[derive(Clone, Debug)]
pub enum Law {
    Gaussian(Gaussian),
    /// The child takes one of a few `values`, which ascend.
    Discrete {
        values: Vec<f64>,
        chances: Chances,
    },
}

#[derive(Clone, Debug)]
pub enum Chances {
    Logistic(Logistic),
    Table(ProbabilityTable),
}

impl Mechanism {
    /// By maximum likelihood on these rows.
    pub fn fit(form: Form, child: usize, parents: &[usize], data: &Dataset, rows: &[usize]) -> Self {
        let observed = data.gather(child, rows);
        let discrete = |fit: &dyn Fn(&[usize], usize) -> Chances| {
            let mut values = observed.clone();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            let levels: Vec<usize> =
                observed.iter().map(|&value| values.partition_point(|&v| v < value)).collect();
            Law::Discrete { chances: fit(&levels, values.len()), values }
        };
        let Form { noise, scale, terms, .. } = form;
        let law = match noise {
            Noise::Gaussian => Law::Gaussian(Gaussian::fit(scale, terms, observed, data, rows)),
            Noise::Logistic => discrete(&|levels, count| {
                Chances::Logistic(Logistic::fit(terms.clone(), levels, count, data, rows))
            }),
            Noise::Table => discrete(&|levels, count| {
                Chances::Table(ProbabilityTable::fit(parents, levels, count, data, rows))
            }),
        };
        Self { child, parents: parents.to_vec(), law }
    }

    /// In the child's own units. A value that a discrete child never took has density zero.
    pub fn log_density(&self, data: &Dataset, rows: &[usize]) -> Vec<f64> {
        let observed = data.gather(self.child, rows);
        match &self.law {
            Law::Gaussian(law) => law.log_density(observed, data, rows),
            Law::Discrete { values, .. } => {
                let chances = self.predict(data, rows);
                let of_row = |(row, value): (usize, &f64)| {
                    values
                        .iter()
                        .position(|known| known == value)
                        .map_or(0.0, |level| chances[level][row])
                        .ln()
                };
                observed.iter().enumerate().map(of_row).collect()
            }
        }
    }

    /// One column of standardised noise or, for a discrete child, each value's indicator less its probability.
    pub fn residuals(&self, data: &Dataset, rows: &[usize]) -> Vec<Vec<f64>> {
        let observed = data.gather(self.child, rows);
        match &self.law {
            Law::Gaussian(law) => vec![law.residuals(observed, data, rows)],
            Law::Discrete { values, .. } => {
                let of_value = |(value, chances): (&f64, Vec<f64>)| {
                    observed
                        .iter()
                        .zip(chances)
                        .map(|(seen, chance)| f64::from(seen == value) - chance)
                        .collect()
                };
                values.iter().zip(self.predict(data, rows)).map(of_value).collect()
            }
        }
    }

    /// One column with the child's median or, for a discrete child, a column with each value's probability.
    pub fn predict(&self, data: &Dataset, rows: &[usize]) -> Vec<Vec<f64>> {
        match &self.law {
            Law::Gaussian(law) => vec![law.with_noise(|| 0.0, data, rows)],
            Law::Discrete { chances: Chances::Logistic(law), .. } => law.probabilities(data, rows),
            Law::Discrete { chances: Chances::Table(law), .. } => {
                law.probabilities(&self.parents, data, rows)
            }
        }
    }

    pub fn sample(&self, data: &Dataset, rows: &[usize], rng: &mut Rng) -> Vec<f64> {
        match &self.law {
            Law::Gaussian(law) => law.with_noise(|| rng.sample(rand_distr::StandardNormal), data, rows),
            Law::Discrete { values, .. } => {
                let chances = self.predict(data, rows);
                let draw = |row: usize| {
                    let mut rest: f64 = rng.random();
                    let is_reached = |chances: &Vec<f64>| {
                        rest -= chances[row];
                        rest < 0.0
                    };
                    values.get(chances.iter().position(is_reached).unwrap_or(0)).copied().unwrap_or(f64::NAN)
                };
                (0..rows.len()).map(draw).collect()
            }
        }
    }
}
