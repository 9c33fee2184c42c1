//! Some rows of a table, and how well each numeric family describes them beyond a line with normal noise.

use std::sync::{Mutex, OnceLock};

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use super::entropy::{negentropy, smooth_negentropy};
use crate::basis::{Basis, Feature, Scale, Term};
use crate::graph::Parents;
use crate::independence::noise::{Features, test_noise};
use crate::model::LeastSquares;
use crate::score::FamilyModel;
use crate::vectors::{dot, exp, subtract, sum};

/// Of each parent, the features against which a noise is tested and by which its scale may vary.
const PROBES: usize = 4;
const SCORING_STEPS: usize = 3;
/// A richer model that takes no further term differs from the plainer one by this at most.
const ROUNDING: f64 = 1e-6;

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
    /// The best of the line, of curves, and of curves on a robust scale.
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
    robust: Option<Robust>,
    probes: OnceLock<Features>,
    curves: OnceLock<Features>,
}

/// A long-tailed number on its robust scale.
struct Robust {
    values: Vec<f64>,
    /// The log Jacobian against its own line. It is not finite if the scale only winsorises.
    slopes: f64,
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
            // One cell that dominates would be all the shape that a noise has.
            let is_dominated = self.basis.is_dominated(variable);
            let line =
                if is_dominated { self.basis.robust_line(variable) } else { self.basis.line(variable) };
            let lines = [line].into_iter().chain(levels);
            Columns {
                lines: lines.map(|term| term.evaluate(self.basis.data, &self.rows)).collect(),
                robust: self
                    .basis
                    .of(variable)
                    .robust
                    .filter(|_| !is_dominated)
                    .map(|scale| self.robust(variable, scale)),
                probes: OnceLock::new(),
                curves: OnceLock::new(),
            }
        })
    }

    fn robust(&self, variable: usize, scale: Scale) -> Robust {
        let values = self.basis.data.gather(variable, &self.rows);
        let unit = self.basis.profile(variable).expect("it is a number").deviation.ln() * values.len() as f64;
        let slopes = if scale.asinh { sum(&scale.log_slopes(&values)) + unit } else { f64::NAN };
        Robust { values: scale.mapped(&values), slopes }
    }

    /// Orthonormal. A category has none, as its levels are all among its lines.
    fn curves(&self, variable: usize) -> &[Vec<f64>] {
        let make = || {
            let curves =
                self.basis.of(variable).further.iter().filter(|feature| matches!(feature, Feature::Curve(_)));
            Features::new(
                curves
                    .map(|curve| Term::of(variable, curve.clone()).evaluate(self.basis.data, &self.rows))
                    .collect(),
            )
        };
        &self.columns(variable).curves.get_or_init(make).0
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

        let probes: Vec<&Features> = parents.iter().map(|&parent| self.probes(parent)).collect();
        let test = |noise: &[f64]| {
            if probes.is_empty() { 0.0 } else { test_noise(&Features::of_noise(noise), &probes).log_p }
        };
        additive.log_p = test(&noise);
        // The score gives curves only to the children that it takes to need them, which would favour its own
        // direction. Here both directions choose from the same terms.
        let products = self.products(child, parents);
        let is_bent = additive.log_p < LOG_LEVEL / 2.0 || !products.is_empty();
        let drawn_in = self.columns(child).robust.as_ref().filter(|robust| robust.slopes.is_finite());
        let on_own_scale = is_bent.then(|| (self.columns(child).lines[0].clone(), 0.0));
        let on_robust_scale = drawn_in.map(|robust| (robust.values.clone(), robust.slopes - 2.0 * price));
        let mut fits = vec![(additive, noise)];
        for (is_robust, candidate) in [(false, on_own_scale), (true, on_robust_scale)] {
            let Some((mut own, slopes)) = candidate else { continue };
            let further = self.fit_curves(line.clone(), &mut own, parents, &products);
            let likelihood = standardise(&mut own) + slopes;
            let shape = negentropy(&own, has_ties);
            let gain = likelihood - gaussian + shape - price * further as f64;
            least_shape = least_shape.min(shape);
            if gain > additive.gain + ROUNDING {
                additive = Fit { gain, shape, log_p: test(&own) };
                fits.truncate(usize::from(is_robust));
                fits.push((additive, own));
            }
        }
        let mut scaled = additive;
        // A noise of varying scale has long tails, so the robust scale may have won in its stead.
        for (fit, mut noise) in fits.into_iter().filter(|_| additive.log_p < LOG_LEVEL / 2.0) {
            let (gain, terms) = rescale(&mut noise, &probes);
            let shape = negentropy(&noise, has_ties);
            let gain = fit.gain - fit.shape + gain + shape - price * terms as f64;
            if gain > scaled.gain + ROUNDING {
                scaled = Fit { gain, shape, log_p: test(&noise) };
            }
        }
        Description { gaussian, line_shape, least_shape, additive, scaled }
    }

    /// The columns of the products in the score's own mechanism.
    fn products(&self, child: usize, parents: &[usize]) -> Vec<Vec<f64>> {
        if !self.score.joint_parents(child).iter().any(|pair| pair.iter().all(|one| parents.contains(one))) {
            return Vec::new();
        }
        let terms = self.score.form(child, parents).terms;
        terms
            .iter()
            .filter(|term| term.0.len() > 1)
            .map(|term| term.evaluate(self.basis.data, &self.rows))
            .collect()
    }

    /// Leaves in `response` its residual on `fit` and on the terms that pay BIC's price, and counts those.
    fn fit_curves(
        &self,
        mut fit: LeastSquares,
        response: &mut [f64],
        parents: &[usize],
        products: &[Vec<f64>],
    ) -> usize {
        let (rows, lines) = (response.len() as f64, fit.rank());
        fit.residualise(response);
        let pays =
            |loading: f64, response: &[f64]| loading * loading > dot(response, response) * rows.ln() / rows;
        // A robust line and a product lie close to the lines, whereas the curves are orthogonal to them.
        let robust = parents.iter().filter_map(|&parent| self.columns(parent).robust.as_ref());
        for column in robust.map(|robust| &robust.values).chain(products) {
            let mut own = column.clone();
            fit.residualise(&mut own);
            if pays(dot(&own, response) / dot(&own, &own).sqrt(), response) && fit.push(own) {
                fit.residualise(response);
            }
        }
        let mut waiting: Vec<&Vec<f64>> = parents.iter().flat_map(|&parent| self.curves(parent)).collect();
        loop {
            let (taken, left): (Vec<_>, _) =
                waiting.into_iter().partition(|curve| pays(dot(curve, response), response));
            if taken.is_empty() {
                return fit.rank() - lines;
            }
            taken.into_iter().for_each(|curve| _ = fit.push(curve.clone()));
            fit.residualise(response);
            waiting = left;
        }
    }
}

/// Gives the normal log-likelihood of the centred values, up to a constant.
fn standardise(noise: &mut [f64]) -> f64 {
    let deviation = (dot(noise, noise) / noise.len() as f64).sqrt().max(1e-9);
    noise.iter_mut().for_each(|value| *value /= deviation);
    -(noise.len() as f64) * deviation.ln()
}

/// Divides a standardised noise by a scale whose logarithm is fitted to its size, by steps of Fisher scoring.
/// Gives the gain, and the terms taken.
fn rescale(noise: &mut [f64], probes: &[&Features]) -> (f64, usize) {
    let rows = noise.len() as f64;
    let probes: Vec<&Vec<f64>> = probes.iter().flat_map(|features| &features.0).collect();
    let (mut is_taken, mut gain) = (vec![false; probes.len()], 0.0);
    for _ in 0..SCORING_STEPS {
        let mut left: Vec<f64> = noise.iter().map(|value| value.abs().min(4.0)).collect();
        let mean = sum(&left) / rows;
        let least = (dot(&left, &left) / rows - mean * mean) * rows.ln();
        let mut steps = vec![0.0; noise.len()];
        for (probe, is_taken) in probes.iter().zip(&mut is_taken) {
            let loading = dot(probe, &left);
            *is_taken |= loading * loading > least;
            if *is_taken {
                subtract(&mut left, loading, probe);
                subtract(&mut steps, -loading / mean, probe);
            }
        }
        if !is_taken.contains(&true) {
            break;
        }
        gain += divide_by_exponentials(noise, &mut steps);
        let centre = sum(noise) / rows;
        noise.iter_mut().for_each(|value| *value -= centre);
        gain += standardise(noise);
    }
    (gain, is_taken.into_iter().filter(|&is_taken| is_taken).count())
}

/// Gives the log Jacobian. No step exceeds 1, lest a far row's scale run away.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn divide_by_exponentials(noise: &mut [f64], steps: &mut [f64]) -> f64 {
    for (value, step) in noise.iter_mut().zip(&mut *steps) {
        *step = step.clamp(-1.0, 1.0);
        *value *= exp(-*step);
    }
    -sum(steps)
}
