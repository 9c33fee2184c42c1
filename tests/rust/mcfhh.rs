//! MCFHH's heuristics one by one, and the whole search.

use std::sync::Arc;
use std::time::Duration;

use dagstorm::data::Moments;
use dagstorm::graph::Dag;
use dagstorm::knowledge::Knowledge;
use dagstorm::run::{Run, Stopped};
use dagstorm::score::{Linear, Penalties, Score};
use dagstorm::search::Found;
use dagstorm::search::mcfhh::{Editor, HEURISTICS, Mcfhh, Network, Stage, Subgroup};
use dagstorm::sppc::{Evidence, Space, Spaces, Sppc};
use rand::RngExt;

fn problem(nodes: usize, degree: f64, seed: u64) -> (Dag, Arc<Moments>, Spaces) {
    let mut rng = dagstorm_synthetic::rng(seed);
    let dag = dagstorm_synthetic::random_dag(nodes, degree, &mut rng);
    let moments = dagstorm_synthetic::linear_moments(&dag, 1000, &mut rng);
    let spaces = Sppc::default().screen(Evidence::Correlations(&moments), &Run::new(0, 1));
    (dag, moments, spaces)
}

fn least_squares(moments: &Arc<Moments>) -> Linear {
    Linear::least_squares(moments.clone(), Penalties::standard(moments.columns()))
}

fn search(settings: &Mcfhh, score: &Linear, spaces: &Spaces, run: &Run) -> Found {
    settings.search(score, &Knowledge::none(score.nodes()), spaces, run)
}

fn assert_close(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-4, "{a} is not {b}");
}

#[test]
fn every_heuristic_acts_keeps_graphs_legal_and_reports_its_true_gain() {
    let settings = Mcfhh { scout_after: 1, ..Mcfhh::default() };
    let mut changes = [0; HEURISTICS.len()];
    for seed in 0..40 {
        let mut rng = dagstorm_synthetic::rng(seed);
        let nodes = rng.random_range(2..25);
        let (_, moments, spaces) = problem(nodes, rng.random_range(1.0..8.0), seed);
        let make = if seed % 2 == 0 { Linear::least_squares } else { Linear::bic };
        let score = make(moments, Penalties::standard(nodes));
        let knowledge = dagstorm_synthetic::random_knowledge(nodes, &mut rng);
        let run = Run::new(seed, 1);
        let mut editor = Editor::new(&score, &knowledge, 1, &run);
        let mut group = Subgroup::new(4, &settings, &spaces, &mut editor, run.rng(0));
        let dags = |group: &Subgroup| group.networks().map(Network::dag).collect::<Vec<_>>();
        for iteration in 1..150 {
            let stage = Stage {
                settings: &settings,
                spaces: &spaces,
                switched: iteration > 75,
                iteration,
                last_gain: 0,
            };
            let chosen = rng.random_range(0..HEURISTICS.len());
            let (heuristic, before, best) = (HEURISTICS[chosen], dags(&group), group.best().dag());
            let gain = group.call(&heuristic, &stage, &mut editor);
            assert_close(gain, score.total(&group.best().dag()) - score.total(&best));
            for network in group.networks() {
                // Making the Dag fails on a cycle.
                assert!(knowledge.admits(&network.dag()), "{} broke the knowledge", heuristic.name);
                assert_close(network.score(), score.total(&network.dag()));
            }
            changes[chosen] += usize::from(dags(&group) != before);
        }
    }
    for (heuristic, changes) in HEURISTICS.iter().zip(changes) {
        assert!(changes > 5, "{} changed a graph {changes} times", heuristic.name);
    }
}

#[test]
fn only_dispersal_and_scouts_leave_the_global_space_and_only_after_the_switch() {
    let (_, moments, spaces) = problem(12, 3.0, 0);
    let nothing = Space::new(12, []);
    let spaces = Spaces { global: nothing.clone(), local: nothing, arrows: Dag::empty(12), ..spaces };
    for heuristic in HEURISTICS {
        for switching in [false, true] {
            let settings = Mcfhh { heuristics: vec![heuristic], switching, ..Mcfhh::default() };
            let found = search(&settings, &least_squares(&moments), &spaces, &Run::new(0, 1));
            let is_global = ["dispersal", "scout-bee"].contains(&heuristic.name);
            assert_eq!(found.dag.arrows().count() > 0, switching && is_global, "{}", heuristic.name);
        }
    }
}

#[test]
fn the_search_scores_at_least_as_well_as_the_truth() {
    for seed in 0..12 {
        let (truth, moments, spaces) = problem(30, 3.0, seed);
        let same_units = seed % 2 == 0;
        let score =
            if same_units { least_squares(&moments) } else { Linear::bic(moments, Penalties::standard(30)) };
        let found = search(&Mcfhh { same_units, ..Mcfhh::default() }, &score, &spaces, &Run::new(seed, 1));
        assert_close(found.score, score.total(&found.dag));
        assert!(found.score > score.total(&truth) - 1e-4, "seed {seed}");
        assert_eq!(found.stopped, Stopped::Converged);
        assert!(found.heuristics.iter().all(|(_, usage)| usage.calls > 0));
    }
}

#[test]
fn threads_change_nothing() {
    let (_, moments, spaces) = problem(40, 5.0, 1);
    let score = Linear::bic(moments, Penalties::standard(40));
    let [one, others @ ..] =
        [1, 2, 7].map(|threads| search(&Mcfhh::default(), &score, &spaces, &Run::new(3, threads)));
    for other in others {
        assert_eq!((&other.dag, other.score, &other.heuristics), (&one.dag, one.score, &one.heuristics));
    }
}

#[test]
fn limits_end_the_search_with_a_legal_graph() {
    let (_, moments, spaces) = problem(20, 3.0, 2);
    let (score, knowledge) =
        (least_squares(&moments), dagstorm_synthetic::random_knowledge(20, &mut dagstorm_synthetic::rng(2)));
    let brief =
        Mcfhh { max_iterations: 7, ..Mcfhh::default() }.search(&score, &knowledge, &spaces, &Run::new(0, 1));
    assert_eq!(brief.stopped, Stopped::IterationLimit);
    assert_eq!(brief.heuristics.iter().map(|(_, usage)| usage.calls).sum::<u64>(), 7 * 5);
    for millis in [0, 20] {
        let run = Run::new(0, 2).with_limit(Some(Duration::from_millis(millis)));
        let found =
            Mcfhh { effort: f64::INFINITY, ..Mcfhh::default() }.search(&score, &knowledge, &spaces, &run);
        assert_eq!(found.stopped, Stopped::TimeLimit);
        assert!(knowledge.admits(&found.dag));
        assert_close(found.score, score.total(&found.dag));
    }
}
