//! Smooth curves of one number that are nearly orthonormal, and orthogonal to its straight lines.

use std::f64::consts::PI;

use super::scale::quantile;
use super::{Feature, Scale};
use crate::model::LeastSquares;
use crate::vectors::times;

/// Where the knots of the lower half go, as shares of the rows. They crowd towards the tails, where few rows
/// cover a long way.
const KNOTS: [f64; 10] = [0.001, 0.006, 0.02, 0.05, 0.1, 0.17, 0.25, 0.33, 0.42, 0.5];

/// How many curves a number gets. The best number of series terms grows as the fifth root of the rows.
pub fn curve_width(rows: usize) -> usize {
    ((2.0 * (rows as f64).powf(0.2)).round() as usize).min(12)
}

/// The square, and then cosines of rising frequency. `scales` has the robust one first.
pub fn curves(sorted: &[f64], scales: &[Scale], width: usize) -> Vec<Feature> {
    let knots = knots(sorted);
    // Each knot stands for the rows that are nearer to it than to its neighbours.
    let below = |value: f64| sorted.partition_point(|&v| v < value) + sorted.partition_point(|&v| v <= value);
    let cuts = knots.windows(2).map(|two| below(two[0].midpoint(two[1])) as f64 / (2 * sorted.len()) as f64);
    let cuts: Vec<f64> = [0.0].into_iter().chain(cuts).chain([1.0]).collect();
    let roots: Vec<f64> =
        cuts.windows(2).map(|two| (two[1] - two[0]).max(0.5 / sorted.len() as f64).sqrt()).collect();

    // Position is half rank and half distance, so that neither the bulk nor the tails lack resolution.
    let mapped = scales[0].mapped(&knots);
    let (low, span) = (mapped[0], (mapped[mapped.len() - 1] - mapped[0]).max(f64::MIN_POSITIVE));
    let position = |(two, value): (&[f64], &f64)| (two[0].midpoint(two[1])).midpoint((value - low) / span);
    let positions: Vec<f64> = cuts.windows(2).zip(&mapped).map(position).collect();

    let mut fit = LeastSquares::default();
    fit.push(roots.clone());
    scales.iter().for_each(|scale| _ = fit.push(times(&scale.mapped(&knots), &roots)));
    let straight = fit.rank();
    let cosine = |frequency: usize| positions.iter().map(|at| (PI * frequency as f64 * at).cos()).collect();
    let shapes = [times(&mapped, &mapped)].into_iter().chain((1..knots.len()).map(cosine));
    for shape in shapes {
        if fit.rank() == knots.len().min(straight + width) {
            break;
        }
        fit.push(times(&shape, &roots));
    }
    let curve = |axis: &Vec<f64>| {
        knots.iter().zip(axis).zip(&roots).map(|((&knot, a), root)| [knot, a / root]).collect()
    };
    fit.axes()[straight..].iter().map(|axis| Feature::Curve(curve(axis))).collect()
}

/// Every value if they are few. Otherwise quantiles, of rows in which no value repeats more than a knot's share.
fn knots(sorted: &[f64]) -> Vec<f64> {
    let ties = || sorted.chunk_by(|a, b| a == b);
    if ties().nth(2 * KNOTS.len()).is_none() {
        return ties().map(|ties| ties[0]).collect();
    }
    let most = sorted.len().div_ceil(2 * KNOTS.len());
    let thinned: Vec<f64> = ties().flat_map(|ties| ties.iter().take(most)).copied().collect();
    let shares = KNOTS.into_iter().chain(KNOTS.into_iter().rev().skip(1).map(|share| 1.0 - share));
    let mut knots: Vec<f64> = shares.map(|share| quantile(&thinned, share)).collect();
    let least_gap = 1e-9 * (quantile(&thinned, 0.9) - quantile(&thinned, 0.1));
    knots.dedup_by(|next, last| *next - *last <= least_gap);
    knots
}
