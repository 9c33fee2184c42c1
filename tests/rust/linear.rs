//! The linear scores' shortcuts and the store against families scored one by one.

use dagstorm::graph::Parents;
use dagstorm::knowledge::Knowledge;
use dagstorm::score::{Linear, Penalties, Score, Scorer, Store};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::index::sample;

const NODES: usize = 45;

/// A score, and `count` distinct nodes.
fn problem(seed: u64, count: usize) -> (Linear, Vec<usize>) {
    let rng = &mut dagstorm_synthetic::rng(seed);
    let moments =
        dagstorm_synthetic::linear_moments(&dagstorm_synthetic::random_dag(NODES, 4.0, rng), 200, rng);
    let make = if seed.is_multiple_of(2) { Linear::bic } else { Linear::least_squares };
    (make(moments, Penalties::standard(NODES)), sample(rng, NODES, count).into_vec())
}

fn sorted(nodes: impl IntoIterator<Item = usize>) -> Parents {
    let mut nodes: Parents = nodes.into_iter().collect();
    nodes.sort_unstable();
    nodes
}

/// Backward elimination, with every family scored from scratch.
fn pruned(scorer: &mut dyn Scorer, child: usize, mut parents: Parents) -> (Parents, f64) {
    loop {
        let smaller = parents.iter().map(|gone| sorted(parents.iter().copied().filter(|node| node != gone)));
        let best = smaller.map(|set| (scorer.family(child, &set), set)).max_by(|a, b| a.0.total_cmp(&b.0));
        let score = scorer.family(child, &parents);
        match best {
            Some((higher, set)) if higher > score => parents = set,
            _ => return (parents, score),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn wants_are_the_additions_that_gain(seed: u64, size in 0..20_usize) {
        let (score, nodes) = problem(seed, size + 1);
        let (child, parents, mut scorer) = (nodes[0], sorted(nodes[1..].to_vec()), score.scorer());
        let mut candidates = Vec::new();
        scorer.candidates(child, &parents, &mut candidates);
        prop_assert!(candidates.iter().all(|candidate| !nodes.contains(&(candidate.node as usize))));
        for node in (0..NODES).filter(|node| !nodes.contains(node)) {
            let with = sorted(parents.iter().copied().chain([node]));
            let gain = scorer.family(child, &with) - scorer.family(child, &parents);
            let listed = candidates.iter().find(|candidate| candidate.node as usize == node).map_or(0.0, |candidate| candidate.gain);
            prop_assert!((f64::from(listed) - gain.max(0.0)).abs() < 1e-5 * gain.max(1.0));
        }
    }

    #[test]
    fn a_reversal_is_two_backward_eliminations(seed: u64, size in 0..40_usize) {
        let (score, nodes) = problem(seed, size + 2);
        let mut scorer = score.scorer();
        let choices = scorer.reverse(nodes[0], nodes[1], &nodes[2..]).unwrap();
        for (place, choice) in choices.into_iter().enumerate() {
            let (parents, expected) = pruned(&mut *scorer, nodes[place], sorted(nodes[place + 1..].to_vec()));
            prop_assert_eq!(choice.parents, parents);
            prop_assert!((choice.score - expected).abs() < 1e-6);
        }
    }

    #[test]
    fn a_store_that_keeps_forgetting_gives_the_same_answers(seed: u64) {
        let (score, nodes) = problem(seed, 6);
        let knowledge = Knowledge::none(NODES);
        let [roomy, cramped] = [1, Store::TOTAL_BYTES / 200].map(|sharers| {
            let mut store = Store::new(&score, &knowledge, sharers);
            let choose = |&child: &usize| {
                let start = store.smallest(child);
                store.choose(start, |node| node % 3 != 0)
            };
            nodes.iter().map(choose).collect::<Vec<_>>()
        });
        prop_assert_eq!(roomy, cramped);
    }
}
