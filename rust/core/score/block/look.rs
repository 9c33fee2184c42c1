//! A cheap look for relations that no linear model explains.
//!
//! A curve between two columns is not yet such a relation: with noise that is not normal, a linear model
//! has curves against its arrows and between the effects of a common cause. But there, one of any two
//! columns can be regressed on its causes so as to leave noise that is independent of the other. So the look
//! finds the most curved pairs, and reports those for which it finds no such regression.

use std::sync::Arc;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use multiversion::multiversion;

use crate::data::spread_rows;
use crate::data::{Moments, Numbers, gram};
use crate::run::Run;
use crate::score::experiments::Experiments;
use crate::score::{Linear, Penalties, Score};
use crate::vectors::{dot, subtract, sum};

const MOST_COLUMNS: usize = 64;
/// A column itself, and the curves that stand for it.
const SHAPES: usize = 4;
/// The pairs examined: so many of the most curved columns, each with so many others.
const MOST_EFFECTS: usize = 32;
const MOST_CAUSES: usize = 4;
/// Every subset of so many neighbours is tried as the causes.
const MOST_NEIGHBOURS: usize = 7;
/// A curve must explain this share of what the line leaves, and reach this chi-square.
const LEAST_SHARE: f64 = 0.02;
const LEAST_EVIDENCE: f64 = 28.0;

/// `effect` follows a curve in `cause`, though the arrow may well point the other way.
#[derive(Clone, Copy, Debug)]
pub struct Bend {
    pub cause: usize,
    pub effect: usize,
    /// What a curve explains of the variance that a line leaves; see [`find_bend`] for which curve.
    pub share: f64,
}

/// The most curved pair that no linear model explains, with the largest share of any pair: strong curves
/// are excused easily, which no longer counts once the table is known not to be linear.
pub fn find_bend(table: &Numbers, moments: &Arc<Moments>, experiments: &Experiments) -> Option<Bend> {
    let rows = spread_rows(table.rows(), (table.rows() / 8).clamp(1000, 6000));
    let linear = Linear::bic(moments.clone(), Penalties::standard(table.columns()));
    let is_explained = |bend: &Bend, child: usize, other: usize, barred: &[Bend]| {
        let set = experiments.rows_of(child);
        let rows: Vec<usize> = rows.iter().copied().filter(|row| set.binary_search(row).is_err()).collect();
        let bar = (LEAST_EVIDENCE / rows.len() as f64).max(LEAST_SHARE).max(bend.share / 5.0);
        let read = |column| standardised(table, column, &rows);
        let causes: Vec<Vec<f64>> = neighbours(&linear, child, other, barred).into_iter().map(read).collect();
        leaves_independent_noise(&read(child), &causes, bar)
    };
    let mut suspects = curved_pairs(table, &watched_columns(moments), &rows);
    let share = suspects.first()?.share;
    for _ in 0..MOST_EFFECTS {
        let effect = suspects.first()?.effect;
        let mut open: Vec<Bend> = suspects.extract_if(.., |bend| bend.effect == effect).collect();
        open.truncate(MOST_CAUSES);
        open.retain(|bend| !is_explained(bend, effect, bend.cause, &[]));
        // Two close columns would each excuse the other, though one of them must come first.
        while !open.is_empty() {
            match open.iter().position(|bend| is_explained(bend, bend.cause, effect, &open)) {
                Some(first) => drop(open.remove(first)),
                None => return Some(Bend { share, ..open[0] }),
            }
        }
    }
    None
}

/// All the columns of a narrow table; of a wide one, some, each with its closest partner.
fn watched_columns(moments: &Moments) -> Vec<usize> {
    if moments.columns() <= MOST_COLUMNS {
        return (0..moments.columns()).collect();
    }
    let with_partner = |column: usize| {
        let others = moments.correlations_of(column).iter().enumerate().filter(|other| other.0 != column);
        [column, others.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map_or(column, |other| other.0)]
    };
    let anchors = spread_rows(moments.columns(), MOST_COLUMNS / 2);
    let mut columns: Vec<usize> = anchors.into_iter().flat_map(with_partner).collect();
    columns.sort_unstable();
    columns.dedup();
    columns
}

/// The most curved first.
fn curved_pairs(table: &Numbers, columns: &[usize], rows: &[usize]) -> Vec<Bend> {
    let shapes: Vec<Vec<f64>> =
        columns.iter().flat_map(|&column| shapes(standardised(table, column, rows))).collect();
    let fill = |shape: usize, rows, out: &mut [f64]| out.copy_from_slice(&shapes[shape][rows]);
    let products = gram(rows.len(), shapes.len(), fill, &Run::new(0, 1));
    let bend = |cause: usize, effect: usize| {
        let fits = &products[SHAPES * (effect * shapes.len() + cause)..][..SHAPES];
        let share = dot(&fits[1..], &fits[1..]) / (1.0 - fits[0] * fits[0]).max(1e-9);
        Bend { cause: columns[cause], effect: columns[effect], share }
    };
    let least = LEAST_SHARE.max(-(-LEAST_EVIDENCE / rows.len() as f64).exp_m1());
    let pairs = (0..columns.len()).flat_map(|late| (0..late).map(move |early| (early, late)));
    let bends =
        pairs.map(|(a, b)| std::cmp::max_by(bend(a, b), bend(b, a), |a, b| a.share.total_cmp(&b.share)));
    let mut bends: Vec<Bend> = bends.filter(|bend| bend.share > least).collect();
    bends.sort_by(|a, b| b.share.total_cmp(&a.share));
    bends
}

/// `other`, then the columns that best predict `child` along with it, bar the causes of `barred`.
fn neighbours(linear: &Linear, child: usize, other: usize, barred: &[Bend]) -> Vec<usize> {
    let (mut scorer, mut found, mut candidates) = (linear.scorer(), vec![other], Vec::new());
    while found.len() <= MOST_NEIGHBOURS {
        let mut parents = found.clone();
        parents.sort_unstable();
        candidates.clear();
        scorer.candidates(child, &parents, &mut candidates);
        candidates.retain(|candidate| barred.iter().all(|bend| bend.cause != candidate.node as usize));
        let Some(best) = candidates.iter().max_by(|a, b| a.gain.total_cmp(&b.gain)) else { break };
        found.push(best.node as usize);
    }
    found
}

/// Whether a regression on the first of `causes`, and some of the others, leaves noise that depends on
/// that first one by less than `bar`.
fn leaves_independent_noise(child: &[f64], causes: &[Vec<f64>], bar: f64) -> bool {
    let shapes = shapes(causes[0].clone());
    let products = Mat::from_fn(causes.len(), causes.len(), |i, j| dot(&causes[i], &causes[j]));
    let targets: Vec<f64> = causes.iter().map(|cause| dot(cause, child)).collect();
    let mut subsets: Vec<usize> = (1..1 << causes.len()).step_by(2).collect();
    subsets.sort_by_key(|subset| subset.count_ones());
    let mut noise = child.to_vec();
    subsets.into_iter().any(|subset| {
        let members: Vec<usize> = (0..causes.len()).filter(|member| subset >> member & 1 == 1).collect();
        let square = Mat::from_fn(members.len(), members.len(), |i, j| products[(members[i], members[j])]);
        let Ok(factor) = square.llt(Side::Lower) else { return members.len() == 1 };
        let slopes = factor.solve(Mat::from_fn(members.len(), 1, |i, _| targets[members[i]]));
        noise.copy_from_slice(child);
        members
            .iter()
            .enumerate()
            .for_each(|(i, &member)| subtract(&mut noise, slopes[(i, 0)], &causes[member]));
        dependence(&mut noise, &shapes) < bar
    })
}

/// The share of the noise that the shapes explain, plus the same for its size. Uses up the noise.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn dependence(noise: &mut [f64], shapes: &[Vec<f64>]) -> f64 {
    normalise(noise);
    squash(noise);
    let mut shares = 0.0;
    for _ in 0..2 {
        normalise(noise);
        for shape in shapes {
            shares += dot(noise, shape).powi(2);
        }
        noise.iter_mut().for_each(|value| *value = value.abs());
    }
    shares
}

/// A standardised column, then bounded curves of it, all orthonormal.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn shapes(column: Vec<f64>) -> Vec<Vec<f64>> {
    let mut bounded = column.clone();
    squash(&mut bounded);
    let mut shapes = vec![column];
    let mut power = bounded.clone();
    while shapes.len() < SHAPES {
        power.iter_mut().zip(&bounded).for_each(|(power, value)| *power *= value);
        let mut shape = power.clone();
        normalise(&mut shape);
        for earlier in &shapes {
            let weight = dot(&shape, earlier);
            subtract(&mut shape, weight, earlier);
        }
        normalise(&mut shape);
        shapes.push(shape);
    }
    shapes
}

/// Bounds a normalised column at two standard deviations, smoothly.
#[inline(always)]
fn squash(values: &mut [f64]) {
    let stretch = values.len() as f64 / 4.0;
    values.iter_mut().for_each(|value| *value *= (stretch / (1.0 + stretch * *value * *value)).sqrt());
}

fn standardised(table: &Numbers, column: usize, rows: &[usize]) -> Vec<f64> {
    let origin = table.get(0, column);
    let mut values: Vec<f64> = rows.iter().map(|&row| table.get(row, column) - origin).collect();
    let unit = values.iter().fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most)).recip();
    values.iter_mut().for_each(|value| *value *= unit);
    normalise(&mut values);
    values
}

/// Brings values of about 1 to mean 0 and length 1, or to zero if they differ only by rounding.
#[inline(always)]
fn normalise(values: &mut [f64]) {
    let mean = sum(values) / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
    let length = dot(values, values).sqrt();
    let factor = if length > 1e-7 { length.recip() } else { 0.0 };
    values.iter_mut().for_each(|value| *value *= factor);
}
