//! Adds directions found by other means, such as the shape of the noise, to an equivalence class.

use super::class::collides;
use super::meek::propagate;
use super::{Arrow, Edge, Pdag, Reason, extend};
use crate::knowledge::Knowledge;

/// Takes `decisions`, strongest first, and draws what follows from them.
///
/// A decision may reverse an arrow that rests on colliders, and whatever rested on that arrow is then undecided
/// again. It is skipped if it contradicts knowledge, an experiment or a stronger decision, or closes a cycle.
/// The edges of `graph` must form a DAG that obeys `knowledge`; so do those of the answer, in the same places.
pub fn settle(graph: &Pdag, decisions: &[Arrow], knowledge: &Knowledge) -> Pdag {
    let edge_of = |(parent, child): Arrow| graph.place(parent, child).map(|place| graph.edges[place]);
    let turns = |arrow: Arrow| edge_of(arrow).is_some_and(|edge| edge.arrow() != arrow);
    let mut decisions = decisions.to_vec();
    decisions.retain(|&arrow| edge_of(arrow).is_some() && !knowledge.directs(arrow.1, arrow.0));
    while !decisions.is_empty() {
        let settled = attempt(graph, &decisions, knowledge.max_parents());
        let mut room = vec![knowledge.max_parents() as i128; graph.nodes()];
        settled.edges.iter().for_each(|edge| room[edge.to] -= 1);
        if room.iter().all(|&left| left >= 0) {
            return settled;
        }
        // Leaving the class has overfilled a family. Give up its weakest turning decisions, or, where the
        // cause lies further off, the weaker half of all.
        let before = decisions.len();
        decisions.reverse();
        decisions.retain(|&arrow| {
            let blamed = room[arrow.1] < 0 && turns(arrow);
            room[arrow.1] += i128::from(blamed);
            !blamed
        });
        decisions.reverse();
        if decisions.len() == before {
            decisions.truncate(before / 2);
        }
    }
    graph.clone()
}

fn attempt(before: &Pdag, decisions: &[Arrow], max_parents: usize) -> Pdag {
    let mut graph = before.clone();
    for edge in graph.edges.iter_mut().filter(|edge| edge.reason == Reason::Propagation) {
        edge.decide(Reason::Undecided);
    }
    let taken: Vec<usize> =
        decisions.iter().filter_map(|&arrow| take(&mut graph, arrow, max_parents)).collect();
    review_colliders(&mut graph, before);
    let older = (0..graph.edges.len())
        .filter(|&place| graph.edges[place].is_directed() && graph.edges[place] == before.edges[place]);
    let places = older.chain(taken).collect();
    propagate(&mut graph, places, |graph, arrow| graph.has_room(arrow, max_parents));
    extend(&mut graph);
    graph
}

/// Directs one edge, if it may be, and returns its place.
fn take(graph: &mut Pdag, arrow: Arrow, max_parents: usize) -> Option<usize> {
    let place = graph.place(arrow.0, arrow.1)?;
    let edge = graph.edges[place];
    if !matches!(edge.reason, Reason::Undecided | Reason::Collider) {
        return None;
    }
    graph.edges[place].decide(Reason::Undecided);
    let fits = edge.leaves(arrow.0) || graph.has_room(arrow, max_parents);
    graph.edges[place] = if fits { Edge::new(arrow, Reason::NoiseModel) } else { edge };
    fits.then_some(place)
}

/// A collider stands while both its arrows do.
fn review_colliders(graph: &mut Pdag, before: &Pdag) {
    for (place, old) in before.edges.iter().enumerate() {
        if old.reason != Reason::Collider || graph.edges[place].arrow() != old.arrow() {
            continue;
        }
        let kept = before.neighbours(old.to).zip(graph.neighbours(old.to));
        let spouses = kept.filter(|((_, then), (_, now))| then.enters(old.to) && now.to == old.to);
        if collides(before, old.from, spouses.map(|((spouse, _), _)| spouse)) {
            graph.edges[place].decide(Reason::Collider);
        } else if graph.edges[place].reason == Reason::Collider {
            graph.edges[place].decide(Reason::Undecided);
        }
    }
}
