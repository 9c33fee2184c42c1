//! Counting, K2, the order distance and the clusterer.

use std::hint::black_box;

use criterion::Criterion;
use dagstorm::knowledge::Knowledge;
use dagstorm::run::Run;
use dagstorm::score::{Penalties, Score, discrete};
use dagstorm::search::k2::{self, Clusterer, Order};

use dagstorm_synthetic::categories::Sample;

const NODES: usize = 40;

fn sample(levels: usize, rows: usize) -> Sample {
    let mut rng = dagstorm_synthetic::rng(0);
    Sample::draw(&dagstorm_synthetic::random_dag(NODES, 2.5, &mut rng), vec![levels; NODES], rows, &mut rng)
}

pub fn run(criterion: &mut Criterion) {
    for (levels, rows) in [(3, 2000), (20, 2000), (3, 100_000)] {
        let sample = sample(levels, rows);
        let build = || sample.score(discrete::Criterion::K2, Penalties::standard(NODES));
        let score = build();
        let mut scorer = score.scorer();
        let mut group = criterion.benchmark_group(format!("counting/{levels} levels, {rows} rows"));
        group.bench_function("set-up", |bencher| bencher.iter(build));
        for parents in [&[1][..], &[1, 2, 3]] {
            let count = parents.len();
            group.bench_function(format!("family of {count}"), |bencher| {
                bencher.iter(|| scorer.family(0, black_box(parents)));
            });
            let mut candidates = Vec::new();
            group.bench_function(format!("all additions to {count}"), |bencher| {
                bencher.iter(|| {
                    candidates.clear();
                    scorer.candidates(0, black_box(parents), &mut candidates);
                });
            });
        }
        group.finish();
        let order = Order::random(NODES, &mut dagstorm_synthetic::rng(1));
        criterion.bench_function(&format!("k2/{levels} levels, {rows} rows"), |bencher| {
            bencher.iter(|| k2::k2(order.clone(), 8, &score, &Knowledge::none(NODES), &Run::new(0, 1)));
        });
    }
    for nodes in [37, 1041] {
        let (mut rng, run) = (dagstorm_synthetic::rng(2), Run::new(0, 1));
        let orders: Vec<Order> = (0..100).map(|_| Order::random(nodes, &mut rng)).collect();
        let orders: Vec<&Order> = orders.iter().collect();
        criterion.bench_function(&format!("order distance/{nodes} nodes"), |bencher| {
            bencher.iter(|| black_box(orders[0]).distance(orders[1]));
        });
        criterion.bench_function(&format!("clusterer/100 orders of {nodes} nodes"), |bencher| {
            bencher.iter(|| Clusterer::new(orders.len()).cluster(&orders, 5, &mut rng, &run));
        });
    }
}
