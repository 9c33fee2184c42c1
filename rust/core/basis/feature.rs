//! One column of a regression, as a function of one variable.

use multiversion::multiversion;

use super::Scale;

#[derive(Clone, Debug, PartialEq)]
pub enum Feature {
    Scaled(Scale),
    /// Straight between these points of (value, height), and level beyond them.
    Curve(std::sync::Arc<[[f64; 2]]>),
    /// Whether the value or code is this one.
    Level(f64),
}

impl Feature {
    /// Turns values of the variable into values of this column.
    pub fn apply(&self, values: &mut [f64]) {
        match self {
            Self::Scaled(scale) => scale.apply_to(values),
            Self::Curve(points) => interpolate(points, values),
            Self::Level(level) => values.iter_mut().for_each(|code| *code = f64::from(code == level)),
        }
    }
}

/// A sum of ramps, which needs no search for each value and so runs in vector registers.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn interpolate(points: &[[f64; 2]], values: &mut [f64]) {
    const STRETCH: usize = 32;
    let ramp = |two: &[[f64; 2]]| {
        [two[0][0], two[1][0] - two[0][0], (two[1][1] - two[0][1]) / (two[1][0] - two[0][0])]
    };
    let ramps: smallvec::SmallVec<[[f64; 3]; 24]> = points.windows(2).map(ramp).collect();
    for part in values.chunks_mut(STRETCH) {
        let (mut inputs, mut heights) = ([0.0; STRETCH], [points[0][1]; STRETCH]);
        inputs[..part.len()].copy_from_slice(part);
        for &[start, length, slope] in &ramps {
            for lane in 0..STRETCH {
                let run = inputs[lane] - start;
                let run = if run > 0.0 { run } else { 0.0 };
                heights[lane] += slope * if run < length { run } else { length };
            }
        }
        part.copy_from_slice(&heights[..part.len()]);
    }
}
