//! The formulas. Each score of a family with counts N(j, k), for parents' configuration j and child's level
//! k, is Σ cell(N(j, k)) - Σ configuration(N(j)) - complexity.

use super::log_gamma::Shape;
use super::observational::Observational;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    /// The marginal likelihood under uniform priors (Cooper and Herskovits 1992).
    K2,
    /// The marginal likelihood when each table shares this many imaginary rows (Heckerman et al. 1995).
    BDeu {
        sample_size: f64,
    },
    /// The quotient of two marginal likelihoods, the family's and the parents', each as in BDeu but with
    /// imaginary rows that grow with its table: see [`growing_sample_size`].
    Growing,
    Bic,
    /// The quotient normalised maximum likelihood (Silander et al. 2018).
    Qnml,
}

/// The size of a family's table, counting the configurations that no row has.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub configurations: f64,
    pub levels: f64,
    /// The rows that count for the child.
    pub rows: f64,
}

impl Size {
    /// With one more parent. The cap keeps the score of any family finite.
    pub fn times(self, levels: usize) -> Self {
        Self { configurations: (self.configurations * levels as f64).min(1e200), ..self }
    }

    pub fn cells(self) -> f64 {
        self.configurations * self.levels
    }
}

impl Criterion {
    /// The terms of a cell and of a configuration.
    pub(super) fn shapes(self, size: Size) -> [Shape; 2] {
        let rising = |prior: f64| Shape::Rising { prior: prior.max(f64::MIN_POSITIVE) };
        match self {
            Self::K2 => [1.0, size.levels].map(rising),
            Self::BDeu { sample_size } => {
                [size.cells(), size.configurations].map(|parts| rising(sample_size / parts))
            }
            Self::Growing => [size.cells(), size.configurations]
                .map(|parts| rising(growing_sample_size(parts, size.rows) / parts)),
            Self::Bic | Self::Qnml => [Shape::Entropy; 2],
        }
    }

    pub(super) fn complexity(self, size: Size, kept: &Observational) -> f64 {
        match self {
            Self::K2 | Self::BDeu { .. } => 0.0,
            Self::Growing => {
                let normaliser = |parts: f64| {
                    let prior = growing_sample_size(parts, size.rows);
                    libm::lgamma(prior + size.rows) - libm::lgamma(prior)
                };
                normaliser(size.cells()) - normaliser(size.configurations)
            }
            Self::Bic => kept.per_parameter * size.configurations * (size.levels - 1.0),
            Self::Qnml => kept.regret().of(size.cells()) - kept.regret().of(size.configurations),
        }
    }
}

/// One imaginary row suits a table of four cells, but spread over hundreds it expects nearly all of them to
/// be empty, and real edges are lost. The growth ends before the table outgrows the rows: beyond that it
/// would reward a family just for telling all the rows apart.
fn growing_sample_size(cells: f64, rows: f64) -> f64 {
    libm::cbrt(cells.min(rows / 4.0).max(1.0))
}
