//! Arithmetic on slices that the compiler turns into vectors, with the same rounding on every processor.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: u64 = 1023;

#[inline(always)]
pub fn subtract(row: &mut [f64], multiple: f64, other: &[f64]) {
    row.iter_mut().zip(other).for_each(|(value, other)| *value -= multiple * other);
}

#[inline(always)]
pub fn dot(first: &[f64], second: &[f64]) -> f64 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in first.iter().zip(second) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + first_rest.iter().zip(second_rest).map(|(a, b)| a * b).sum::<f64>()
}

#[inline(always)]
pub fn times(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(a, b)| a * b).collect()
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    let mut sum = 0.0;
    for part in values.chunks(64) {
        sum += dot(part, &[1.0; 64][..part.len()]);
    }
    sum
}

/// Gaussian elimination on the upper half of a symmetric matrix, skipping pivots up to `least`. Each
/// diagonal cell becomes what the earlier columns leave of its own.
#[inline(always)]
pub fn eliminate(matrix: &mut [f64], size: usize, least: f64) {
    for pivot in 0..size {
        let (done, rest) = matrix.split_at_mut((pivot + 1) * size);
        let pivot_row = &done[pivot * size..];
        if pivot_row[pivot] > least {
            for (i, row) in (pivot + 1..).zip(rest.chunks_exact_mut(size)) {
                subtract(&mut row[i..], pivot_row[i] / pivot_row[pivot], &pivot_row[i..]);
            }
        }
    }
}

/// The exponential to nine digits, of a power that is held within ±200.
#[inline(always)]
pub fn exp(power: f64) -> f64 {
    // Adding this rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f64 = (3u64 << (FRACTION_BITS - 1)) as f64;
    let power = power.clamp(-200.0, 200.0);
    let doublings = power * LOG2_E + ROUNDER;
    let rest = power - (doublings - ROUNDER) * LN_2;
    let mut series = 1.0 / 40320.0;
    for factorial in [5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    series * f64::from_bits(doublings.to_bits().wrapping_add(EXPONENT_BIAS) << FRACTION_BITS)
}

/// The logarithm of a positive, normal number, to twelve digits.
#[inline(always)]
pub fn ln(value: f64) -> f64 {
    // Shifting the bits leaves a fraction between the square roots of a half and of two.
    let shifted = value.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let fraction = f64::from_bits((shifted & ((1 << FRACTION_BITS) - 1)) + FRAC_1_SQRT_2.to_bits());
    let doublings = f64::from((shifted >> FRACTION_BITS) as i32 - EXPONENT_BIAS as i32);
    let ratio = (fraction - 1.0) / (fraction + 1.0);
    let mut series = 1.0 / 15.0;
    for odd in [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * ratio * ratio + 1.0 / odd;
    }
    2.0 * ratio * series + doublings * LN_2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exponentials_and_logarithms_match_the_standard_ones() {
        let powers: Vec<f64> = (-499..500).map(|step| f64::from(step) * 0.3571).collect();
        assert!(powers.iter().all(|&power| (exp(power) / power.exp() - 1.0).abs() < 1e-9));
        assert!(powers.iter().all(|&power| (ln(power.exp()) - power).abs() < 1e-12));
    }
}
