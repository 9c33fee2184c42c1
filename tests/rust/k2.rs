//! K2, its orders, and the searches of them.

use std::time::Duration;

use dagstorm::knowledge::{Knowledge, Tier};
use dagstorm::run::{Run, Stopped};
use dagstorm::score::discrete::{Criterion, Discrete};
use dagstorm::score::{Linear, Penalties, Score};
use dagstorm::search::Found;
use dagstorm::search::k2::{self, Bso, Clusterer, Genetic, Limits, Order};
use dagstorm_synthetic::categories::Sample;
use rand::RngExt;

const LIMITS: Limits = Limits { population: 16, iterations: 12, patience: 5, max_parents: 8, effort: 1.0 };

fn bso(limits: Limits) -> Bso {
    Bso { limits, clusters: 3, replace_centre: 0.2, one_cluster: 0.8, one_centre: 0.4, two_centres: 0.5 }
}

fn all_searches(limits: Limits, score: &dyn Score, knowledge: &Knowledge, run: &Run) -> [Found; 3] {
    [
        bso(limits).search(score, knowledge, run),
        Genetic { limits, tournament: 2, crossover: 0.9, mutation: 0.5 }.search(score, knowledge, run),
        k2::random(limits, score, knowledge, run),
    ]
}

fn discrete(nodes: usize, seed: u64) -> Discrete {
    let mut rng = dagstorm_synthetic::rng(seed);
    let levels = (0..nodes).map(|_| rng.random_range(2..5)).collect();
    let sample = Sample::draw(&dagstorm_synthetic::random_dag(nodes, 2.5, &mut rng), levels, 400, &mut rng);
    sample.score(Criterion::K2, Penalties::standard(nodes))
}

fn linear(nodes: usize, seed: u64) -> Linear {
    let mut rng = dagstorm_synthetic::rng(seed);
    let moments = dagstorm_synthetic::linear_moments(
        &dagstorm_synthetic::random_dag(nodes, 2.5, &mut rng),
        300,
        &mut rng,
    );
    Linear::bic(moments, Penalties::standard(nodes))
}

fn pairs(nodes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..nodes).flat_map(|a| (0..a).map(move |b| (a, b)))
}

#[test]
fn distance_is_a_metric_that_counts_the_pairs_in_dispute() {
    let mut rng = dagstorm_synthetic::rng(0);
    for nodes in (0..70).chain([127, 128, 129, 300, 513, 1041]) {
        let a = Order::random(nodes, &mut rng);
        let (b, c) = (Order::random(nodes, &mut rng), a.perturbed(3, &mut rng));
        for (x, y, z) in [(&a, &b, &c), (&b, &c, &a), (&c, &a, &b), (&a, &a, &b)] {
            let disputed = pairs(nodes).filter(|&(i, j)| x.precedes(i, j) != y.precedes(i, j)).count();
            assert_eq!(x.distance(y), disputed as u64);
            assert_eq!(x.distance(y), y.distance(x));
            assert_eq!(x.distance(y) == 0, x == y);
            assert!(x.distance(y) <= x.distance(z) + z.distance(y));
        }
    }
}

#[test]
fn only_permutations_are_orders() {
    assert!(Order::new(vec![2, 0, 1]).is_some());
    assert!(Order::new(vec![0, 0, 1]).is_none() && Order::new(vec![0, 3, 1]).is_none());
}

#[test]
fn a_fusion_lies_between_its_two_orders() {
    let mut rng = dagstorm_synthetic::rng(1);
    for nodes in 1..40 {
        let [a, b] = [(); 2].map(|()| Order::random(nodes, &mut rng));
        let fused = a.fused(&b, rng.random());
        assert_eq!(a.distance(&fused) + fused.distance(&b), a.distance(&b));
        assert_eq!((&a.fused(&b, 1.0), &a.fused(&b, 0.0)), (&a, &b));
        assert_eq!(a.crossed(&a, &mut rng), a);
    }
}

#[test]
fn mended_orders_follow_required_arrows_and_tiers() {
    let mut rng = dagstorm_synthetic::rng(2);
    let tier = |nodes: &[usize]| Tier { nodes: nodes.to_vec(), ..Tier::default() };
    let tiered = Knowledge::new(6, &[], &[], vec![tier(&[4, 5]), tier(&[0])], None).unwrap();
    for _ in 0..200 {
        let knowledge = dagstorm_synthetic::random_knowledge(12, &mut rng);
        let order = Order::random(12, &mut rng).obeying(&knowledge);
        assert!(knowledge.required().arrows().all(|(parent, child)| order.precedes(parent, child)));
        let order = Order::random(6, &mut rng).obeying(&tiered);
        assert!(order.precedes(4, 0) && order.precedes(5, 0));
    }
}

#[test]
fn the_clusterer_parts_two_camps_and_follows_a_member_that_changes_sides() {
    let (mut rng, run) = (dagstorm_synthetic::rng(3), Run::new(0, 1));
    let camps = [(); 2].map(|()| Order::random(60, &mut rng));
    let mut orders: Vec<Order> = (0..10).map(|member| camps[member % 2].perturbed(2, &mut rng)).collect();
    let mut clusterer = Clusterer::new(10);
    for expected in [[vec![0, 2, 4, 6, 8], vec![1, 3, 5, 7, 9]], [vec![0, 2, 3, 4, 6, 8], vec![1, 5, 7, 9]]] {
        let mut clusters = clusterer.cluster(&orders.iter().collect::<Vec<_>>(), 2, &mut rng, &run).unwrap();
        clusters.iter_mut().for_each(|members| members.sort_unstable());
        clusters.sort();
        assert_eq!(clusters, expected);
        orders[3] = camps[0].clone();
        clusterer.mark_changed(3);
    }
    let same = Clusterer::new(4).cluster(&[&camps[0]; 4], 3, &mut rng, &run).unwrap();
    assert!(same.iter().all(|members| !members.is_empty()) && same.concat().len() == 4);
}

/// K2 as Cooper and Herskovits give it, one family at a time.
fn plain_k2(score: &dyn Score, order: &Order, child: usize, max_parents: usize) -> Vec<usize> {
    let mut scorer = score.scorer();
    let mut parents = Vec::new();
    while parents.len() < max_parents {
        let mut best = (scorer.family(child, &parents), None);
        for node in (0..score.nodes()).filter(|&node| order.precedes(node, child) && !parents.contains(&node))
        {
            let mut larger = [&parents[..], &[node]].concat();
            larger.sort_unstable();
            let value = scorer.family(child, &larger);
            if value > best.0 {
                best = (value, Some(larger));
            }
        }
        let Some(larger) = best.1 else { break };
        parents = larger;
    }
    parents
}

#[test]
fn k2_equals_the_textbook_algorithm() {
    for seed in 0..12 {
        for score in [&discrete(12, seed) as &dyn Score, &linear(12, seed)] {
            let (order, limit) =
                (Order::random(12, &mut dagstorm_synthetic::rng(seed + 99)), seed as usize % 5);
            let found = k2::k2(order.clone(), limit, score, &Knowledge::none(12), &Run::new(0, 2));
            for child in 0..12 {
                assert_eq!(found.dag.parents(child), plain_k2(score, &order, child, limit));
            }
        }
    }
}

#[test]
fn searches_find_the_best_of_all_orders_of_five_nodes() {
    let (knowledge, run) = (Knowledge::none(5), Run::new(0, 1));
    for seed in 0..5 {
        let score = discrete(5, seed);
        let orders =
            (0..5u32.pow(5)).filter_map(|code| Order::new((0..5).map(|i| code / 5u32.pow(i) % 5).collect()));
        let best =
            orders.map(|order| k2::k2(order, 8, &score, &knowledge, &run).score).fold(f64::MIN, f64::max);
        for found in
            all_searches(Limits { population: 100, patience: 10, ..LIMITS }, &score, &knowledge, &run)
        {
            assert!((found.score - best).abs() < 1e-4);
        }
    }
}

#[test]
fn searches_obey_knowledge_and_repeat_on_any_number_of_threads() {
    for seed in 0..16 {
        let nodes = 1 + seed as usize;
        let knowledge = dagstorm_synthetic::random_knowledge(nodes, &mut dagstorm_synthetic::rng(seed));
        for score in [&discrete(nodes, seed) as &dyn Score, &linear(nodes, seed)] {
            let [alone, shared] =
                [1, 3].map(|threads| all_searches(LIMITS, score, &knowledge, &Run::new(seed, threads)));
            for (alone, shared) in alone.iter().zip(&shared) {
                assert!(knowledge.admits(&alone.dag));
                assert!((alone.score - score.total(&alone.dag)).abs() < 1e-6);
                assert_eq!((&alone.dag, alone.score), (&shared.dag, shared.score));
            }
        }
    }
}

#[test]
fn bso_gains_in_all_four_ways_and_beats_random_orders() {
    let limits = Limits { population: 50, iterations: 60, patience: 60, ..LIMITS };
    let [bso, genetic, random] =
        all_searches(limits, &discrete(40, 0), &Knowledge::none(40), &Run::new(0, 1));
    assert!(bso.score > random.score && genetic.score > random.score);
    assert_eq!(bso.stopped, Stopped::IterationLimit);
    assert_eq!(bso.heuristics.iter().map(|way| way.1.calls).sum::<u64>(), 50 * 60);
    for ((_, usage), share) in bso.heuristics.iter().zip([0.32, 0.48, 0.1, 0.1]) {
        assert!(usage.gain > 0.0 && (usage.calls as f64 / 3000.0 - share).abs() < 0.03);
    }
}

#[test]
fn without_time_the_graph_has_the_required_arrows() {
    let knowledge = Knowledge::new(9, &[(7, 2)], &[], Vec::new(), None).unwrap();
    let run = Run::new(0, 2).with_limit(Some(Duration::ZERO));
    for found in all_searches(LIMITS, &discrete(9, 0), &knowledge, &run) {
        assert_eq!((&found.dag, found.stopped), (knowledge.required(), Stopped::TimeLimit));
    }
}

#[test]
fn an_endless_search_ends_when_interrupted() {
    let run = Run::new(0, 2).with_watcher(&|best| best.is_none());
    let found =
        bso(Limits { effort: f64::INFINITY, ..LIMITS }).search(&discrete(9, 0), &Knowledge::none(9), &run);
    assert_eq!(found.stopped, Stopped::Interrupted);
    assert!(found.dag.arrows().count() > 0);
}
