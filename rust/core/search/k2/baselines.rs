//! The searches of orders that the paper compares K2-BSO with.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::evaluator::{Evaluator, Idea, fittest};
use super::{Limits, Order};
use crate::knowledge::Knowledge;
use crate::run::{Rng, Run, Stopped};
use crate::score::Score;
use crate::search::Found;

/// K2-Random: a fresh population of random orders in each iteration.
pub fn random(limits: Limits, score: &dyn Score, knowledge: &Knowledge, run: &Run) -> Found {
    let mut evaluator = Evaluator::new(score, knowledge, limits.max_parents, run);
    let mut rng = run.rng(0);
    let (Ok(stopped) | Err(stopped)) = limits.repeat(&mut evaluator, |evaluator, _| {
        evaluator.ideas(limits.population, || Order::random(score.nodes(), &mut rng)).map(drop)
    });
    evaluator.found(stopped)
}

/// K2-GA: tournaments, order crossover and reinsertion, with the best order kept.
#[derive(Clone, Copy, Debug)]
pub struct Genetic {
    pub limits: Limits,
    /// How many orders compete to be a parent.
    pub tournament: usize,
    pub crossover: f64,
    pub mutation: f64,
}

impl Genetic {
    pub fn search(&self, score: &dyn Score, knowledge: &Knowledge, run: &Run) -> Found {
        let mut evaluator = Evaluator::new(score, knowledge, self.limits.max_parents, run);
        let (Ok(stopped) | Err(stopped)) = self.evolve(&mut evaluator);
        evaluator.found(stopped)
    }

    fn evolve(&self, evaluator: &mut Evaluator) -> Result<Stopped, Stopped> {
        let (nodes, size) = (evaluator.nodes(), self.limits.population);
        let mut rng = evaluator.run.rng(0);
        let mut ideas = evaluator.ideas(size, || Order::random(nodes, &mut rng))?;
        self.limits.repeat(evaluator, |evaluator, _| {
            let mut next = evaluator.ideas(size - 1, || self.breed(&ideas, &mut rng))?;
            next.push(fittest(ideas.iter()).clone());
            ideas = next;
            Ok(())
        })
    }

    fn breed(&self, ideas: &[Idea], rng: &mut Rng) -> Order {
        let [first, second] =
            [(); 2].map(|()| &fittest((0..self.tournament).filter_map(|_| ideas.choose(rng))).order);
        let child = if rng.random_bool(self.crossover) { first.crossed(second, rng) } else { first.clone() };
        if rng.random_bool(self.mutation) { child.perturbed(1, rng) } else { child }
    }
}
