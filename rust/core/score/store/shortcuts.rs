//! Whole choices of parents, by a score's own shortcut where it has one and step by step elsewhere.

use smallvec::SmallVec;

use super::Store;
use crate::graph::Parents;
use crate::score::{Choice, Family};

impl Store<'_> {
    /// As [`Self::choose`], but a shortcut remembers nothing, so this suits families seldom met twice.
    pub fn complete(&mut self, family: Family, available: impl Fn(usize) -> bool) -> Family {
        self.requests += 1;
        let (child, knowledge) = (family.child, self.knowledge);
        let allowed = |node| available(node) && (!knowledge.forbids_any() || knowledge.allows(node, child));
        let Some(choice) = self.scorer.choose(child, &family.parents, &allowed) else {
            let chosen = self.choose(family, &available);
            return self.exchanged(chosen, |store, without| store.choose(without, &available));
        };
        let chosen = self.admit(child, choice).unwrap_or_else(|mut pool| {
            pool.extend(family.parents.iter().copied());
            self.choose_among(family.clone(), &pool)
        });
        if chosen.score > family.score + self.tolerance { chosen } else { family }
    }

    /// The two families once `child` has gone before its parent `parent`, in that same order.
    ///
    /// Each then chooses among the parents of both: no other node can matter to either, if the two
    /// families were right before (Shachter 1986). So the cost does not grow with the graph.
    pub fn reverse(&mut self, parent: &Family, child: &Family) -> [Family; 2] {
        self.requests += 1;
        self.reversals.get(parent, child).unwrap_or_else(|| {
            let reversed = self.compute_reversal(parent, child);
            self.keep_within_bound();
            self.reversals.insert(parent, child, &reversed);
            reversed
        })
    }

    fn compute_reversal(&mut self, parent: &Family, child: &Family) -> [Family; 2] {
        let mut others = SmallVec::<[usize; 64]>::from_slice(&parent.parents);
        others.extend(
            child.parents.iter().copied().filter(|&node| node != parent.child && !parent.has_parent(node)),
        );
        self.requests += (others.len() * others.len() / 16) as u64;
        let (of_parent, of_child) = match self.scorer.reverse(parent.child, child.child, &others) {
            Some([first, second]) => {
                (self.admit(parent.child, first).ok(), self.admit(child.child, second).ok())
            }
            None => (None, None),
        };
        let of_child = of_child.unwrap_or_else(|| {
            let start = self.toggled(child, parent.child);
            self.choose_among(start, &others)
        });
        let of_parent = of_parent.unwrap_or_else(|| {
            others.push(child.child);
            self.choose_among(parent.clone(), &others)
        });
        [of_parent, of_child]
    }

    fn choose_among(&mut self, family: Family, candidates: &[usize]) -> Family {
        let climb = |store: &mut Self, mut family: Family| {
            while let Some(next) =
                (store.best_addition(&family, candidates).or_else(|| store.best_removal(&family)))
                    .map(|node| store.toggled(&family, node))
                    .or_else(|| store.paired(&family, |node| candidates.contains(&node)))
            {
                family = next;
            }
            family
        };
        let chosen = climb(self, family);
        self.exchanged(chosen, climb)
    }

    /// A full family can gain only by exchange: each parent in turn makes room, and `refill` fills it.
    fn exchanged(&mut self, mut family: Family, refill: impl Fn(&mut Self, Family) -> Family) -> Family {
        let mut place = 0;
        while self.is_full(&family) && place < family.parents.len() {
            let parent = family.parents[place];
            place += 1;
            if self.may_remove(&family, parent) {
                let without = self.toggled(&family, parent);
                let rival = refill(self, without);
                if rival.score > family.score + self.tolerance {
                    (family, place) = (rival, 0);
                }
            }
        }
        family
    }

    /// A shortcut knows nothing of knowledge. If its parents do not obey, they come back as candidates.
    fn admit(&self, child: usize, Choice { parents, score }: Choice) -> Result<Family, Parents> {
        let knowledge = self.knowledge;
        let obeys = parents.len() <= self.max_parents
            && knowledge.required().parents(child).iter().all(|required| parents.contains(required))
            && (!knowledge.forbids_any() || parents.iter().all(|&parent| knowledge.allows(parent, child)));
        if obeys { Ok(Family::new(child, parents, score)) } else { Err(parents) }
    }
}
