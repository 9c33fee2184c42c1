//! A logistic model of a category, fitted in a few passes.
//!
//! Linear discriminant analysis gives slopes in closed form, and Newton's method goes on from there. The first
//! alone falls short in proportion to the rows, and a search would patch that with false edges.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};

use multiversion::multiversion;

use crate::vectors::{dot, exp, subtract, sum, sum_of_logs};

const MOST_PASSES: usize = 8;
/// A step that promises less log-likelihood than this is believed without another pass.
const CLOSE: f64 = 2.0;
/// Keeps collinear and perfectly separating columns solvable, as a share of their sum of squares.
const RIDGE: f64 = 1e-6;

type Columns = Vec<Vec<f64>>;

/// The log-likelihood of a category, which has an indicator for each level, given the columns.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub fn likelihood(columns: &[Vec<f64>], indicators: &[Vec<f64>]) -> Option<f64> {
    let indicators: Vec<&[f64]> =
        indicators.iter().map(Vec::as_slice).filter(|rows| sum(rows) > 0.0).collect();
    let ones = vec![1.0; indicators.first()?.len()];
    let design: Vec<&[f64]> = columns.iter().chain([&ones]).map(Vec::as_slice).collect();
    let mut logits = discriminants(columns, &indicators)?;
    let mut chances = logits.clone();
    let (mut best, mut step) = (f64::NEG_INFINITY, Mat::<f64>::zeros(0, 1));
    for _ in 0..MOST_PASSES {
        let value = evaluate(&logits, &indicators, &mut chances);
        let mut sign = 1.0;
        if value > best {
            best = value;
            let Some((newton, promise)) = newton_step(&design, &indicators, &chances) else { break };
            if promise < CLOSE {
                return Some((best + promise).min(0.0));
            }
            step = newton;
        } else {
            // The last step overshot, so half of it is taken back.
            (step, sign) = (step * 0.5, -1.0);
        }
        for (index, &change) in step.col_as_slice(0).iter().enumerate() {
            subtract(&mut logits[1 + index / design.len()], -sign * change, design[index % design.len()]);
        }
    }
    best.is_finite().then_some(best)
}

/// For each level and row, the log odds if the columns were normal within each level.
#[inline(always)]
fn discriminants(columns: &[Vec<f64>], indicators: &[&[f64]]) -> Option<Columns> {
    let counts: Vec<f64> = indicators.iter().map(|indicator| sum(indicator)).collect();
    let (rows, size, levels) = (indicators[0].len(), columns.len(), counts.len());
    let (mut centres, mut means, mut covariance) =
        (vec![0.0; size], Mat::zeros(size, levels), Mat::zeros(size, size));
    for (i, column) in columns.iter().enumerate() {
        centres[i] = sum(column) / rows as f64;
        for (level, indicator) in indicators.iter().enumerate() {
            means[(i, level)] = dot(column, indicator) / counts[level] - centres[i];
        }
        for j in 0..=i {
            let total = dot(column, &columns[j]) - rows as f64 * centres[i] * centres[j];
            let between: f64 =
                (0..levels).map(|level| counts[level] * means[(i, level)] * means[(j, level)]).sum();
            let ridge = if i == j { RIDGE * (total + RIDGE) } else { 0.0 };
            covariance[(i, j)] = (total - between + ridge) / rows as f64;
        }
    }
    let slopes = covariance.llt(Side::Lower).ok()?.solve(&means);
    let mut logits = Vec::with_capacity(levels);
    for (level, count) in counts.iter().enumerate() {
        let offset: f64 =
            (0..size).map(|i| slopes[(i, level)] * (means[(i, level)] / 2.0 + centres[i])).sum();
        let mut values = vec![count.ln() - offset; rows];
        for (i, column) in columns.iter().enumerate() {
            subtract(&mut values, -slopes[(i, level)], column);
        }
        logits.push(values);
    }
    Some(logits)
}

/// The log-likelihood. Each level's probability in each row is left in `chances`.
#[inline(always)]
fn evaluate(logits: &Columns, indicators: &[&[f64]], chances: &mut Columns) -> f64 {
    let mut own = vec![0.0; logits[0].len()];
    for (logits, indicator) in logits.iter().zip(indicators) {
        for ((own, logit), is_own) in own.iter_mut().zip(logits).zip(*indicator) {
            *own += logit * is_own;
        }
    }
    let mut totals = vec![0.0; own.len()];
    for (logits, odds) in logits.iter().zip(&mut *chances) {
        for (((odds, total), logit), own) in odds.iter_mut().zip(&mut totals).zip(logits).zip(&own) {
            *odds = exp(logit - own);
            *total += *odds;
        }
    }
    for odds in chances {
        for (odds, total) in odds.iter_mut().zip(&totals) {
            *odds /= total;
        }
    }
    let mut value = 0.0;
    for part in totals.chunks(1000) {
        value -= sum_of_logs(part);
    }
    value
}

/// The change in the slopes of every level but the first, and the gain that it promises.
#[inline(always)]
fn newton_step(design: &[&[f64]], indicators: &[&[f64]], chances: &Columns) -> Option<(Mat<f64>, f64)> {
    let place = |level: usize, column: usize| (level - 1) * design.len() + column;
    let slopes = place(chances.len(), 0);
    let (mut gradient, mut curvature) = (Mat::zeros(slopes, 1), Mat::zeros(slopes, slopes));
    let mut weighted = vec![0.0; chances[0].len()];
    for one in 1..chances.len() {
        for (i, column) in design.iter().enumerate() {
            gradient[(place(one, i), 0)] = dot(column, indicators[one]) - dot(column, &chances[one]);
            for other in 1..=one {
                let same = f64::from(one == other);
                let factors = column.iter().zip(&chances[one]).zip(&chances[other]);
                for (cell, ((value, chance), rival)) in weighted.iter_mut().zip(factors) {
                    *cell = value * chance * (same - rival);
                }
                for (j, second) in design[..=i].iter().enumerate() {
                    let product = dot(&weighted, second);
                    curvature[(place(one, i), place(other, j))] = product;
                    curvature[(place(one, j), place(other, i))] = product;
                }
            }
            let diagonal = &mut curvature[(place(one, i), place(one, i))];
            *diagonal += RIDGE * (*diagonal + 1.0);
        }
    }
    let step = curvature.llt(Side::Lower).ok()?.solve(&gradient);
    let promise = dot(step.col_as_slice(0), gradient.col_as_slice(0)) / 2.0;
    Some((step, promise))
}
