//! The numbers' part of the model: sparse linear equations, and what they say of a row's missing cells.

use std::ops::Range;

use super::State;
use super::block::{BLOCK, Block};
use crate::data::profile::Profile;
use crate::data::stepwise::Stepwise;
use crate::data::{Moments, gram};
use crate::run::Run;

/// Later levels of a category have no effect of their own on the numbers.
const MOST_INDICATORS: usize = 64;
const MOST_PARENTS: usize = 48;
const LEAST_VARIANCE: f64 = 1e-12;
const STRETCH_ROWS: usize = 4096;
const MOST_STRETCHES: usize = 16;
const EQUATIONS_PER_TASK: usize = 256;

/// What the equations are written in: indicators of levels, then the numbers, then a constant.
pub struct Terms {
    /// Each indicator's category and level.
    indicators: Vec<(usize, i16)>,
    of_category: Vec<Range<usize>>,
    /// The share of each term's cells that were observed.
    observed: Vec<f64>,
}

impl Terms {
    pub fn new(levels: &[usize], profiles: &[Profile], rows: usize) -> Self {
        let (mut indicators, mut of_category) = (Vec::new(), Vec::new());
        for (category, &count) in levels.iter().enumerate() {
            let start = indicators.len();
            let count = if profiles.is_empty() { 0 } else { count.min(MOST_INDICATORS) };
            indicators.extend((0..count).map(|level| (category, level as i16)));
            of_category.push(start..indicators.len());
        }
        let mut observed = vec![1.0; indicators.len()];
        observed.extend(profiles.iter().map(|profile| 1.0 - profile.missing as f64 / rows as f64));
        Self { indicators, of_category, observed }
    }

    fn constant(&self) -> usize {
        self.observed.len()
    }

    #[inline]
    fn value(&self, state: &State, row: usize, term: usize) -> f64 {
        match self.indicators.get(term) {
            Some(&(category, level)) => f64::from(state.code(row, category) == level),
            None if term == self.constant() => 1.0,
            None => state.values[row * state.numbers + term - self.indicators.len()],
        }
    }

    /// The terms' means and moments. `spread` sums the covariances of cells that hold only their expectation.
    pub fn moments(&self, state: &State, spread: Option<Vec<f64>>, run: &Run) -> (Vec<f64>, Moments) {
        let (size, rows) = (self.constant(), state.rows as f64);
        let read = |term: usize, rows: Range<usize>, out: &mut [f64]| {
            out.iter_mut().zip(rows).for_each(|(cell, row)| *cell = self.value(state, row, term));
        };
        let mut products = gram(state.rows, size + 1, read, run);
        let means: Vec<f64> = products[size * (size + 1)..][..size].iter().map(|sum| sum / rows).collect();
        for i in 0..size {
            for j in 0..size {
                let hidden = spread.as_ref().map_or(0.0, |spread| spread[i.max(j) * size + i.min(j)]);
                products[i * size + j] = (products[i * (size + 1) + j] + hidden) / rows - means[i] * means[j];
            }
        }
        products.truncate(size * size);
        (means, Moments::from_covariance(products, rows))
    }

    /// The numbers' part of the terms' moments, in the table's units.
    pub fn of_numbers(&self, moments: Moments, scales: &[f64], rows: f64) -> Moments {
        let (first, size) = (self.indicators.len(), scales.len());
        let deviations: Vec<f64> =
            moments.deviations()[first..].iter().zip(scales).map(|(d, s)| d * s.abs()).collect();
        let mut cells = moments.into_correlation();
        for (i, own) in scales.iter().enumerate() {
            for (j, other) in scales.iter().enumerate() {
                let cell = cells[(first + i) * (first + size) + first + j];
                cells[i * size + j] = cell * own.signum() * other.signum();
            }
        }
        cells.truncate(size * size);
        Moments::new(rows, deviations, cells)
    }
}

pub struct Equations {
    /// The sparse matrix K for which a row x of terms has the log-likelihood -xᵀKx / 2.
    precision: Vec<Vec<(usize, f64)>>,
    /// Each equation's log-likelihood, less a price for each coefficient.
    pub scores: Vec<f64>,
}

impl Equations {
    pub fn fit(terms: &Terms, means: &[f64], moments: &Moments, run: &Run) -> Self {
        let (size, rows, deviations) = (terms.constant(), moments.rows(), moments.deviations());
        // About what the best of so many useless terms would gain by chance.
        let price = 1.5 * (size.max(2) as f64).ln();
        // Each equation as weights whose sum over a row's terms is standard noise, and its score.
        let equation = |child: usize| {
            let mut fit = Stepwise::new(moments, child, 1.0, vec![1.0; child]);
            let most = MOST_PARENTS.min((rows * terms.observed[child] / 5.0) as usize);
            while let Some((term, share)) = fit.best() {
                let is_supported = rows * share > price * terms.observed[child] * terms.observed[term];
                if !is_supported || fit.chosen().len() >= most || fit.residual() < LEAST_VARIANCE {
                    break;
                }
                fit.add(term);
            }
            let noise = fit.residual().max(LEAST_VARIANCE).sqrt();
            let parents = fit.chosen().iter().zip(fit.weights()).map(|(&term, weight)| (term, -weight));
            let mut weights: Vec<(usize, f64)> = parents
                .chain([(child, 1.0)])
                .map(|(term, weight)| (term, weight / deviations[term] / noise))
                .collect();
            weights.push((size, -weights.iter().map(|&(term, weight)| weight * means[term]).sum::<f64>()));
            (weights, -rows * libm::log(noise * deviations[child]) - price / 2.0 * fit.chosen().len() as f64)
        };
        let children: Vec<usize> = (terms.indicators.len()..size).collect();
        let task = |children: &[usize]| -> Vec<_> {
            children.iter().take_while(|_| !run.is_interrupted()).map(|&child| equation(child)).collect()
        };
        let equations = run.map(children.chunks(EQUATIONS_PER_TASK), task).concat();

        let mut uses = vec![Vec::new(); size + 1];
        for (weights, _) in &equations {
            weights.iter().for_each(|&(term, weight)| uses[term].push((weight, weights)));
        }
        let mut sums = vec![0.0; size + 1];
        let precision = uses[..size].iter().map(|uses| {
            let products = || {
                uses.iter().flat_map(|&(own, weights)| weights.iter().map(move |&(term, w)| (term, own * w)))
            };
            products().for_each(|(term, product)| sums[term] += product);
            products()
                .map(|(term, _)| (term, std::mem::take(&mut sums[term])))
                .filter(|&(_, sum)| sum != 0.0)
                .collect()
        });
        Self { precision: precision.collect(), scores: equations.iter().map(|&(_, score)| score).collect() }
    }

    /// Sets each level's weight to the likelihood that it gives the row's numbers, up to a common factor.
    pub fn weigh_levels(
        &self,
        terms: &Terms,
        state: &State,
        row: usize,
        category: usize,
        weights: &mut [f64],
    ) {
        let own = terms.of_category[category].clone();
        if own.is_empty() {
            return;
        }
        weights.fill(0.0);
        for (weight, indicator) in weights.iter_mut().zip(own.clone()) {
            for &(term, cell) in &self.precision[indicator] {
                let half = if term == indicator { 0.5 } else { 0.0 };
                *weight -= cell * if own.contains(&term) { half } else { terms.value(state, row, term) };
            }
        }
        let top = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        weights.iter_mut().for_each(|weight| *weight = libm::exp(*weight - top));
    }

    /// Gives the missing numbers a draw, from the generators of round `draw`, or else their expectation.
    /// In that case it returns the lower half of the sum of their conditional covariances.
    pub fn complete(
        &self,
        state: &mut State,
        terms: &Terms,
        draw: Option<usize>,
        run: &Run,
    ) -> Option<Vec<f64>> {
        let (numbers, first, size) = (state.numbers, terms.indicators.len(), terms.constant());
        let stretch = STRETCH_ROWS.max(state.rows.div_ceil(MOST_STRETCHES));
        let State { rows, values, is_missing, codes, .. } = state;
        let parts = run.map(values.chunks_mut(stretch * numbers.max(1)).enumerate(), |(index, values)| {
            let mut rng = draw.map(|round| run.rng((1 + round * MOST_STRETCHES + index) as u64));
            let mut spread = vec![0.0; if draw.is_none() { size * size } else { 0 }];
            let (mut block, mut cells, mut gaps) = (Block::new(size), vec![1.0; size + 1], Vec::new());
            for (row, values) in (index * stretch..).zip(values.chunks_exact_mut(numbers)) {
                if row % 64 == 0 && run.is_interrupted() {
                    break;
                }
                gaps.clear();
                gaps.extend(
                    (first..size).zip(&is_missing[row * numbers..]).filter(|gap| *gap.1).map(|gap| gap.0),
                );
                if gaps.is_empty() {
                    continue;
                }
                for (cell, &(category, level)) in cells.iter_mut().zip(&terms.indicators) {
                    *cell = f64::from(codes[category * *rows + row] == level);
                }
                cells[first..size].copy_from_slice(values);
                for gaps in gaps.chunks(BLOCK) {
                    block.solve(&self.precision, gaps, &mut cells, rng.as_mut());
                    if draw.is_none() {
                        block.add_covariance(gaps, &mut spread, size);
                    }
                }
                values.copy_from_slice(&cells[first..size]);
            }
            spread
        });
        let add = |sum: Vec<f64>, part: Vec<f64>| sum.iter().zip(part).map(|(a, b)| a + b).collect();
        parts.into_iter().reduce(add).filter(|_| draw.is_none())
    }
}
