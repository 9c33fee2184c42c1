//! The log-likelihood that a standardised noise gains when it need not be normal.

use multiversion::multiversion;

use crate::vectors::{exp, sum};

/// Of the histogram, in standard deviations: its reach, and a bin's width at a thousand rows.
const REACH: f64 = 4.0;
const WIDTH: f64 = 0.12;
/// What chance gives two smooth features in one sample of a thousand.
const CHANCE: f64 = 7.0;

/// Hyvärinen's (1998) approximation by an odd and an even bounded feature. It is blind to ties.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
pub fn smooth_negentropy(noise: &[f64]) -> f64 {
    let (rows, mut even, mut odd) = (noise.len() as f64, noise.to_vec(), noise.to_vec());
    for (even, odd) in even.iter_mut().zip(&mut odd) {
        *even = exp(-0.5 * *even * *even);
        *odd *= *even;
    }
    let root = 3.0_f64.sqrt();
    let (odd, even) = (sum(&odd) / rows, sum(&even) / rows - 0.5_f64.sqrt());
    rows * (36.0 / (8.0 * root - 9.0) * odd * odd + 24.0 / (16.0 * root - 27.0) * even * even)
}

/// By the smooth features or, unless the values have ties, by a histogram, which also sees sharp edges.
/// Each pays for its parameters, so that a normal noise nearly always gains exactly nothing.
pub fn negentropy(noise: &[f64], has_ties: bool) -> f64 {
    // The approximation grows as a square, where a true negentropy grows as a logarithm.
    let rows = noise.len() as f64;
    let smooth = rows / 2.0 * (2.0 * smooth_negentropy(noise) / rows).ln_1p() - CHANCE;
    if has_ties { smooth } else { smooth.max(by_histogram(noise)) }.max(0.0)
}

fn by_histogram(noise: &[f64]) -> f64 {
    let rows = noise.len() as f64;
    let half = (REACH / (WIDTH * (1000.0 / rows).powf(0.25))).ceil() as usize;
    let width = REACH / half as f64;
    let mut counts = vec![0.0; 2 * half + 2];
    for value in noise {
        // Each value is shared between its two nearest bins.
        let place = (value.clamp(-REACH, REACH) + REACH) / width;
        let bin = (place as usize).min(2 * half);
        counts[bin] += 1.0 - (place - bin as f64);
        counts[bin + 1] += place - bin as f64;
    }
    let seen = || counts.iter().filter(|&&count| count > 0.0);
    let entropy = -seen().map(|count| count * (count / rows / width).ln()).sum::<f64>();
    let normal =
        rows / 2.0 * (std::f64::consts::TAU * std::f64::consts::E * (1.0 + width * width / 6.0)).ln();
    // Cells beyond the reach were drawn in, which makes the sample look tighter than it is.
    let drawn_in: f64 = noise
        .iter()
        .filter(|value| value.abs() > REACH)
        .map(|value| ((value.abs() - REACH) / width).ln_1p())
        .sum();
    normal - entropy - drawn_in - seen().count() as f64 / 2.0 - CHANCE
}
