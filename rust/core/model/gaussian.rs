//! A number that, on some scale, is a weighted sum of terms plus normal noise.

use std::f64::consts::TAU;

use super::LeastSquares;
use crate::basis::{Feature, Scale, Term};
use crate::data::{Dataset, Moments};
use crate::vectors::{dot, eliminate, subtract};

#[derive(Clone, Debug)]
pub struct Gaussian {
    pub scale: Scale,
    pub terms: Vec<Term>,
    pub intercept: f64,
    pub coefficients: Vec<f64>,
    pub standard_errors: Vec<f64>,
    /// Of the noise, on the scale.
    pub deviation: f64,
}

impl Gaussian {
    pub(super) fn fit(
        scale: Scale,
        terms: Vec<Term>,
        mut child: Vec<f64>,
        data: &Dataset,
        rows: &[usize],
    ) -> Self {
        scale.apply_to(&mut child);
        let mut fit = LeastSquares::with_intercept(rows.len());
        terms.iter().for_each(|term| _ = fit.push(term.evaluate(data, rows)));
        Self::solve(scale, terms, &fit, child, rows.len() as f64)
    }

    /// The straight line of `child` in `parents`, from their correlations.
    pub fn from_moments(moments: &Moments, child: usize, parents: &[usize]) -> Self {
        let members: Vec<usize> = parents.iter().copied().chain([child]).collect();
        let size = members.len();
        let row = |&member: &usize| members.iter().map(move |&other| moments.correlations_of(member)[other]);
        let mut factor: Vec<f64> = members.iter().flat_map(row).collect();
        eliminate(&mut factor, size, f64::EPSILON);
        // The Cholesky factor serves as rows with the same products, after one that holds the intercept.
        let column = |j: usize| -> Vec<f64> {
            let cell = |i: usize| match factor[i * size + i] {
                pivot if i <= j && pivot > f64::EPSILON => {
                    factor[i * size + j] * (moments.rows() / pivot).sqrt()
                }
                _ => 0.0,
            };
            [0.0].into_iter().chain((0..size).map(cell)).collect()
        };
        let mut fit = LeastSquares::default();
        fit.push((0..=size).map(|row| f64::from(row == 0)).collect());
        (0..parents.len()).for_each(|parent| _ = fit.push(column(parent)));
        let terms =
            parents.iter().map(|&parent| Term::of(parent, Feature::Scaled(Scale::standard(moments, parent))));
        Self::solve(Scale::standard(moments, child), terms.collect(), &fit, column(size - 1), moments.rows())
    }

    fn solve(scale: Scale, terms: Vec<Term>, fit: &LeastSquares, mut child: Vec<f64>, rows: f64) -> Self {
        let mut coefficients = fit.coefficients(&fit.residualise(&mut child));
        let (left, freedom) = (dot(&child, &child), rows - fit.rank() as f64);
        let noise = if freedom > 0.0 { left / freedom } else { f64::NAN };
        let standard_errors = fit.variances()[1..].iter().map(|variance| (variance * noise).sqrt()).collect();
        let intercept = coefficients.remove(0);
        Self { scale, terms, intercept, coefficients, standard_errors, deviation: (left / rows).sqrt() }
    }

    /// The change in the child for each unit of `parent`, and its standard error, if that is one number.
    pub fn slope(&self, parent: usize) -> Option<[f64; 2]> {
        let mut places = (0..self.terms.len()).filter(|&place| self.terms[place].involves(parent));
        let (place, None) = (places.next()?, places.next()) else { return None };
        let [(_, Feature::Scaled(scale))] = self.terms[place].0[..] else { return None };
        let units = self.scale.step()? / scale.step()?;
        Some([self.coefficients[place] * units, self.standard_errors[place] * units.abs()])
    }

    /// The noise's standard deviation in the child's units, if it is the same everywhere.
    pub fn noise(&self) -> Option<f64> {
        Some(self.deviation * self.scale.step()?.abs())
    }

    fn means(&self, data: &Dataset, rows: &[usize]) -> Vec<f64> {
        let mut means = vec![self.intercept; rows.len()];
        for (term, coefficient) in self.terms.iter().zip(&self.coefficients) {
            subtract(&mut means, -coefficient, &term.evaluate(data, rows));
        }
        means
    }

    pub(super) fn residuals(&self, mut child: Vec<f64>, data: &Dataset, rows: &[usize]) -> Vec<f64> {
        self.scale.apply_to(&mut child);
        let deviation = self.deviation.max(f64::EPSILON);
        child.iter().zip(self.means(data, rows)).map(|(value, mean)| (value - mean) / deviation).collect()
    }

    pub(super) fn log_density(&self, child: Vec<f64>, data: &Dataset, rows: &[usize]) -> Vec<f64> {
        let constant = TAU.ln() / 2.0 + self.deviation.max(f64::EPSILON).ln();
        let residuals = self.residuals(child.clone(), data, rows);
        self.scale
            .log_slopes(&child)
            .iter()
            .zip(residuals)
            .map(|(slope, z)| slope - z * z / 2.0 - constant)
            .collect()
    }

    /// The child in each row, where `noise` gives the standardised noise.
    pub fn with_noise(&self, mut noise: impl FnMut() -> f64, data: &Dataset, rows: &[usize]) -> Vec<f64> {
        self.means(data, rows).iter().map(|mean| self.scale.invert(mean + self.deviation * noise())).collect()
    }
}
