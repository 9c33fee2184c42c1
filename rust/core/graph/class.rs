//! The equivalence class of a DAG: the arrows that all DAGs which fit equally well have in common.

use super::meek::Rules;
use super::{Dag, Pdag, Reason};
use crate::knowledge::Knowledge;

/// The class that observation alone identifies.
pub fn cpdag(dag: &Dag) -> Pdag {
    identify(dag, &Knowledge::none(dag.nodes()), &[])
}

/// The class of `dag`, which must obey `knowledge`, given experiments that each set one of `targets`.
///
/// Setting one node shows the direction of every edge at it (Hauser and Bühlmann 2012). The limit on parents
/// directs nothing, because all DAGs of a class have the same family sizes (Chickering 1995).
/// Undecided edges keep their direction in `dag`.
pub fn identify(dag: &Dag, knowledge: &Knowledge, targets: &[usize]) -> Pdag {
    let mut is_target = vec![false; dag.nodes()];
    targets.iter().for_each(|&target| is_target[target] = true);
    let mut graph = Pdag::skeleton(dag);
    let mut directed = Vec::new();
    for (place, (parent, child)) in dag.arrows().enumerate() {
        let reason = if knowledge.directs(parent, child) {
            Reason::Knowledge
        } else if is_target[parent] || is_target[child] {
            Reason::Intervention
        } else if collides(&graph, parent, dag.parents(child).iter().copied()) {
            Reason::Collider
        } else {
            continue;
        };
        graph.edges[place].decide(reason);
        directed.push(place);
    }
    Rules::new(&graph).propagate(&mut graph, directed, |_, _, _| true);
    graph
}

/// Whether `parent` forms an unshielded collider with another of a child's `parents`.
pub(super) fn collides(graph: &Pdag, parent: usize, mut parents: impl Iterator<Item = usize>) -> bool {
    parents.any(|spouse| spouse != parent && !graph.adjacent(parent, spouse))
}
