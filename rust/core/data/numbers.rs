//! A borrowed table of numbers.

use std::ops::Range;

/// Chosen columns of a matrix that is stored by row or by column. Nothing is copied.
#[derive(Clone, Debug)]
pub struct Numbers<'a> {
    values: &'a [f64],
    rows: usize,
    row_step: usize,
    starts: Vec<usize>,
}

impl<'a> Numbers<'a> {
    pub fn by_column(values: &'a [f64], rows: usize, columns: usize) -> Self {
        assert_eq!(values.len(), rows * columns);
        Self { values, rows, row_step: 1, starts: (0..columns).map(|column| column * rows).collect() }
    }

    pub fn by_row(values: &'a [f64], rows: usize, columns: usize) -> Self {
        assert_eq!(values.len(), rows * columns);
        Self { values, rows, row_step: columns, starts: (0..columns).collect() }
    }

    /// These columns, in this order.
    pub fn select(&self, columns: &[usize]) -> Self {
        Self { starts: columns.iter().map(|&column| self.starts[column]).collect(), ..*self }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.starts.len()
    }

    pub fn get(&self, row: usize, column: usize) -> f64 {
        self.values[self.starts[column] + row * self.row_step]
    }

    pub fn gather(&self, column: usize, rows: &[usize]) -> Vec<f64> {
        let (cells, step) = (&self.values[self.starts[column]..], self.row_step);
        rows.iter().map(|&row| cells[row * step]).collect()
    }

    /// Copies a stretch of one column. Short stretches of all columns in turn suit either layout.
    #[inline]
    pub fn read(&self, column: usize, rows: Range<usize>, out: &mut [f64]) {
        let from = &self.values[self.starts[column] + rows.start * self.row_step..];
        let out = &mut out[..rows.len()];
        if self.row_step == 1 {
            out.copy_from_slice(&from[..out.len()]);
        } else {
            out.iter_mut().zip(from.iter().step_by(self.row_step)).for_each(|(to, &value)| *to = value);
        }
    }
}
