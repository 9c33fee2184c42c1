//! All that a linear score needs to know of a table.

use super::{Numbers, gram, leading_products};
use crate::run::Run;

#[derive(Clone, Debug)]
pub struct Moments {
    rows: f64,
    means: Vec<f64>,
    deviations: Vec<f64>,
    correlation: Vec<f64>,
}

impl Moments {
    /// `correlation` is square, with a row for each deviation.
    pub fn new(rows: f64, deviations: Vec<f64>, correlation: Vec<f64>) -> Self {
        assert_eq!(correlation.len(), deviations.len().pow(2));
        Self { rows, means: vec![0.0; deviations.len()], deviations, correlation }
    }

    pub fn with_means(self, means: Vec<f64>) -> Self {
        assert_eq!(means.len(), self.columns());
        Self { means, ..self }
    }

    /// From complete, finite columns. `centres` and `scales` need only be near each column's mean and
    /// spread: they keep huge offsets and units out of the products.
    pub fn of(table: &Numbers, centres: &[f64], scales: &[f64], run: &Run) -> Self {
        let columns = table.columns();
        // A last column of ones yields the sums in the same pass.
        let fill = |column: usize, rows, out: &mut [f64]| {
            if column == columns {
                return out.fill(1.0);
            }
            table.read(column, rows, out);
            let (centre, factor) = (centres[column], scales[column].recip());
            out.iter_mut().for_each(|value| *value = (*value - centre) * factor);
        };
        let mut products = gram(table.rows(), columns + 1, fill, run);
        let rows = table.rows() as f64;
        let means: Vec<f64> = products[columns * (columns + 1)..].iter().map(|sum| sum / rows).collect();
        for i in 0..columns {
            products.copy_within(i * (columns + 1)..i * (columns + 1) + columns, i * columns);
            for (cell, mean) in products[i * columns..][..columns].iter_mut().zip(&means) {
                *cell = *cell * rows.recip() - means[i] * mean;
            }
        }
        products.truncate(columns * columns);
        let mut moments = Self::from_covariance(products, rows);
        moments.deviations.iter_mut().zip(scales).for_each(|(deviation, scale)| *deviation *= scale);
        moments.with_means((0..columns).map(|i| centres[i] + means[i] * scales[i]).collect())
    }

    /// With further columns, up to `columns` in all. `fill` writes a piece of any of them: the first `standard`
    /// in standard units, and the others in those of their means and deviations.
    pub fn extended(
        &self,
        [standard, columns]: [usize; 2],
        rows: usize,
        fill: impl Fn(usize, std::ops::Range<usize>, &mut [f64]) + Sync,
        run: &Run,
    ) -> Self {
        // A first column of ones yields the sums. The new columns come next, and the present ones last.
        let (old, new, count) = (self.columns(), columns - self.columns(), rows as f64);
        let shuffled = |place: usize, rows, out: &mut [f64]| match place {
            0 => out.fill(1.0),
            _ => fill((old + place - 1) % columns, rows, out),
        };
        let products = leading_products(rows, columns + 1, new + 1, shuffled, run);
        let place = |column: usize| (column + new) % columns + 1;
        let mean = |column: usize| products[place(column)] / count;
        let covariance = |a: usize, b: usize| {
            products[place(a).min(place(b)) * (columns + 1) + place(a).max(place(b))] / count
                - mean(a) * mean(b)
        };
        let mut extended = Self {
            correlation: vec![0.0; columns * columns],
            rows: self.rows,
            means: self.means.clone(),
            deviations: self.deviations.clone(),
        };
        extended.means.extend((old..columns).map(mean));
        extended.deviations.extend((old..columns).map(|column| covariance(column, column).max(0.0).sqrt()));
        let spreads: Vec<f64> = (0..columns)
            .map(|column| if column < standard { 1.0 } else { extended.deviations[column] })
            .collect();
        for a in 0..old {
            extended.correlation[a * columns..][..old].copy_from_slice(self.correlations_of(a));
        }
        for a in old..columns {
            for b in 0..a {
                let scale = spreads[a] * spreads[b];
                let cell = if scale > 1e-7 { covariance(a, b) / scale } else { 0.0 };
                (extended.correlation[a * columns + b], extended.correlation[b * columns + a]) = (cell, cell);
            }
            extended.correlation[a * columns + a] = 1.0;
        }
        extended
    }

    /// From a square covariance matrix. A column without variance is uncorrelated with every other.
    pub fn from_covariance(mut matrix: Vec<f64>, rows: f64) -> Self {
        let columns = matrix.len().isqrt();
        assert_eq!(matrix.len(), columns * columns);
        let deviations: Vec<f64> = (0..columns).map(|i| matrix[i * columns + i].max(0.0).sqrt()).collect();
        let factors: Vec<f64> = deviations.iter().map(|&d| if d > 0.0 { d.recip() } else { 0.0 }).collect();
        for (i, row) in matrix.chunks_exact_mut(columns.max(1)).enumerate() {
            row.iter_mut().zip(&factors).for_each(|(cell, factor)| *cell *= factors[i] * factor);
            row[i] = 1.0;
        }
        Self::new(rows, deviations, matrix)
    }

    /// The sample size, which need not be whole where cells are missing.
    pub fn rows(&self) -> f64 {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.deviations.len()
    }

    /// Zeros, if only a covariance was given.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// Standard deviations in the table's units, with the row count as divisor.
    pub fn deviations(&self) -> &[f64] {
        &self.deviations
    }

    /// The whole correlation matrix, row after row.
    pub fn correlation(&self) -> &[f64] {
        &self.correlation
    }

    pub fn into_correlation(self) -> Vec<f64> {
        self.correlation
    }

    #[inline]
    pub fn correlations_of(&self, column: usize) -> &[f64] {
        &self.correlation[column * self.columns()..][..self.columns()]
    }
}
