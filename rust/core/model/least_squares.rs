//! Least squares on rows, by modified Gram-Schmidt: columns join one at a time.

use multiversion::multiversion;

use crate::vectors::{dot, subtract};

/// A column that keeps less than this share of its sum of squares adds only rounding.
const LEAST_NEW_SHARE: f64 = 1e-20;

#[derive(Clone, Default)]
pub struct LeastSquares {
    /// Orthonormal, and spanning the columns.
    axes: Vec<Vec<f64>>,
    /// For each axis, the place of the column that brought it, and that column's loadings on the axes so far.
    sources: Vec<(usize, Vec<f64>)>,
    columns: usize,
}

impl LeastSquares {
    /// Starts from a column of ones.
    pub fn with_intercept(rows: usize) -> Self {
        let mut fit = Self::default();
        fit.push(vec![1.0; rows]);
        fit
    }

    /// Tells whether the column was independent of those before it.
    pub fn push(&mut self, mut column: Vec<f64>) -> bool {
        let mut loadings = self.residualise(&mut column);
        let left = squared_length(&column);
        let is_new = left > LEAST_NEW_SHARE * dot(&loadings, &loadings);
        if is_new {
            let factor = left.sqrt().recip();
            column.iter_mut().for_each(|value| *value *= factor);
            loadings.push(left.sqrt());
            self.axes.push(column);
            self.sources.push((self.columns, loadings));
        }
        self.columns += 1;
        is_new
    }

    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    /// How many were pushed, independent or not.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Orthonormal. Each beginning of them spans a beginning of the columns.
    pub fn axes(&self) -> &[Vec<f64>] {
        &self.axes
    }

    /// Leaves the residual in `response`, and gives its loading on each axis.
    pub fn residualise(&self, response: &mut [f64]) -> Vec<f64> {
        project_out(&self.axes, response)
    }

    /// For each column. One that the earlier ones determine gets 0.
    pub fn coefficients(&self, loadings: &[f64]) -> Vec<f64> {
        let (mut left, mut coefficients) = (loadings.to_vec(), vec![0.0; self.columns]);
        for (axis, (column, own)) in self.sources[..loadings.len()].iter().enumerate().rev() {
            coefficients[*column] = left[axis] / own[axis];
            subtract(&mut left[..axis], coefficients[*column], own);
        }
        coefficients
    }

    /// Each coefficient's variance under noise of variance 1: infinite if the earlier columns determine its own.
    pub fn variances(&self) -> Vec<f64> {
        let variance = |column: usize| self.dual(column).map_or(f64::INFINITY, |dual| dot(&dual, &dual));
        (0..self.columns).map(variance).collect()
    }

    /// The variance of a weighted sum of the coefficients, under noise of variance 1. Columns that the earlier ones
    /// determine count as absent.
    pub fn variance_of(&self, weights: &[f64]) -> f64 {
        let mut total = vec![0.0; self.rank()];
        for (column, weight) in weights.iter().enumerate().filter(|pair| *pair.1 != 0.0) {
            self.dual(column).inspect(|dual| subtract(&mut total, -weight, dual));
        }
        dot(&total, &total)
    }

    /// The weights on the rows of any response that give a column's coefficient.
    pub fn row_weights(&self, column: usize, rows: usize) -> Option<Vec<f64>> {
        Some(self.combine(&self.dual(column)?, rows))
    }

    /// The weights on the loadings that give a column's coefficient.
    fn dual(&self, column: usize) -> Option<Vec<f64>> {
        let first = self.sources.iter().position(|source| source.0 == column)?;
        let mut dual = vec![0.0; self.rank()];
        for (axis, (_, own)) in self.sources.iter().enumerate().skip(first) {
            dual[axis] = (f64::from(axis == first) - dot(&dual[first..axis], &own[first..axis])) / own[axis];
        }
        Some(dual)
    }

    /// Among the loadings, the directions that the `tested` columns add to all others but the `ignored`.
    pub fn own_directions(&self, tested: &[usize], ignored: &[usize]) -> Self {
        let (mut both, mut own) = (Self::default(), Self::default());
        tested
            .iter()
            .chain(ignored)
            .filter_map(|&column| self.dual(column))
            .for_each(|dual| _ = both.push(dual));
        for (_, loadings) in self.sources.iter().filter(|source| tested.contains(&source.0)) {
            let mut loadings = loadings.clone();
            loadings.resize(self.rank(), 0.0);
            own.push(both.combine(&both.residualise(&mut loadings), self.rank()));
        }
        own
    }

    /// The column with these loadings.
    pub fn combine(&self, loadings: &[f64], rows: usize) -> Vec<f64> {
        combine(&self.axes, loadings, rows)
    }

    /// Each row's weight in its own fitted value.
    pub fn leverages(&self, rows: usize) -> Vec<f64> {
        sum_squares(&self.axes, rows)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn combine(axes: &[Vec<f64>], loadings: &[f64], rows: usize) -> Vec<f64> {
    let mut column = vec![0.0; rows];
    for (axis, loading) in axes.iter().zip(loadings) {
        subtract(&mut column, -loading, axis);
    }
    column
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn sum_squares(axes: &[Vec<f64>], rows: usize) -> Vec<f64> {
    let mut sums = vec![0.0; rows];
    for axis in axes {
        for (sum, value) in sums.iter_mut().zip(axis) {
            *sum += value * value;
        }
    }
    sums
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn project_out(axes: &[Vec<f64>], column: &mut [f64]) -> Vec<f64> {
    let mut loadings = Vec::with_capacity(axes.len() + 1);
    for axis in axes {
        let loading = dot(axis, column);
        subtract(column, loading, axis);
        loadings.push(loading);
    }
    loadings
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn squared_length(column: &[f64]) -> f64 {
    dot(column, column)
}
