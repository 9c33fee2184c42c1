//! The family store: every search's one way to a score.

mod reversals;
mod shortcuts;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::reversals::Reversals;
use super::family::{family_key, parent_key};
use super::{Candidate, Family, Score, Scorer};
use crate::graph::Parents;
use crate::knowledge::Knowledge;

/// Computes each family once, and forgets them all when it outgrows its bound.
///
/// Forgetting changes no answer. A store serves one task at a time; parallel tasks own one each.
pub struct Store<'a> {
    score: &'a dyn Score,
    scorer: Box<dyn Scorer + 'a>,
    knowledge: &'a Knowledge,
    max_parents: usize,
    tolerance: f64,
    scores: FxHashMap<u64, f64>,
    candidates: FxHashMap<u64, Range<u32>>,
    ranked: Vec<Candidate>,
    unranked: Vec<Candidate>,
    reversals: Reversals,
    bound: usize,
    requests: u64,
    family_cost: u64,
    computing: u64,
}

impl<'a> Store<'a> {
    /// What all the stores of one search may take together, in bytes.
    pub const TOTAL_BYTES: usize = 256 << 20;

    /// One of `sharers` stores that divide [`Self::TOTAL_BYTES`] among them.
    pub fn new(score: &'a dyn Score, knowledge: &'a Knowledge, sharers: usize) -> Self {
        Self {
            score,
            scorer: score.scorer(),
            knowledge,
            max_parents: knowledge.max_parents().min(score.max_parents()),
            tolerance: score.tolerance(),
            scores: FxHashMap::default(),
            candidates: FxHashMap::default(),
            ranked: Vec::new(),
            unranked: Vec::new(),
            reversals: Reversals::default(),
            bound: Self::TOTAL_BYTES / sharers,
            requests: 0,
            family_cost: score.family_cost(),
            computing: 0,
        }
    }

    pub fn knowledge(&self) -> &'a Knowledge {
        self.knowledge
    }

    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// Questions answered so far, from memory or not: a clock that repeats from run to run.
    pub fn requests(&self) -> u64 {
        self.requests
    }

    /// The requests, and the cost of the families that had to be computed for them.
    pub fn work(&self) -> u64 {
        self.requests + self.computing
    }

    /// `parents` must be in ascending order.
    pub fn family(&mut self, child: usize, parents: &[usize]) -> Family {
        self.scored(child, Parents::from_slice(parents), family_key(child, parents))
    }

    /// The family of the required parents alone.
    pub fn smallest(&mut self, child: usize) -> Family {
        self.family(child, self.knowledge.required().parents(child))
    }

    /// The family with `node` added, or removed if it is a parent. Knowledge is not consulted.
    pub fn toggled(&mut self, family: &Family, node: usize) -> Family {
        let mut parents = Parents::from_slice(&family.parents);
        match parents.binary_search(&node) {
            Ok(place) => drop(parents.remove(place)),
            Err(place) => parents.insert(place, node),
        }
        self.scored(family.child, parents, family.key ^ parent_key(node))
    }

    /// How much [`Self::toggled`] would raise the score.
    pub fn gain(&mut self, family: &Family, node: usize) -> f64 {
        match self.scores.get(&(family.key ^ parent_key(node))) {
            Some(score) => {
                self.requests += 1;
                score - family.score
            }
            None => self.toggled(family, node).score - family.score,
        }
    }

    pub fn is_full(&self, family: &Family) -> bool {
        family.parents.len() >= self.max_parents
    }

    pub fn may_add(&self, family: &Family, node: usize) -> bool {
        node != family.child
            && !self.is_full(family)
            && !family.has_parent(node)
            && (!self.knowledge.forbids_any() || self.knowledge.allows(node, family.child))
    }

    pub fn may_remove(&self, family: &Family, parent: usize) -> bool {
        !self.knowledge.required().has_arrow(parent, family.child)
    }

    /// The parent whose removal gains most, if any gains and may go.
    pub fn best_removal(&mut self, family: &Family) -> Option<usize> {
        self.best_toggle(family, &family.parents, Self::may_remove)
    }

    /// The candidate whose addition gains most, if any gains and may be added.
    pub fn best_addition(&mut self, family: &Family, candidates: &[usize]) -> Option<usize> {
        self.best_toggle(family, candidates, Self::may_add)
    }

    /// Every node that may be added and would raise the score, best first.
    pub fn candidates(&mut self, family: &Family) -> &[Candidate] {
        self.requests += 1;
        let stretch = match self.candidates.get(&family.key) {
            Some(stretch) => stretch.clone(),
            None => self.rank_candidates(family),
        };
        &self.ranked[stretch.start as usize..stretch.end as usize]
    }

    /// Drops parents while a drop helps, else adds the first candidate that `available` accepts and that gains.
    pub fn choose(&mut self, mut family: Family, available: impl Fn(usize) -> bool) -> Family {
        loop {
            let dropped = self.best_removal(&family).map(|parent| self.toggled(&family, parent));
            match dropped
                .or_else(|| self.grown(&family, &available))
                .or_else(|| self.paired(&family, &available))
            {
                Some(next) => family = next,
                None => return family,
            }
        }
    }

    /// Candidates are computed another way than scores; trusting the score alone ends every walk.
    fn grown(&mut self, family: &Family, available: impl Fn(usize) -> bool) -> Option<Family> {
        let mut passed = 0;
        loop {
            let candidates = &self.candidates(family)[passed..];
            let place = candidates.iter().position(|candidate| available(candidate.node as usize))?;
            let node = candidates[place].node as usize;
            let next = self.toggled(family, node);
            if next.score > family.score {
                return Some(next);
            }
            passed += place + 1;
        }
    }

    /// The family with two more parents that gain only together.
    fn paired(&mut self, family: &Family, available: impl Fn(usize) -> bool) -> Option<Family> {
        self.score.joint_parents(family.child).iter().find_map(|&[first, second]| {
            let half = (available(first) && available(second) && self.may_add(family, first))
                .then(|| self.toggled(family, first))?;
            let whole = self.may_add(&half, second).then(|| self.toggled(&half, second))?;
            (whole.score > family.score + self.tolerance).then_some(whole)
        })
    }

    fn best_toggle(
        &mut self,
        family: &Family,
        nodes: &[usize],
        permitted: impl Fn(&Self, &Family, usize) -> bool,
    ) -> Option<usize> {
        let mut best = (None, 0.0);
        for &node in nodes {
            if permitted(self, family, node) {
                let gain = self.gain(family, node);
                if gain > best.1 + self.tolerance {
                    best = (Some(node), gain);
                }
            }
        }
        best.0
    }

    fn scored(&mut self, child: usize, parents: Parents, key: u64) -> Family {
        self.requests += 1;
        let score = self.scores.get(&key).copied().unwrap_or_else(|| {
            self.keep_within_bound();
            self.computing += self.family_cost;
            let score = self.scorer.family(child, &parents);
            self.scores.insert(key, score);
            score
        });
        Family { child, parents, key, score }
    }

    fn rank_candidates(&mut self, family: &Family) -> Range<u32> {
        self.keep_within_bound();
        let mut found = std::mem::take(&mut self.unranked);
        found.clear();
        if !self.is_full(family) {
            self.computing += self.family_cost;
            self.scorer.candidates(family.child, &family.parents, &mut found);
        }
        found.retain(|candidate| {
            f64::from(candidate.gain) > self.tolerance && self.may_add(family, candidate.node as usize)
        });
        // Positive floats sort as their bits do.
        found.sort_unstable_by_key(|candidate| {
            u64::from(!candidate.gain.to_bits()) << 32 | u64::from(candidate.node)
        });
        let start = self.ranked.len() as u32;
        self.ranked.extend_from_slice(&found);
        self.unranked = found;
        let stretch = start..self.ranked.len() as u32;
        self.candidates.insert(family.key, stretch.clone());
        stretch
    }

    fn keep_within_bound(&mut self) {
        // Hash tables and vectors both double, so each may hold twice what it uses.
        let used = 20 * (self.scores.len() + self.candidates.len())
            + size_of::<Candidate>() * self.ranked.len()
            + self.reversals.bytes();
        if 2 * used > self.bound {
            self.scores.clear();
            self.candidates.clear();
            self.ranked.clear();
            self.reversals.clear();
        }
    }
}
