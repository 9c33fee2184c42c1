//! The 13 low-level heuristics (section 4.2.2). One call works on one subgroup.

mod bees;
mod foraging;
mod priors;
mod scouts;
mod swarm;

pub(super) use priors::{impose, impose_arrow, prune};

use rand::seq::IndexedRandom;

use super::climbing::Reach;
use super::{Editor, Enhancement, Mcfhh, Subgroup};
use crate::graph::Arrow;
use crate::run::Rng;
use crate::sppc::{Space, Spaces};

#[derive(Clone, Copy, Debug)]
pub struct Heuristic {
    pub name: &'static str,
    pub(super) apply: fn(&mut Subgroup, &Stage, &mut Editor),
}

pub const HEURISTICS: [Heuristic; 13] = [
    Heuristic { name: "mutation", apply: swarm::mutation },
    Heuristic { name: "cognitive", apply: swarm::cognitive },
    Heuristic { name: "cooperative", apply: swarm::cooperative },
    Heuristic { name: "chemotaxis", apply: foraging::chemotaxis },
    Heuristic { name: "dispersal", apply: foraging::dispersal },
    Heuristic { name: "worker-bee", apply: bees::worker },
    Heuristic { name: "onlooker-bee", apply: bees::onlooker },
    Heuristic { name: "scout-bee", apply: scouts::scout },
    Heuristic { name: "moth-flame", apply: swarm::moth_flame },
    Heuristic { name: "learner", apply: swarm::learner },
    Heuristic { name: "expert-knowledge", apply: priors::expert_knowledge },
    Heuristic { name: "pruning", apply: priors::pruning },
    Heuristic { name: "neighbourhood", apply: bees::neighbourhood },
];

/// How far the whole search has come.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub settings: &'a Mcfhh,
    pub spaces: &'a Spaces,
    /// Whether the global heuristics have switched to the complete space.
    pub switched: bool,
    pub iteration: u64,
    /// The iteration of the last gain in the best score, or of the switch.
    pub last_gain: u64,
}

impl<'a> Stage<'a> {
    /// A probability that moves evenly from `first` to `last` over the iterations allowed.
    fn scheduled(&self, first: f64, last: f64) -> f64 {
        first + (last - first) * (self.iteration as f64 / self.settings.max_iterations as f64).min(1.0)
    }

    /// L / Lmax of eq. 16.
    fn stalled(&self) -> f64 {
        let limit = self.settings.stall_limit(self.spaces.global.nodes());
        ((self.iteration - self.last_gain) as f64 / limit as f64).min(1.0)
    }

    fn global_reach(&self) -> Reach<'a> {
        if self.switched { Reach::Complete } else { Reach::Within(&self.spaces.global) }
    }
}

/// A random node of the space as the child, and one of its neighbours as the parent.
fn random_arrow(space: &Space, rng: &mut Rng) -> Option<Arrow> {
    let child = *space.linked().choose(rng)?;
    Some((*space.neighbours(child).choose(rng)?, child))
}
