//! Least squares on the Gram matrix, one column at a time.

use std::ops::Range;

use super::products::Products;
use super::response::Response;
use crate::vectors::{eliminate, subtract};

/// A column with less than this share of its variance left adds only rounding.
const LEAST_NEW_SHARE: f64 = 1e-10;

/// What every step of one regression refers to.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub products: &'a Products,
    pub child: usize,
    /// The diagonal of the child's matrix, if experiments changed it.
    pub diagonal: Option<&'a [f64]>,
    pub response: &'a Response,
}

/// A response, and a *frame* of columns, with the columns taken so far regressed out of them all.
#[derive(Default)]
pub struct Regression {
    frame: Vec<Range<usize>>,
    /// Where the response is in the frame.
    response: Range<usize>,
    /// The columns taken, by their numbers in the matrix.
    pub taken: Vec<usize>,
    /// A row of the Cholesky factor for each of those, over the frame.
    factor: Vec<f64>,
    variance: Vec<f64>,
    /// A row of covariances for each response column, over the frame.
    covariance: Vec<f64>,
    /// Scratch for [`Self::trial`]: its own factor, the response's covariances, and their elimination.
    rows: Vec<f64>,
    left: Vec<f64>,
    square: Vec<f64>,
    pivots: Vec<f64>,
}

/// A stretch of a block that is not yet taken.
#[derive(Clone)]
pub struct Stretch {
    pub columns: Range<usize>,
    /// Where it starts in the frame.
    pub place: usize,
}

impl Regression {
    /// The response starts at `place` in the frame.
    #[inline(always)]
    pub fn start(&mut self, task: Task, frame: impl Iterator<Item = Range<usize>>, place: usize) {
        self.frame.clear();
        self.frame.extend(frame);
        self.response = place..place + task.response.columns.len();
        self.taken.clear();
        self.factor.clear();
        self.variance.clear();
        for columns in &self.frame {
            match task.diagonal {
                Some(diagonal) => self.variance.extend_from_slice(&diagonal[columns.clone()]),
                None => {
                    let spreads = &task.products.spreads[columns.clone()];
                    self.variance.extend(spreads.iter().map(|&spread| f64::from(spread > 0.0)));
                }
            }
        }
        self.covariance.clear();
        for column in task.response.columns.clone() {
            append_row(task, column, &self.frame, self.variance.len(), &mut self.covariance);
        }
    }

    /// Regresses `column`, which is at `place` in the frame, out of the frame.
    #[inline(always)]
    pub fn take(&mut self, task: Task, column: usize, place: usize) {
        let (width, start) = (self.variance.len(), self.factor.len());
        if self.variance[place] <= LEAST_NEW_SHARE {
            return;
        }
        append_row(task, column, &self.frame, width, &mut self.factor);
        let (done, row) = self.factor.split_at_mut(start);
        for earlier in done.chunks_exact(width) {
            subtract(row, earlier[place], earlier);
        }
        let scale = self.variance[place].sqrt().recip();
        for (value, variance) in row.iter_mut().zip(&mut self.variance) {
            *value *= scale;
            *variance -= *value * *value;
        }
        for (covariances, own) in self.covariance.chunks_exact_mut(width).zip(self.response.clone()) {
            subtract(covariances, row[own], row);
        }
        self.taken.push(column);
    }

    /// The score so far, with the charge for the columns taken.
    #[inline(always)]
    pub fn value(&mut self, task: Task) -> f64 {
        self.copy_response();
        self.value_of_left(task) - task.response.per_column * self.taken.len() as f64
    }

    /// Roughly how much of the response a stretch explains.
    #[inline(always)]
    pub fn promise(&self, stretch: &Stretch) -> f64 {
        let mut sum = 0.0;
        for row in self.covariance.chunks_exact(self.variance.len()) {
            sum +=
                row[stretch.place..][..stretch.columns.len()].iter().map(|value| value * value).sum::<f64>();
        }
        sum
    }

    /// How long a beginning of the stretch could still gain more than `hurdle`, by a bound that needs
    /// no factoring: a block that has lost variance `lost` in all keeps `1 - lost` in every direction.
    #[inline(always)]
    pub fn hopeful_length(&self, task: Task, stretch: &Stretch, hurdle: f64) -> usize {
        if self.response.len() > 1 {
            return stretch.columns.len();
        }
        let left = self.variance[self.response.start];
        let (mut squares, mut lost, mut charge, mut length) = (0.0, 0.0, hurdle, 0);
        for (count, place) in (1..).zip(stretch.place..stretch.place + stretch.columns.len()) {
            squares += self.covariance[place] * self.covariance[place];
            lost += 1.0 - self.variance[place];
            charge += task.response.per_column;
            if squares >= (1.0 - lost) * task.response.least_explained(left, charge) {
                length = count;
            }
        }
        length
    }

    /// The best [`Self::value`] that `least` or more leading columns of a stretch would bring, and their number.
    #[inline(always)]
    pub fn trial(&mut self, task: Task, stretch: &Stretch, least: usize) -> (f64, usize) {
        let (width, length, place) = (self.variance.len(), stretch.columns.len(), stretch.place);
        let (responses, size) = (self.response.len(), length + self.response.len());
        self.copy_response();
        self.rows.clear();
        self.rows.resize(length * size, 0.0);
        let (mut best, mut columns) = ((f64::NEG_INFINITY, 0), self.taken.len());
        for (i, column) in stretch.columns.clone().enumerate() {
            let (done, row) = self.rows.split_at_mut(i * size);
            let row = &mut row[i..size];
            let (own, shared) = row.split_at_mut(length - i);
            task.products.read(task.child, column, column..stretch.columns.end, own);
            for taken in self.factor.chunks_exact(width) {
                subtract(own, taken[place + i], &taken[place + i..place + length]);
            }
            for (cell, covariances) in shared.iter_mut().zip(self.covariance.chunks_exact(width)) {
                *cell = covariances[place + i];
            }
            for earlier in done.chunks_exact(size) {
                subtract(row, earlier[i], &earlier[i..]);
            }
            let scale = if row[0] > LEAST_NEW_SHARE { row[0].sqrt().recip() } else { 0.0 };
            row.iter_mut().for_each(|value| *value *= scale);
            columns += usize::from(scale > 0.0);
            let shared = &row[length - i..];
            for (left, weight) in self.left.chunks_exact_mut(responses).zip(shared) {
                subtract(left, *weight, shared);
            }
            if i + 1 >= least {
                let value = self.value_of_left(task) - task.response.per_column * columns as f64;
                best = if value > best.0 { (value, i + 1) } else { best };
            }
        }
        best
    }

    #[inline(always)]
    fn copy_response(&mut self) {
        self.left.clear();
        for row in self.covariance.chunks_exact(self.variance.len()) {
            self.left.extend(row[self.response.clone()].iter().copied());
        }
    }

    #[inline(always)]
    fn value_of_left(&mut self, task: Task) -> f64 {
        let size = self.response.len();
        if size == 1 {
            return task.response.value(&self.left);
        }
        self.square.clone_from(&self.left);
        eliminate(&mut self.square, size, LEAST_NEW_SHARE);
        self.pivots.clear();
        self.pivots.extend(self.square.iter().step_by(size + 1));
        task.response.value(&self.pivots)
    }
}

#[inline(always)]
fn append_row(task: Task, column: usize, frame: &[Range<usize>], width: usize, rows: &mut Vec<f64>) {
    let mut start = rows.len();
    rows.resize(start + width, 0.0);
    for others in frame {
        task.products.read(task.child, column, others.clone(), &mut rows[start..start + others.len()]);
        start += others.len();
    }
}
