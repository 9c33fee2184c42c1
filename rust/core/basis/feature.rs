//! The columns that stand for one variable, from the plainest to the most flexible.

use super::scale::{Scale, quantile};

/// Where knots go, as shares of the rows. Every beginning of the list is spread over the whole range.
const KNOTS: [f64; 15] =
    [0.5, 0.16, 0.84, 0.03, 0.97, 0.32, 0.68, 0.08, 0.92, 0.41, 0.59, 0.008, 0.992, 0.24, 0.76];
/// Rarer levels are pooled, and so are all but the commonest [`MOST_LEVELS`].
const LEAST_LEVEL_ROWS: usize = 3;
const MOST_LEVELS: usize = 128;

/// One column, as a function of a variable's value or code.
#[derive(Clone, Debug, PartialEq)]
pub enum Feature {
    Scaled(Scale),
    /// A natural cubic spline that leaves zero at `knot`, and is straight beyond the two `ends`.
    Spline {
        scale: Scale,
        knot: f64,
        ends: [f64; 2],
    },
    /// Whether the code is this one.
    Level(f64),
}

impl Feature {
    /// Turns values of the variable into values of this column.
    pub fn apply(&self, values: &mut [f64]) {
        match *self {
            Self::Scaled(scale) => values.iter_mut().for_each(|value| *value = scale.apply(*value)),
            Self::Level(level) => values.iter_mut().for_each(|code| *code = f64::from(*code == level)),
            Self::Spline { scale, knot, ends: [low, high] } => {
                Self::Scaled(scale).apply(values);
                let share = (knot - low) / (high - low);
                for value in values {
                    let inside = value.max(low).min(high);
                    let bend = (inside - knot).max(0.0).powi(3) - (1.0 - share) * (inside - low).powi(3);
                    let slope = 3.0 * (high - knot) * (low - knot);
                    *value = bend + slope * (*value - high).max(0.0);
                }
            }
        }
    }
}

/// How many columns a curve may take. The best number of spline terms grows as the fifth root of the rows.
pub fn curve_width(rows: usize) -> usize {
    ((2.0 * (rows as f64).powf(0.2)).round() as usize).min(KNOTS.len() + 1)
}

/// The number on each of its scales, then splines on the first scale: `width` columns at most.
pub fn curve(sorted: &[f64], scales: &[Scale], width: usize) -> Vec<Feature> {
    let scale = scales[0];
    let distinct = sorted.chunk_by(|a, b| a == b).count();
    let ends = [0.001, 0.999].map(|share| scale.apply(quantile(sorted, share)));
    let mut features: Vec<Feature> = scales.iter().copied().map(Feature::Scaled).collect();
    let mut knots = ends.to_vec();
    // Where ties make knots coincide, those of the distinct values take over.
    let values: Vec<f64> = sorted.chunk_by(|a, b| a == b).map(|ties| ties[0]).collect();
    let places = [sorted, &values].into_iter().flat_map(|from| KNOTS.map(|share| quantile(from, share)));
    for knot in places.map(|place| scale.apply(place)) {
        let is_new = knots.iter().all(|other| (knot - other).abs() > 0.01 * (ends[1] - ends[0]));
        if is_new && ends[0] < knot && knot < ends[1] && features.len() < width.min(distinct - 1) {
            knots.push(knot);
            features.push(Feature::Spline { scale, knot, ends });
        }
    }
    features
}

/// The levels that get an indicator, rarest first. The others, or else the commonest, are the baseline.
pub fn indicated_levels(counts: &[usize]) -> Vec<usize> {
    let mut levels: Vec<usize> =
        (0..counts.len()).filter(|&level| counts[level] >= LEAST_LEVEL_ROWS).collect();
    levels.sort_by_key(|&level| counts[level]);
    levels.drain(..levels.len().saturating_sub(MOST_LEVELS));
    let pooled = counts.iter().sum::<usize>() - levels.iter().map(|&level| counts[level]).sum::<usize>();
    if pooled < LEAST_LEVEL_ROWS {
        levels.pop();
    }
    levels
}
