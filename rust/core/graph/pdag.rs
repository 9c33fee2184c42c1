//! The checked view of a graph as partially directed: arrows that form no cycle, and open edges.

use std::ops::{Deref, DerefMut};

use super::{Arrow, Dag, Edge, Graph, Reason};
use crate::error::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pdag(Graph);

impl Pdag {
    pub fn new(nodes: usize, edges: Vec<Edge>) -> Result<Self, Error> {
        if let Some(edge) = edges.iter().find(|edge| ![Edge::DIRECTED, Edge::OPEN].contains(&edge.marks)) {
            return Err(Error::WrongMarks(edge.arrow()));
        }
        Dag::from_arrows(nodes, edges.iter().filter(|edge| edge.is_directed()).map(Edge::arrow))?;
        Graph::new(nodes, edges).map(Self)
    }

    /// The edges of `dag`, all open.
    pub fn skeleton(dag: &Dag) -> Self {
        Self::link(dag.nodes(), dag.arrows().map(|arrow| Edge::new(arrow, Reason::Undecided)).collect())
    }

    pub(super) fn link(nodes: usize, edges: Vec<Edge>) -> Self {
        Self(Graph::link(nodes, edges))
    }

    /// Whether one more arrow would leave the graph without a cycle, and `child` within the limit.
    pub(super) fn has_room(&self, (parent, child): Arrow, max_parents: usize) -> bool {
        (self.degree(child) <= max_parents || self.parents(child).count() < max_parents)
            && !self.descendants(child).any(|node| node == parent)
    }
}

impl Deref for Pdag {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.0
    }
}

/// A graph offers no way to change it outside this module, whose algorithms keep the invariant.
impl DerefMut for Pdag {
    fn deref_mut(&mut self) -> &mut Graph {
        &mut self.0
    }
}
