use std::hint::black_box;

use criterion::Criterion;
use dagstorm::basis::curve_width;
use dagstorm::data::{Dataset, Numbers};
use dagstorm::run::Run;
use dagstorm::score::block::{Model, Plan, find_bend};
use dagstorm::score::experiments::Experiments;
use dagstorm::score::{Penalties, Score};

const ROWS: usize = 1000;
const NODES: usize = 100;

pub fn run(criterion: &mut Criterion) {
    let mut rng = dagstorm_synthetic::rng(0);
    let dag = dagstorm_synthetic::random_dag(NODES, 3.0, &mut rng);
    let straight = dagstorm_synthetic::linear_columns(&dag, ROWS, &mut rng);
    let bent: Vec<f64> = straight.iter().map(|value| value + value.sin()).collect();
    let source = Dataset::of_numbers(Numbers::by_column(&bent, ROWS, NODES));
    let (none, run) = (Experiments::default(), Run::new(0, 1));
    let build = |experiments, model| {
        Plan::new(&source, experiments, model, &run).build(ROWS as f64, Penalties::standard(NODES), &run)
    };
    let curved = Model::Curved(curve_width(ROWS));
    criterion.bench_function("block/build", |bencher| bencher.iter(|| build(&none, curved)));

    let score = build(&none, curved);
    criterion.bench_function("block/100 families", |bencher| bencher.iter(|| score.total(black_box(&dag))));
    criterion.bench_function("block/100 candidates", |bencher| {
        let (mut scorer, mut candidates) = (score.scorer(), Vec::new());
        bencher.iter(|| {
            candidates.clear();
            (0..NODES).for_each(|child| scorer.candidates(child, dag.parents(child), &mut candidates));
        });
    });

    let targets: Vec<i64> = (0..ROWS).map(|row| (row % NODES) as i64).collect();
    let every = Experiments::new(&targets, NODES);
    criterion.bench_function("block/100 targets", |bencher| bencher.iter(|| build(&every, Model::Straight)));

    let (table, moments) =
        (Numbers::by_column(&straight, ROWS, NODES), dagstorm_synthetic::moments_of(&straight, ROWS));
    criterion.bench_function("block/look", |bencher| bencher.iter(|| find_bend(&table, &moments, &none)));
}
