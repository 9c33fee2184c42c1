//! The scales on which a column of numbers is modelled: its own, and a robust one that draws in its tails.

use multiversion::multiversion;

use crate::data::Moments;
use crate::vectors::{dot, ln, sum};

/// A robust scale is fitted to this many quantiles, so the outermost half percent of the cells cannot sway it.
const FITTED_QUANTILES: usize = 96;
/// What asinh must gain in log-likelihood, per row. Samples of 100 normal cells seldom reach it.
const LEAST_GAIN: f64 = 0.05;
const UNBOUNDED: [f64; 2] = [f64::MIN, f64::MAX];

/// An increasing map that brings a column near to mean 0 and variance 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub centre: f64,
    pub unit: f64,
    /// Applies asinh, which is straight near the centre and logarithmic far from it.
    pub asinh: bool,
    /// Where the mapped values are winsorised.
    pub bounds: [f64; 2],
}

impl Scale {
    pub const IDENTITY: Self = Self { centre: 0.0, unit: 1.0, asinh: false, bounds: UNBOUNDED };

    pub fn straight(centre: f64, unit: f64) -> Self {
        Self { centre, unit: if unit.is_normal() { unit } else { 1.0 }, ..Self::IDENTITY }
    }

    pub fn standard(moments: &Moments, column: usize) -> Self {
        Self::straight(moments.means()[column], moments.deviations()[column])
    }

    /// The Johnson curve under which the column is most nearly normal, winsorised `fence` standard deviations
    /// from its middle. `None` if the column needs neither, for all its `extremes`.
    pub fn robust(sorted: &[f64], extremes: [f64; 2], fence: f64) -> Option<Self> {
        let count = FITTED_QUANTILES.min(sorted.len() / 2);
        let points: Vec<f64> =
            (0..count).map(|i| quantile(sorted, (i as f64 + 0.5) / count as f64)).collect();
        let median = quantile(sorted, 0.5);
        let spread = points.iter().map(|point| (point - median).abs() / count as f64).sum::<f64>();
        let own = spread.is_normal().then(|| Self::straight(median, spread))?;
        let scale = own.johnson(&own.mapped(&points)).unwrap_or(own);
        let (mean, deviation) = mean_and_deviation(&scale.mapped(&points));
        let bounds = [mean - fence * deviation, mean + fence * deviation];
        let is_inside = scale.mapped(&extremes).iter().all(|end| (bounds[0]..=bounds[1]).contains(end));
        (scale.asinh || !is_inside).then_some(Self { bounds, ..scale })
    }

    /// A pattern search over the centre and the width of the bend. `points` are on this scale.
    fn johnson(&self, points: &[f64]) -> Option<Self> {
        let mut gaps: Vec<f64> =
            points.windows(2).map(|two| two[1] - two[0]).filter(|&gap| gap > 1e-9).collect();
        if gaps.len() < 8 {
            return None;
        }
        // A narrower bend would only put a spike of density on tied values.
        let middle = gaps.len() / 2;
        let narrowest = *gaps.select_nth_unstable_by(middle, f64::total_cmp).1 / 2.0;
        let rated = |(centre, unit): (f64, f64)| {
            let curve = Self { centre, unit: unit.max(narrowest), asinh: true, bounds: UNBOUNDED };
            (curve.normality(points), curve)
        };
        let better = |a: (f64, Self), b: (f64, Self)| if b.0 > a.0 + 1e-9 { b } else { a };
        let straight = Self::IDENTITY.normality(points);
        let starts = [0.0, points[0], points[points.len() - 1]].map(|centre| rated((centre, 0.7)));
        let mut best = starts.into_iter().reduce(better).filter(|best| best.0 > straight)?;
        let mut step = 1.0;
        while step > 0.1 {
            let Self { centre, unit, .. } = best.1;
            let (shift, stretch) = (step * unit, 1.0 + step);
            let moves = [
                (centre - shift, unit),
                (centre + shift, unit),
                (centre, unit * stretch),
                (centre, unit / stretch),
            ];
            let next = moves.into_iter().map(rated).fold(best, better);
            step /= if next.0 > best.0 + 1e-3 { 1.0 } else { 2.0 };
            best = next;
        }
        let (centre, unit) = (self.centre + best.1.centre * self.unit, best.1.unit * self.unit);
        (best.0 > straight + LEAST_GAIN).then_some(Self { centre, unit, ..best.1 })
    }

    pub fn apply_to(&self, values: &mut [f64]) {
        apply(self, values);
    }

    pub fn mapped(&self, values: &[f64]) -> Vec<f64> {
        let mut mapped = values.to_vec();
        self.apply_to(&mut mapped);
        mapped
    }

    pub fn invert(&self, mapped: f64) -> f64 {
        self.centre + self.unit * if self.asinh { mapped.sinh() } else { mapped }
    }

    /// One step of the scale in the column's units, if the map is straight within its bounds.
    pub fn step(&self) -> Option<f64> {
        (!self.asinh).then_some(self.unit)
    }

    /// The logarithm of the map's slope at each value, which makes likelihoods on different scales comparable.
    pub fn log_slopes(&self, values: &[f64]) -> Vec<f64> {
        log_slopes(self, values)
    }

    /// The mean normal log-likelihood of the mapped points, up to a constant.
    fn normality(&self, points: &[f64]) -> f64 {
        sum(&self.log_slopes(points)) / points.len() as f64 - mean_and_deviation(&self.mapped(points)).1.ln()
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn apply(scale: &Scale, values: &mut [f64]) {
    let Scale { centre, unit, asinh, bounds: [low, high] } = *scale;
    let factor = unit.recip();
    if asinh {
        for value in values {
            let z = ((*value - centre) * factor).clamp(-1e150, 1e150);
            *value = ln(z.abs() + (z * z + 1.0).sqrt()).copysign(z).max(low).min(high);
        }
    } else {
        for value in values {
            *value = ((*value - centre) * factor).max(low).min(high);
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn log_slopes(scale: &Scale, values: &[f64]) -> Vec<f64> {
    let mut slopes = vec![-scale.unit.ln(); values.len()];
    if scale.asinh {
        let factor = scale.unit.recip();
        for (slope, value) in slopes.iter_mut().zip(values) {
            let z = ((value - scale.centre) * factor).clamp(-1e150, 1e150);
            *slope -= ln(z * z + 1.0) / 2.0;
        }
    }
    slopes
}

fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let mean = sum(values) / values.len() as f64;
    (mean, (dot(values, values) / values.len() as f64 - mean * mean).max(0.0).sqrt())
}

/// Interpolated, so that a column and its negative have mirrored quantiles.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place as usize], sorted[(place.ceil() as usize).min(sorted.len() - 1)]);
    below + place.fract() * (above - below)
}
