//! The default search against exact answers.

use std::ops::RangeInclusive;
use std::time::Duration;

use dagstorm::graph::Parents;
use dagstorm::knowledge::Knowledge;
use dagstorm::run::{Run, Stopped};
use dagstorm::score::{Linear, Penalties, Score};
use dagstorm::search::Found;
use dagstorm::search::storm::Storm;
use rand::RngExt;

fn problem(seed: u64, nodes: usize, degree: f64, rows: usize) -> Linear {
    let rng = &mut dagstorm_synthetic::rng(seed);
    let truth = dagstorm_synthetic::random_dag(nodes, degree, rng);
    Linear::bic(dagstorm_synthetic::linear_moments(&truth, rows, rng), Penalties::standard(nodes))
}

fn search(score: &dyn Score, knowledge: &Knowledge, threads: usize) -> Found {
    Storm::new(1.0).search(score, knowledge, &Run::new(0, threads))
}

/// The best score of any DAG, by dynamic programming over subsets (Silander and Myllymäki 2006).
fn exact_optimum(score: &dyn Score, knowledge: &Knowledge) -> f64 {
    let nodes = score.nodes();
    let members = |set: usize| (0..nodes).filter(move |node| set >> node & 1 == 1);
    let mut scorer = score.scorer();
    let mut best_within = vec![vec![f64::NEG_INFINITY; 1 << nodes]; nodes];
    for (child, best) in best_within.iter_mut().enumerate() {
        for set in (0..1 << nodes).filter(|set| set >> child & 1 == 0) {
            let parents: Parents = members(set).collect();
            let allowed = parents.len() <= knowledge.max_parents()
                && parents.iter().all(|&parent| knowledge.allows(parent, child))
                && knowledge.required().parents(child).iter().all(|parent| parents.contains(parent));
            let own = if allowed { scorer.family(child, &parents) } else { f64::NEG_INFINITY };
            best[set] = members(set).map(|node| best[set ^ 1 << node]).fold(own, f64::max);
        }
    }
    let mut best = vec![0.0; 1 << nodes];
    for set in 1..1 << nodes {
        let with_last = |last: usize| best[set ^ 1 << last] + best_within[last][set ^ 1 << last];
        best[set] = members(set).map(with_last).fold(f64::NEG_INFINITY, f64::max);
    }
    best[(1 << nodes) - 1]
}

/// How far short of the optimum the search falls on each of many random problems.
fn shortfalls(sizes: RangeInclusive<usize>, cases: u64, informed: bool) -> Vec<f64> {
    let shortfall = |seed: u64| {
        let rng = &mut dagstorm_synthetic::rng(!seed);
        let nodes = rng.random_range(sizes.clone());
        let score = problem(seed, nodes, rng.random_range(1.0..6.0), [100, 500, 5000][seed as usize % 3]);
        let knowledge =
            if informed { dagstorm_synthetic::random_knowledge(nodes, rng) } else { Knowledge::none(nodes) };
        let found = search(&score, &knowledge, 1);
        assert!(knowledge.admits(&found.dag), "seed {seed}");
        exact_optimum(&score, &knowledge) - found.score
    };
    (0..cases).map(shortfall).filter(|gap| gap.abs() > 1e-4).collect()
}

#[test]
fn small_problems_end_at_the_optimum() {
    assert_eq!(shortfalls(2..=10, 150, false), []);
    assert_eq!(shortfalls(2..=10, 150, true), []);
}

#[test]
fn kicks_alone_nearly_always_reach_the_optimum() {
    for informed in [false, true] {
        let missed = shortfalls(12..=12, 40, informed);
        assert!(missed.len() <= 4 && missed.iter().all(|&gap| gap > 0.0), "{missed:?}");
    }
}

#[test]
fn the_running_score_is_the_score_from_scratch() {
    for (seed, nodes, degree) in [(1, 30, 8.0), (2, 100, 3.0), (3, 300, 2.0)] {
        let score = problem(seed, nodes, degree, 400);
        let run = Run::new(seed, 1);
        let found = Storm::new(0.5).search(&score, &Knowledge::none(nodes), &run);
        assert!((run.trace().last().unwrap().1 - score.total(&found.dag)).abs() < 1e-4);
    }
}

#[test]
fn threads_do_not_change_the_graph() {
    let score = problem(4, 500, 3.0, 300);
    let knowledge = dagstorm_synthetic::random_knowledge(500, &mut dagstorm_synthetic::rng(4));
    let alone = search(&score, &knowledge, 1);
    assert!(knowledge.admits(&alone.dag));
    assert_eq!(alone.dag, search(&score, &knowledge, 3).dag);
}

#[test]
fn random_knowledge_is_obeyed_on_larger_graphs() {
    for seed in 0..30 {
        let knowledge = dagstorm_synthetic::random_knowledge(40, &mut dagstorm_synthetic::rng(seed));
        assert!(knowledge.admits(&search(&problem(seed, 40, 4.0, 200), &knowledge, 1).dag));
    }
}

#[test]
fn with_no_time_the_graph_still_obeys_knowledge() {
    let knowledge = dagstorm_synthetic::random_knowledge(60, &mut dagstorm_synthetic::rng(5));
    let run = Run::new(0, 1).with_limit(Some(Duration::ZERO));
    let found = Storm::new(f64::INFINITY).search(&problem(5, 60, 4.0, 200), &knowledge, &run);
    assert_eq!(found.stopped, Stopped::TimeLimit);
    assert!(knowledge.admits(&found.dag));
}

#[test]
fn tables_of_no_or_one_column_give_the_empty_graph() {
    for nodes in [0, 1] {
        let score = Linear::bic(
            dagstorm_synthetic::moments_of(&[1.0, 2.0, 4.0][..3 * nodes], 3),
            Penalties::standard(1),
        );
        assert_eq!(search(&score, &Knowledge::none(nodes), 1).dag.arrows().count(), 0);
    }
}
