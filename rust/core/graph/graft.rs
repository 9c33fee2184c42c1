//! Joins the nodes that were kept out of a search to its result.

use rustc_hash::FxHashSet;

use super::{Arrow, Edge, Pdag, Reason};
use crate::knowledge::Knowledge;

/// The `found` edges, the required arrows that they lack, and an edge for each `joined` pair.
///
/// The edges of the answer form a DAG that obeys `knowledge`. The search has not seen the required arrows of
/// the nodes kept out of it, so a found edge can clash with them: it is then turned round or, failing that,
/// left out. The same goes for a joined pair.
pub fn graft(found: &[Edge], joined: &[Arrow], knowledge: &Knowledge) -> Pdag {
    let nodes = knowledge.required().nodes();
    let required = knowledge.required().arrows().map(|arrow| Edge::new(arrow, Reason::Knowledge));
    let joined = joined.iter().map(|&pair| Edge::new(pair, Reason::Undecided));
    let mut seen = FxHashSet::default();
    let mut wanted: Vec<Edge> = required.chain(found.iter().copied()).chain(joined).collect();
    wanted
        .retain(|edge| edge.from != edge.to && seen.insert((edge.from.min(edge.to), edge.from.max(edge.to))));

    // An edge counts in this graph once it is directed.
    let unplaced = wanted.iter().map(|edge| Edge::new(edge.arrow(), Reason::Undecided));
    let mut placed = Pdag::link(nodes, unplaced.collect());
    let mut requirements = Pdag::skeleton(knowledge.required());
    requirements.edges.iter_mut().for_each(|edge| edge.decide(Reason::Knowledge));

    let mut edges = Vec::new();
    for (place, edge) in wanted.into_iter().enumerate() {
        let fits = |&arrow: &Arrow| {
            knowledge.allows(arrow.0, arrow.1) && placed.has_room(arrow, knowledge.max_parents())
        };
        let Some(arrow @ (parent, child)) = [edge.arrow(), (edge.to, edge.from)].into_iter().find(fits)
        else {
            continue;
        };
        placed.edges[place] = Edge::new(arrow, Reason::Knowledge);
        let known =
            || knowledge.directs(parent, child) || requirements.descendants(parent).any(|node| node == child);
        let overruled = if edge.is_directed() { arrow != edge.arrow() } else { known() };
        edges.push(Edge::new(arrow, if overruled { Reason::Knowledge } else { edge.reason }));
    }
    Pdag::link(nodes, edges)
}
