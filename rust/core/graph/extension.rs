//! From a partially directed graph to a DAG, by removing sinks (Dor and Tarsi 1992).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Pdag;

/// Turns the undecided edges so that all edges together form a DAG. No reason changes.
///
/// The DAG has no collider beyond those of the arrows, if such a DAG exists. Undecided edges are turned only
/// where they must be, since some scores prefer the directions that the search gave them.
pub fn extend(graph: &mut Pdag) {
    let removed_at = Removal::new(graph).run();
    for edge in &mut graph.edges {
        if removed_at[edge.from] < removed_at[edge.to] {
            (edge.from, edge.to) = (edge.to, edge.from);
        }
    }
}

struct Removal<'a> {
    graph: &'a Pdag,
    removed_at: Vec<Option<usize>>,
    /// Among the nodes that are left.
    degrees: Vec<usize>,
    children: Vec<usize>,
    /// The edges that would turn if the node were removed now.
    turns: Vec<usize>,
}

impl<'a> Removal<'a> {
    fn new(graph: &'a Pdag) -> Self {
        let nodes = 0..graph.nodes();
        let children = |node| graph.neighbours(node).filter(|(_, edge)| edge.leaves(node)).count();
        let turns = |node| graph.neighbours(node).filter(|(_, edge)| edge.from == node).count();
        Self {
            graph,
            removed_at: vec![None; graph.nodes()],
            degrees: nodes.clone().map(|node| graph.degree(node)).collect(),
            children: nodes.clone().map(children).collect(),
            turns: nodes.map(turns).collect(),
        }
    }

    fn run(mut self) -> Vec<Option<usize>> {
        let nodes = self.graph.nodes();
        let mut waiting: BinaryHeap<_> = (0..nodes).map(|node| (Reverse(self.turns[node]), node)).collect();
        let mut is_waiting = vec![true; nodes];
        let mut refused = BinaryHeap::new();
        let mut step = 0;
        while step < nodes {
            let node = if let Some((_, node)) = waiting.pop() {
                if !std::mem::take(&mut is_waiting[node]) || self.children[node] > 0 {
                    continue;
                } else if self.would_collide(node) {
                    refused.push((Reverse(self.degrees[node]), node));
                    continue;
                }
                node
            } else {
                // Some collider is unavoidable; the smallest family adds the fewest.
                refused.pop().expect("arrows without a cycle leave a sink").1
            };
            if self.removed_at[node].is_some() {
                continue;
            }
            self.removed_at[node] = Some(step);
            step += 1;
            for (other, edge) in self.graph.neighbours(node).filter(|link| self.removed_at[link.0].is_none())
            {
                self.degrees[other] -= 1;
                self.children[other] -= usize::from(edge.leaves(other));
                self.turns[other] -= usize::from(edge.from == other);
                is_waiting[other] = true;
                waiting.push((Reverse(self.turns[other]), other));
            }
        }
        self.removed_at
    }

    /// Whether pointing the remaining undecided edges at `sink` would make a new collider.
    fn would_collide(&self, sink: usize) -> bool {
        let left = || self.graph.neighbours(sink).filter(|link| self.removed_at[link.0].is_none());
        left().filter(|(_, edge)| !edge.is_directed()).any(|(one, _)| {
            self.degrees[one] < self.degrees[sink]
                || super::class::collides(self.graph, one, left().map(|(other, _)| other))
        })
    }
}
