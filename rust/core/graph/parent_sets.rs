//! The ways to direct the open edges at one node (Maathuis, Kalisch and Bühlmann 2009; Fang and He 2020).

use super::{Dag, Edge, Pdag};

/// The sets of `siblings`, the far ends of some open edges at a node, that can all point at that node without
/// a new collider or a cycle. `None` if they are more than `most`.
pub fn possible_parents(graph: &Pdag, siblings: &[usize], most: usize) -> Option<Vec<Vec<usize>>> {
    let arrows = graph.edges().iter().filter(|edge| edge.is_directed()).map(Edge::arrow);
    // Causes come first, so a sibling can be refused as soon as one of its causes has been passed over.
    let mut order = Dag::from_arrows(graph.nodes(), arrows).expect("a Pdag has no cycle").topological_order();
    order.retain(|node| siblings.contains(node));
    let (mut sets, mut pending) = (Vec::new(), vec![(Vec::new(), order)]);
    while let Some((chosen, rest)) = pending.pop() {
        for (place, &node) in rest.iter().enumerate() {
            if graph.parents(node).all(|cause| !siblings.contains(&cause) || chosen.contains(&cause)) {
                let joined = rest[place + 1..].iter().copied().filter(|&other| graph.adjacent(node, other));
                pending.push(([&chosen[..], &[node]].concat(), joined.collect()));
            }
        }
        sets.push(chosen);
        if sets.len() > most {
            return None;
        }
    }
    Some(sets)
}
