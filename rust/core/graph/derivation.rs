//! Directs the edges of a DAG by a list of decisions, surest first, and by what follows from each.

use super::meek::Rules;
use super::{Arrow, Dag, Edge, Pdag, Reason, extend};
use crate::knowledge::Knowledge;

/// How an edge may follow from others.
#[derive(Clone, Copy, Debug, Default)]
pub struct Follower {
    /// The most strength that it can take from them: the evidence that its reverse would make a false collider.
    pub most: f64,
    /// Whether it follows them even against the direction that it had.
    pub may_turn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Derived {
    pub arrow: Arrow,
    /// That of its decision or, if it follows from others, no more than theirs. Zero if it stayed open.
    pub strength: f64,
    /// The place of the decided edge from which it follows, and over how many steps.
    pub source: Option<(usize, usize)>,
}

/// `arrows` form a DAG that obeys `knowledge`, and so do those of the answer, in the same places. A decision is
/// skipped if it breaks the knowledge, closes a cycle, or comes after its edge has followed from others. Edges
/// that stay open are directed without a further collider where that can be done.
pub fn derive(
    nodes: usize,
    arrows: &[Arrow],
    decisions: &[(Arrow, f64)],
    followers: &[Follower],
    knowledge: &Knowledge,
) -> Vec<Derived> {
    let mut derived: Vec<Derived> =
        arrows.iter().map(|&arrow| Derived { arrow, strength: 0.0, source: None }).collect();
    let mut graph =
        Pdag::link(nodes, arrows.iter().map(|&arrow| Edge::new(arrow, Reason::Undecided)).collect());
    let mut rules = Rules::new(&graph);
    // What knowledge directs stands from the start, so that no decision can leave it a cycle to close.
    for edge in graph.edges.iter_mut().filter(|edge| knowledge.directs(edge.from, edge.to)) {
        edge.decide(Reason::Knowledge);
    }
    // Until an arrow is turned, all are part of the first DAG, and none needs a check.
    let has_turned = std::cell::Cell::new(false);
    let admits = |graph: &Pdag, place: usize, arrow: Arrow| {
        let fits =
            (arrow == arrows[place] && !has_turned.get()) || graph.has_room(arrow, knowledge.max_parents());
        has_turned.set(has_turned.get() || (fits && arrow != arrows[place]));
        fits
    };
    for &(arrow, strength) in decisions {
        let place = graph.place(arrow.0, arrow.1).expect("a decision is about an edge");
        let edge = graph.edges[place];
        if !edge.is_directed() && admits(&graph, place, arrow) {
            graph.edges[place] = Edge::new(arrow, Reason::NoiseModel);
        } else if edge.reason != Reason::Knowledge || edge.arrow() != arrow {
            continue;
        }
        derived[place].strength = strength;
        let permits = |graph: &Pdag, place: usize, arrow: Arrow| {
            followers[place].most > 0.0
                && (followers[place].may_turn || arrow == arrows[place])
                && admits(graph, place, arrow)
        };
        for (follower, trigger) in rules.propagate(&mut graph, vec![place], permits) {
            derived[follower].strength = derived[trigger].strength.min(followers[follower].most);
            derived[follower].source =
                Some((place, derived[trigger].source.map_or(1, |source| source.1 + 1)));
        }
    }
    extend(&mut graph);
    let dag = Dag::from_arrows(nodes, graph.edges().iter().map(Edge::arrow)).expect("it is extended");
    if !knowledge.admits(&dag) && has_turned.get() {
        // Leaving the class has overfilled a family, so the weaker half of the decisions is given up.
        return derive(nodes, arrows, &decisions[..decisions.len() / 2], followers, knowledge);
    }
    derived.iter_mut().zip(graph.edges()).for_each(|(derived, edge)| derived.arrow = edge.arrow());
    derived
}
