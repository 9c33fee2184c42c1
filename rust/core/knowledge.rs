//! What the user knows beforehand. Every search obeys it.

use rustc_hash::FxHashSet;

use crate::error::Error;
use crate::graph::{Arrow, Dag};

/// One layer of a temporal order: no arrow runs from a later tier to an earlier one.
#[derive(Clone, Debug, Default)]
pub struct Tier {
    pub nodes: Vec<usize>,
    /// No arrow joins two nodes of this tier.
    pub unlinked: bool,
    /// Among the later tiers, arrows from this one reach only the next.
    pub next_only: bool,
}

#[derive(Clone, Debug)]
pub struct Knowledge {
    required: Dag,
    forbidden: FxHashSet<Arrow>,
    /// The only pairs that may be joined, lower node first, if there is such a list.
    pairs: Option<FxHashSet<Arrow>>,
    tiers: Vec<Tier>,
    tier_of: Vec<Option<usize>>,
    max_parents: usize,
}

impl Knowledge {
    pub fn none(nodes: usize) -> Self {
        Self::new(nodes, &[], &[], Vec::new(), None).expect("no knowledge is consistent")
    }

    /// Fails unless some DAG obeys all of it.
    pub fn new(
        nodes: usize,
        required: &[Arrow],
        forbidden: &[Arrow],
        tiers: Vec<Tier>,
        max_parents: Option<usize>,
    ) -> Result<Self, Error> {
        let mut tier_of = vec![None; nodes];
        for (index, tier) in tiers.iter().enumerate() {
            for &node in &tier.nodes {
                if tier_of[node].replace(index).is_some_and(|other| other != index) {
                    return Err(Error::InTwoTiers(node));
                }
            }
        }
        let knowledge = Self {
            required: Dag::from_arrows(nodes, required.iter().copied())?,
            forbidden: forbidden.iter().copied().collect(),
            pairs: None,
            tiers,
            tier_of,
            max_parents: max_parents.unwrap_or(usize::MAX),
        };
        knowledge.check_required()?;
        Ok(knowledge)
    }

    /// With no edge but between these pairs, which include the ends of the required arrows.
    pub fn within(self, pairs: &[Arrow]) -> Self {
        Self {
            pairs: Some(pairs.iter().map(|&(one, other)| (one.min(other), one.max(other))).collect()),
            ..self
        }
    }

    /// The arrows that every result has.
    pub fn required(&self) -> &Dag {
        &self.required
    }

    pub fn max_parents(&self) -> usize {
        self.max_parents
    }

    pub fn tier(&self, node: usize) -> Option<usize> {
        self.tier_of[node]
    }

    /// Whether any arrow is ruled out; hot loops skip [`Self::allows`] when none is.
    pub fn forbids_any(&self) -> bool {
        !(self.forbidden.is_empty() && self.tiers.is_empty() && self.pairs.is_none())
    }

    pub fn allows(&self, parent: usize, child: usize) -> bool {
        self.tiers_allow(parent, child)
            && !self.forbidden.contains(&(parent, child))
            && self.pairs.as_ref().is_none_or(|pairs| pairs.contains(&(parent.min(child), parent.max(child))))
    }

    /// Whether `dag` has every required arrow, no forbidden one, and no family over the limit.
    pub fn admits(&self, dag: &Dag) -> bool {
        self.required.arrows().all(|(parent, child)| dag.has_arrow(parent, child))
            && dag.arrows().all(|(parent, child)| self.allows(parent, child))
            && (0..dag.nodes()).all(|child| dag.parents(child).len() <= self.max_parents)
    }

    /// Whether an edge between the two, if there is one, must point from `parent` to `child`.
    pub fn directs(&self, parent: usize, child: usize) -> bool {
        self.required.has_arrow(parent, child) || !self.allows(child, parent)
    }

    fn check_required(&self) -> Result<(), Error> {
        for arrow @ (parent, child) in self.required.arrows() {
            let parents = self.required.parents(child);
            if self.forbidden.contains(&arrow) {
                return Err(Error::RequiredAndForbidden(arrow));
            } else if !self.tiers_allow(parent, child) {
                return Err(Error::RequiredAgainstTiers(arrow));
            } else if parents.len() > self.max_parents {
                return Err(Error::TooManyParents { child, parents: parents.to_vec() });
            }
        }
        Ok(())
    }

    fn tiers_allow(&self, parent: usize, child: usize) -> bool {
        match (self.tier_of[parent], self.tier_of[child]) {
            (Some(from), Some(to)) if from == to => !self.tiers[from].unlinked,
            (Some(from), Some(to)) => from < to && (to == from + 1 || !self.tiers[from].next_only),
            _ => true,
        }
    }
}
