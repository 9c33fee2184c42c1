//! The user's soft knowledge: arrows that guide the search, and that the score may overrule.

use std::borrow::Cow;

use fixedbitset::FixedBitSet;

use super::heuristics::impose_arrow;
use super::{Editor, Network};
use crate::graph::{Arrow, Dag, Parents};
use crate::knowledge::Knowledge;
use crate::sppc::{Space, Spaces};

/// The arrows that hard knowledge allows, in an order that does not depend on how they were listed.
pub fn admitted(arrows: &[Arrow], knowledge: &Knowledge) -> Vec<Arrow> {
    let mut kept = arrows.to_vec();
    kept.retain(|&(parent, child)| knowledge.allows(parent, child));
    kept.sort_unstable();
    kept
}

/// The spaces with the expert's pairs in both, and the expert's arrows ahead of the v-structures'.
pub fn guided<'a>(spaces: &'a Spaces, expert: &[Arrow]) -> Cow<'a, Spaces> {
    if expert.is_empty() {
        return Cow::Borrowed(spaces);
    }
    let nodes = spaces.global.nodes();
    let mut parents = vec![Parents::new(); nodes];
    for (parent, child) in expert.iter().copied().chain(spaces.arrows.arrows()) {
        if !parents[child].contains(&parent) && !descends(&parents, parent, child) {
            parents[child].push(parent);
        }
    }
    let widened = |space: &Space| Space::new(nodes, space.pairs().chain(expert.iter().copied()));
    Cow::Owned(Spaces {
        global: widened(&spaces.global),
        local: widened(&spaces.local),
        arrows: Dag::from_parents(parents).expect("arrows that close a cycle were left out"),
        ..spaces.clone()
    })
}

/// Puts in each of the expert's arrows that costs nothing, so that none is overruled by a mere tie.
pub fn settle(network: &mut Network, expert: &[Arrow], editor: &mut Editor) {
    let mut lacking = expert.to_vec();
    // Turning one arrow of a chain frees the next.
    loop {
        let before = lacking.len();
        lacking.retain(|&(parent, child)| {
            editor.trial(network, |editor, network| impose_arrow(network, parent, child, editor));
            !network.has_arrow(parent, child)
        });
        if lacking.len() == before {
            return;
        }
    }
}

fn descends(parents: &[Parents], node: usize, ancestor: usize) -> bool {
    let (mut seen, mut due) = (FixedBitSet::with_capacity(parents.len()), vec![node]);
    while let Some(next) = due.pop() {
        if next == ancestor {
            return true;
        }
        due.extend(parents[next].iter().filter(|&&above| !seen.put(above)));
    }
    false
}
