//! SPPC on exact covariances, where every test is right, and on tables that strain it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use dagstorm::data::Moments;
use dagstorm::graph::{Arrow, Dag};
use dagstorm::run::{Rng, Run, Stopped};
use dagstorm::score::{Linear, Penalties};
use dagstorm::sppc::{Evidence, Spaces, Sppc};
use rand::RngExt;

/// The covariance of a linear model with unit noises, as if from a vast sample.
fn population(dag: &Dag, rng: &mut Rng) -> Arc<Moments> {
    let nodes = dag.nodes();
    let mut loadings = vec![vec![0.0; nodes]; nodes];
    for child in dag.topological_order() {
        loadings[child][child] = 1.0;
        for &parent in dag.parents(child) {
            let weight = rng.random_range(0.4..1.0) * if rng.random() { 1.0 } else { -1.0 };
            loadings[child] =
                loadings[child].iter().zip(&loadings[parent]).map(|(a, b)| a + weight * b).collect();
        }
    }
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let covariance = loadings.iter().flat_map(|a| loadings.iter().map(|b| dot(a, b))).collect();
    Arc::new(Moments::from_covariance(covariance, 1e13))
}

fn skeleton(dag: &Dag) -> BTreeSet<Arrow> {
    dag.arrows().map(|(a, b)| (a.min(b), a.max(b))).collect()
}

fn moral_graph(dag: &Dag) -> BTreeSet<Arrow> {
    let spouses = dag.arrows().flat_map(|(a, child)| dag.parents(child).iter().map(move |&b| (a, b)));
    spouses.filter(|(a, b)| a < b).chain(skeleton(dag)).collect()
}

fn screen(moments: &Arc<Moments>, threads: usize) -> Spaces {
    Sppc::default().screen(Evidence::Correlations(moments), &Run::new(0, threads))
}

/// Returns how many v-structures were found.
fn assert_exact(spaces: &Spaces, dag: &Dag) -> usize {
    assert_eq!(spaces.global.pairs().collect::<BTreeSet<_>>(), moral_graph(dag));
    assert!(dag.arrows().all(|(a, b)| spaces.local.joins(a, b)), "a true edge was lost");
    for &[a, collider, b] in &spaces.colliders {
        assert!(
            dag.has_arrow(a, collider) && dag.has_arrow(b, collider),
            "{a} -> {collider} <- {b} is false"
        );
        assert!(!dag.has_arrow(a, b) && !dag.has_arrow(b, a));
        assert!(spaces.arrows.has_arrow(a, collider) && spaces.arrows.has_arrow(b, collider));
    }
    spaces.colliders.len()
}

#[test]
fn exact_covariances_give_the_moral_graph_and_true_v_structures() {
    let (mut found, mut married) = (0, 0);
    for seed in 0..300 {
        let mut rng = dagstorm_synthetic::rng(seed);
        let dag =
            dagstorm_synthetic::random_dag(rng.random_range(3..30), rng.random_range(1.0..4.0), &mut rng);
        let colliders = assert_exact(&screen(&population(&dag, &mut rng), 1), &dag);
        // In denser graphs many edges have too many sets to try, and their v-structures are withheld.
        if dag.arrows().count() <= dag.nodes() {
            found += colliders;
            married += moral_graph(&dag).len() - skeleton(&dag).len();
        }
    }
    assert!(found as f64 > 0.9 * married as f64, "{found} v-structures for {married} married pairs");
}

#[test]
fn a_scores_gains_serve_as_tests_whatever_it_charges() {
    let mut found = 0;
    for seed in 0..40 {
        let mut rng = dagstorm_synthetic::rng(seed);
        let dag = dagstorm_synthetic::random_dag(12, 2.0, &mut rng);
        let exact = population(&dag, &mut rng);
        let moments = Arc::new(Moments::from_covariance(exact.correlation().to_vec(), 1e10));
        let per_edge = rng.random_range(0.0..40.0);
        let score = Linear::bic(moments, Penalties { penalty: 1.0, per_edge });
        found += assert_exact(
            &Sppc::default().screen(Evidence::Score { score: &score, per_edge }, &Run::new(0, 1)),
            &dag,
        );
    }
    assert!(found > 100);
}

#[test]
fn a_hub_is_screened_through_its_neighbours_blankets() {
    let arrows = (0..100).flat_map(|pair| [(0, 2 * pair + 1), (2 * pair + 2, 2 * pair + 1)]);
    let dag = Dag::from_arrows(201, arrows).unwrap();
    let spaces = screen(&population(&dag, &mut dagstorm_synthetic::rng(0)), 2);
    assert_eq!(assert_exact(&spaces, &dag), 100);
}

#[test]
fn more_columns_than_rows_keep_most_edges_in_a_small_space() {
    let mut rng = dagstorm_synthetic::rng(3);
    let dag = dagstorm_synthetic::random_dag(300, 2.0, &mut rng);
    let moments = dagstorm_synthetic::linear_moments(&dag, 150, &mut rng);
    let spaces = screen(&moments, 1);
    let kept = dag.arrows().filter(|&(a, b)| spaces.global.joins(a, b)).count();
    assert!(kept * 10 > dag.arrows().count() * 7, "{kept} edges kept");
    assert!(spaces.global.pairs().count() < 2 * moral_graph(&dag).len());
    let parallel = screen(&moments, 3);
    assert_eq!(
        (parallel.global, parallel.local, parallel.colliders),
        (spaces.global, spaces.local, spaces.colliders)
    );
}

#[test]
fn tiny_and_singular_tables_are_screened() {
    let mut rng = dagstorm_synthetic::rng(4);
    for (nodes, rows) in [(1, 5), (2, 2), (20, 3), (40, 12)] {
        let dag = dagstorm_synthetic::random_dag(nodes, 3.0, &mut rng);
        assert_eq!(
            screen(&dagstorm_synthetic::linear_moments(&dag, rows, &mut rng), 1).global.nodes(),
            nodes
        );
    }
    let mut values = dagstorm_synthetic::linear_columns(&Dag::empty(3), 200, &mut rng);
    values.extend_from_within(..200);
    assert!(screen(&dagstorm_synthetic::moments_of(&values, 200), 1).global.joins(0, 3));
}

#[test]
fn a_spent_time_limit_is_reported() {
    let mut rng = dagstorm_synthetic::rng(5);
    let moments = population(&dagstorm_synthetic::random_dag(20, 2.0, &mut rng), &mut rng);
    let run = Run::new(0, 1).with_limit(Some(Duration::ZERO));
    let spaces = Sppc::default().screen(Evidence::Correlations(&moments), &run);
    assert_eq!((spaces.stopped, spaces.global.pairs().count()), (Some(Stopped::TimeLimit), 0));
}
