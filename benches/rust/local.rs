use std::hint::black_box;

use criterion::Criterion;
use dagstorm::basis::{Basis, Expansions};
use dagstorm::confirmation::Confirmation;
use dagstorm::data::{Dataset, Numbers};
use dagstorm::knowledge::Knowledge;
use dagstorm::run::Run;
use dagstorm::score::local::{Local, Model, Prices, Settings};
use dagstorm::score::{Penalties, Score};
use dagstorm_synthetic::{linear_columns, moments_of, random_dag, rng};

const ROWS: usize = 1000;
const NODES: usize = 100;

pub fn run(criterion: &mut Criterion) {
    let mut rng = rng(0);
    let dag = random_dag(NODES, 3.0, &mut rng);
    let straight = linear_columns(&dag, ROWS, &mut rng);
    let bent: Vec<f64> = straight.iter().map(|value| value + value.sin()).collect();
    let (run, penalties) = (Run::new(0, 1), Penalties::standard(NODES));
    let settings = Settings { model: Model::Flexible, penalties, guards_short_tables: true, room: f64::MAX };
    for (name, values) in [("straight", &straight), ("bent", &bent)] {
        let (data, moments) =
            (Dataset::of_numbers(Numbers::by_column(values, ROWS, NODES)), moments_of(values, ROWS));
        let build = |expansions: &Expansions| {
            Local::new(Basis { data: &data, expansions }, &moments, settings, &run).unwrap()
        };
        criterion.bench_function(&format!("local/{name}/build"), |bencher| {
            bencher.iter(|| build(&Expansions::new(NODES, None)))
        });

        let expansions = Expansions::new(NODES, None);
        let score = build(&expansions);
        criterion.bench_function(&format!("local/{name}/100 families"), |bencher| {
            bencher.iter(|| score.total(black_box(&dag)))
        });
        criterion.bench_function(&format!("local/{name}/100 scans"), |bencher| {
            let (mut scorer, mut candidates) = (score.scorer(), Vec::new());
            bencher.iter(|| {
                candidates.clear();
                (0..NODES).for_each(|child| scorer.candidates(child, dag.parents(child), &mut candidates));
            });
        });
        let confirmation = Confirmation {
            basis: Basis { data: &data, expansions: &expansions },
            score: &score,
            knowledge: &Knowledge::none(NODES),
            prices: Prices::textbook(penalties, ROWS as f64),
        };
        criterion.bench_function(&format!("local/{name}/confirm"), |bencher| {
            bencher.iter(|| confirmation.confirm(&dag, &run))
        });
    }
}
