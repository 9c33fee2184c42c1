//! Imputing missing cells with draws from one model of the whole table.
//!
//! The categories follow a given DAG, and each number is linear in a few categories and earlier numbers.
//! The model holds only dependences that the observed cells support, so the imputed cells add no others.

mod block;
mod categories;
mod linear;

use categories::Counts;
use linear::{Equations, Terms};

use super::profile::{FEW_VALUES, Profile};
use super::{Moments, Numbers};
use crate::graph::Dag;
use crate::run::Run;

const MOST_ROUNDS: usize = 50;
/// A round that changes the log-likelihood by less than this for each number is the last.
const LEAST_CHANGE: f64 = 0.05;
/// Wider tables cannot afford a matrix of conditional covariances for each task.
const MOST_EXPECTED: usize = 1000;

pub struct Imputed {
    /// The numbers, row after row.
    pub values: Vec<f64>,
    /// The categories, column after column.
    pub codes: Vec<i16>,
    /// Of the numbers.
    pub moments: Moments,
}

/// The table as it stands between rounds.
struct State {
    rows: usize,
    numbers: usize,
    /// Row after row, in standard units.
    values: Vec<f64>,
    is_missing: Vec<bool>,
    codes: Vec<i16>,
}

/// `codes` holds the categories column after column, and `dag` joins them.
pub fn impute(
    table: &Numbers,
    profiles: &[Profile],
    codes: &[i16],
    levels: &[usize],
    dag: &Dag,
    run: &Run,
) -> Imputed {
    // Turning each column to its skew makes the draws, too, the same under a change of sign.
    let scales: Vec<f64> = profiles.iter().map(|p| p.deviation.copysign(p.skewness)).collect();
    let mut state = State::new(table, profiles, &scales, codes);
    let terms = Terms::new(levels, profiles, table.rows());
    let mut counts = Counts::new(&state, levels, dag);
    let mut rng = run.rng(0);
    counts.sweep(&mut state, None, &mut rng, run);

    // Expectations are steadier than draws, but a category must not be drawn as if they were data.
    let draws = !levels.is_empty() || state.numbers > MOST_EXPECTED;
    let gaps = profiles.iter().map(|profile| profile.missing).fold(counts.most_gaps(), usize::max);
    let fewest_rounds = if draws { forgetting_rounds(gaps, state.rows) } else { 1 };
    let (mut means, mut moments) = terms.moments(&state, None, run);
    let mut equations = Equations::fit(&terms, &means, &moments, run);
    for round in 1..=MOST_ROUNDS {
        if run.must_stop().is_some() {
            break;
        }
        counts.sweep(&mut state, Some((&terms, &equations)), &mut rng, run);
        let spread = equations.complete(&mut state, &terms, draws.then_some(round), run);
        drop(moments);
        (means, moments) = terms.moments(&state, spread, run);
        let before = std::mem::replace(&mut equations, Equations::fit(&terms, &means, &moments, run));
        let changes = equations.scores.iter().zip(&before.scores).map(|(now, before)| now - before);
        // Draws never come to rest, but they stop gaining.
        let change: f64 = if draws { changes.sum() } else { changes.map(f64::abs).sum() };
        if round >= fewest_rounds && change < LEAST_CHANGE * state.numbers.max(100) as f64 {
            break;
        }
    }
    if !draws {
        equations.complete(&mut state, &terms, Some(0), run);
    }
    let moments = terms.of_numbers(moments, &scales, state.rows as f64);
    let means = means[means.len() - scales.len()..].iter().zip(&scales).zip(profiles);
    let moments =
        moments.with_means(means.map(|((mean, scale), profile)| profile.mean + mean * scale).collect());
    state.restore(table, profiles, &scales);
    state.snap(table, profiles);
    Imputed { values: state.values, codes: state.codes, moments }
}

/// Each round leaves about as much of the arbitrary start as the share of a family's rows with a gap.
fn forgetting_rounds(most_gaps: usize, rows: usize) -> usize {
    let kept = 1.0 - (1.0 - most_gaps as f64 / rows as f64).powi(3);
    (libm::log(0.02) / libm::log(kept.clamp(1e-3, 0.9))).ceil() as usize
}

impl State {
    fn new(table: &Numbers, profiles: &[Profile], scales: &[f64], codes: &[i16]) -> Self {
        let (rows, numbers) = (table.rows(), table.columns());
        let (mut values, mut is_missing) = (vec![0.0; rows * numbers], vec![false; rows * numbers]);
        for row in 0..rows {
            for column in 0..numbers {
                let (cell, at) = (table.get(row, column), row * numbers + column);
                is_missing[at] = cell.is_nan();
                values[at] =
                    if cell.is_nan() { 0.0 } else { (cell - profiles[column].mean) / scales[column] };
            }
        }
        Self { rows, numbers, values, is_missing, codes: codes.to_vec() }
    }

    /// Back to the table's units, with the observed cells exactly as they were.
    fn restore(&mut self, table: &Numbers, profiles: &[Profile], scales: &[f64]) {
        for (row, values) in self.values.chunks_exact_mut(self.numbers.max(1)).enumerate() {
            for (column, value) in values.iter_mut().enumerate() {
                let cell = table.get(row, column);
                *value = if cell.is_nan() { *value * scales[column] + profiles[column].mean } else { cell };
            }
        }
    }

    /// Moves each drawn cell of a few-valued number to the nearest value that was observed.
    fn snap(&mut self, table: &Numbers, profiles: &[Profile]) {
        for column in (0..self.numbers).filter(|&column| profiles[column].distinct <= FEW_VALUES) {
            let mut seen: Vec<f64> =
                (0..self.rows).map(|row| table.get(row, column)).filter(|v| !v.is_nan()).collect();
            seen.sort_unstable_by(f64::total_cmp);
            seen.dedup();
            for value in self.values.iter_mut().skip(column).step_by(self.numbers) {
                *value = seen[seen.windows(2).take_while(|two| two[0].midpoint(two[1]) < *value).count()];
            }
        }
    }

    fn code(&self, row: usize, category: usize) -> i16 {
        self.codes[category * self.rows + row]
    }
}
