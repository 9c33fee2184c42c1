//! The nodes that can be reached by steps of some kind.

use super::{Edge, Graph};

impl Graph {
    /// For each node, whether it is a start or follows one by steps from a node to the next that are `allowed`.
    pub fn reach(&self, starts: &[usize], allowed: impl Fn(usize, usize, Edge) -> bool) -> Vec<bool> {
        let (mut seen, mut pending) = (vec![false; self.nodes()], starts.to_vec());
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                let steps = self.neighbours(node).filter(|&(next, edge)| allowed(node, next, edge));
                pending.extend(steps.map(|step| step.0));
            }
        }
        seen
    }
}
