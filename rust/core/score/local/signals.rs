//! Quick score tests of whether a curve or a product would pay, on a sample of rows in single precision.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatRef, Par};
use multiversion::multiversion;

use super::Prices;
use super::screen::Needs;
use crate::basis::{Basis, Term};
use crate::data::stepwise::Stepwise;
use crate::data::{Moments, spread_rows};
use crate::run::Run;
use crate::vectors::{dot, subtract, sum};

/// The rows that are read: one in 128, which costs less than the Gram matrix, or this many.
const USUAL_ROWS: usize = 2048;
const LEAST_ROWS: usize = 1024;
const MOST_CELLS: usize = 1 << 22;
/// The smoothest curves of each number, which hold most of any smooth relation.
const CURVES: usize = 4;
/// The commonest levels of a category that serve as factors of a product.
const FACTOR_LEVELS: usize = 3;
const MOST_BLANKET: usize = 24;
/// Up to this many variables, each is tested against all. Beyond, against its blanket and against this many of
/// those that are least like a normal column.
const MOST_PAIRED: usize = 128;
/// Up to this many variables, the products of all pairs are tested. Beyond, those of a few in the blanket.
const MOST_MULTIPLIED: usize = 64;
const MULTIPLIED_IN_BLANKET: usize = 6;
const PRODUCTS_PER_CHILD: usize = 3;
/// Where the residual of a long-tailed variable is winsorised, in medians of its size: at 3 sigma if normal.
const RESIDUAL_BOUND: f64 = 4.5;

/// The signal of a variable that one cell dominates: it is never peeled off, as its effects need its robust line.
const DOMINATED: f64 = f64::MAX;

/// Standardised.
type Column = Vec<f32>;

pub struct Signals<'a> {
    basis: Basis<'a>,
    lines: Option<&'a Moments>,
    prices: Prices,
    rows: Vec<usize>,
    variables: Vec<Columns>,
    /// The variables against which every child is tested.
    shared: Vec<usize>,
    /// If all are multiplied.
    factors: Option<Factors>,
}

struct Columns {
    line: Vec<f64>,
    /// The robust line, or the indicators of the commonest levels.
    factors: Vec<(Term, Column)>,
    extras: Vec<Column>,
}

pub struct Residual {
    child: usize,
    /// From its strongest member on.
    pub blanket: Vec<usize>,
    level: Column,
}

impl<'a> Signals<'a> {
    /// `None` if there is nothing to test, or after Ctrl-C.
    pub fn new(basis: Basis<'a>, lines: Option<&'a Moments>, prices: Prices, run: &Run) -> Option<Self> {
        let (data, nodes) = (basis.data, basis.data.variables());
        if lines.is_none() && nodes > MOST_MULTIPLIED {
            return None;
        }
        let most = USUAL_ROWS.max(data.rows() / 128).min(MOST_CELLS / nodes);
        let rows = spread_rows(data.rows(), if lines.is_some() { most.max(LEAST_ROWS) } else { LEAST_ROWS });
        let variables = run.map_in_batches(0..nodes, |variable| {
            let column = |term: &Term| standardised(&term.evaluate(data, &rows));
            let width = if lines.is_none() {
                0
            } else if basis.is_nominal(variable) {
                usize::MAX
            } else {
                CURVES
            };
            Columns {
                line: basis.line(variable).evaluate(data, &rows),
                factors: basis
                    .responses(variable, FACTOR_LEVELS)
                    .into_iter()
                    .map(|term| (term.clone(), column(&term)))
                    .collect(),
                extras: basis.extras(variable).take(width).map(|term| column(&term)).collect(),
            }
        });
        let mut shared: Vec<usize> = (0..nodes).collect();
        if nodes > MOST_PAIRED {
            let departure =
                |v: usize| basis.profile(v).map_or(f64::MAX, |profile| profile.departure(data.rows()));
            shared.retain(|&variable| departure(variable) > 2.0 * prices.edge());
            shared.sort_by(|&a, &b| departure(b).total_cmp(&departure(a)));
            shared.truncate(MOST_PAIRED);
        }
        let mut signals = (!run.is_interrupted()).then_some(Self {
            basis,
            lines,
            prices,
            rows,
            variables,
            shared,
            factors: None,
        })?;
        signals.factors = (nodes <= MOST_MULTIPLIED).then(|| Factors::new(&signals, &signals.shared));
        Some(signals)
    }

    /// On a blanket among the variables that are `left`.
    pub fn residual(&self, child: usize, left: &[bool]) -> Residual {
        let (mut values, mut blanket) = (self.variables[child].line.clone(), Vec::new());
        if let Some(lines) = self.lines {
            let mut fit =
                Stepwise::new(lines, child, 1.0, left.iter().map(|&is_left| f64::from(is_left)).collect());
            while fit.chosen().len() < MOST_BLANKET.min(self.rows.len() / 5) && fit.residual() > 1e-12 {
                match fit.best() {
                    Some((member, share)) if lines.rows() * share > 2.0 * self.prices.edge() => {
                        fit.add(member)
                    }
                    _ => break,
                }
            }
            // A category's line is an indicator, and a number's is already standard.
            let unit =
                |v: usize| if self.basis.data.levels_of(v).is_some() { lines.deviations()[v] } else { 1.0 };
            for (&member, weight) in fit.chosen().iter().zip(fit.weights()) {
                subtract(&mut values, weight * unit(child) / unit(member), &self.variables[member].line);
            }
            blanket = fit.chosen().to_vec();
        }
        if self.basis.of(child).robust.is_some() {
            winsorise(&mut values);
        }
        Residual { child, blanket, level: standardised(&values) }
    }

    fn partners<'s>(&'s self, residual: &'s Residual, left: &'s [bool]) -> impl Iterator<Item = usize> + 's {
        let others = residual
            .blanket
            .iter()
            .filter(|member| self.variables.len() > MOST_PAIRED && !self.shared.contains(member));
        self.shared.iter().chain(others).copied().filter(|&other| left[other] && other != residual.child)
    }

    fn line_signal(&self, response: &Column, variable: usize) -> f64 {
        self.signal(response, std::slice::from_ref(&self.variables[variable].factors[0].1))
    }

    /// How strongly the residual's size depends on any of some variables.
    fn spread_signal(&self, residual: &Residual, variables: impl Iterator<Item = usize>) -> f64 {
        let size =
            standardised(&residual.level.iter().map(|&value| f64::from(value.abs())).collect::<Vec<_>>());
        let signal = |other: usize| {
            self.line_signal(&size, other).max(self.signal(&size, &self.variables[other].extras))
        };
        variables.map(signal).fold(0.0, f64::max)
    }

    /// The noise of a sink is independent of all the others, in size too.
    pub fn signal_against_sink(&self, residual: &Residual, left: &[bool]) -> f64 {
        self.spread_signal(residual, self.partners(residual, left))
    }

    pub fn needs(&self, residual: &Residual, left: &[bool]) -> Needs {
        let Residual { child, blanket, level } = residual;
        let signal = |other: usize| (other, self.signal(level, &self.variables[other].extras));
        let signals: Vec<(usize, f64)> = self.partners(residual, left).map(signal).collect();
        let curved: Vec<usize> =
            signals.iter().filter(|signal| signal.1 > 1.0).map(|signal| signal.0).collect();
        // An outlier hides a line from the blanket, and noise that grows with the cause asks for a logarithm.
        let of_scale = self.basis.of(*child).robust.map(|_| {
            let hidden = self.partners(residual, left).map(|other| self.line_signal(level, other));
            hidden
                .fold(self.spread_signal(residual, blanket.iter().copied()), f64::max)
                .max(if self.basis.is_dominated(*child) { DOMINATED } else { 0.0 })
        });
        let near = || Factors::new(self, &blanket[..blanket.len().min(MULTIPLIED_IN_BLANKET)]);
        let is_offered = |term: &Term| left[term.0[0].0] && !term.involves(*child);
        let products = match &self.factors {
            Some(all) => all.paying(level, self.prices, is_offered),
            None if blanket.len() > 1 => near().paying(level, self.prices, is_offered),
            None => Vec::new(),
        };
        let signals = signals
            .iter()
            .map(|signal| signal.1)
            .chain(of_scale)
            .chain(products.iter().map(|product| product.0));
        let signal = signals.fold(0.0, f64::max);
        Needs { curved, products: products.into_iter().map(|product| product.1).collect(), signal }
    }

    /// The variables whose curves tell something about the child as it is.
    pub fn curved_alone(&self, child: usize) -> Vec<usize> {
        let pays = |other: usize| {
            self.variables[child]
                .factors
                .iter()
                .any(|own| self.signal(&own.1, &self.variables[other].extras) > 1.0)
        };
        self.shared.iter().copied().filter(|&other| other != child && pays(other)).collect()
    }

    /// What the columns would gain, taken as orthogonal, as a multiple of the least that counts.
    fn signal(&self, response: &Column, columns: &[Column]) -> f64 {
        let gain =
            |column: &Column| f64::from(product(response, column)).powi(2) / (2 * self.rows.len()) as f64;
        let (strongest, net) = columns.iter().map(gain).fold((0.0, 0.0), |(strongest, net), gain| {
            (gain.max(strongest), net + (gain - self.prices.column).max(0.0))
        });
        let bar = self.prices.column + 2.0 * self.prices.per_choice();
        if net > 0.0 { (net + self.prices.column) / bar } else { strongest / bar }
    }
}

/// The columns whose products are tested, on some `places` among the rows.
struct Factors {
    terms: Vec<Term>,
    places: Vec<usize>,
    cells: Vec<f32>,
    /// Each product's sum of squares.
    variances: Mat<f32>,
}

impl Factors {
    fn new(signals: &Signals, variables: &[usize]) -> Self {
        let factors = || variables.iter().flat_map(|&variable| &signals.variables[variable].factors);
        // The work grows as the square of the factors, so many get fewer rows.
        let most = LEAST_ROWS * (MOST_MULTIPLIED / signals.variables.len()).pow(2).max(1);
        let places = spread_rows(signals.rows.len(), most);
        let cells: Vec<f32> =
            factors().flat_map(|(_, column)| places.iter().map(|&place| column[place])).collect();
        let squares: Vec<f32> = cells.iter().map(|cell| cell * cell).collect();
        let terms = factors().map(|factor| factor.0.clone()).collect();
        Self { variances: lower_products(&squares, &squares, places.len()), terms, places, cells }
    }

    fn paying(
        &self,
        response: &Column,
        prices: Prices,
        is_offered: impl Fn(&Term) -> bool,
    ) -> Vec<(f64, Term)> {
        let response: Vec<f32> = self.places.iter().map(|&place| response[place]).collect();
        let mut weighted = self.cells.clone();
        for column in weighted.chunks_exact_mut(response.len()) {
            column.iter_mut().zip(&response).for_each(|(cell, weight)| *cell *= weight);
        }
        let sums = lower_products(&weighted, &self.cells, response.len());
        let offered: Vec<usize> =
            (0..self.terms.len()).filter(|&factor| is_offered(&self.terms[factor])).collect();
        let mut found = Vec::new();
        for (place, &j) in offered.iter().enumerate() {
            for &i in &offered[place + 1..] {
                let gain = f64::from(sums[(i, j)].powi(2) / self.variances[(i, j)]) / 2.0;
                let signal = gain / (prices.column + 2.5 * prices.per_choice());
                if signal > 1.0 && !self.terms[i].involves(self.terms[j].0[0].0) {
                    found.push((signal, i, j));
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found
            .into_iter()
            .take(PRODUCTS_PER_CHILD)
            .map(|(signal, i, j)| (signal, self.terms[j].times(&self.terms[i])))
            .collect()
    }
}

fn lower_products(left: &[f32], right: &[f32], rows: usize) -> Mat<f32> {
    let [left, right] =
        [left, right].map(|cells| MatRef::from_column_major_slice(cells, rows, cells.len() / rows));
    let (mut products, whole) = (Mat::zeros(left.ncols(), left.ncols()), BlockStructure::Rectangular);
    let lower = BlockStructure::TriangularLower;
    matmul(&mut products, lower, Accum::Replace, left.transpose(), whole, right, whole, 1.0, Par::Seq);
    products
}

/// Centres the values on their median, and draws in those far from it.
fn winsorise(values: &mut [f64]) {
    let median = |values: &mut Vec<f64>| {
        values.sort_unstable_by(f64::total_cmp);
        values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
    };
    let mut sample: Vec<f64> = spread_rows(values.len(), 128).into_iter().map(|row| values[row]).collect();
    let centre = median(&mut sample);
    sample = sample.iter().map(|value| (value - centre).abs()).filter(|&size| size > 1e-12).collect();
    let bound = if sample.is_empty() { f64::MAX } else { RESIDUAL_BOUND * median(&mut sample) };
    values.iter_mut().for_each(|value| *value = (*value - centre).clamp(-bound, bound));
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn standardised(column: &[f64]) -> Column {
    let mean = sum(column) / column.len() as f64;
    let variance = dot(column, column) / column.len() as f64 - mean * mean;
    let factor = if variance > 1e-20 { variance.sqrt().recip() } else { 0.0 };
    column.iter().map(|value| ((value - mean) * factor) as f32).collect()
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn product(first: &[f32], second: &[f32]) -> f32 {
    const LANES: usize = 32;
    let ((first, first_rest), (second, second_rest)) =
        (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in first.iter().zip(second) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    first_rest.iter().zip(second_rest).zip(&mut sums).for_each(|((a, b), sum)| *sum += a * b);
    for half in [16, 8, 4, 2, 1] {
        (0..half).for_each(|lane| sums[lane] += sums[lane + half]);
    }
    sums[0]
}
