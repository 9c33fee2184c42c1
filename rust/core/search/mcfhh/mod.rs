//! The multi-population choice function hyper-heuristic of Dang et al. 2024 (Algorithm 3).

mod climbing;
mod descendants;
mod editor;
mod enhancements;
mod expert;
mod founders;
mod heuristics;
mod network;
mod population;
mod subgroup;

pub use editor::Editor;
pub use enhancements::{ENHANCEMENTS, Enhancement};
pub use heuristics::{HEURISTICS, Heuristic, Stage};
pub use network::Network;
pub use subgroup::Subgroup;

use super::Found;
use crate::graph::Arrow;
use crate::knowledge::Knowledge;
use crate::run::{Run, Stopped};
use crate::score::Score;
use crate::sppc::Spaces;
use population::Population;

/// The defaults are those of the paper's Table 2, with every enhancement.
#[derive(Clone, Debug)]
pub struct Mcfhh {
    /// nPop, at least `subgroups`.
    pub population: usize,
    /// sn, at least 1.
    pub subgroups: usize,
    /// Lmax: iterations without gain before the switch, and again before the end. None is twice the nodes.
    pub max_stall: Option<u64>,
    /// MaxIt.
    pub max_iterations: u64,
    /// lm: iterations without gain before an individual turns scout.
    pub scout_after: u64,
    /// zj: the share of a subgroup that is given the expert's arrows and the v-structures.
    pub expert_share: f64,
    /// Soft knowledge, between distinct nodes.
    pub expert_arrows: Vec<Arrow>,
    /// Whether the global heuristics go on in the complete space. Without that this is the paper's MCFHH1.
    pub switching: bool,
    /// Without it, heuristics are drawn evenly.
    pub choice_function: bool,
    pub migration: bool,
    /// At least one.
    pub heuristics: Vec<Heuristic>,
    /// With none, this is the search as published.
    pub enhancements: Vec<Enhancement>,
    /// Whether the scores of different nodes can be compared, as under least squares.
    pub same_units: bool,
    /// Scales how long the search goes on without gain, and above 1 also the iterations allowed.
    pub effort: f64,
}

impl Default for Mcfhh {
    fn default() -> Self {
        Self {
            population: 50,
            subgroups: 5,
            max_stall: None,
            max_iterations: 5000,
            scout_after: 20,
            expert_share: 0.5,
            expert_arrows: Vec::new(),
            switching: true,
            choice_function: true,
            migration: true,
            heuristics: HEURISTICS.to_vec(),
            enhancements: ENHANCEMENTS.map(|(_, enhancement)| enhancement).to_vec(),
            same_units: false,
            effort: 1.0,
        }
    }
}

impl Mcfhh {
    pub fn search(&self, score: &dyn Score, knowledge: &Knowledge, spaces: &Spaces, run: &Run) -> Found {
        let mut phases = vec![("screening", spaces.seconds)];
        let mut lap_started = run.seconds();
        let mut lap =
            |name| phases.push((name, run.seconds() - std::mem::replace(&mut lap_started, run.seconds())));

        let expert = expert::admitted(&self.expert_arrows, knowledge);
        let spaces = &*expert::guided(spaces, &expert);
        let mut population = Population::new(self, score, knowledge, spaces, run);
        lap("first population");
        let mut stage = Stage { settings: self, spaces, switched: false, iteration: 0, last_gain: 0 };
        let stall = |effort: f64| (self.stall_limit(score.nodes()) as f64 * effort).ceil() as u64;
        let allowed = (self.max_iterations as f64 * self.effort.max(1.0)) as u64;
        // Further effort belongs to the last phase, and so do half of the iterations: a large graph gains a
        // little in nearly all of them, and would never reach the complete space.
        let effort = if self.switching { self.effort.min(1.0) } else { self.effort };
        let until = if self.switching && self.has(Enhancement::EarlySwitch) { allowed / 2 } else { allowed };
        let mut stopped = population.evolve(&mut stage, stall(effort), until);
        lap("restricted search");
        if self.switching && run.must_stop().is_none() {
            stage = Stage { switched: true, last_gain: stage.iteration, ..stage };
            stopped = population.evolve(&mut stage, stall(self.effort), allowed);
            lap("complete search");
        }
        let heuristics =
            self.heuristics.iter().map(|heuristic| heuristic.name).zip(population.usage()).collect();
        let best = population.finished_best(&expert);
        lap("pruning");
        let stopped: Stopped = run.must_stop().or(spaces.stopped).unwrap_or(stopped);
        Found { dag: best.dag(), score: best.score(), stopped, heuristics, phases }
    }

    fn has(&self, enhancement: Enhancement) -> bool {
        self.enhancements.contains(&enhancement)
    }

    fn stall_limit(&self, nodes: usize) -> u64 {
        self.max_stall.unwrap_or(2 * nodes as u64)
    }
}
