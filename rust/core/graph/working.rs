//! A DAG whose arrows can be turned.

use rustc_hash::FxHashSet;

use super::{Arrow, Dag, Parents};
use crate::knowledge::Knowledge;

pub struct WorkingDag(Vec<Parents>);

impl WorkingDag {
    /// The arrows form no cycle.
    pub fn new(nodes: usize, arrows: &[Arrow]) -> Self {
        let dag = Dag::from_arrows(nodes, arrows.iter().copied()).expect("the arrows form no cycle");
        Self((0..nodes).map(|child| Parents::from_slice(dag.parents(child))).collect())
    }

    pub fn nodes(&self) -> usize {
        self.0.len()
    }

    /// In ascending order.
    pub fn parents(&self, child: usize) -> &[usize] {
        &self.0[child]
    }

    pub fn to_dag(&self) -> Dag {
        Dag::from_parents(self.0.clone()).expect("no turn closes a cycle")
    }

    /// Whether a longer path runs beside the arrow, so that turning it alone would close a cycle.
    pub fn has_detour(&self, (parent, child): Arrow) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), self.0[child].to_vec());
        pending.retain(|&other| other != parent);
        while let Some(node) = pending.pop().filter(|_| !seen.contains(&parent)) {
            pending.extend(self.0[node].iter().filter(|&&elder| seen.insert(elder)));
        }
        seen.contains(&parent)
    }

    /// Turns an arrow unless that would close a cycle or break the knowledge, and tells whether it did.
    pub fn turn(&mut self, (parent, child): Arrow, knowledge: &Knowledge) -> bool {
        let is_free = !knowledge.directs(parent, child)
            && self.0[parent].len() < knowledge.max_parents()
            && !self.has_detour((parent, child));
        if is_free {
            self.0[child].retain(|other| *other != parent);
            let place = self.0[parent].partition_point(|&other| other < child);
            self.0[parent].insert(place, child);
        }
        is_free
    }
}
