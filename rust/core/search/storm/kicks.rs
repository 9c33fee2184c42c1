//! Ways out of a local optimum. Each disturbs the graph around one node, for the repair to settle.

use std::cmp::Reverse;

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::climber::Climber;
use super::state::State;
use crate::score::Family;

pub struct Kick {
    pub name: &'static str,
    pub apply: fn(&mut Climber, usize),
}

pub const KICKS: &[Kick] = &[
    Kick { name: "ancestors before parent", apply: ancestors_before_parent },
    Kick { name: "descendants after child", apply: descendants_after_child },
    Kick { name: "rechoose a parent", apply: rechoose_parent },
    Kick { name: "rechoose both ends", apply: rechoose_both_ends },
    Kick { name: "try a relative", apply: try_relative },
    Kick { name: "promote a candidate", apply: promote_candidate },
    Kick { name: "hand over a family", apply: hand_over },
    Kick { name: "shuffle a patch", apply: shuffle_patch },
    Kick { name: "two kicks", apply: two_kicks },
];

fn ancestors_before_parent(climber: &mut Climber, node: usize) {
    if let Some(&parent) = climber.state.parents(node).choose(&mut climber.rng) {
        put_before(climber, node, parent);
    }
}

fn descendants_after_child(climber: &mut Climber, node: usize) {
    let Some(&child) = climber.state.children(node).choose(&mut climber.rng) else { return };
    let target = climber.state.rank(child);
    let mut descendants = climber.reach(node, State::children, |rank| rank < target);
    descendants.sort_unstable_by_key(|&other| Reverse(climber.state.rank(other)));
    for (done, &other) in descendants.iter().enumerate() {
        climber.move_after(other, target, descendants.len() - done - 1);
    }
}

/// Swaps the ranks of a few connected nodes. It seldom gains, but gets out of the deepest optima.
fn shuffle_patch(climber: &mut Climber, node: usize) {
    let steps = climber.rng.random_range(3..14);
    let patch = patch_around(climber, node, steps);
    let mut targets: Vec<_> = patch.iter().map(|&other| climber.state.rank(other)).collect();
    targets.shuffle(&mut climber.rng);
    for (other, target) in patch.into_iter().zip(targets) {
        if target < climber.state.rank(other) {
            climber.move_before(other, target, 0);
        } else {
            climber.move_after(other, target, 0);
        }
    }
}

/// Brings forward a node that this one would gain from as a parent, though it is now a descendant.
fn promote_candidate(climber: &mut Climber, node: usize) {
    if climber.store.is_full(climber.state.family(node))
        && let Some((without, _)) = without_any_parent(climber, node)
    {
        climber.adopt(without, true);
    }
    let state = &climber.state;
    climber.other_work += state.nodes() as u64 / 32;
    let candidates =
        climber.store.candidates(state.family(node)).iter().map(|candidate| candidate.node as usize);
    let candidates: Vec<usize> =
        candidates.filter(|&other| !state.family(other).has_parent(node)).take(8).collect();
    let Some(&promoted) = candidates.choose(&mut climber.rng) else { return };
    if state.rank(promoted) > state.rank(node) {
        put_before(climber, promoted, node);
    }
    climber.rechoose(climber.state.family(node).clone(), None);
}

/// Takes one parent away, and lets the node make up for it from all that are not its descendants.
fn rechoose_parent(climber: &mut Climber, node: usize) {
    if let Some((without, parent)) = without_any_parent(climber, node) {
        climber.rechoose(without, Some(parent));
    }
}

/// Clears the parents of an arrow's two ends. The tail then chooses first, so it may take the head.
fn rechoose_both_ends(climber: &mut Climber, node: usize) {
    let Some(&parent) = climber.state.parents(node).choose(&mut climber.rng) else { return };
    let cleared = [parent, node].map(|end| climber.store.smallest(end));
    cleared.iter().for_each(|family| climber.adopt(family.clone(), true));
    for start in cleared {
        climber.rechoose(start, None);
    }
}

/// Adds an arrow from a node two or three edges away, which may pay only together with a further change.
fn try_relative(climber: &mut Climber, node: usize) {
    let hops = climber.rng.random_range(2..4);
    let Some(relative) = (0..hops).try_fold(node, |from, _| any_neighbour(climber, from)) else { return };
    if climber.store.may_add(climber.state.family(node), relative) {
        let with = climber.store.toggled(climber.state.family(node), relative);
        if climber.rewire(with.clone()) {
            climber.rechoose(with, None);
        }
    }
}

/// Makes one of the parents the child of the node's family. Parents that matter only together, as
/// categories often do, get there by no series of reversals.
fn hand_over(climber: &mut Climber, node: usize) {
    let Some(&heir) = climber.state.parents(node).choose(&mut climber.rng) else { return };
    let mut family = climber.store.smallest(heir);
    for &member in climber.state.parents(node).iter().chain([&node]) {
        if climber.store.may_add(&family, member) {
            family = climber.store.toggled(&family, member);
        }
    }
    let smallest = climber.store.smallest(node);
    climber.adopt(smallest, true);
    climber.force(family);
}

/// Two of the kicks above, the second at a node that the first has changed, or beside it.
fn two_kicks(climber: &mut Climber, node: usize) {
    let singles = &KICKS[..KICKS.len() - 2];
    (singles[climber.rng.random_range(0..singles.len())].apply)(climber, node);
    let changed = climber.state.last_changed().unwrap_or(node);
    let next = any_neighbour(climber, changed).filter(|_| climber.rng.random()).unwrap_or(changed);
    (singles[climber.rng.random_range(0..singles.len())].apply)(climber, next);
}

/// Moves `node` before `other`, and with it those of its ancestors that are in the way.
fn put_before(climber: &mut Climber, node: usize, other: usize) {
    let target = climber.state.rank(other);
    let mut ancestors = climber.reach(node, State::parents, |rank| rank > target);
    ancestors.sort_unstable_by_key(|&ancestor| climber.state.rank(ancestor));
    for (done, &ancestor) in ancestors.iter().enumerate() {
        climber.move_before(ancestor, target, ancestors.len() - done - 1);
    }
}

/// The node's family less a random parent, and that parent, unless it is required.
fn without_any_parent(climber: &mut Climber, node: usize) -> Option<(Family, usize)> {
    let family = climber.state.family(node);
    let parent = *family.parents().choose(&mut climber.rng)?;
    climber.store.may_remove(family, parent).then(|| (climber.store.toggled(family, parent), parent))
}

/// A connected set of nodes, grown by this many random steps.
pub fn patch_around(climber: &mut Climber, node: usize, steps: usize) -> Vec<usize> {
    let mut patch = vec![node];
    for _ in 0..steps {
        let from = *patch.choose(&mut climber.rng).expect("the patch has its first node");
        let neighbour = any_neighbour(climber, from);
        patch.extend(neighbour.filter(|other| !patch.contains(other)));
    }
    patch
}

fn any_neighbour(climber: &mut Climber, node: usize) -> Option<usize> {
    let (parents, children) = (climber.state.parents(node), climber.state.children(node));
    let pick = climber.rng.random_range(0..(parents.len() + children.len()).max(1));
    parents.iter().chain(children).nth(pick).copied()
}
