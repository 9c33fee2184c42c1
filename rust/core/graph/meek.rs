//! Meek's four rules (1995): the arrows that follow if no cycle and no further collider may arise.

use super::{Arrow, Edge, Pdag, Reason};

/// For each node, its open edges as (neighbour, place).
pub(super) struct Rules(Vec<Vec<(usize, usize)>>);

impl Rules {
    pub fn new(graph: &Pdag) -> Self {
        let mut open = vec![Vec::new(); graph.nodes()];
        for (place, edge) in graph.edges.iter().enumerate().filter(|(_, edge)| !edge.is_directed()) {
            open[edge.from].push((edge.to, place));
            open[edge.to].push((edge.from, place));
        }
        Self(open)
    }

    /// Draws all that follows from the arrows at `places`, the earlier ones first, as far as `permits` agrees.
    /// Gives the place of each new arrow, with that of the arrow that set it off.
    ///
    /// A rule can only start to apply when one of its arrows appears, so each arrow is looked at once.
    pub fn propagate(
        &mut self,
        graph: &mut Pdag,
        mut places: Vec<usize>,
        permits: impl Fn(&Pdag, usize, Arrow) -> bool,
    ) -> Vec<(usize, usize)> {
        let (open, mut forced, mut drawn) = (&mut self.0, Vec::new(), Vec::new());
        places.reverse();
        while let Some(trigger) = places.pop() {
            let (parent, child) = graph.edges[trigger].arrow();
            // Rule 1: parent -> child - next, with parent and next apart.
            open[child].retain(|&(_, place)| !graph.edges[place].is_directed());
            let apart = open[child].iter().filter(|&&(next, _)| !graph.adjacent(parent, next));
            forced.extend(apart.map(|&(next, _)| (child, next)));
            for corner in graph.shared(parent, child).filter(|corner| !open[corner.0].is_empty()) {
                triangle_rules(graph, (parent, child), corner, &mut forced);
            }
            for arrow in forced.drain(..) {
                let place = graph.place(arrow.0, arrow.1).expect("the rules direct existing edges");
                if !graph.edges[place].is_directed() && permits(graph, place, arrow) {
                    graph.edges[place] = Edge::new(arrow, Reason::Propagation);
                    places.push(place);
                    drawn.push((place, trigger));
                }
            }
        }
        drawn
    }
}

/// Rules 2 to 4, which all need a corner that is adjacent to both ends of the arrow.
fn triangle_rules(
    graph: &Pdag,
    (parent, child): Arrow,
    (corner, at_parent, at_child): (usize, Edge, Edge),
    forced: &mut Vec<Arrow>,
) {
    let apart = |one: usize, other: usize| one != other && !graph.adjacent(one, other);
    // Rule 2: parent -> child -> corner.
    if !at_parent.is_directed() && at_child.enters(corner) {
        forced.push((parent, corner));
    }
    if !at_child.is_directed() {
        // Rule 3: corner - parent -> child and corner - spouse -> child, with parent and spouse apart.
        let rule_3 = || {
            let mut spouses = graph.shared(corner, child);
            spouses
                .any(|(spouse, near, far)| !near.is_directed() && far.enters(child) && apart(spouse, parent))
        };
        // Rule 4: elder -> parent -> child, with elder adjacent to corner and apart from child.
        let rule_4 =
            || graph.shared(corner, parent).any(|(elder, _, far)| far.enters(parent) && apart(elder, child));
        // Rule 2: corner -> parent -> child.
        if at_parent.leaves(corner) || (!at_parent.is_directed() && rule_3()) || rule_4() {
            forced.push((corner, child));
        }
    }
    // Rule 4 with this as its first arrow: parent -> child -> heir.
    for (heir, near, far) in graph.shared(corner, child) {
        if !near.is_directed() && far.leaves(child) && apart(heir, parent) {
            forced.push((corner, heir));
        }
    }
}
