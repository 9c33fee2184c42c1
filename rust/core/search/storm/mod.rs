//! The default search: variable orders with greedy parent choice (Hong et al. 2018), kicked out of
//! their local optima as a choice function directs (Dang et al. 2024).

mod climber;
mod elimination;
mod exact;
mod kicks;
mod moves;
mod pool;
mod rewire;
mod start;
mod state;
mod worker;

use self::pool::Pool;
use super::Found;
use crate::knowledge::Knowledge;
use crate::run::{Run, Stopped};
use crate::score::Score;

/// How far a walk may fall below its best, in edge prices: in a sweep, and in the repair after a kick.
const SWEEP_PATIENCE: f64 = 30.0;
const KICK_PATIENCE: f64 = 5.0;
/// At effort 1, the search ends after this many rounds that have not paid.
const IDLE_ROUNDS: usize = 8;
/// Each idle round kicks twice as long as the last, up to this many times.
const MOST_DOUBLINGS: usize = 5;
/// Curves and tables tell equivalent DAGs apart by accidents, so on a small graph long rounds find higher scores
/// but no truer edges. One doubling goes for each so much of [`Score::family_cost`], and none above so many nodes.
const COST_PER_DOUBLING: usize = 5;
const SPARED_NODES: usize = 100;
/// After this many idle rounds, workers accept losses: at these temperatures in turn, in edge prices.
const COLD_ROUNDS: usize = 2;
const TEMPERATURES: [f64; 3] = [2.0, 0.5, 6.0];
/// A stretch of rounds pays if it gains one edge price for this many nodes.
const NODES_PER_PAYING_EDGE: f64 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub struct Storm {
    /// Scales how long the search goes on without gain.
    pub effort: f64,
    pub selection: Selection,
}

/// How the next kick is picked.
#[derive(Clone, Copy, Debug)]
pub enum Selection {
    ChoiceFunction,
    /// The baseline that the choice function is measured against.
    Uniform,
}

impl Storm {
    pub fn new(effort: f64) -> Self {
        Self { effort, selection: Selection::ChoiceFunction }
    }

    pub fn search(&self, score: &dyn Score, knowledge: &Knowledge, run: &Run) -> Found {
        let price = score.edge_price().max(1.0);
        let mut pool = Pool::start(score, knowledge, run);
        let started = run.seconds();
        pool.sweep(SWEEP_PATIENCE * price);
        let descended = run.seconds();
        let (last_phase, dag) = if exact::is_affordable(score) && self.effort.is_finite() {
            ("exact search", exact::optimum(score, knowledge, run).unwrap_or_else(|| pool.state().dag()))
        } else {
            let saved = (score.family_cost() as usize / COST_PER_DOUBLING).min(SPARED_NODES / score.nodes());
            let doublings = MOST_DOUBLINGS.saturating_sub(saved);
            self.explore(&mut pool, price, doublings, run);
            ("kicks", pool.state().dag())
        };
        Found {
            score: score.total(&dag),
            dag,
            stopped: run.must_stop().unwrap_or(Stopped::Converged),
            heuristics: pool.usage(),
            phases: vec![
                ("first order", started),
                ("descent", descended - started),
                (last_phase, run.seconds() - descended),
            ],
        }
    }

    /// Rounds of widening, sweeping and kicking, until they stop paying.
    fn explore(&self, pool: &mut Pool, price: f64, doublings: usize, run: &Run) {
        let nodes = pool.state().nodes() as f64;
        let (mut paid_at, mut idle) = (pool.state().score(), 0);
        while nodes > 1.0 && (idle as f64) < self.effort * IDLE_ROUNDS as f64 && run.must_stop().is_none() {
            let before = pool.state().score();
            pool.widen();
            // Dense graphs hide gains behind deep losses, so an idle stretch ends with a sweep without a limit.
            pool.sweep(if (idle + 1) % IDLE_ROUNDS == 0 { f64::INFINITY } else { SWEEP_PATIENCE * price });
            // Kicks wait until sweeps, which are cheaper, have little left to find.
            if pool.state().score() - before < price * (nodes / 60.0).max(3.0) {
                let temperature =
                    idle.checked_sub(COLD_ROUNDS).map_or(0.0, |hot| TEMPERATURES[hot % TEMPERATURES.len()]);
                let work = pool.round_work() << idle.min(doublings);
                pool.kick(work, KICK_PATIENCE * price, temperature * price, self.selection);
            }
            idle += 1;
            if pool.state().score() - paid_at > price * nodes / NODES_PER_PAYING_EDGE {
                (paid_at, idle) = (pool.state().score(), 0);
            }
        }
    }
}
