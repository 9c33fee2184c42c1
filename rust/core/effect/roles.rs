//! Which variables to adjust for, given a graph that may be sparse, partly open and partly wrong.

use crate::graph::{Edge, Pdag, possible_parents};
use crate::knowledge::Knowledge;

/// Every way to direct this many open edges is tried: 4,096 small regressions.
const MOST_SIBLINGS: usize = 12;
/// More columns in doubt than this are tried only all together.
const MOST_FARTHER: usize = 64;

/// What knowledge, or else the graph, says of the way from the source to the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    RuledOut,
    /// Arrows lead from the target to the source.
    Reversed,
    /// Open edges allow a path from the target to the source.
    Open,
    Absent,
    Present,
}

pub struct Roles {
    pub link: Link,
    /// The neighbours of the source that may be its causes or its effects.
    pub siblings: Vec<usize>,
    /// For ways to direct the open edges, the variables that then cannot follow the source. The first is the way
    /// that the source's edges lean.
    pub sets: Vec<Vec<usize>>,
    /// For each set, the variables that are taken to have another role than in the first.
    pub turned: Vec<Vec<usize>>,
    /// False if the siblings are too many.
    pub has_all_sets: bool,
}

/// Takes for granted that the target does not cause the source. Open edges lean from `from` to `to`. In a
/// graph that `is_class`, they make no new collider.
pub fn roles(graph: &Pdag, knowledge: &Knowledge, source: usize, target: usize, is_class: bool) -> Roles {
    let nodes = graph.nodes();
    let is_required = |next, node| knowledge.required().has_arrow(next, node);
    let required = graph.reach(&[source], |node, next, _| is_required(next, node));
    let allowed = permitted(knowledge, source, true);
    let may_follow: Vec<bool> = (0..nodes).map(|v| allowed[v] && (v == source || !required[v])).collect();
    let may_precede = permitted(knowledge, source, false);

    // The question denies every path from the target to the source, so their arrows count as open.
    let below = graph.reach(&[target], |node, next, edge| edge.from == node && may_follow[next]);
    let is_between = graph.reach(&[source], |node, next, edge| edge.to == node && below[next]);
    let is_denied = |edge: Edge| is_between[edge.from] && is_between[edge.to];
    let is_open =
        |edge: Edge| !edge.is_directed() || (is_denied(edge) && !knowledge.directs(edge.from, edge.to));

    let (mut parents, mut siblings, mut leaning) = (Vec::new(), Vec::new(), Vec::new());
    for (other, edge) in graph.neighbours(source).filter(|link| link.0 != target) {
        if !may_follow[other] || (!is_open(edge) && edge.to == source) {
            parents.push(other);
        } else if is_open(edge) && may_precede[other] {
            siblings.push(other);
            leaning.extend((edge.to == source && !is_denied(edge)).then_some(other));
        }
    }
    let causes = |chosen: &[usize]| {
        graph.reach(&[&parents, chosen].concat(), |node, _, edge| !is_open(edge) && edge.to == node)
    };
    let adjusted = |chosen: &[usize]| -> Vec<usize> {
        let is_cause = causes(chosen);
        let follows = graph.reach(&[source, target], |node, next, edge| {
            may_follow[next] && !is_cause[next] && (is_open(edge) || edge.from == node)
        });
        (0..nodes).filter(|&v| !follows[v] && (may_precede[v] || !may_follow[v])).collect()
    };
    let is_acyclic = |chosen: &&Vec<usize>| {
        let is_cause = causes(chosen);
        !is_cause[source] && !is_cause[target] && siblings.iter().all(|v| !is_cause[*v] || chosen.contains(v))
    };

    let has_all_sets = siblings.len() <= MOST_SIBLINGS;
    let subset =
        |bits: usize| (0..siblings.len()).filter(|i| bits >> i & 1 == 1).map(|i| siblings[i]).collect();
    let choices: Vec<Vec<usize>> = match has_all_sets {
        false => Vec::new(),
        true if is_class && !is_between[target] => {
            possible_parents(graph, &siblings, usize::MAX).unwrap_or_default()
        }
        true => (0..1 << siblings.len()).map(subset).collect(),
    };
    let (mut sets, mut turned) = (vec![adjusted(&leaning)], vec![Vec::new()]);
    for chosen in choices.iter().filter(is_acyclic) {
        let other: Vec<usize> =
            siblings.iter().copied().filter(|v| chosen.contains(v) != leaning.contains(v)).collect();
        if !other.is_empty() {
            sets.push(adjusted(chosen));
            turned.push(other);
        }
    }
    if !is_class {
        // A farther column that only open edges put after the source may instead confound it, by a dropped edge.
        let children = siblings.iter().copied().filter(|sibling| !leaning.contains(sibling));
        let starts: Vec<usize> = children.chain([source, target]).collect();
        let follows = graph.reach(&starts, |node, _, edge| !is_open(edge) && edge.from == node);
        let is_doubtful = |&v: &usize| !follows[v] && may_precede[v] && sets[0].binary_search(&v).is_err();
        let farther: Vec<usize> = (0..nodes).filter(is_doubtful).collect();
        let singly = farther.chunks(1).filter(|_| (2..=MOST_FARTHER).contains(&farther.len()));
        for group in singly.chain([&farther[..]]).filter(|group| !group.is_empty()) {
            sets.push([&sets[0], group].concat());
            turned.push(group.to_vec());
        }
    }

    let may_lead = |from, to: usize| graph.reach(&[from], |node, _, edge| !edge.enters(node))[to];
    let leads = |from, to| graph.descendants(from).any(|node| node == to);
    let link = if !may_follow[target] {
        Link::RuledOut
    } else if may_precede[target] && leads(target, source) {
        Link::Reversed
    } else if !may_lead(source, target) {
        Link::Absent
    } else if may_precede[target] && !leads(source, target) && may_lead(target, source) {
        Link::Open
    } else {
        Link::Present
    };
    Roles { link, siblings, sets, turned, has_all_sets }
}

/// The nodes to which, or from which, the knowledge permits a directed path.
fn permitted(knowledge: &Knowledge, start: usize, forwards: bool) -> Vec<bool> {
    let nodes = knowledge.required().nodes();
    let ordered = |near, far| if forwards { (near, far) } else { (far, near) };
    // Tiers are an order in time, which a detour through a column in no tier cannot undo.
    let is_timely = |&node: &usize| {
        let (cause, effect) = ordered(start, node);
        knowledge.tier(cause).zip(knowledge.tier(effect)).is_none_or(|(first, second)| first <= second)
    };
    let mut unseen: Vec<usize> = (0..nodes).filter(|&node| node != start).filter(is_timely).collect();
    let (mut seen, mut pending) = (vec![false; nodes], vec![start]);
    while let Some(node) = pending.pop() {
        seen[node] = true;
        pending.extend(unseen.extract_if(.., |&mut next| {
            let (cause, effect) = ordered(node, next);
            knowledge.allows(cause, effect)
        }));
    }
    seen
}
