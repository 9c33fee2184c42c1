//! The heuristics of bacterial foraging, which work on one node's parents.

use rand::RngExt;

use super::{Editor, Enhancement, Reach, Stage, Subgroup};
use crate::graph::Parents;
use crate::run::Rng;
use crate::search::mcfhh::{Network, founders};
use crate::sppc::Space;

/// In the complete space, up to about this many restarts of the whole graph go with a restart of each node.
const WHOLE_RESTARTS: usize = 4;

pub fn chemotaxis(group: &mut Subgroup, stage: &Stage, editor: &mut Editor) {
    for member in &mut group.members {
        let node = group.rng.random_range(0..member.now.nodes());
        editor.climb(&mut member.now, node, Reach::Within(&stage.spaces.global));
    }
}

/// Elimination and dispersal: a bacterium moves to the best graph, with one node's parents restarted.
pub fn dispersal(group: &mut Subgroup, stage: &Stage, editor: &mut Editor) {
    let (best, reach) = (&mut group.best, stage.global_reach());
    let may_restart_all = stage.switched && stage.settings.has(Enhancement::WholeRestart);
    for member in &mut group.members {
        if group.rng.random::<f64>() >= 0.1 + 0.9 * stage.stalled() || editor.is_late() {
            continue;
        }
        let node = group.to_disperse.deal(best.nodes(), &mut group.rng);
        let gained = if stage.settings.has(Enhancement::Undo) {
            let gained = editor.trial(best, |editor, best| restart(best, node, reach, editor)).is_some();
            if gained {
                member.now.copy(best);
            }
            gained
        } else {
            member.now.copy(best);
            restart(&mut member.now, node, reach, editor);
            let gained = member.now.beats(best.score() + editor.store.tolerance());
            if gained {
                best.copy(&member.now);
            }
            gained
        };
        if !gained && may_restart_all && group.rng.random_range(0..best.nodes().max(100)) < WHOLE_RESTARTS {
            member.now = restart_all(best, stage, editor, &mut group.rng);
        }
    }
}

/// Starts again from the top, now knowing the edges that the global space lacked. Their absence may have
/// turned round more arrows than any one node's restart can mend.
fn restart_all(best: &Network, stage: &Stage, editor: &mut Editor, rng: &mut Rng) -> Network {
    let space = Space::new(best.nodes(), stage.spaces.global.pairs().chain(best.dag().arrows()));
    let mut network = founders::top_down(&space, stage.settings.same_units, editor, rng);
    (0..network.nodes()).for_each(|node| editor.climb(&mut network, node, Reach::Complete));
    network
}

/// The paper's five steps: clear, list likely parents, add them with their own parents, DEL, REV.
fn restart(network: &mut Network, node: usize, reach: Reach, editor: &mut Editor) {
    let cleared = editor.store.smallest(node);
    let likely = editor.grown(network, cleared.clone(), reach);
    editor.put(network, cleared);
    let mut by_strength: Vec<(f64, usize)> =
        likely.parents().iter().map(|&parent| (editor.store.gain(&likely, parent), parent)).collect();
    by_strength.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, parent) in by_strength {
        if !editor.is_late()
            && editor.store.gain(network.family(node), parent) > editor.store.tolerance()
            && editor.add(network, parent, node)
        {
            for grandparent in Parents::from_slice(network.family(parent).parents()) {
                if reach.joins(grandparent, node) {
                    editor.add(network, grandparent, node);
                }
            }
        }
    }
    editor.shrink(network, node);
    editor.turn(network, node);
}
