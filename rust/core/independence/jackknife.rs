//! Wald's test of one parent's terms, with the jackknife's variance (HC3) and Satterthwaite's degrees of
//! freedom. One row can add about a half to its evidence, however far out that row lies.

use multiversion::multiversion;

use crate::basis::Term;
use crate::data::Dataset;
use crate::model::LeastSquares;
use crate::vectors::{dot, subtract, times};

/// Huber's usual bound on the influence of a row, in standard deviations.
const HUBER: f64 = 1.345;

pub struct Jackknife<'a> {
    terms: &'a [Term],
    spare: &'a [Term],
    fit: LeastSquares,
    responses: Vec<Regressed>,
}

struct Regressed {
    loadings: Vec<f64>,
    residuals: Vec<f64>,
    /// The squares of the leave-one-out residuals.
    squares: Vec<f64>,
}

impl<'a> Jackknife<'a> {
    /// The `spare` terms of other parents are adjusted for. None is tested.
    pub fn new(
        data: &Dataset,
        responses: &[Term],
        terms: &'a [Term],
        spare: &'a [Term],
        rows: &[usize],
    ) -> Self {
        let (mut fit, spare) =
            (LeastSquares::with_intercept(rows.len()), &spare[..spare.len().min(rows.len() / 5)]);
        terms.iter().chain(spare).for_each(|term| _ = fit.push(term.evaluate(data, rows)));
        let leverages = fit.leverages(rows.len());
        let regress = |response: &Term| {
            let mut residuals = response.evaluate(data, rows);
            let whole = dot(&residuals, &residuals);
            let loadings = fit.residualise(&mut residuals);
            // A row that alone sets a coefficient has no residual, and is as uncertain as the whole response.
            let square = |(left, leverage): (&f64, &f64)| {
                if *leverage < 1.0 - 1e-9 { (left / (1.0 - leverage)).powi(2) } else { whole }
            };
            Regressed { loadings, squares: residuals.iter().zip(&leverages).map(square).collect(), residuals }
        };
        Self { terms, spare, responses: responses.iter().map(regress).collect(), fit }
    }

    /// On the scale of a log-likelihood ratio, the evidence that the parent's terms matter to the response that
    /// needs them most, and how many of them it needs.
    pub fn evidence(&self, parent: usize) -> (f64, f64) {
        let places = |first: usize, terms: &[Term]| -> Vec<usize> {
            (first..).zip(terms).filter(|(_, term)| term.involves(parent)).map(|entry| entry.0).collect()
        };
        let own = self.fit.own_directions(&places(1, self.terms), &places(1 + self.terms.len(), self.spare));
        let of_response = |response: &Regressed| {
            let parts = own.residualise(&mut response.loadings.clone());
            let fitted = self.fit.combine(&own.combine(&parts, self.fit.rank()), response.squares.len());
            let bounded = self.bounded(&fitted, &own);
            let evidence =
                studentised(&fitted, &fitted, response).max(studentised(&bounded, &fitted, response));
            let used =
                parts.iter().filter(|part| evidence * part.powi(2) > 2.0 * dot(&parts, &parts)).count();
            (evidence, used.max(1) as f64)
        };
        self.responses
            .iter()
            .map(of_response)
            .reduce(|a, b| if b.0 > a.0 { b } else { a })
            .unwrap_or((0.0, 1.0))
    }

    /// The parent's `fitted` part with a bound on each row, and freed of the other terms again. A long-tailed
    /// parent needs these weights, and a rare one the unbounded.
    fn bounded(&self, fitted: &[f64], own: &LeastSquares) -> Vec<f64> {
        let bound = HUBER * (dot(fitted, fitted) / fitted.len() as f64).sqrt();
        let mut weights: Vec<f64> = fitted.iter().map(|value| value.min(bound).max(-bound)).collect();
        let parts = own.residualise(&mut self.fit.residualise(&mut weights));
        subtract(&mut weights, -1.0, &self.fit.combine(&own.combine(&parts, self.fit.rank()), fitted.len()));
        weights
    }
}

/// Half the squared deviate of the weighted sum of the response, by Student's distribution.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn studentised(weights: &[f64], fitted: &[f64], response: &Regressed) -> f64 {
    let (squares, carried) = (times(weights, weights), times(weights, fitted));
    let product = dot(weights, fitted) + dot(weights, &response.residuals);
    // The number of rows that carry the relation.
    let freedom = dot(weights, fitted).powi(2) / dot(&carried, &carried);
    // Rows that happen to share the response's commonest value would otherwise seem free of noise.
    let pooled = dot(weights, weights) * dot(&response.residuals, &response.residuals) / fitted.len() as f64;
    let wald =
        product * product / dot(&squares, &response.squares).max(pooled).max(1e-24 * product * product);
    f64::max(0.0, (freedom + 1.0) / 2.0 * (wald / freedom).ln_1p())
}
