//! The choice function against kicks drawn uniformly: how long each search takes to reach the best known score.

use std::time::Duration;

use dagstorm::knowledge::Knowledge;
use dagstorm::run::Run;
use dagstorm::score::{Linear, Penalties, Score};
use dagstorm::search::storm::{Selection, Storm};

const TABLES: u64 = 12;
const SEEDS: u64 = 8;
const LIMIT: Duration = Duration::from_millis(60);

fn main() {
    println!("| Nodes | Mean degree | Uniform, ms | Choice function, ms |\n|---|---|---|---|");
    for (nodes, degree) in [(20, 6.0), (40, 4.0), (60, 8.0), (100, 4.0), (200, 3.0)] {
        let mut log_sums = [0.0; 2];
        for table in 0..TABLES {
            let rng = &mut dagstorm_synthetic::rng(table);
            let moments = dagstorm_synthetic::linear_moments(
                &dagstorm_synthetic::random_dag(nodes, degree, rng),
                500,
                rng,
            );
            let (score, knowledge) =
                (Linear::bic(moments, Penalties::standard(nodes)), Knowledge::none(nodes));
            let goal = Storm::new(4.0).search(&score, &knowledge, &Run::new(SEEDS, 1)).score - 0.01;
            for (sum, selection) in log_sums.iter_mut().zip([Selection::Uniform, Selection::ChoiceFunction]) {
                let seconds = |seed| seconds_to(goal, selection, &score, &knowledge, seed).ln();
                *sum += (0..SEEDS).map(seconds).sum::<f64>();
            }
        }
        let [uniform, chosen] = log_sums.map(|sum| 1e3 * (sum / (TABLES * SEEDS) as f64).exp());
        println!("| {nodes} | {degree} | {uniform:.2} | {chosen:.2} |");
    }
}

/// A run that never gets there counts as twice the limit.
fn seconds_to(goal: f64, selection: Selection, score: &dyn Score, knowledge: &Knowledge, seed: u64) -> f64 {
    let run = Run::new(seed, 1).with_limit(Some(LIMIT));
    Storm { effort: f64::INFINITY, selection }.search(score, knowledge, &run);
    let reached = run.trace().into_iter().find(|&(_, best)| best >= goal);
    reached.map_or(2.0 * LIMIT.as_secs_f64(), |(seconds, _)| seconds)
}
