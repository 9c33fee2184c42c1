//! Changes that set parents first and then mend the order to fit.

use std::cmp::Reverse;

use super::climber::Climber;
use super::state::{Rank, State};
use crate::score::Family;

const MOST_CUTS: usize = 24;

impl Climber<'_> {
    /// The best family that a greedy choice reaches from `start` among all but the child's descendants
    /// and `barred`. Moves never look beyond their neighbours' parents, so this is what finds the rest.
    pub fn widest_family(&mut self, start: Family, barred: Option<usize>) -> Family {
        let mut excluded = self.reach(start.child(), State::children, |_| true);
        excluded.extend(barred);
        self.marked.extend(excluded.iter().copied());
        self.other_work += (self.state.nodes() * (start.parents().len() + 3) / 128 + 2) as u64;
        let marked = &self.marked;
        let family = self.store.complete(start, |other| !marked.contains(other));
        excluded.iter().for_each(|&other| self.marked.remove(other));
        family
    }

    /// Sets the [`Self::widest_family`].
    pub fn rechoose(&mut self, start: Family, barred: Option<usize>) {
        let family = self.widest_family(start, barred);
        self.rewire(family);
    }

    /// Sets a family, moving the child and its descendants on as far as they must go.
    /// Fails, with no family changed, if it would close a cycle.
    pub fn rewire(&mut self, family: Family) -> bool {
        let child = family.child();
        let target = self.state.latest(family.parents()).map_or(0, |latest| self.state.rank(latest));
        if self.state.rank(child) < target {
            let mut behind = self.reach(child, State::children, |rank| rank <= target);
            if behind.iter().any(|&other| family.has_parent(other)) {
                return false;
            }
            behind.sort_unstable_by_key(|&other| Reverse(self.state.rank(other)));
            for (done, &other) in behind.iter().enumerate() {
                self.drift(other, (target, Rank::MAX), (behind.len() - done - 1, 0));
            }
        }
        let fits = self.state.rank(child) > target;
        if fits {
            self.adopt(family, true);
        }
        fits
    }

    /// As [`Self::rewire`], but breaks cycles at their weakest arrows. Chance edges form long paths,
    /// and one worth almost nothing can block a large gain far away.
    pub fn force(&mut self, family: Family) -> bool {
        for _ in 0..MOST_CUTS {
            if self.rewire(family.clone()) {
                return true;
            }
            let Some(cut) = self.weakest_cut(&family) else { break };
            self.adopt(cut, true);
        }
        false
    }

    /// A family less the weakest arrow of one path from `family`'s child to a parent of its.
    fn weakest_cut(&mut self, family: &Family) -> Option<Family> {
        let target = self.state.rank(self.state.latest(family.parents())?);
        let behind = self.reach(family.child(), State::children, |rank| rank <= target);
        let mut node = *behind.iter().find(|&&other| family.has_parent(other))?;
        let mut weakest: Option<(f64, Family)> = None;
        while node != family.child() {
            let own = self.state.family(node);
            let parent = *behind.iter().find(|&&other| own.has_parent(other))?;
            let gain = self.store.gain(own, parent);
            if self.store.may_remove(own, parent)
                && weakest.as_ref().is_none_or(|(best, _)| gain > best + self.store.tolerance())
            {
                weakest = Some((gain, self.store.toggled(own, parent)));
            }
            node = parent;
        }
        weakest.map(|(_, cut)| cut)
    }

    /// Takes over families that a worker found, if together they fit and gain here too.
    pub fn graft(&mut self, families: Vec<Family>) {
        let start = self.state.mark();
        let old: f64 = families.iter().map(|family| self.state.family(family.child()).score()).sum();
        if families.iter().map(Family::score).sum::<f64>() <= old + self.store.tolerance() {
            return;
        }
        // The old arrows go first, as they may run against the new.
        for family in &families {
            let smallest = self.store.smallest(family.child());
            self.adopt(smallest, true);
        }
        if !families.into_iter().all(|family| self.rewire(family)) {
            self.state.undo(start);
        }
    }

    /// A node and all that can be reached from it through nodes whose rank is `within`.
    pub fn reach(
        &mut self,
        node: usize,
        next: impl for<'s> Fn(&'s State, usize) -> &'s [usize],
        within: impl Fn(Rank) -> bool,
    ) -> Vec<usize> {
        let mut found = Vec::with_capacity(32);
        found.push(node);
        let mut done = 0;
        while let Some(&from) = found.get(done) {
            let ahead = next(&self.state, from).iter().copied();
            found.extend(ahead.filter(|&other| within(self.state.rank(other)) && !self.marked.put(other)));
            done += 1;
        }
        self.other_work += found.len() as u64 / 16;
        found.iter().for_each(|&other| self.marked.remove(other));
        found
    }
}
