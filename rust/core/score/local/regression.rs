//! Forward selection on the Gram matrix.

use std::ops::Range;

use super::design::Products;
use crate::vectors::subtract;

/// A column with less than this share of its variance left adds only rounding.
const LEAST_NEW_SHARE: f64 = 1e-10;

/// A *frame* of columns, the response first, with the columns taken so far regressed out of them all.
#[derive(Default)]
pub struct Regression {
    pub frame: Vec<usize>,
    /// By their numbers in the matrix.
    pub taken: Vec<usize>,
    child: usize,
    /// A row of the Cholesky factor for each column taken, over the frame.
    factor: Vec<f64>,
    variance: Vec<f64>,
    covariance: Vec<f64>,
}

impl Regression {
    /// The frame must be set.
    #[inline(always)]
    pub fn start(&mut self, products: &Products, child: usize) {
        self.child = child;
        self.taken.clear();
        self.factor.clear();
        self.variance.clear();
        self.variance.extend(self.frame.iter().map(|&column| products.spread(child, column)));
        self.covariance.clear();
        products.append_row(child, self.frame[0], &self.frame, &mut self.covariance);
    }

    /// What is left of the response's sum of squares.
    #[inline(always)]
    pub fn left(&self) -> f64 {
        self.variance[0]
    }

    #[inline(always)]
    pub fn unexplained_share(&self, products: &Products, place: usize) -> f64 {
        self.variance[place] / products.spread(self.child, self.frame[place]).max(LEAST_NEW_SHARE)
    }

    /// How much of that the column at `place` would explain.
    #[inline(always)]
    pub fn explained(&self, place: usize) -> f64 {
        let (covariance, variance) = (self.covariance[place], self.variance[place]);
        if variance > LEAST_NEW_SHARE { covariance * covariance / variance } else { 0.0 }
    }

    /// The place that explains most, if any explains more than `least`.
    #[inline(always)]
    pub fn best(&self, places: Range<usize>, least: f64) -> Option<usize> {
        let (mut best, mut most) = (None, least);
        let columns = self.covariance[places.clone()].iter().zip(&self.variance[places.clone()]);
        for (place, (&covariance, &variance)) in places.zip(columns) {
            if covariance * covariance > most * variance && variance > LEAST_NEW_SHARE {
                // The margin lets the first of two equal columns win, whatever the rounding.
                (best, most) = (Some(place), covariance * covariance / variance * (1.0 + 1e-9));
            }
        }
        best
    }

    /// Regresses the column at `place` out of the frame.
    #[inline(always)]
    pub fn take(&mut self, products: &Products, place: usize) {
        let (width, start) = (self.frame.len(), self.factor.len());
        self.taken.push(self.frame[place]);
        if self.variance[place] <= LEAST_NEW_SHARE {
            return;
        }
        products.append_row(self.child, self.frame[place], &self.frame, &mut self.factor);
        let (done, row) = self.factor.split_at_mut(start);
        for earlier in done.chunks_exact(width) {
            subtract(row, earlier[place], earlier);
        }
        let scale = self.variance[place].sqrt().recip();
        let loading = row[0] * scale;
        for ((value, variance), covariance) in
            row.iter_mut().zip(&mut self.variance).zip(&mut self.covariance)
        {
            *value *= scale;
            *variance -= *value * *value;
            *covariance -= loading * *value;
        }
    }
}
