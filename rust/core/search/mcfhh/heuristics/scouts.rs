//! The scout bees, which rework the best graph where single steps no longer gain.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::{Editor, Enhancement, Reach, Stage, Subgroup};
use crate::graph::{Arrow, Parents};
use crate::run::Rng;
use crate::search::mcfhh::Network;

/// Bounds one scout's flight, which rounding in a table of huge units could otherwise keep going.
const VISITS_PER_NODE: usize = 4;
/// Scouts begin to rebuild patches once this share of the last wait for a gain has passed.
const PATIENCE: f64 = 0.25;
/// The most neighbours in a patch.
const PATCH: usize = 5;
/// A rebuilt patch that loses more than the price of this many edges is given up unexplored.
const HOPELESS: f64 = 30.0;

/// Each stalled individual explores the best graph from one node, and moves there if that gains.
pub fn scout(group: &mut Subgroup, stage: &Stage, editor: &mut Editor) {
    let best = &mut group.best;
    let may_rebuild = stage.settings.has(Enhancement::Patches)
        && (stage.switched || !stage.settings.switching)
        && stage.stalled() > PATIENCE;
    for member in &mut group.members {
        if stage.iteration - member.last_gain < stage.settings.scout_after || editor.is_late() {
            continue;
        }
        let node = group.to_scout.deal(best.nodes(), &mut group.rng);
        let rng = &mut group.rng;
        if explore(best, vec![node], VISITS_PER_NODE * best.nodes(), stage, editor)
            || may_rebuild
                && editor.trial(best, |editor, best| rebuild(best, node, stage, editor, rng)).is_some()
        {
            member.now.copy(best);
        }
    }
}

/// Clears the parents of a node and some neighbours, lets them choose again in random order, and explores.
fn rebuild(network: &mut Network, node: usize, stage: &Stage, editor: &mut Editor, rng: &mut Rng) {
    let before = network.score();
    let children = network.children(node).iter().map(|&child| child as usize);
    let mut patch: Vec<usize> = network.family(node).parents().iter().copied().chain(children).collect();
    patch.shuffle(rng);
    patch.truncate(rng.random_range(2..=PATCH));
    patch.insert(rng.random_range(0..=patch.len()), node);
    for &member in &patch {
        let cleared = editor.store.smallest(member);
        editor.put(network, cleared);
    }
    for &member in &patch {
        editor.refit(network, member, Reach::Within(&stage.spaces.global));
    }
    if network.score() > before - HOPELESS * editor.edge_price {
        let visits = 2 * patch.len();
        explore(network, patch, visits, stage, editor);
    }
}

/// Tries reversing each arrow into the nodes `due`. Returns whether any of it gained.
fn explore(
    network: &mut Network,
    due: Vec<usize>,
    visits: usize,
    stage: &Stage,
    editor: &mut Editor,
) -> bool {
    let reach = stage.global_reach();
    if stage.settings.has(Enhancement::DeepScout) {
        return follow_gains(network, due, visits, reach, editor);
    }
    due.into_iter().fold(false, |gained, node| gained | reverse_each(network, node, reach, editor))
}

/// The paper's scout: reverses each parent in turn, climbs at the node, and keeps what scores higher.
fn reverse_each(network: &mut Network, node: usize, reach: Reach, editor: &mut Editor) -> bool {
    let mut gained = false;
    for parent in Parents::from_slice(network.family(node).parents()) {
        if network.has_arrow(parent, node) && !editor.is_late() {
            gained |= editor.strict_trial(network, |editor, network| {
                if editor.reverse(network, parent, node) {
                    editor.climb(network, node, reach);
                }
            });
        }
    }
    gained
}

/// The deep scout, which goes on to all the arrows of the nodes that a gain touches.
fn follow_gains(
    network: &mut Network,
    mut due: Vec<usize>,
    visits: usize,
    reach: Reach,
    editor: &mut Editor,
) -> bool {
    let mut gained = false;
    for _ in 0..visits {
        let Some(node) = due.pop() else { break };
        gained |= editor.trial(network, |editor, network| editor.refit(network, node, reach)).is_some();
        let mut arrows: Vec<Arrow> =
            network.family(node).parents().iter().map(|&parent| (parent, node)).collect();
        if gained {
            arrows.extend(network.children(node).iter().map(|&child| (node, child as usize)));
        }
        for (parent, child) in arrows {
            if !network.has_arrow(parent, child) || editor.is_late() {
                continue;
            }
            let touched =
                editor.trial(network, |editor, network| lift(network, child, parent, reach, editor));
            for other in touched.into_iter().flatten() {
                gained = true;
                if !due.contains(&other) {
                    due.push(other);
                }
            }
        }
    }
    gained
}

/// Puts `child` above `parent` and the nodes between them, and lets all that it concerns climb.
fn lift(network: &mut Network, child: usize, parent: usize, reach: Reach, editor: &mut Editor) {
    let between = editor.between(network, parent, child);
    if !editor.force_reversal(network, parent, child) {
        return;
    }
    editor.refit(network, child, reach);
    for node in between {
        if !editor.is_late()
            && reach.joins(child, node)
            && editor.store.may_add(network.family(node), child)
            && editor.store.gain(network.family(node), child) > 0.0
        {
            editor.refit(network, node, reach);
        }
    }
    editor.climb(network, parent, reach);
    editor.turn(network, child);
}
