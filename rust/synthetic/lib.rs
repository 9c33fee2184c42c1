//! Seeded problems for the tests and the benchmarks.

pub mod categories;

use std::f64::consts::TAU;
use std::sync::Arc;

use dagstorm::data::{Moments, Numbers};
use dagstorm::graph::{Arrow, Dag};
use dagstorm::knowledge::{Knowledge, Tier};
use dagstorm::run::{Rng, Run};
use rand::RngExt;
use rand::seq::SliceRandom;

pub fn rng(seed: u64) -> Rng {
    Run::new(seed, 1).rng(0)
}

pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (TAU * rng.random::<f64>()).cos()
}

/// A random DAG of this mean degree, whose numbering says nothing of its order.
pub fn random_dag(nodes: usize, degree: f64, rng: &mut Rng) -> Dag {
    let mut order: Vec<usize> = (0..nodes).collect();
    order.shuffle(rng);
    let chance = degree / (nodes.max(2) - 1) as f64;
    let pairs = (0..nodes).flat_map(|late| (0..late).map(move |early| (early, late)));
    let arrows =
        pairs.filter(|_| rng.random::<f64>() < chance).map(|(early, late)| (order[early], order[late]));
    Dag::from_arrows(nodes, arrows).unwrap()
}

/// Columns, one after another, of a linear model with weights ±U(0.25, 1) and standard normal noise.
pub fn linear_columns(dag: &Dag, rows: usize, rng: &mut Rng) -> Vec<f64> {
    let mut values: Vec<f64> = (0..rows * dag.nodes()).map(|_| normal(rng)).collect();
    for child in dag.topological_order() {
        for &parent in dag.parents(child) {
            let weight = rng.random_range(0.25..1.0) * if rng.random() { 1.0 } else { -1.0 };
            for row in 0..rows {
                values[child * rows + row] += weight * values[parent * rows + row];
            }
        }
    }
    values
}

pub fn moments_of(values: &[f64], rows: usize) -> Arc<Moments> {
    let columns = values.len() / rows;
    let table = Numbers::by_column(values, rows, columns);
    Arc::new(Moments::of(&table, &vec![0.0; columns], &vec![1.0; columns], &Run::new(0, 1)))
}

pub fn linear_moments(dag: &Dag, rows: usize, rng: &mut Rng) -> Arc<Moments> {
    moments_of(&linear_columns(dag, rows, rng), rows)
}

/// Consistent knowledge of every kind, unrelated to any data.
pub fn random_knowledge(nodes: usize, rng: &mut Rng) -> Knowledge {
    let mut tiers = vec![Tier::default(); rng.random_range(0..4)];
    for node in 0..nodes {
        if let Some(tier) = tiers.get_mut(rng.random_range(0..5)) {
            tier.nodes.push(node);
        }
    }
    for tier in &mut tiers {
        (tier.unlinked, tier.next_only) = (rng.random_bool(0.2), rng.random_bool(0.2));
    }
    let forbidden: Vec<Arrow> =
        (0..2).flat_map(|_| random_dag(nodes, 1.0, rng).arrows().collect::<Vec<_>>()).collect();
    let bans = Knowledge::new(nodes, &[], &forbidden, tiers.clone(), None).unwrap();
    let required: Vec<Arrow> =
        random_dag(nodes, 0.8, rng).arrows().filter(|&(a, b)| bans.allows(a, b)).collect();
    let most = (0..nodes).map(|child| required.iter().filter(|arrow| arrow.1 == child).count()).max();
    let max_parents = rng.random_bool(0.4).then(|| most.unwrap_or(0).max(rng.random_range(1..4)));
    Knowledge::new(nodes, &required, &forbidden, tiers, max_parents).unwrap()
}
