//! Tests of conditional independence.

mod adjustment;
mod jackknife;
pub mod noise;
mod partial;
mod residual;

pub use adjustment::Adjustment;
pub use jackknife::Jackknife;
pub use partial::PartialCorrelation;
pub use residual::ResidualCorrelation;

use std::f64::consts::{PI, SQRT_2};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The size of the correlation that is left, from 0 to 1.
    pub dependence: f64,
    /// The logarithm of the p-value, which still ranks where the p-value underflows.
    pub log_p: f64,
}

pub trait IndependenceTest: Sync {
    /// Tests each of `others` against `child`, on the rows that count for its family.
    /// There is no outcome where those are too few, or where `given` determines either.
    fn test_each(&self, others: &[usize], child: usize, given: &[usize]) -> Vec<Option<Outcome>>;

    fn test(&self, other: usize, child: usize, given: &[usize]) -> Option<Outcome> {
        self.test_each(&[other], child, given)[0]
    }
}

/// The logarithm of the chance that a standard normal deviate is larger in size than this one.
pub fn log_two_tails(deviate: f64) -> f64 {
    let x = deviate.abs() / SQRT_2;
    // The first term of the asymptotic series takes over before erfc underflows.
    if x < 25.0 { libm::erfc(x).ln() } else { -x * x - (x * PI.sqrt()).ln() }
}
