//! SPPC, the choice function, each of the 13 heuristics, and the whole search.

use std::hint::black_box;

use criterion::{BatchSize, Criterion};
use dagstorm::knowledge::Knowledge;
use dagstorm::run::Run;
use dagstorm::score::{Linear, Penalties};
use dagstorm::search::ChoiceFunction;
use dagstorm::search::mcfhh::{Editor, HEURISTICS, Mcfhh, Stage, Subgroup};
use dagstorm::sppc::{Evidence, Sppc};

pub fn run(criterion: &mut Criterion) {
    screening(criterion);
    choice_function(criterion);
    search(criterion);
}

fn screening(criterion: &mut Criterion) {
    let mut rng = dagstorm_synthetic::rng(0);
    for (name, nodes, degree, rows) in
        [("sparse", 400, 3.0, 1000), ("dense", 60, 12.0, 1000), ("wide", 1000, 2.0, 200)]
    {
        let moments = dagstorm_synthetic::linear_moments(
            &dagstorm_synthetic::random_dag(nodes, degree, &mut rng),
            rows,
            &mut rng,
        );
        criterion.bench_function(&format!("sppc/{name}"), |bencher| {
            bencher.iter(|| Sppc::default().screen(Evidence::Correlations(&moments), &Run::new(0, 1)));
        });
    }
}

fn choice_function(criterion: &mut Criterion) {
    let (mut choice, mut rng) = (ChoiceFunction::new(HEURISTICS.len()), dagstorm_synthetic::rng(0));
    let mut calls = 0;
    criterion.bench_function("choice-function/choose-and-record", |bencher| {
        bencher.iter(|| {
            calls += 1;
            choice.record(black_box(choice.choose(&mut rng)), (calls % 7 / 6) as f64, 10 + calls % 50);
        });
    });
}

fn search(criterion: &mut Criterion) {
    let (nodes, mut rng, run) = (100, dagstorm_synthetic::rng(0), Run::new(0, 1));
    let moments = dagstorm_synthetic::linear_moments(
        &dagstorm_synthetic::random_dag(nodes, 3.0, &mut rng),
        1000,
        &mut rng,
    );
    let spaces = Sppc::default().screen(Evidence::Correlations(&moments), &run);
    let (score, knowledge) =
        (Linear::least_squares(moments, Penalties::standard(nodes)), Knowledge::none(nodes));
    let settings = Mcfhh { same_units: true, ..Mcfhh::default() };
    let mut editor = Editor::new(&score, &knowledge, 1, &run);
    let group = Subgroup::new(10, &settings, &spaces, &mut editor, rng);
    let stage = Stage { settings: &settings, spaces: &spaces, switched: true, iteration: 100, last_gain: 0 };
    for heuristic in HEURISTICS {
        criterion.bench_function(&format!("mcfhh/{}", heuristic.name), |bencher| {
            let call = |group: &mut Subgroup| group.call(&heuristic, &stage, &mut editor);
            bencher.iter_batched_ref(|| group.clone(), call, BatchSize::LargeInput);
        });
    }
    let published = Mcfhh { enhancements: Vec::new(), ..settings.clone() };
    for (name, form) in [("mcfhh/whole-search", &settings), ("mcfhh/as-published", &published)] {
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| form.search(&score, &knowledge, &spaces, &Run::new(0, 1)));
        });
    }
}
