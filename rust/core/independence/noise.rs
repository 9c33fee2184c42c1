//! The Hilbert-Schmidt test of whether a noise is independent of some variables, on a few explicit features.

use multiversion::multiversion;

use super::{Outcome, log_two_tails};
use crate::vectors::{dot, subtract, sum};

/// In standard deviations. Bounded features keep one far row from deciding.
const BOUND: f64 = 2.5;

/// Orthonormal, and orthogonal to a constant.
#[derive(Clone, Default)]
pub struct Features(pub Vec<Vec<f64>>);

impl Features {
    /// Drops the columns that the earlier ones span.
    pub fn new(columns: Vec<Vec<f64>>) -> Self {
        Self(orthonormal(columns))
    }

    /// The level, the size and the skew of a standardised noise.
    pub fn of_noise(noise: &[f64]) -> Self {
        let level: Vec<f64> = noise.iter().map(|value| value.clamp(-BOUND, BOUND)).collect();
        let size: Vec<f64> = level.iter().map(|value| value.abs()).collect();
        let skew = level.iter().zip(&size).map(|(level, size)| level * size).collect();
        Self::new(vec![level, size, skew])
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn orthonormal(columns: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let mut axes: Vec<Vec<f64>> = Vec::new();
    for mut column in columns {
        let (mean, whole) = (sum(&column) / column.len() as f64, dot(&column, &column));
        column.iter_mut().for_each(|value| *value -= mean);
        for axis in &axes {
            let loading = dot(axis, &column);
            subtract(&mut column, loading, axis);
        }
        let left = dot(&column, &column);
        if left > 1e-9 * whole {
            let factor = left.sqrt().recip();
            column.iter_mut().for_each(|value| *value *= factor);
            axes.push(column);
        }
    }
    axes
}

/// The most significant of the variables, with Bonferroni's correction.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub fn test_noise(noise: &Features, variables: &[&Features]) -> Outcome {
    let mut worst = Outcome { dependence: 0.0, log_p: 0.0 };
    for variable in variables.iter().filter(|variable| !variable.0.is_empty() && !noise.0.is_empty()) {
        let (mut squares, freedom) = (0.0, (noise.0.len() * variable.0.len()) as f64);
        for first in &noise.0 {
            for second in &variable.0 {
                squares += dot(first, second).powi(2);
            }
        }
        let log_p =
            log_chi_squared_tail(squares * noise.0[0].len() as f64, freedom) + (variables.len() as f64).ln();
        if log_p < worst.log_p {
            worst = Outcome { dependence: squares.sqrt().min(1.0), log_p };
        }
    }
    worst
}

/// By Wilson and Hilferty's cube root.
pub fn log_chi_squared_tail(statistic: f64, freedom: f64) -> f64 {
    let spread = 2.0 / (9.0 * freedom);
    let deviate = ((statistic.max(0.0) / freedom).cbrt() - 1.0 + spread) / spread.sqrt();
    let beyond = log_two_tails(deviate) - 2.0_f64.ln();
    if deviate > 0.0 { beyond } else { (-beyond.exp()).ln_1p() }
}
