//! Cross-products of columns that are made on demand, a few rows at a time.

use std::ops::Range;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, MatRef, Par};

use crate::run::Run;

/// Rows per product: enough to keep the multiplier busy, few enough to stay in cache.
const CHUNK_ROWS: usize = 256;
/// Wide tables are shared among threads in panels of columns, narrow ones in stretches of rows.
/// Neither split depends on the number of threads, so neither does the rounding.
const PANEL_COLUMNS: usize = 192;
const STRETCH_ROWS: usize = 64 * CHUNK_ROWS;
const MOST_STRETCHES: usize = 32;

/// The symmetric `columns` by `columns` matrix XᵀX, where `fill(column, rows, out)` writes a piece of X.
pub fn gram(
    rows: usize,
    columns: usize,
    fill: impl Fn(usize, Range<usize>, &mut [f64]) + Sync,
    run: &Run,
) -> Vec<f64> {
    let mut products = leading_products(rows, columns, columns, fill, run);
    mirror(&mut products, columns, run);
    products
}

/// The first `leading` rows of that matrix, from the diagonal on.
pub fn leading_products(
    rows: usize,
    columns: usize,
    leading: usize,
    fill: impl Fn(usize, Range<usize>, &mut [f64]) + Sync,
    run: &Run,
) -> Vec<f64> {
    let stretch = if leading > 2 * PANEL_COLUMNS { rows } else { STRETCH_ROWS.max(rows / MOST_STRETCHES) };
    let stretches = (0..rows).step_by(stretch.max(1)).map(|start| start..rows.min(start + stretch));
    let mut parts = run.map(stretches, |rows| lower_half(rows, columns, leading, &fill, run)).into_iter();
    let mut sum = parts.next().unwrap_or_else(|| vec![0.0; leading * columns]);
    for part in parts {
        sum.iter_mut().zip(part).for_each(|(total, value)| *total += value);
    }
    sum
}

fn lower_half(
    rows: Range<usize>,
    columns: usize,
    leading: usize,
    fill: &(impl Fn(usize, Range<usize>, &mut [f64]) + Sync),
    run: &Run,
) -> Vec<f64> {
    let mut products = vec![0.0; leading * columns];
    if columns == 0 {
        return products;
    }
    let panel = if leading > 2 * PANEL_COLUMNS { PANEL_COLUMNS } else { leading };
    let mut chunk = vec![0.0; CHUNK_ROWS.min(rows.len()) * columns];
    for start in rows.clone().step_by(CHUNK_ROWS).take_while(|_| !run.is_interrupted()) {
        let height = CHUNK_ROWS.min(rows.end - start);
        let chunk = &mut chunk[..height * columns];
        for (column, out) in chunk.chunks_exact_mut(height).enumerate() {
            fill(column, start..start + height, out);
        }
        let x = MatRef::from_column_major_slice(chunk, height, columns);
        run.map(products.chunks_mut(panel * columns).enumerate(), |(index, out)| {
            if run.is_interrupted() {
                return;
            }
            let (first, width) = (index * panel, out.len() / columns);
            let out = MatMut::from_column_major_slice_mut(out, columns, width);
            let (diagonal, below) = out.subrows_mut(first, columns - first).split_at_row_mut(width);
            let own = x.subcols(first, width);
            add_product(diagonal, BlockStructure::TriangularLower, own, own);
            add_product(below, BlockStructure::Rectangular, x.get(.., first + width..), own);
        });
    }
    products
}

fn add_product(out: MatMut<f64>, part: BlockStructure, left: MatRef<f64>, right: MatRef<f64>) {
    let whole = BlockStructure::Rectangular;
    matmul(out, part, Accum::Add, left.transpose(), whole, right, whole, 1.0, Par::Seq);
}

/// Copies the lower half over the upper, tile by tile to stay in cache.
fn mirror(matrix: &mut [f64], size: usize, run: &Run) {
    const TILE: usize = 32;
    for top in (0..size).step_by(TILE).take_while(|_| !run.is_interrupted()) {
        for left in (0..=top).step_by(TILE) {
            for i in top..size.min(top + TILE) {
                for j in left..i.min(left + TILE) {
                    matrix[i * size + j] = matrix[j * size + i];
                }
            }
        }
    }
}
