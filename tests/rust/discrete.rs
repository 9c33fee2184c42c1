//! The scores of categories against a plain computation, through every way of counting.

use std::collections::BTreeMap;

use dagstorm::graph::Dag;
use dagstorm::run::Run;
use dagstorm::score::discrete::{Categories, Criterion};
use dagstorm::score::{Penalties, Score};
use dagstorm_synthetic::categories::Sample;
use libm::lgamma;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};

const CHARGES: Penalties = Penalties { penalty: 0.7, per_edge: 0.3 };
const CRITERIA: [Criterion; 6] = [
    Criterion::K2,
    Criterion::BDeu { sample_size: 1.0 },
    Criterion::BDeu { sample_size: 25.0 },
    Criterion::Bic,
    Criterion::Qnml,
    Criterion::Growing,
];

/// Tables on both sides of each threshold: of a block's rows, of indexed levels, of a dense table.
/// Experiments set half of the nodes in some rows.
fn samples() -> impl Iterator<Item = Sample> {
    let kinds: [&[usize]; 4] = [&[2], &[1, 2, 3, 4], &[2, 5, 30, 70], &[2, 3, 300, 2000]];
    let shapes = [(1, 4), (40, 9), (2048, 70), (2049, 12), (9000, 8)];
    shapes.into_iter().flat_map(move |(rows, columns)| {
        kinds.into_iter().map(move |kind| {
            let mut rng = dagstorm_synthetic::rng(rows as u64);
            let levels = (0..columns).map(|_| *kind.choose(&mut rng).unwrap()).collect();
            let mut sample =
                Sample::draw(&dagstorm_synthetic::random_dag(columns, 3.0, &mut rng), levels, rows, &mut rng);
            sample.targets = (0..rows).map(|_| rng.random_range(-2..columns as i64 / 2)).collect();
            sample
        })
    })
}

fn families(columns: usize, count: usize) -> impl Iterator<Item = (usize, Vec<usize>)> {
    let mut rng = dagstorm_synthetic::rng(1);
    (0..count).map(move |size| {
        let child = rng.random_range(0..columns);
        let mut parents = (0..columns).filter(|&node| node != child).sample(&mut rng, size % 7);
        parents.sort_unstable();
        (child, parents)
    })
}

/// The first four criteria; the Python tests have the other two.
fn plain_score(sample: &Sample, criterion: Criterion, child: usize, parents: &[usize]) -> f64 {
    let mut table: BTreeMap<Vec<i16>, BTreeMap<i16, f64>> = BTreeMap::new();
    let kept: Vec<usize> = (0..sample.rows).filter(|&row| sample.targets[row] != child as i64).collect();
    for &row in &kept {
        let configuration = parents.iter().map(|&parent| sample.column(parent)[row]).collect();
        *table.entry(configuration).or_default().entry(sample.column(child)[row]).or_default() += 1.0;
    }
    let r = sample.levels[child] as f64;
    let q: f64 = parents.iter().map(|&parent| sample.levels[parent] as f64).product();
    let fit = |line: &BTreeMap<i16, f64>| {
        let total: f64 = line.values().sum();
        let marginal = |prior: f64| {
            let cells: f64 = line.values().map(|count| lgamma(count + prior) - lgamma(prior)).sum();
            cells + lgamma(r * prior) - lgamma(total + r * prior)
        };
        match criterion {
            Criterion::K2 => marginal(1.0),
            Criterion::BDeu { sample_size } => marginal(sample_size / q / r),
            _ => line.values().map(|count| count * (count / total).ln()).sum::<f64>(),
        }
    };
    let parameters = if criterion == Criterion::Bic { q * (r - 1.0) } else { 0.0 };
    table.values().map(fit).sum::<f64>()
        - CHARGES.penalty * parameters * (kept.len().max(1) as f64).ln() / 2.0
        - CHARGES.per_edge * parents.len() as f64
}

#[test]
fn families_equal_a_plain_computation() {
    for sample in samples() {
        for &criterion in &CRITERIA[..4] {
            let score = sample.score(criterion, CHARGES);
            let mut scorer = score.scorer();
            for (child, parents) in families(score.nodes(), 7) {
                // The total is by the formula, also for a table that a search must pay more for.
                let alone = Dag::empty(score.nodes());
                let dag =
                    Dag::from_arrows(score.nodes(), parents.iter().map(|&parent| (parent, child))).unwrap();
                let ours = score.total(&dag) - score.total(&alone) + scorer.family(child, &[]);
                let plain = plain_score(&sample, criterion, child, &parents);
                assert!(scorer.family(child, &parents) <= ours + 1e-7);
                assert!(
                    (ours - plain).abs() < 1e-7 + 1e-11 * plain.abs(),
                    "{criterion:?}: {ours} against {plain}"
                );
            }
        }
    }
}

#[test]
fn wants_are_the_additions_that_gain() {
    let mut wanted = 0;
    for sample in samples() {
        for criterion in CRITERIA {
            let score = sample.score(criterion, CHARGES);
            let mut scorer = score.scorer();
            for (child, parents) in families(score.nodes(), 10) {
                let mut candidates = Vec::new();
                scorer.candidates(child, &parents, &mut candidates);
                wanted += candidates.len();
                let current = scorer.family(child, &parents);
                for node in 0..score.nodes() {
                    let listed: f32 = candidates
                        .iter()
                        .filter(|candidate| candidate.node == node as u32)
                        .map(|candidate| candidate.gain)
                        .sum();
                    let mut larger = [&parents[..], &[node]].concat();
                    larger.sort_unstable();
                    let inside = node == child || parents.contains(&node);
                    let gain = if inside { 0.0 } else { (scorer.family(child, &larger) - current).max(0.0) };
                    assert!(
                        (f64::from(listed) - gain).abs() < 1e-6 * (1.0 + gain),
                        "{criterion:?}: {listed} against {gain}"
                    );
                }
            }
        }
    }
    assert!(wanted > 500);
}

#[test]
fn answers_do_not_depend_on_earlier_calls() {
    for sample in samples() {
        let score = sample.score(CRITERIA[1], CHARGES);
        let mut used = score.scorer();
        for (child, parents) in families(score.nodes(), 14) {
            let (mut first, mut second) = (Vec::new(), Vec::new());
            used.candidates(child, &parents, &mut first);
            score.scorer().candidates(child, &parents, &mut second);
            assert_eq!(first, second);
            assert_eq!(used.family(child, &parents), score.scorer().family(child, &parents));
        }
    }
}

#[test]
fn a_family_with_more_configurations_than_a_float_holds_is_finite() {
    let mut rng = dagstorm_synthetic::rng(2);
    let sample =
        Sample::draw(&dagstorm_synthetic::random_dag(200, 1.0, &mut rng), vec![90; 200], 100, &mut rng);
    let parents: Vec<usize> = (1..200).collect();
    for criterion in CRITERIA {
        assert!(sample.score(criterion, CHARGES).scorer().family(0, &parents).is_finite());
    }
}

#[test]
fn no_rows_are_no_evidence() {
    let sample = Sample { rows: 0, levels: vec![2, 3], codes: Vec::new(), targets: Vec::new() };
    for criterion in CRITERIA {
        let score = sample.score(criterion, CHARGES);
        let mut candidates = Vec::new();
        score.scorer().candidates(0, &[], &mut candidates);
        assert_eq!((score.scorer().family(0, &[1]), candidates), (-CHARGES.per_edge, Vec::new()));
    }
}

#[test]
fn codes_outside_the_levels_are_refused() {
    for code in [-1, 2] {
        assert!(Categories::new(&[0, 1, code], &[2], &Run::new(0, 1)).is_none());
    }
}
