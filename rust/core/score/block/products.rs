//! The one Gram matrix, with each block made orthonormal, and each node's experiments to take out of it.

use std::ops::Range;

use super::design::Design;
use crate::data::Dataset;
use crate::data::gram;
use crate::run::Run;
use crate::score::experiments::Experiments;
use crate::vectors::{dot, subtract};

/// A column that the earlier ones of its block explain but for this share is rounding, and is zeroed.
const LEAST_NEW_SHARE: f64 = 1e-9;
/// What whole matrices for the targets of experiments may take, where their rows alone would take less.
const SPARE_CELLS: usize = 16 << 20;

pub struct Products {
    size: usize,
    matrix: Vec<f64>,
    /// Each column's sum of squares, about its mean and the earlier columns of its block.
    pub spreads: Vec<f64>,
    omitted: Vec<Omitted>,
}

/// What the rows of a node's experiments add to the matrix.
enum Omitted {
    /// Their products.
    Matrix(Vec<f64>),
    /// The rows themselves, column after column, and how many they are.
    Rows(Vec<f64>, usize),
}

impl Products {
    /// The most memory that [`Self::new`] takes.
    pub fn bytes(design: &Design, experiments: &Experiments) -> usize {
        let size = design.columns() + 1;
        let heights = (0..design.blocks.len()).map(|node| experiments.rows_of(node).len().min(size));
        let omitted: usize = heights.map(|height| height * size).sum();
        size_of::<f64>() * (size * size + omitted + if omitted > 0 { SPARE_CELLS } else { 0 })
    }

    pub fn new(source: &Dataset, design: &Design, experiments: &Experiments, run: &Run) -> Self {
        let (size, rows) = (design.columns(), source.rows());
        // A last column of ones yields the sums in the same pass.
        let fill = |column: usize, rows, out: &mut [f64]| match design.columns.get(column) {
            Some((variable, feature)) => {
                source.read(*variable, rows, out);
                feature.apply(out);
            }
            None => out.fill(1.0),
        };
        let mut matrix = gram(rows, size + 1, fill, run);
        let means: Vec<f64> =
            matrix[size * (size + 1)..][..size].iter().map(|sum| sum / rows as f64).collect();
        fold_in_sums(&mut matrix, size, -1.0 / rows as f64, run);
        let whitener = Whitener::new(&matrix, design);
        whitener.apply_to_matrix(&mut matrix, run);

        let nodes = 0..source.variables();
        let targets = nodes.clone().filter(|&node| !experiments.rows_of(node).is_empty()).count();
        let omitted = run.map(nodes, |node| {
            let set = experiments.rows_of(node);
            if set.is_empty() || set.len() == rows || run.is_interrupted() {
                return Omitted::Rows(Vec::new(), 0);
            }
            let fill = |column: usize, part: Range<usize>, out: &mut [f64]| {
                let Some((variable, feature)) = design.columns.get(column) else { return out.fill(1.0) };
                out.iter_mut().zip(&set[part]).for_each(|(value, &row)| *value = source.get(row, *variable));
                feature.apply(out);
                out.iter_mut().for_each(|value| *value -= means[column]);
            };
            // The other rows have a mean of their own, which takes out as much as one more row would.
            let shift = 1.0 / (rows - set.len()) as f64;
            if set.len() >= size || targets * size * size <= SPARE_CELLS {
                let mut matrix = gram(set.len(), size + 1, fill, run);
                fold_in_sums(&mut matrix, size, shift, run);
                whitener.apply_to_matrix(&mut matrix, run);
                return Omitted::Matrix(matrix);
            }
            let height = set.len() + 1;
            let mut values = vec![0.0; height * size];
            for (column, out) in values.chunks_exact_mut(height).enumerate() {
                fill(column, 0..set.len(), &mut out[..set.len()]);
                out[set.len()] = out.iter().sum::<f64>() * shift.sqrt();
            }
            whitener.blocks().for_each(|(block, factor)| {
                solve(factor, &mut values[block.start * height..block.end * height], height)
            });
            Omitted::Rows(values, height)
        });
        Self { size, matrix, spreads: whitener.spreads, omitted }
    }

    /// The products of column `first` with each of the `others`, over the rows that count for `child`.
    #[inline(always)]
    pub fn read(&self, child: usize, first: usize, others: Range<usize>, out: &mut [f64]) {
        let cells = first * self.size + others.start..first * self.size + others.end;
        out.iter_mut().zip(&self.matrix[cells.clone()]).for_each(|(to, from)| *to = *from);
        match &self.omitted[child] {
            Omitted::Rows(_, 0) => {}
            Omitted::Matrix(matrix) => out.iter_mut().zip(&matrix[cells]).for_each(|(to, part)| *to -= part),
            Omitted::Rows(values, height) => {
                let column = |index: usize| &values[index * height..][..*height];
                out.iter_mut().zip(others).for_each(|(to, other)| *to -= dot(column(first), column(other)));
            }
        }
    }

    /// Each column's sum of squares over the rows that count for `child`, where that is not 1.
    pub fn diagonal(&self, child: usize) -> Option<Vec<f64>> {
        let cell = |column: usize| {
            let mut out = [0.0];
            self.read(child, column, column..column + 1, &mut out);
            out[0]
        };
        (!matches!(self.omitted.get(child)?, Omitted::Rows(_, 0))).then(|| (0..self.size).map(cell).collect())
    }
}

/// Drops the last row and column, which hold the sums, after adding `weight` times their outer product.
fn fold_in_sums(matrix: &mut Vec<f64>, size: usize, weight: f64, run: &Run) {
    let sums = matrix[size * (size + 1)..][..size].to_vec();
    for (i, first) in sums.iter().enumerate().take_while(|_| !run.is_interrupted()) {
        matrix.copy_within(i * (size + 1)..i * (size + 1) + size, i * size);
        matrix[i * size..][..size]
            .iter_mut()
            .zip(&sums)
            .for_each(|(cell, sum)| *cell += weight * first * sum);
    }
    matrix.truncate(size * size);
}

/// Gram-Schmidt within each block, so that every beginning of a block spans what it did before.
struct Whitener<'a> {
    design: &'a Design,
    /// For each block, its Cholesky factor row by row, with the diagonal inverted.
    factors: Vec<Vec<Vec<f64>>>,
    spreads: Vec<f64>,
}

impl<'a> Whitener<'a> {
    fn new(matrix: &[f64], design: &'a Design) -> Self {
        let mut spreads = Vec::new();
        let factor_of = |block: &Range<usize>| {
            let mut factor: Vec<Vec<f64>> = Vec::new();
            for column in block.clone() {
                let mut row = matrix[column * design.columns()..][block.start..=column].to_vec();
                let (earlier, own) = row.split_at_mut(factor.len());
                solve(&factor, earlier, 1);
                let left = own[0] - dot(earlier, earlier);
                let spread = if left > LEAST_NEW_SHARE * own[0].abs() { left } else { 0.0 };
                own[0] = if spread > 0.0 { spread.sqrt().recip() } else { 0.0 };
                spreads.push(spread);
                factor.push(row);
            }
            factor
        };
        let factors = design.blocks.iter().map(factor_of).collect();
        Self { design, factors, spreads }
    }

    fn blocks(&self) -> impl Iterator<Item = (&Range<usize>, &[Vec<f64>])> {
        self.design.blocks.iter().zip(self.factors.iter().map(Vec::as_slice))
    }

    fn apply_to_matrix(&self, mut matrix: &mut [f64], run: &Run) {
        let size = self.design.columns();
        let bands = self.blocks().map(|(block, factor)| {
            (matrix.split_off_mut(..block.len() * size).expect("the blocks tile the matrix"), factor)
        });
        run.map(bands, |(band, factor)| {
            if run.is_interrupted() {
                return;
            }
            solve(factor, band, size);
            for row in band.chunks_exact_mut(size.max(1)).take_while(|_| !run.is_interrupted()) {
                self.blocks().for_each(|(block, factor)| solve(factor, &mut row[block.clone()], 1));
            }
        });
    }
}

/// Forward substitution on vectors of this length, which lie one after another.
#[inline(always)]
fn solve(factor: &[Vec<f64>], vectors: &mut [f64], length: usize) {
    for (i, weights) in factor.iter().enumerate() {
        let (done, rest) = vectors.split_at_mut(i * length);
        let vector = &mut rest[..length];
        for (earlier, weight) in done.chunks_exact(length).zip(weights) {
            subtract(vector, *weight, earlier);
        }
        vector.iter_mut().for_each(|value| *value *= weights[i]);
    }
}
