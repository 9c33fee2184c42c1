//! Correlations, linear families, node moves and whole searches.

use std::hint::black_box;

use criterion::Criterion;
use dagstorm::knowledge::Knowledge;
use dagstorm::run::Run;
use dagstorm::score::{Linear, Penalties, Score};
use dagstorm::search::storm::Storm;

const ROWS: usize = 1000;

pub fn run(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("storm");
    group.sample_size(10);
    for (nodes, degree) in [(40, 3.0), (100, 16.0), (500, 4.0)] {
        let rng = &mut dagstorm_synthetic::rng(1);
        let values = dagstorm_synthetic::linear_columns(
            &dagstorm_synthetic::random_dag(nodes, degree, rng),
            ROWS,
            rng,
        );
        let score = Linear::bic(dagstorm_synthetic::moments_of(&values, ROWS), Penalties::standard(nodes));
        let (knowledge, mut scorer) = (Knowledge::none(nodes), score.scorer());
        let parents: Vec<usize> = (2..2 + degree as usize).collect();
        let name = |what: &str| format!("{what}/{nodes} nodes of degree {degree}");

        group.bench_function(name("correlations"), |b| {
            b.iter(|| dagstorm_synthetic::moments_of(&values, ROWS))
        });
        group.bench_function(name("family"), |b| b.iter(|| scorer.family(0, black_box(&parents))));
        group.bench_function(name("candidates"), |b| {
            b.iter(|| scorer.candidates(0, &parents, black_box(&mut Vec::new())))
        });
        group.bench_function(name("step of a node move"), |b| {
            b.iter(|| scorer.reverse(0, 1, black_box(&parents)))
        });
        for (what, effort) in [("node moves to a first optimum", 0.0), ("whole search", 1.0)] {
            let search = || Storm::new(effort).search(&score, &knowledge, &Run::new(0, 1));
            group.bench_function(name(what), |b| b.iter(search));
        }
    }
    group.finish();
}
