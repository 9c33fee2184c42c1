//! The edits that all heuristics are made of. Each keeps a network acyclic and within the knowledge.

use super::descendants::Descendants;
use super::network::Network;
use crate::graph::Parents;
use crate::knowledge::Knowledge;
use crate::run::Run;
use crate::score::{Family, Score, Store};

/// Score requests between two looks at the clock.
const REQUESTS_PER_LOOK: u64 = 32;

/// One task's store and working memory. No answer depends on which editor gave it.
pub struct Editor<'a> {
    pub(super) store: Store<'a>,
    pub(super) edge_price: f64,
    run: &'a Run<'a>,
    next_look: u64,
    pub(super) below: Descendants,
    /// During a trial, each family that was replaced, in order.
    undo: Vec<Family>,
    open_trials: usize,
}

impl<'a> Editor<'a> {
    /// One of `sharers` editors that divide the stores' memory among them.
    pub fn new(score: &'a dyn Score, knowledge: &'a Knowledge, sharers: usize, run: &'a Run<'a>) -> Self {
        let below = Descendants::new(score.nodes());
        Self {
            store: Store::new(score, knowledge, sharers),
            edge_price: score.edge_price(),
            run,
            next_look: 0,
            below,
            undo: Vec::new(),
            open_trials: 0,
        }
    }

    /// Whether the run must stop. Cheap enough to ask before each score request.
    pub(super) fn is_late(&mut self) -> bool {
        if self.store.requests() < self.next_look {
            return false;
        }
        let late = self.run.must_stop().is_some();
        self.next_look = if late { 0 } else { self.store.requests() + REQUESTS_PER_LOOK };
        late
    }

    /// As [`Self::is_late`], before a request that may scan every column.
    pub(super) fn is_late_to_scan(&mut self) -> bool {
        self.next_look = 0;
        self.is_late()
    }

    /// Makes the edits, and takes them back if they lose. If they gain, returns the nodes that they touched.
    ///
    /// Ties are kept, which walks among the equivalent graphs of the scores that have them.
    pub(super) fn trial(
        &mut self,
        network: &mut Network,
        edit: impl FnOnce(&mut Self, &mut Network),
    ) -> Option<Vec<usize>> {
        self.keep_above(-self.store.tolerance(), network, edit)
    }

    /// As [`Self::trial`], but ties are taken back too. Returns whether the edits gained.
    pub(super) fn strict_trial(
        &mut self,
        network: &mut Network,
        edit: impl FnOnce(&mut Self, &mut Network),
    ) -> bool {
        self.keep_above(self.store.tolerance(), network, edit).is_some()
    }

    fn keep_above(
        &mut self,
        least_gain: f64,
        network: &mut Network,
        edit: impl FnOnce(&mut Self, &mut Network),
    ) -> Option<Vec<usize>> {
        let (before, tolerance) = (network.score(), self.store.tolerance());
        let start = self.undo.len();
        self.open_trials += 1;
        edit(self, network);
        self.open_trials -= 1;
        if self.undo.len() == start || !network.beats(before + least_gain) {
            network.restore(self.undo.drain(start..), before);
        }
        let touched = (network.score() > before + tolerance)
            .then(|| self.undo[start..].iter().map(Family::child).collect());
        if self.open_trials == 0 {
            self.undo.clear();
        }
        touched
    }

    pub(super) fn put(&mut self, network: &mut Network, family: Family) {
        if family == *network.family(family.child()) {
            return;
        }
        let old = network.replace(family);
        if self.open_trials > 0 {
            self.undo.push(old);
        }
    }

    pub(super) fn add(&mut self, network: &mut Network, parent: usize, child: usize) -> bool {
        let legal =
            self.store.may_add(network.family(child), parent) && !self.closes_cycle(network, parent, child);
        legal && self.toggle(network, parent, child)
    }

    pub(super) fn remove(&mut self, network: &mut Network, parent: usize, child: usize) -> bool {
        self.store.may_remove(network.family(child), parent) && self.toggle(network, parent, child)
    }

    pub(super) fn reverse(&mut self, network: &mut Network, parent: usize, child: usize) -> bool {
        self.may_reverse(network, parent, child)
            && self.detours(network, parent, child).is_empty()
            && self.toggle(network, parent, child)
            && self.toggle(network, child, parent)
    }

    /// Reverses an arrow, and cuts every longer path between its ends at the last step.
    pub(super) fn force_reversal(&mut self, network: &mut Network, parent: usize, child: usize) -> bool {
        let cut = self.detours(network, parent, child);
        let legal = self.may_reverse(network, parent, child)
            && cut.iter().all(|&other| self.store.may_remove(network.family(child), other));
        if legal {
            let mut kept = Parents::from_slice(network.family(child).parents());
            kept.retain(|other| *other != parent && !cut.contains(other));
            let family = self.store.family(child, &kept);
            self.put(network, family);
            self.toggle(network, child, parent);
        }
        legal
    }

    /// The nodes on the longer paths from `parent` to `child`.
    pub(super) fn between(&mut self, network: &Network, parent: usize, child: usize) -> Vec<usize> {
        let mut found = self.detours(network, parent, child).to_vec();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            for &above in network.family(node).parents() {
                if self.below.has(above) && !found.contains(&above) {
                    found.push(above);
                }
            }
            next += 1;
        }
        found
    }

    /// What reversing an arrow would gain, if knowledge allows it. Cycles are not looked for.
    pub(super) fn reversal_gain(&mut self, network: &Network, parent: usize, child: usize) -> Option<f64> {
        self.may_reverse(network, parent, child).then(|| {
            self.store.gain(network.family(child), parent) + self.store.gain(network.family(parent), child)
        })
    }

    pub(super) fn closes_cycle(&mut self, network: &Network, parent: usize, child: usize) -> bool {
        network.has_arrow(child, parent) || self.below.of(network, child).has(parent)
    }

    fn may_reverse(&self, network: &Network, parent: usize, child: usize) -> bool {
        self.store.may_remove(network.family(child), parent)
            && self.store.may_add(network.family(parent), child)
    }

    /// The child's other parents that descend from `parent`.
    pub(super) fn detours(&mut self, network: &Network, parent: usize, child: usize) -> Parents {
        let mut marked = false;
        let others = network.family(child).parents().iter().copied().filter(|&other| other != parent);
        others.filter(|&other| self.below.once(network, parent, &mut marked).has(other)).collect()
    }

    pub(super) fn toggle(&mut self, network: &mut Network, parent: usize, child: usize) -> bool {
        let family = self.store.toggled(network.family(child), parent);
        self.put(network, family);
        true
    }
}
