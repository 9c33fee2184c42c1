//! A multinomial logistic regression.

use super::LeastSquares;
use crate::basis::Term;
use crate::data::Dataset;
use crate::vectors::{dot, exp, subtract, times};

const MOST_SWEEPS: usize = 60;
/// A sweep that gains less log-likelihood than this is the last.
const LEAST_GAIN: f64 = 1e-4;
/// The precision of a prior on each coefficient, whose term is near 1 in size. It is vague, and only keeps
/// a perfect separation finite.
const RIDGE: f64 = 1e-3;

#[derive(Clone, Debug)]
pub struct Logistic {
    pub terms: Vec<Term>,
    /// For each level, the intercept of its log odds and then a coefficient for each term.
    pub coefficients: Vec<Vec<f64>>,
}

impl Logistic {
    /// Newton steps for one level at a time, so that the work grows only as the number of levels.
    pub(super) fn fit(
        terms: Vec<Term>,
        levels: &[usize],
        count: usize,
        data: &Dataset,
        rows: &[usize],
    ) -> Self {
        let design = design(&terms, data, rows);
        let mut coefficients = vec![vec![0.0; design.len()]; count];
        let mut odds = vec![vec![1.0; rows.len()]; count];
        for _ in 0..MOST_SWEEPS {
            let mut gain = 0.0;
            // With two levels, the first level's step would repeat the second's.
            for level in usize::from(count <= 2)..count {
                let mut rivals = vec![0.0; rows.len()];
                (0..count)
                    .filter(|&other| other != level)
                    .for_each(|other| subtract(&mut rivals, -1.0, &odds[other]));
                let is_level: Vec<f64> = levels.iter().map(|&own| f64::from(own == level)).collect();
                gain += improve(&mut coefficients[level], &design, &is_level, &rivals);
                odds[level] = odds_of(&coefficients[level], &design);
            }
            if gain < LEAST_GAIN {
                break;
            }
        }
        Self { terms, coefficients }
    }

    pub(super) fn probabilities(&self, data: &Dataset, rows: &[usize]) -> Vec<Vec<f64>> {
        let design = design(&self.terms, data, rows);
        let odds: Vec<Vec<f64>> = self.coefficients.iter().map(|level| odds_of(level, &design)).collect();
        let shares: Vec<f64> =
            (0..rows.len()).map(|row| odds.iter().map(|odds| odds[row]).sum::<f64>().recip()).collect();
        odds.iter().map(|odds| times(odds, &shares)).collect()
    }
}

fn design(terms: &[Term], data: &Dataset, rows: &[usize]) -> Vec<Vec<f64>> {
    [vec![1.0; rows.len()]].into_iter().chain(terms.iter().map(|term| term.evaluate(data, rows))).collect()
}

fn odds_of(coefficients: &[f64], design: &[Vec<f64>]) -> Vec<f64> {
    let mut logits = vec![0.0; design[0].len()];
    design.iter().zip(coefficients).for_each(|(column, weight)| subtract(&mut logits, -weight, column));
    logits.into_iter().map(exp).collect()
}

/// One Newton step for a level against the summed odds of its `rivals`, halved until it gains. Gives the gain.
fn improve(coefficients: &mut Vec<f64>, design: &[Vec<f64>], is_level: &[f64], rivals: &[f64]) -> f64 {
    let chances = |coefficients: &[f64]| -> Vec<[f64; 2]> {
        let of_row = |(own, rival): (f64, &f64)| [rival / (own + rival), own / (own + rival)];
        odds_of(coefficients, design).into_iter().zip(rivals).map(of_row).collect()
    };
    let value = |coefficients: &[f64], chances: &[[f64; 2]]| {
        let fit: f64 = chances.iter().zip(is_level).map(|(chances, &is)| chances[is as usize].ln()).sum();
        fit - RIDGE / 2.0 * dot(coefficients, coefficients)
    };
    let now = chances(coefficients);
    let roots: Vec<f64> = now.iter().map(|[no, yes]| (no * yes).max(1e-12).sqrt()).collect();
    // The prior enters as one more row for each coefficient.
    let mut fit = LeastSquares::default();
    for (place, column) in design.iter().enumerate() {
        let prior = (0..design.len()).map(|other| f64::from(other == place) * RIDGE.sqrt());
        fit.push(times(column, &roots).into_iter().chain(prior).collect());
    }
    let errors = is_level.iter().zip(&now).zip(&roots).map(|((is, chances), root)| (is - chances[1]) / root);
    let mut response: Vec<f64> =
        errors.chain(coefficients.iter().map(|weight| -weight * RIDGE.sqrt())).collect();
    let (step, before) = (fit.coefficients(&fit.residualise(&mut response)), value(coefficients, &now));
    for halvings in 0..10 {
        let mut next = coefficients.clone();
        subtract(&mut next, -0.5_f64.powi(halvings), &step);
        let gain = value(&next, &chances(&next)) - before;
        if gain >= 0.0 {
            *coefficients = next;
            return gain;
        }
    }
    0.0
}
