//! The scales on which a column of numbers is modelled: its own, and one that tames a long tail.

use crate::data::Moments;

const FITTED_QUANTILES: usize = 192;
/// What a taming must gain in log-likelihood, per row, to be worth a second scale.
const LEAST_GAIN: f64 = 0.05;

/// An increasing map that brings a column near to mean 0 and variance 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    centre: f64,
    unit: f64,
    /// Applies asinh, which is straight near the centre and logarithmic far from it.
    tames: bool,
}

impl Scale {
    pub fn own(sorted: &[f64]) -> Self {
        let centre = sorted[sorted.len() / 2];
        let unit = sorted.iter().map(|value| (value - centre).abs() / sorted.len() as f64).sum::<f64>();
        Self { centre, unit: if unit.is_normal() { unit } else { 1.0 }, tames: false }
    }

    pub fn standard(moments: &Moments, column: usize) -> Self {
        let unit = moments.deviations()[column];
        Self {
            centre: moments.means()[column],
            unit: if unit.is_normal() { unit } else { 1.0 },
            tames: false,
        }
    }

    /// The Johnson curve under which the column is most nearly normal, if that is clearly better than none.
    pub fn asinh(sorted: &[f64]) -> Option<Self> {
        let own = Self::own(sorted);
        let count = FITTED_QUANTILES.min(sorted.len());
        let points: Vec<f64> =
            (0..count).map(|i| own.apply(quantile(sorted, (i as f64 + 0.5) / count as f64))).collect();
        let mut gaps: Vec<f64> =
            points.windows(2).map(|two| two[1] - two[0]).filter(|&gap| gap > 0.0).collect();
        if gaps.len() < 8 {
            return None;
        }
        // A narrower bend would only put a spike of density on tied values.
        let middle = gaps.len() / 2;
        let narrowest = *gaps.select_nth_unstable_by(middle, f64::total_cmp).1 / 2.0;
        let curve = |centre, unit: f64| Self { centre, unit: unit.max(narrowest), tames: true };
        let rated = |scale: Self| (scale.normality(&points), scale);
        let better = |a: (f64, Self), b: (f64, Self)| if b.0 > a.0 { b } else { a };
        let bar = Self { centre: 0.0, unit: 1.0, tames: false }.normality(&points) + LEAST_GAIN;
        let starts = [points[0], 0.0, points[count - 1]].map(|centre| rated(curve(centre, 0.7)));
        let mut best = starts.into_iter().reduce(better)?;
        if best.0 < bar - LEAST_GAIN {
            return None;
        }
        let mut step = 1.0;
        for _ in 0..24 {
            let Self { centre, unit, .. } = best.1;
            let (shift, stretch) = (step * unit, 1.0 + step);
            let moves = [
                (centre - shift, unit),
                (centre + shift, unit),
                (centre, unit * stretch),
                (centre, unit / stretch),
            ];
            let next = moves.into_iter().map(|(centre, unit)| rated(curve(centre, unit))).fold(best, better);
            step /= if next.0 > best.0 + 1e-4 { 1.0 } else { 2.0 };
            best = next;
            if step < 0.1 {
                break;
            }
        }
        let Self { centre, unit, .. } = best.1;
        (best.0 > bar).then_some(Self {
            centre: own.centre + centre * own.unit,
            unit: unit * own.unit,
            tames: true,
        })
    }

    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        let z = (value - self.centre) / self.unit;
        // Rounding near zero does not matter here, and this is several times quicker than `asinh`.
        if self.tames { (z.abs() + (z * z + 1.0).sqrt()).ln().copysign(z) } else { z }
    }

    pub fn apply_to(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = self.apply(*value));
    }

    pub fn invert(&self, mapped: f64) -> f64 {
        self.centre + self.unit * if self.tames { mapped.sinh() } else { mapped }
    }

    pub fn log_slope(&self, value: f64) -> f64 {
        self.mean_log_slope(std::iter::once(value))
    }

    /// One step of the scale in the column's units, if the map is straight.
    pub fn unit(&self) -> Option<f64> {
        (!self.tames).then_some(self.unit)
    }

    pub fn tames(&self) -> bool {
        self.tames
    }

    /// The mean logarithm of the map's slope, which makes likelihoods on different scales comparable.
    pub fn mean_log_slope(&self, values: impl Iterator<Item = f64>) -> f64 {
        if !self.tames {
            return -self.unit.ln();
        }
        let terms = values.map(|value| (((value - self.centre) / self.unit).powi(2) + 1.0).ln());
        let (sum, count) = terms.fold((0.0, 0.0), |(sum, count), term| (sum + term, count + 1.0));
        -self.unit.ln() - sum / count / 2.0
    }

    /// The mean normal log-likelihood of the mapped points, up to a constant.
    fn normality(&self, points: &[f64]) -> f64 {
        let mapped = points.iter().map(|&point| self.apply(point));
        let (sum, squares) = mapped.fold((0.0, 0.0), |(sum, squares), z| (sum + z, squares + z * z));
        let count = points.len() as f64;
        self.mean_log_slope(points.iter().copied()) - (squares / count - (sum / count).powi(2)).ln() / 2.0
    }
}

pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((share * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}
