//! ADD, DEL and REV: the greedy steps on one node's parents.

use super::{Editor, Network};
use crate::graph::Parents;
use crate::score::Family;
use crate::sppc::Space;

/// A family of this many parents is dear to score and seldom met twice, so the score's shortcut is quicker
/// than steps through the store.
const LARGE: usize = 7;

/// Where new parents may come from.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Within(&'a Space),
    Complete,
}

impl Reach<'_> {
    pub fn joins(self, a: usize, b: usize) -> bool {
        match self {
            Self::Within(space) => space.joins(a, b),
            Self::Complete => true,
        }
    }
}

impl Editor<'_> {
    /// ADD, DEL and REV in turn.
    pub(super) fn climb(&mut self, network: &mut Network, node: usize, reach: Reach) {
        self.refit(network, node, reach);
        self.turn(network, node);
    }

    /// ADD, then DEL.
    pub(super) fn refit(&mut self, network: &mut Network, node: usize, reach: Reach) {
        if matches!(reach, Reach::Complete) && network.family(node).parents().len() >= LARGE {
            return self.take_shortcut(network, node, true);
        }
        let grown = self.grown(network, network.family(node).clone(), reach);
        self.put(network, grown);
        self.shrink(network, node);
    }

    /// ADD: keeps adding the best improving parent.
    pub(super) fn grown(&mut self, network: &Network, mut family: Family, reach: Reach) -> Family {
        // Most calls find no gain, and never need the descendants.
        let mut marked = false;
        loop {
            let addition = match reach {
                Reach::Within(space) => self.best_neighbour(network, &family, space, &mut marked),
                Reach::Complete => self.best_of_all(network, &family, &mut marked),
            };
            match addition.map(|parent| self.store.toggled(&family, parent)) {
                Some(next) if next.score() > family.score() => family = next,
                _ => return family,
            }
        }
    }

    /// DEL: removes the parents that are not worth their charge, weakest first.
    pub(super) fn shrink(&mut self, network: &mut Network, node: usize) {
        if network.family(node).parents().len() > LARGE {
            return self.take_shortcut(network, node, false);
        }
        while !self.is_late()
            && let Some(parent) = self.store.best_removal(network.family(node))
        {
            self.toggle(network, parent, node);
        }
    }

    /// REV: reverses each incoming arrow whose reversal gains.
    pub(super) fn turn(&mut self, network: &mut Network, node: usize) {
        let parents = Parents::from_slice(network.family(node).parents());
        for &parent in &parents {
            if !self.is_late()
                && (parents.len() < LARGE || self.detours(network, parent, node).is_empty())
                && self.reversal_gain(network, parent, node).is_some_and(|gain| gain > self.store.tolerance())
            {
                self.reverse(network, parent, node);
            }
        }
    }

    fn take_shortcut(&mut self, network: &mut Network, node: usize, may_grow: bool) {
        if self.is_late_to_scan() {
            return;
        }
        let below = may_grow.then(|| self.below.of(network, node));
        let is_free = |other| below.is_some_and(|below| !below.has(other));
        let chosen = self.store.complete(network.family(node).clone(), is_free);
        // The shortcut rounds in its own way, and a family must have one score however it was reached.
        let chosen = self.store.family(node, chosen.parents());
        self.put(network, chosen);
    }

    fn best_neighbour(
        &mut self,
        network: &Network,
        family: &Family,
        space: &Space,
        marked: &mut bool,
    ) -> Option<usize> {
        let node = family.child();
        let mut best = (None, 0.0);
        for &parent in space.neighbours(node) {
            if !self.store.may_add(family, parent) || network.has_arrow(node, parent) || self.is_late() {
                continue;
            }
            let gain = self.store.gain(family, parent);
            if gain > best.1 + self.store.tolerance() && !self.below.once(network, node, marked).has(parent) {
                best = (Some(parent), gain);
            }
        }
        best.0
    }

    fn best_of_all(&mut self, network: &Network, family: &Family, marked: &mut bool) -> Option<usize> {
        if self.is_late_to_scan() {
            return None;
        }
        let mut wanted = self.store.candidates(family).iter().map(|candidate| candidate.node as usize);
        wanted.find(|&parent| !self.below.once(network, family.child(), marked).has(parent))
    }
}
