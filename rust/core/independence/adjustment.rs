//! A flexible regression on some variables, which frees others of them.

use rustc_hash::FxHashMap;

use crate::basis::Basis;
use crate::model::LeastSquares;
use crate::vectors::times;

const ROWS_PER_TERM: usize = 3;
const MOST_TERMS: usize = 120;

/// Each combination of the categories' levels is a *stratum*, with an intercept of its own.
pub struct Adjustment {
    pub strata: Vec<usize>,
    pub sizes: Vec<f64>,
    fit: LeastSquares,
}

impl Adjustment {
    /// Slopes first, then as many richer terms as the rows can bear: slopes by stratum, curves, products.
    pub fn new(basis: Basis, given: &[usize], rows: &[usize]) -> Self {
        let data = basis.data;
        let (categories, numbers): (Vec<usize>, Vec<usize>) =
            given.iter().partition(|&&v| data.levels_of(v).is_some());
        let mut strata = vec![0; rows.len()];
        for codes in categories.iter().filter_map(|&category| data.codes_of(category)) {
            let mut seen = FxHashMap::default();
            for (stratum, &row) in strata.iter_mut().zip(rows) {
                let next = seen.len();
                *stratum = *seen.entry((*stratum, codes[row])).or_insert(next);
            }
        }
        let mut sizes = vec![0.0; strata.iter().max().map_or(0, |last| last + 1)];
        strata.iter().for_each(|&stratum| sizes[stratum] += 1.0);
        let mut adjustment = Self { strata, sizes, fit: LeastSquares::default() };
        if !numbers.is_empty() {
            adjustment.add_numbers(basis, &numbers, rows);
        }
        adjustment
    }

    fn add_numbers(&mut self, basis: Basis, numbers: &[usize], rows: &[usize]) {
        let lines: Vec<Vec<f64>> =
            numbers.iter().map(|&number| basis.line(number).evaluate(basis.data, rows)).collect();
        lines.iter().for_each(|line| self.push(line.clone()));
        let room = (rows.len() / ROWS_PER_TERM).min(MOST_TERMS);
        let mut by_size: Vec<usize> = (0..self.sizes.len()).collect();
        by_size.sort_by(|&a, &b| self.sizes[b].total_cmp(&self.sizes[a]));
        for stratum in by_size.into_iter().skip(1).take(room / (2 * numbers.len())) {
            let is_in: Vec<f64> = self.strata.iter().map(|&own| f64::from(own == stratum)).collect();
            lines.iter().for_each(|line| self.push(times(line, &is_in)));
        }
        let width = room.saturating_sub(self.terms()) / numbers.len();
        for term in numbers.iter().flat_map(|&number| basis.extras(number).take(width)) {
            self.push(term.evaluate(basis.data, rows));
        }
        if self.terms() + lines.len() * (lines.len() + 1) / 2 <= room {
            for (place, line) in lines.iter().enumerate() {
                lines[..=place].iter().for_each(|other| self.push(times(line, other)));
            }
        }
    }

    fn push(&mut self, mut column: Vec<f64>) {
        self.centre(&mut column);
        self.fit.push(column);
    }

    /// Besides the intercepts.
    pub fn terms(&self) -> usize {
        self.fit.rank()
    }

    pub fn residualise(&self, column: &mut [f64]) {
        self.centre(column);
        self.fit.residualise(column);
    }

    pub fn sums_by_stratum(&self, column: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.sizes.len()];
        column.iter().zip(&self.strata).for_each(|(value, &stratum)| sums[stratum] += value);
        sums
    }

    fn centre(&self, column: &mut [f64]) {
        let means: Vec<f64> =
            self.sums_by_stratum(column).iter().zip(&self.sizes).map(|(sum, size)| sum / size).collect();
        column.iter_mut().zip(&self.strata).for_each(|(value, &stratum)| *value -= means[stratum]);
    }
}
