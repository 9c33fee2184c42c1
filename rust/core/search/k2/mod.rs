//! K2, and the searches of its order in Hong et al. 2018: K2-BSO, K2-Random and K2-GA.

mod baselines;
mod bso;
mod cluster;
mod evaluator;
mod order;

pub use baselines::{Genetic, random};
pub use bso::Bso;
pub use cluster::Clusterer;
pub use order::Order;

use self::evaluator::Evaluator;
use super::Found;
use crate::knowledge::Knowledge;
use crate::run::{Run, Stopped};
use crate::score::Score;

/// K2 for one order, in which every required parent must precede its child.
pub fn k2(order: Order, max_parents: usize, score: &dyn Score, knowledge: &Knowledge, run: &Run) -> Found {
    let mut evaluator = Evaluator::new(score, knowledge, max_parents, run);
    let stopped = evaluator.scores(&[order]).err().unwrap_or(Stopped::Converged);
    evaluator.found(stopped)
}

/// The size and length of a search of orders. The counts are at least 1, but for `max_parents`.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub population: usize,
    pub iterations: usize,
    /// The search ends after so many iterations without gain.
    pub patience: usize,
    pub max_parents: usize,
    /// Multiplies `patience`, and above 1 also `iterations`.
    pub effort: f64,
}

impl Limits {
    /// Calls `step` with each iteration's number. Gives `Ok` if a limit here ends that, `Err` if the run does.
    fn repeat(
        &self,
        evaluator: &mut Evaluator,
        mut step: impl FnMut(&mut Evaluator, usize) -> Result<(), Stopped>,
    ) -> Result<Stopped, Stopped> {
        let mut idle = 0u64;
        for iteration in 0..(self.iterations as f64 * self.effort.max(1.0)) as usize {
            let before = evaluator.best_score();
            evaluator.must_stop()?;
            step(evaluator, iteration)?;
            idle = if evaluator.best_score() > before { 0 } else { idle + 1 };
            if idle as f64 >= (self.patience as f64 * self.effort).max(1.0) {
                return Ok(Stopped::Converged);
            }
        }
        Ok(Stopped::IterationLimit)
    }
}
