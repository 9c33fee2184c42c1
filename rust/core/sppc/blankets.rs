//! Markov blankets grown a node at a time, for where no test can condition on all other columns.

use super::batch_size;
use crate::knowledge::Knowledge;
use crate::run::Run;
use crate::score::{Family, Score, Store};

/// The largest blanket grown. A hub's other neighbours still join it, through their own blankets.
pub const MOST: usize = 32;

/// Each node's blanket: up to `most` nodes, each of which gains more than `bar` given the others.
pub fn grow(score: &dyn Score, bar: f64, most: usize, run: &Run) -> Vec<Vec<usize>> {
    let knowledge = Knowledge::none(score.nodes());
    let nodes: Vec<usize> = (0..score.nodes()).collect();
    let batches = run.map(nodes.chunks(batch_size(nodes.len(), run)), |batch| {
        // A blanket's families are of no use to the next node, so a small store will do.
        let mut store = Store::new(score, &knowledge, 64 * run.threads());
        batch.iter().map(|&node| blanket(node, &mut store, bar.max(0.0), most, run)).collect::<Vec<_>>()
    });
    batches.concat()
}

fn blanket(node: usize, store: &mut Store, bar: f64, most: usize, run: &Run) -> Vec<usize> {
    if run.must_stop().is_some() {
        return Vec::new();
    }
    let mut family = store.smallest(node);
    while run.must_stop().is_none() {
        match shrunk(&family, store, bar).or_else(|| grown(&family, store, bar, most)) {
            Some(next) => family = next,
            None => break,
        }
    }
    family.parents().to_vec()
}

fn shrunk(family: &Family, store: &mut Store, bar: f64) -> Option<Family> {
    let smaller = family.parents().iter().map(|&member| store.toggled(family, member));
    smaller.max_by(|a, b| a.score().total_cmp(&b.score())).filter(|best| family.score() - best.score() < bar)
}

fn grown(family: &Family, store: &mut Store, bar: f64, most: usize) -> Option<Family> {
    if family.parents().len() >= most {
        return None;
    }
    let strongest = store.candidates(family).first()?.node as usize;
    Some(store.toggled(family, strongest))
        .filter(|next| next.score() - family.score() > bar + store.tolerance())
}
