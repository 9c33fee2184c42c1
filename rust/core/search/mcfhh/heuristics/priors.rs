//! The heuristics that bring in prior beliefs: the v-structures, the expert's arrows, and that graphs are sparse.

use rand::seq::IteratorRandom;

use super::{Editor, Stage, Subgroup};
use crate::graph::Dag;
use crate::search::mcfhh::Network;

pub fn expert_knowledge(group: &mut Subgroup, stage: &Stage, editor: &mut Editor) {
    let guided = (stage.settings.expert_share * group.members.len() as f64).ceil() as usize;
    for member in (0..group.members.len()).sample(&mut group.rng, guided) {
        impose(&mut group.members[member].now, &stage.spaces.arrows, editor);
    }
}

pub fn pruning(group: &mut Subgroup, _: &Stage, editor: &mut Editor) {
    group.members.iter_mut().for_each(|member| prune(&mut member.now, editor));
}

/// Puts in each of the arrows that knowledge allows and that closes no cycle.
pub fn impose(network: &mut Network, arrows: &Dag, editor: &mut Editor) {
    arrows.arrows().for_each(|(parent, child)| impose_arrow(network, parent, child, editor));
}

pub fn impose_arrow(network: &mut Network, parent: usize, child: usize, editor: &mut Editor) {
    if network.has_arrow(parent, child) || editor.is_late() {
        return;
    }
    if network.has_arrow(child, parent) {
        editor.reverse(network, child, parent);
    } else {
        editor.add(network, parent, child);
    }
}

/// The score charges μ for each edge, so the edges worth less than μ are those whose removal gains.
pub fn prune(network: &mut Network, editor: &mut Editor) {
    (0..network.nodes()).for_each(|node| editor.shrink(network, node));
}
