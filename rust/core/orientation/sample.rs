//! Some rows of a table, and how well each numeric family describes them beyond a line with normal noise.

use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::entropy::{negentropy, smooth_negentropy};
use crate::basis::{Basis, Feature, Scale, Term};
use crate::graph::Parents;
use crate::independence::noise::{Features, test_noise};
use crate::model::{Form, Law, LeastSquares, Mechanism, Noise};
use crate::score::FamilyModel;
use crate::vectors::{dot, subtract, sum};

/// Of each parent, the features against which a noise is tested and by which its scale may vary.
const PROBES: usize = 4;
/// A fitted scale stays above this share of the mean one.
const LEAST_SCALE: f64 = 0.2;

/// One model of a family.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    /// Its log-likelihood above that of a line with normal noise, less BIC's price of its further terms.
    pub gain: f64,
    /// The part of that gain that is owed to the noise's shape.
    pub shape: f64,
    /// Of the test that the noise is independent of the parents.
    pub log_p: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Description {
    /// The log-likelihood of the line with normal noise, up to a constant.
    pub gaussian: f64,
    /// The smooth negentropy of the line's noise, before any price.
    pub line_shape: f64,
    /// The least negentropy on any scale.
    pub least_shape: f64,
    /// The better of the line and the score's own mechanism.
    pub additive: Fit,
    /// That, or the same with a noise whose scale varies. It is tried only where the first fails its test.
    pub scaled: Fit,
}

pub struct Sample<'a> {
    pub basis: Basis<'a>,
    pub score: &'a dyn FamilyModel,
    pub rows: Vec<usize>,
    /// Whether each variable's values repeat.
    pub has_ties: &'a [bool],
    columns: Vec<OnceLock<Columns>>,
    described: Mutex<FxHashMap<(usize, Parents), Description>>,
}

struct Columns {
    /// The variable's own line, and a category's further levels.
    lines: Vec<Vec<f64>>,
    probes: OnceLock<Features>,
}

/// The log p-value above which a noise counts as independent.
pub const LOG_LEVEL: f64 = -6.9;

impl<'a> Sample<'a> {
    pub fn new(basis: Basis<'a>, score: &'a dyn FamilyModel, rows: Vec<usize>, has_ties: &'a [bool]) -> Self {
        let columns = has_ties.iter().map(|_| OnceLock::new()).collect();
        Self { basis, score, rows, has_ties, columns, described: Mutex::default() }
    }

    fn columns(&self, variable: usize) -> &Columns {
        self.columns[variable].get_or_init(|| {
            let levels =
                self.basis.extras(variable).filter(|_| self.basis.data.levels_of(variable).is_some());
            let lines = [self.basis.line(variable)].into_iter().chain(levels);
            Columns {
                lines: lines.map(|term| term.evaluate(self.basis.data, &self.rows)).collect(),
                probes: OnceLock::new(),
            }
        })
    }

    fn probes(&self, variable: usize) -> &Features {
        self.columns(variable).probes.get_or_init(|| {
            let expansion = self.basis.of(variable);
            let features =
                [expansion.robust_line()].into_iter().chain(expansion.further.iter().cloned()).take(PROBES);
            Features::new(
                features
                    .map(|feature| Term::of(variable, feature).evaluate(self.basis.data, &self.rows))
                    .collect(),
            )
        })
    }

    /// `parents` are in ascending order.
    pub fn describe(&self, child: usize, parents: &[usize]) -> Description {
        let (key, described) =
            ((child, Parents::from_slice(parents)), || self.described.lock().expect("no holder panics"));
        let known = described().get(&key).copied();
        known.unwrap_or_else(|| {
            let description = self.compute(child, parents);
            described().insert(key, description);
            description
        })
    }

    fn compute(&self, child: usize, parents: &[usize]) -> Description {
        let (rows, has_ties) = (self.rows.len() as f64, self.has_ties[child]);
        let price = rows.ln() / 2.0;
        let mut line = LeastSquares::with_intercept(self.rows.len());
        parents
            .iter()
            .flat_map(|&parent| &self.columns(parent).lines)
            .for_each(|column| _ = line.push(column.clone()));
        let mut noise = self.columns(child).lines[0].clone();
        line.residualise(&mut noise);
        let gaussian = standardise(&mut noise);
        let (line_shape, shape) = (smooth_negentropy(&noise), negentropy(&noise, has_ties));
        let (mut additive, mut least_shape) = (Fit { gain: shape, shape, log_p: 0.0 }, shape);

        let form = Form { noise: Noise::Gaussian, ..self.score.form(child, parents) };
        let is_own = |scale: Scale| scale.step().is_some() && scale.bounds == Scale::IDENTITY.bounds;
        let is_line = |term: &Term| match term.0[..] {
            [(_, Feature::Scaled(scale))] => is_own(scale),
            [(_, Feature::Level(_))] => true,
            _ => false,
        };
        if !(is_own(form.scale) && form.terms.iter().all(is_line)) {
            let data = self.basis.data;
            let further =
                (form.terms.len() + 1).saturating_sub(line.rank()) + 2 * usize::from(form.scale.asinh);
            let slopes = sum(&form.scale.log_slopes(&data.gather(child, &self.rows)));
            let mechanism = Mechanism::fit(form, child, parents, data, &self.rows);
            let (Law::Gaussian(law), Some(profile)) = (&mechanism.law, self.basis.profile(child)) else {
                unreachable!("it is a number")
            };
            let own = mechanism.residuals(data, &self.rows).swap_remove(0);
            let shape = negentropy(&own, has_ties);
            let likelihood = slopes + rows * (profile.deviation / law.deviation.max(1e-9)).ln();
            let gain = likelihood - gaussian + shape - price * further as f64;
            least_shape = least_shape.min(shape);
            if gain > additive.gain {
                (additive, noise) = (Fit { gain, shape, log_p: 0.0 }, own);
            }
        }
        let probes: Vec<&Features> = parents.iter().map(|&parent| self.probes(parent)).collect();
        let test = |noise: &[f64]| {
            if probes.is_empty() { 0.0 } else { test_noise(&Features::of_noise(noise), &probes).log_p }
        };
        additive.log_p = test(&noise);
        let mut scaled = additive;
        if additive.log_p < LOG_LEVEL {
            let (gain, terms) = rescale(&mut noise, &probes);
            let shape = negentropy(&noise, has_ties);
            let gain = additive.gain - additive.shape + gain + shape - price * terms as f64;
            scaled = if gain > additive.gain { Fit { gain, shape, log_p: test(&noise) } } else { additive };
        }
        Description { gaussian, line_shape, least_shape, additive, scaled }
    }
}

/// Gives the normal log-likelihood of the centred values, up to a constant.
fn standardise(noise: &mut [f64]) -> f64 {
    let deviation = (dot(noise, noise) / noise.len() as f64).sqrt().max(1e-9);
    noise.iter_mut().for_each(|value| *value /= deviation);
    -(noise.len() as f64) * deviation.ln()
}

/// Divides a standardised noise by a scale that is fitted to its size. Gives the gain, and the terms taken.
fn rescale(noise: &mut [f64], probes: &[&Features]) -> (f64, usize) {
    let rows = noise.len() as f64;
    let mut left: Vec<f64> = noise.iter().map(|value| value.abs().min(4.0)).collect();
    let mean = sum(&left) / rows;
    let (mut scales, mut terms) = (vec![mean; noise.len()], 0);
    let least = (dot(&left, &left) / rows - mean * mean) * rows.ln();
    for probe in probes.iter().flat_map(|features| &features.0) {
        let loading = dot(probe, &left);
        if loading * loading > least {
            subtract(&mut left, loading, probe);
            subtract(&mut scales, -loading, probe);
            terms += 1;
        }
    }
    scales.iter_mut().for_each(|scale| *scale = scale.max(LEAST_SCALE * mean));
    noise.iter_mut().zip(&scales).for_each(|(value, scale)| *value /= scale);
    let centre = sum(noise) / rows;
    noise.iter_mut().for_each(|value| *value -= centre);
    (standardise(noise) - scales.iter().map(|&scale| crate::vectors::ln(scale)).sum::<f64>(), terms)
}
