//! The arrows of a list that can stand together.

use super::{Arrow, Edge, Pdag, Reason};

/// Whether each of `arrows`, which join distinct pairs, is kept: it is unless it would close a cycle with the
/// earlier ones that were, or give its child more than `max_parents`.
pub fn acyclic_subset(nodes: usize, arrows: &[Arrow], max_parents: usize) -> Vec<bool> {
    let mut graph =
        Pdag::link(nodes, arrows.iter().map(|&arrow| Edge::new(arrow, Reason::Undecided)).collect());
    for (place, &arrow) in arrows.iter().enumerate() {
        if graph.has_room(arrow, max_parents) {
            graph.edges[place].marks = Edge::DIRECTED;
        }
    }
    graph.edges().iter().map(Edge::is_directed).collect()
}
