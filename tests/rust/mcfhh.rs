//! MCFHH's heuristics one by one, and the whole search.

use std::sync::Arc;
use std::time::Duration;

use dagstorm::data::Moments;
use dagstorm::graph::{Arrow, Dag};
use dagstorm::knowledge::Knowledge;
use dagstorm::run::{Run, Stopped};
use dagstorm::score::{Linear, Penalties, Score};
use dagstorm::search::Found;
use dagstorm::search::mcfhh::{
    ENHANCEMENTS, Editor, Enhancement, HEURISTICS, Heuristic, Mcfhh, Network, Stage, Subgroup,
};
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

fn published() -> Mcfhh {
    Mcfhh { enhancements: Vec::new(), ..Mcfhh::default() }
}

fn named(name: &str) -> Heuristic {
    HEURISTICS.into_iter().find(|heuristic| heuristic.name == name).unwrap()
}

fn without_edges(spaces: Spaces) -> Spaces {
    let nodes = spaces.global.nodes();
    Spaces {
        global: Space::new(nodes, []),
        local: Space::new(nodes, []),
        arrows: Dag::empty(nodes),
        ..spaces
    }
}

fn assert_close(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-4, "{a} is not {b}");
}

#[test]
fn every_heuristic_acts_keeps_graphs_legal_and_reports_its_true_gain() {
    for form in [Mcfhh::default(), published()] {
        check_every_heuristic(Mcfhh { scout_after: 1, ..form });
    }
}

fn check_every_heuristic(settings: Mcfhh) {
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
    let spaces = without_edges(spaces);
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
    for form in [Mcfhh::default(), published(), Mcfhh { choice_function: false, ..published() }] {
        let [one, others @ ..] =
            [1, 2, 7].map(|threads| search(&form, &score, &spaces, &Run::new(3, threads)));
        for other in others {
            assert_eq!((&other.dag, other.score, &other.heuristics), (&one.dag, one.score, &one.heuristics));
        }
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

#[test]
fn the_published_first_population_all_starts_from_the_v_structures() {
    let (truth, moments, spaces) = problem(15, 2.0, 4);
    // With no pair to search, only an individual that is given the arrows has any.
    let spaces = Spaces { arrows: truth, ..without_edges(spaces) };
    let (score, knowledge, run) = (least_squares(&moments), Knowledge::none(15), Run::new(0, 1));
    for (settings, expected) in [(published(), 6), (Mcfhh::default(), 5)] {
        let group =
            Subgroup::new(6, &settings, &spaces, &mut Editor::new(&score, &knowledge, 1, &run), run.rng(0));
        let present = group.networks().step_by(2).take(6);
        assert_eq!(present.filter(|network| network.dag().arrows().count() > 0).count(), expected);
    }
}

/// The paper's scout in the complete space, by rescoring whole graphs.
fn plain_scout(start: &Dag, node: usize, score: &Linear) -> Dag {
    let edited = |dag: &Dag, out: Option<Arrow>, into: Option<Arrow>| {
        Dag::from_arrows(dag.nodes(), dag.arrows().filter(|&arrow| Some(arrow) != out).chain(into)).ok()
    };
    let reversed = |dag: &Dag, parent| edited(dag, Some((parent, node)), Some((node, parent)));
    let gains = |new: &Dag, old: &Dag| score.total(new) > score.total(old) + 1e-6;
    let greedily = |mut dag: Dag, adding: bool| loop {
        let others = (0..dag.nodes()).filter(|&other| other != node && dag.has_arrow(other, node) != adding);
        let steps = others.filter_map(|other| {
            edited(&dag, (!adding).then_some((other, node)), adding.then_some((other, node)))
        });
        match steps.max_by(|a, b| score.total(a).total_cmp(&score.total(b))) {
            Some(next) if gains(&next, &dag) => dag = next,
            _ => return dag,
        }
    };
    let mut best = start.clone();
    for &parent in start.parents(node) {
        let Some(turned) = reversed(&best, parent).filter(|_| best.has_arrow(parent, node)) else { continue };
        let mut dag = greedily(greedily(turned, true), false);
        for other in dag.parents(node).to_vec() {
            dag = reversed(&dag, other).filter(|next| gains(next, &dag)).unwrap_or(dag);
        }
        if gains(&dag, &best) {
            best = dag;
        }
    }
    best
}

#[test]
fn the_published_scout_follows_the_text() {
    let (settings, mut moves) = (Mcfhh { scout_after: 0, ..published() }, 0);
    for seed in 0..60 {
        let (_, moments, spaces) = problem(7, 3.5, seed);
        let make = if seed % 2 == 0 { Linear::least_squares } else { Linear::bic };
        let (score, knowledge, run) =
            (make(moments, Penalties::standard(7)), Knowledge::none(7), Run::new(seed, 1));
        let mut editor = Editor::new(&score, &knowledge, 1, &run);
        let mut group = Subgroup::new(1, &settings, &spaces, &mut editor, run.rng(0));
        let stage =
            Stage { settings: &settings, spaces: &spaces, switched: true, iteration: 1, last_gain: 0 };
        // Two rounds of the nodes: each is visited, so a graph that never moved must have no move.
        let start = group.best().dag();
        for _ in 0..14 {
            let before = group.best().dag();
            group.call(&named("scout-bee"), &stage, &mut editor);
            let after = group.best().dag();
            assert!(
                after == before || (0..7).any(|node| plain_scout(&before, node, &score) == after),
                "seed {seed}"
            );
            moves += usize::from(after != before);
        }
        let has_move = (0..7).any(|node| plain_scout(&start, node, &score) != start);
        assert_eq!(group.best().dag() != start, has_move, "seed {seed}");
    }
    assert!(moves > 10, "{moves} moves");
}

#[test]
fn dispersal_keeps_a_losing_restart_only_as_published() {
    let losses = |settings: Mcfhh| {
        let mut count = 0;
        for seed in 0..10 {
            let (_, moments, spaces) = problem(20, 6.0, seed);
            let (score, knowledge, run) = (least_squares(&moments), Knowledge::none(20), Run::new(seed, 1));
            let mut editor = Editor::new(&score, &knowledge, 1, &run);
            let mut group = Subgroup::new(1, &settings, &spaces, &mut editor, run.rng(0));
            let stage =
                Stage { settings: &settings, spaces: &spaces, switched: true, iteration: 99, last_gain: 0 };
            for _ in 0..60 {
                group.call(&named("dispersal"), &stage, &mut editor);
                count += usize::from(
                    group.networks().any(|network| network.score() < group.best().score() - 1e-3),
                );
            }
        }
        count
    };
    assert!(losses(published()) > 0);
    assert_eq!(losses(Mcfhh { enhancements: vec![Enhancement::Undo], ..published() }), 0);
}

#[test]
fn every_part_that_can_be_switched_changes_the_search() {
    let (_, moments, spaces) = problem(25, 6.0, 5);
    let score = Linear::bic(moments, Penalties::standard(25));
    let usage = |settings: &Mcfhh| search(settings, &score, &spaces, &Run::new(0, 1)).heuristics;
    for (name, enhancement) in ENHANCEMENTS {
        // The early switch acts only where iterations run short.
        let max_iterations = if enhancement == Enhancement::EarlySwitch { 40 } else { 5000 };
        let plain = Mcfhh { max_iterations, ..published() };
        assert_ne!(usage(&plain), usage(&Mcfhh { enhancements: vec![enhancement], ..plain }), "{name}");
    }
    assert_ne!(usage(&published()), usage(&Mcfhh { migration: false, ..published() }));
}

#[test]
fn without_the_choice_function_heuristics_are_drawn_evenly() {
    let (_, moments, spaces) = problem(12, 3.0, 6);
    let chi_square = |choice_function| {
        let settings = Mcfhh { choice_function, max_stall: Some(1300), max_iterations: 1300, ..published() };
        let found = search(&settings, &least_squares(&moments), &spaces, &Run::new(0, 1));
        found.heuristics.iter().map(|(_, usage)| (usage.calls as f64 - 500.0).powi(2) / 500.0).sum::<f64>()
    };
    // The central 99.8% of chi-square with 12 degrees of freedom.
    let chance = 2.21..32.91;
    assert!(chance.contains(&chi_square(false)));
    assert!(!chance.contains(&chi_square(true)));
}

#[test]
fn the_expert_operator_gives_the_arrows_to_its_share_of_the_subgroup() {
    let (truth, moments, spaces) = problem(10, 2.0, 7);
    let (score, knowledge, run) = (least_squares(&moments), Knowledge::none(10), Run::new(0, 1));
    let (settings, bare) = (Mcfhh { expert_share: 0.25, ..published() }, without_edges(spaces));
    let mut editor = Editor::new(&score, &knowledge, 1, &run);
    let mut group = Subgroup::new(8, &settings, &bare, &mut editor, run.rng(0));
    let spaces = Spaces { arrows: truth.clone(), ..bare };
    let stage = Stage { settings: &settings, spaces: &spaces, switched: false, iteration: 1, last_gain: 0 };
    group.call(&named("expert-knowledge"), &stage, &mut editor);
    assert_eq!(group.networks().step_by(2).take(8).filter(|network| network.dag() == truth).count(), 2);
}

#[test]
fn any_expert_arrows_leave_the_graph_legal() {
    for seed in 0..30 {
        let (_, moments, spaces) = problem(10, 3.0, seed);
        let mut rng = dagstorm_synthetic::rng(seed);
        let (score, knowledge) = (
            Linear::bic(moments, Penalties::standard(10)),
            dagstorm_synthetic::random_knowledge(10, &mut rng),
        );
        let drawn = (0..25).map(|_| (rng.random_range(0..10), rng.random_range(0..10)));
        let settings = Mcfhh { expert_arrows: drawn.filter(|(a, b)| a != b).collect(), ..published() };
        let found = settings.search(&score, &knowledge, &spaces, &Run::new(seed, 1));
        assert!(knowledge.admits(&found.dag));
        assert_close(found.score, score.total(&found.dag));
    }
}
