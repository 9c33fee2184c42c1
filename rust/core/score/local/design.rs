//! The columns of all the regressions, and their one Gram matrix.

use std::ops::Range;
use std::sync::Arc;

use super::screen::Needs;
use crate::basis::{Basis, Feature, Term};
use crate::data::{Dataset, Moments, gram};
use crate::run::Run;
use crate::score::experiments::Experiments;
use crate::vectors::dot;

/// What whole matrices for the targets of experiments may take, where their rows alone would take less.
const SPARE_CELLS: usize = 16 << 20;

/// Column v is the line of variable v. Further columns follow.
pub struct Design {
    pub terms: Vec<Term>,
    /// For each variable, its further columns.
    pub extras: Vec<Range<usize>>,
    /// For each variable, the column of its robust line.
    pub robust: Vec<usize>,
    /// For each variable, the column of its own line, or of its robust one where one cell dominates that.
    pub own: Vec<usize>,
    /// For each child, the columns of the products that it may use, with the two parents that each needs.
    pub products: Vec<Vec<(usize, [usize; 2])>>,
}

impl Design {
    /// Lines alone.
    pub fn straight(basis: Basis) -> Self {
        let nodes = basis.data.variables();
        Self {
            terms: (0..nodes).map(|variable| basis.line(variable)).collect(),
            extras: vec![0..0; nodes],
            robust: (0..nodes).collect(),
            own: (0..nodes).collect(),
            products: vec![Vec::new(); nodes],
        }
    }

    pub fn new(basis: Basis, needs: &[Needs]) -> Self {
        let mut design = Self::straight(basis);
        let mut is_curved = vec![false; needs.len()];
        needs.iter().flat_map(|needs| &needs.curved).for_each(|&variable| is_curved[variable] = true);
        let is_needed = needs.iter().any(|needs| !needs.are_none());
        for (variable, is_curved) in is_curved.into_iter().enumerate() {
            let (start, has_robust) = (design.terms.len(), basis.of(variable).robust.is_some() && is_needed);
            let most = if is_curved || basis.is_nominal(variable) { usize::MAX } else { has_robust.into() };
            design.terms.extend(basis.extras(variable).take(most));
            design.extras[variable] = start..design.terms.len();
            design.robust[variable] = if has_robust { start } else { variable };
            design.own[variable] =
                if basis.is_dominated(variable) { design.robust[variable] } else { variable };
        }
        let first = design.terms.len();
        for (child, needs) in needs.iter().enumerate() {
            for product in &needs.products {
                let known = design.terms[first..].iter().position(|term| term == product);
                let column = known.map_or(design.terms.len(), |place| first + place);
                design.terms.extend(known.is_none().then(|| product.clone()));
                design.products[child].push((column, [product.0[0].0, product.0[1].0]));
            }
        }
        design
    }

    pub fn is_category(&self, variable: usize) -> bool {
        matches!(self.terms[variable].0[0].1, Feature::Level(_))
    }

    /// The most memory that its [`Products`] take.
    pub fn bytes(&self, experiments: &Experiments) -> usize {
        let size = self.terms.len() + 1;
        let omitted: usize =
            (0..self.robust.len()).map(|node| experiments.rows_of(node).len().min(size) * size).sum();
        size_of::<f64>() * (2 * size * size + omitted + if omitted > 0 { SPARE_CELLS } else { 0 })
    }
}

/// The moments of `terms`, of which the first are `known`: only products with the others take a pass.
pub fn extend(known: &Arc<Moments>, terms: &[Term], data: &Dataset, run: &Run) -> Arc<Moments> {
    if terms.len() == known.columns() {
        return known.clone();
    }
    Arc::new(known.extended(
        [data.numbers.columns(), terms.len()],
        data.rows(),
        |column, rows, out| terms[column].read(data, rows, out),
        run,
    ))
}

/// The correlations of the columns, and each node's experiments to take out of them.
pub struct Products {
    pub moments: Arc<Moments>,
    omitted: Vec<Omitted>,
}

/// What the rows of a node's experiments add to the correlations.
enum Omitted {
    Nothing,
    Matrix(Vec<f64>),
    /// The rows themselves, column after column, and how many they are.
    Rows(Vec<f64>, usize),
}

impl Products {
    pub fn new(
        moments: Arc<Moments>,
        terms: &[Term],
        data: &Dataset,
        experiments: &Experiments,
        run: &Run,
    ) -> Self {
        let (size, rows, nodes) = (terms.len(), data.rows(), 0..data.variables());
        let targets = nodes.clone().filter(|&node| !experiments.rows_of(node).is_empty()).count();
        let omitted = run.map_in_batches(nodes, |node| {
            let set = experiments.rows_of(node);
            if set.is_empty() || set.len() == rows {
                return Omitted::Nothing;
            }
            let height = set.len() + 1;
            let mut values = Vec::with_capacity(height * size);
            for (column, term) in terms.iter().enumerate() {
                // The lines of numbers are standard as they come.
                let is_standard = column < data.numbers.columns();
                let (mean, deviation) = (moments.means()[column], moments.deviations()[column]);
                let (mean, deviation) =
                    if is_standard { (0.0, 1.0) } else { (mean, deviation.max(f64::MIN_POSITIVE)) };
                let start = values.len();
                values.extend(
                    term.evaluate(data, set).iter().map(|v| (v - mean) / deviation / (rows as f64).sqrt()),
                );
                // The other rows have a mean of their own, which takes out as much as one more row would.
                values.push(values[start..].iter().sum::<f64>() / ((rows - set.len()) as f64).sqrt());
            }
            if height < size && targets * size * size > SPARE_CELLS {
                return Omitted::Rows(values, height);
            }
            let fill = |column: usize, part: Range<usize>, out: &mut [f64]| {
                out.copy_from_slice(&values[column * height..][part])
            };
            Omitted::Matrix(gram(height, size, fill, run))
        });
        Self { moments, omitted }
    }

    /// Appends the products of `column` with each of the `frame`, over the rows that count for `child`.
    #[inline(always)]
    pub fn append_row(&self, child: usize, column: usize, frame: &[usize], out: &mut Vec<f64>) {
        let (start, row) = (out.len(), self.moments.correlations_of(column));
        if frame.len() == row.len() + 1 {
            // The whole matrix, after the response.
            out.push(row[frame[0]]);
            out.extend_from_slice(row);
        } else {
            out.extend(frame.iter().map(|&other| row[other]));
        }
        if !matches!(self.omitted[child], Omitted::Nothing) {
            out[start..]
                .iter_mut()
                .zip(frame)
                .for_each(|(cell, &other)| *cell -= self.omitted(child, column, other));
        }
    }

    /// A column's sum of squares over the rows that count for `child`, where that over all rows is 1.
    #[inline(always)]
    pub fn spread(&self, child: usize, column: usize) -> f64 {
        1.0 - self.omitted(child, column, column)
    }

    #[inline(always)]
    fn omitted(&self, child: usize, first: usize, second: usize) -> f64 {
        match &self.omitted[child] {
            Omitted::Nothing => 0.0,
            Omitted::Matrix(matrix) => matrix[first * self.moments.columns() + second],
            Omitted::Rows(values, height) => {
                dot(&values[first * height..][..*height], &values[second * height..][..*height])
            }
        }
    }
}
