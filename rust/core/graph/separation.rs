//! d-separation and adjustment sets. An answer holds however the open edges are directed.
//!
//! In an equivalence class, with or without further arrows and all that follows from them, open edges make no
//! new collider, and the answers are exact. In any other graph they might, and the answers are cautious.

use rustc_hash::FxHashSet;

use super::meek::Rules;
use super::{Edge, Pdag, Reason, extend};

/// One DAG of the class, if the graph stands for one.
fn member(graph: &Pdag) -> Option<Pdag> {
    let mut closed = graph.clone();
    let arrows = (0..graph.edges.len()).filter(|&place| graph.edges[place].is_directed());
    Rules::new(graph).propagate(&mut closed, arrows.collect(), |_, _, _| true);
    if closed != *graph {
        return None;
    }
    extend(&mut closed);
    let open: Vec<Edge> = closed.edges.iter().copied().filter(|edge| !edge.is_directed()).collect();
    closed.edges.iter_mut().for_each(|edge| edge.decide(Reason::Propagation));
    let collides = |edge: &Edge| {
        closed.parents(edge.to).any(|other| other != edge.from && !closed.adjacent(other, edge.from))
    };
    (!open.iter().any(collides)).then_some(closed)
}

/// By Shachter's Bayes ball (1998).
pub fn separated(graph: &Pdag, one: usize, other: usize, given: &[usize]) -> bool {
    let member = member(graph);
    let graph = member.as_ref().unwrap_or(graph);
    let given: FxHashSet<usize> = given.iter().copied().collect();
    // A state is a node, and whether the ball came to it from a parent.
    let (mut seen, mut pending) = (vec![[false; 2]; graph.nodes()], vec![(one, false)]);
    while let Some((node, from_parent)) = pending.pop() {
        if std::mem::replace(&mut seen[node][usize::from(from_parent)], true) {
            continue;
        }
        let is_given = given.contains(&node);
        for (next, edge) in graph.neighbours(node).filter(|link| link.0 != one) {
            if !is_given && !edge.enters(node) {
                pending.push((next, true));
            }
            if is_given == from_parent && !edge.leaves(node) {
                pending.push((next, false));
            }
        }
    }
    seen[other] == [false; 2]
}

/// The source's parents. They serve whenever any set does: when no open edge at the source can begin a directed
/// path to the target (Perković 2020).
pub fn adjustment_set(graph: &Pdag, source: usize, target: usize) -> Option<Vec<usize>> {
    let is_class = member(graph).is_some();
    let matters = |sibling: usize| {
        if !is_class {
            return graph.reach(&[sibling], |_, next, _| next != source)[target];
        }
        let mut turned = graph.clone();
        let place = graph.place(source, sibling).expect("they are adjacent");
        turned.edges[place] = Edge::new((source, sibling), Reason::Knowledge);
        Rules::new(&turned).propagate(&mut turned, vec![place], |_, _, _| true);
        may_cause(&turned, sibling, target)
    };
    let mut siblings = graph.neighbours(source).filter(|link| !link.1.is_directed());
    let parents: Vec<usize> = graph.parents(source).collect();
    (!parents.contains(&target) && !siblings.any(|link| matters(link.0))).then_some(parents)
}

/// Whether some DAG of a class has a directed path. It is enough to follow paths without a shortcut.
fn may_cause(class: &Pdag, start: usize, end: usize) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![(start, start)]);
    while let Some((last, node)) = pending.pop() {
        if node == end {
            return true;
        }
        for (next, edge) in class.neighbours(node) {
            let is_unshielded = last == node || (next != last && !class.adjacent(last, next));
            if !edge.enters(node) && is_unshielded && seen.insert((node, next)) {
                pending.push((node, next));
            }
        }
    }
    false
}
