//! The first order, and the first families.

use super::elimination;
use super::state::State;
use super::worker::Worker;
use crate::knowledge::Knowledge;
use crate::run::Run;
use crate::score::{Family, Score};

/// Up to this many nodes, elimination's cubic cost is always repaid by a shorter first descent.
const ALWAYS_ELIMINATE: usize = 256;
/// Up to this many, it is tried if the graph looks dense. Beyond, the inverse alone would overrun a time limit.
const EVER_ELIMINATE: usize = 1200;

pub fn first_state(score: &dyn Score, knowledge: &Knowledge, workers: &mut [Worker], run: &Run) -> State {
    let nodes = score.nodes();
    let eliminated = || elimination::sinks_last(score.moments()?, score.edge_price(), run);
    let small = (nodes <= ALWAYS_ELIMINATE).then(eliminated).flatten();
    let order = small.unwrap_or_else(|| traversal(score, workers, run));
    let state = fill(obeying(knowledge, order), workers, run);
    // The first descent's cost, roughly, in the units in which elimination costs the cube of the nodes.
    let descent: usize = (0..nodes).map(|node| 64 * (state.parents(node).len() + 4).pow(3)).sum();
    if (ALWAYS_ELIMINATE + 1..=EVER_ELIMINATE).contains(&nodes)
        && descent > nodes.pow(3)
        && let Some(order) = eliminated()
    {
        let rival = fill(obeying(knowledge, order), workers, run);
        return if rival.score() > state.score() { rival } else { state };
    }
    state
}

/// Lets every node choose its parents among those before it.
fn fill(order: Vec<usize>, workers: &mut [Worker], run: &Run) -> State {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
    let chosen = run.map(workers, |Worker { climber, region, .. }| {
        let choose = |&node: &usize| {
            let smallest = climber.store.smallest(node);
            match run.must_stop() {
                None => climber.store.complete(smallest, |other| places[other] < places[node]),
                Some(_) => smallest,
            }
        };
        region.iter().map(choose).collect::<Vec<_>>()
    });
    let mut families: Vec<Family> = chosen.into_iter().flatten().collect();
    families.sort_unstable_by_key(Family::child);
    State::new(&order, families)
}

/// Prim's traversal: next comes the node most strongly tied to any that has its place.
fn traversal(score: &dyn Score, workers: &mut [Worker], run: &Run) -> Vec<usize> {
    if let Some(moments) = score.moments() {
        return traverse(score.nodes(), run, |node, strengths| {
            for (strength, correlation) in strengths.iter_mut().zip(moments.correlations_of(node)) {
                let tie = correlation.abs() as f32;
                *strength = if tie > *strength { tie } else { *strength };
            }
        });
    }
    let ties = run.map(workers, |Worker { climber, region, .. }| {
        let nodes = region.iter().take_while(|_| run.must_stop().is_none());
        let strongest = nodes.map(|&node| {
            let alone = climber.store.family(node, &[]);
            (node, climber.store.candidates(&alone).iter().take(64).copied().collect::<Vec<_>>())
        });
        strongest.collect::<Vec<_>>()
    });
    let mut ties_of = vec![Vec::new(); score.nodes()];
    ties.into_iter().flatten().for_each(|(node, candidates)| ties_of[node] = candidates);
    traverse(score.nodes(), run, |node, strengths| {
        for candidate in &ties_of[node] {
            strengths[candidate.node as usize] = strengths[candidate.node as usize].max(candidate.gain);
        }
    })
}

/// `strengthen(node, strengths)` raises each node's strength to its tie with `node`.
fn traverse(nodes: usize, run: &Run, strengthen: impl Fn(usize, &mut [f32])) -> Vec<usize> {
    let mut strengths = vec![0.0_f32; nodes];
    // The bits of floats that are not negative sort as the floats do, and their maximum vectorises.
    let mut unplaced = vec![i32::MAX; nodes];
    let mut order = Vec::with_capacity(nodes);
    while order.len() < nodes && (order.len() % 64 != 0 || run.must_stop().is_none()) {
        let keys =
            || strengths.iter().zip(&unplaced).map(|(strength, mask)| (strength.to_bits() as i32 + 1) & mask);
        let strongest = keys().fold(0, i32::max);
        let next = keys().position(|key| key == strongest).expect("the maximum is among them");
        unplaced[next] = 0;
        order.push(next);
        strengthen(next, &mut strengths);
    }
    order.extend((0..nodes).filter(|&node| unplaced[node] != 0));
    order
}

/// The nearest order in which the tiers follow one another and required parents come first.
fn obeying(knowledge: &Knowledge, order: Vec<usize>) -> Vec<usize> {
    // A node without a tier stays behind the one before it.
    let mut tier = 0;
    let mut tiered: Vec<(usize, usize)> = Vec::with_capacity(order.len());
    for node in order {
        tier = knowledge.tier(node).unwrap_or(tier);
        tiered.push((tier, node));
    }
    tiered.sort_by_key(|&(tier, _)| tier);
    let mut places = vec![0; tiered.len()];
    tiered.iter().enumerate().for_each(|(place, &(_, node))| places[node] = place);
    let mut order = knowledge.required().topological_order();
    for &node in &order {
        let parents = knowledge.required().parents(node).iter();
        places[node] = parents.fold(places[node], |place, &parent| place.max(places[parent]));
    }
    order.sort_by_key(|&node| places[node]);
    order
}
