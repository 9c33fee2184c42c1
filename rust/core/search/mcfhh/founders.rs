//! The first individuals.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::climbing::Reach;
use super::heuristics::impose;
use super::{Editor, Network};
use crate::run::Rng;
use crate::sppc::{Space, Spaces};

/// Nodes whose scores are this close, about the sampling noise of a family, are placed in random order.
const JITTER: f64 = 20.0;

/// Starts from the v-structures and the expert's arrows, and climbs once at every node, in random order.
pub fn from_v_structures(spaces: &Spaces, editor: &mut Editor, rng: &mut Rng) -> Network {
    let mut network = Network::smallest(&mut editor.store);
    impose(&mut network, &spaces.arrows, editor);
    let mut order: Vec<usize> = (0..network.nodes()).collect();
    order.shuffle(rng);
    for node in order {
        editor.climb(&mut network, node, Reach::Within(&spaces.global));
    }
    network
}

/// Climbs from the top down: the node that those already placed explain best is placed next.
///
/// Climbing in random order turns whole chains of a deep graph round, and the way back leads through
/// dense graphs. Unless all nodes' scores are in the `same_units`, each counts from its score alone.
pub fn top_down(space: &Space, same_units: bool, editor: &mut Editor, rng: &mut Rng) -> Network {
    let mut network = Network::smallest(&mut editor.store);
    let required = editor.store.knowledge().required();
    let mut offset =
        |node| JITTER * rng.random::<f64>() - if same_units { 0.0 } else { network.family(node).score() };
    let offsets: Vec<f64> = (0..space.nodes()).map(&mut offset).collect();
    let mut waiting: Vec<usize> = (0..space.nodes()).collect();
    let mut placed = vec![false; space.nodes()];
    while !editor.is_late_to_scan() {
        let ready =
            (0..waiting.len()).filter(|&i| required.parents(waiting[i]).iter().all(|&parent| placed[parent]));
        let merits = ready.map(|i| (i, network.family(waiting[i]).score() + offsets[waiting[i]]));
        let Some((next, _)) = merits.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let node = waiting.swap_remove(next);
        placed[node] = true;
        for &child in space.neighbours(node).iter().filter(|&&child| !placed[child]) {
            let mut family = network.family(child).clone();
            let offered: Vec<usize> =
                space.neighbours(child).iter().copied().filter(|&other| placed[other]).collect();
            while !editor.is_late()
                && let Some(parent) = editor.store.best_addition(&family, &offered)
            {
                family = editor.store.toggled(&family, parent);
            }
            editor.put(&mut network, family);
            editor.shrink(&mut network, child);
        }
    }
    network
}
