//! The models of mixed families that need the rows: a logistic one, and one for each *cell*, which is a
//! combination of the categorical parents' levels.
//!
//! One Gram matrix cannot hold a slope or a noise that changes with a category, nor categories that act
//! together. Left out, these would be explained by false edges, so such families also get a pass over the rows.

use std::f64::consts::TAU;
use std::sync::Mutex;

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use super::design::Design;
use super::logistic;
use crate::data::Dataset;
use crate::run::Run;
use crate::score::experiments::Experiments;
use crate::score::family::family_key;
use crate::vectors::{dot, eliminate, sum};

/// The fewest rows of an occupied cell, for each parameter of its regression.
const ROWS_PER_PARAMETER: f64 = 3.0;
/// On a column's own scale, where its variance is near 1.
const LEAST_VARIANCE: f64 = 1e-8;

/// Larger logistic models are left to the Gram matrix.
const MOST_SLOPES: usize = 48;
const GATHERED_ROWS: usize = 512;
const MOST_REMEMBERED: usize = 400_000;

pub struct Cells {
    /// Each number on its own scale, with the logarithm of that scale's slope.
    numbers: Vec<(Vec<f64>, f64)>,
    /// Each category's codes, and how many levels it has.
    categories: Vec<(Vec<i16>, usize)>,
    experiments: Experiments,
    rows: usize,
    weight: f64,
    penalty: f64,
    /// A pass over the rows is too dear to repeat for each lane's store, and for each scan of candidates.
    remembered: Mutex<FxHashMap<u64, Option<f64>>>,
}

impl Cells {
    pub fn new(
        source: &Dataset,
        design: &Design,
        experiments: &Experiments,
        weight: f64,
        penalty: f64,
        run: &Run,
    ) -> Self {
        let rows = source.rows();
        let numbers = run.map(design.scales.iter().enumerate(), |(variable, scales)| {
            if run.is_interrupted() {
                return Default::default();
            }
            let own = scales[scales.len() - 1].1;
            let values = (0..rows).map(|row| own.apply(source.get(row, variable))).collect();
            (values, own.mean_log_slope(std::iter::empty()))
        });
        let codes = source.codes.chunks_exact(rows).map(<[i16]>::to_vec);
        let categories = codes.zip(source.levels.iter().copied()).collect();
        Self {
            numbers,
            categories,
            experiments: experiments.clone(),
            rows,
            weight,
            penalty,
            remembered: Mutex::default(),
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The best BIC of the family under the models that apply, and that the rows can bear.
    pub fn value(&self, child: usize, parents: &[usize]) -> Option<f64> {
        if parents.iter().chain([&child]).all(|&member| member < self.numbers.len()) {
            return None;
        }
        let remembered = || self.remembered.lock().expect("no holder panics");
        let key = family_key(child, parents);
        if let Some(&value) = remembered().get(&key) {
            return value;
        }
        let value =
            self.by_cell(child, parents).into_iter().chain(self.logistic(child, parents)).reduce(f64::max);
        let mut remembered = remembered();
        if remembered.len() >= MOST_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(key, value);
        value
    }

    fn logistic(&self, child: usize, parents: &[usize]) -> Option<f64> {
        let category = |variable: usize| Some(&self.categories[variable.checked_sub(self.numbers.len())?]);
        let (codes, levels) = category(child)?;
        let width: usize =
            parents.iter().map(|&parent| category(parent).map_or(1, |(_, levels)| levels - 1)).sum();
        let set = self.experiments.rows_of(child);
        let (rows, parameters) =
            ((self.rows - set.len()) as f64 * self.weight, ((width + 1) * (levels - 1)) as f64);
        if !(1..=MOST_SLOPES).contains(&(width * (levels - 1))) || ROWS_PER_PARAMETER * parameters > rows {
            return None;
        }
        let indicator = |codes: &[i16], level: usize| indicator(set, codes, level as i16);
        let mut columns: Vec<Vec<f64>> = Vec::new();
        for &parent in parents {
            match category(parent) {
                Some((codes, levels)) => columns.extend((1..*levels).map(|level| indicator(codes, level))),
                None => columns.push(without(set, &self.numbers[parent].0, |value| value)),
            }
        }
        let indicators: Vec<Vec<f64>> = (0..*levels).map(|level| indicator(codes, level)).collect();
        let likelihood = logistic::likelihood(&columns, &indicators)?;
        Some(self.weight * likelihood - self.penalty * parameters * rows.ln() / 2.0)
    }

    fn by_cell(&self, child: usize, parents: &[usize]) -> Option<f64> {
        let first = self.numbers.len();
        let (numbers, categories) = parents.split_at(parents.partition_point(|&parent| parent < first));
        let levels = |variable: usize| self.categories[variable - first].1;
        if categories.is_empty() || child >= first && !numbers.is_empty() {
            return None;
        }
        let set = self.experiments.rows_of(child);
        let rows = (self.rows - set.len()) as f64 * self.weight;
        let cells = categories.iter().try_fold(1usize, |cells, &parent| cells.checked_mul(levels(parent)))?;
        let each = if child < first { numbers.len() + 2 } else { levels(child) - 1 };
        let parameters = cells as f64 * each.max(1) as f64;
        if ROWS_PER_PARAMETER * parameters > rows {
            return None;
        }
        let mut keys = vec![0; self.rows];
        for (codes, levels) in categories.iter().map(|parent| &self.categories[parent - first]) {
            keys.iter_mut().zip(codes).for_each(|(key, &code)| *key = *key * levels + code as usize);
        }
        // Experiments go to a last cell that is not read.
        set.iter().for_each(|&row| keys[row] = cells);
        let likelihood = if child < first {
            self.regressions(child, numbers, &keys, cells)?
        } else {
            self.frequencies(child - first, &keys, cells)
        };
        Some(self.weight * likelihood - self.penalty * parameters * rows.ln() / 2.0)
    }

    fn frequencies(&self, category: usize, keys: &[usize], cells: usize) -> f64 {
        let (codes, levels) = &self.categories[category];
        let mut counts = vec![0u32; (cells + 1) * levels];
        keys.iter().zip(codes).for_each(|(key, &code)| counts[key * levels + code as usize] += 1);
        let term = |count: u32| f64::from(count) * f64::from(count.max(1)).ln();
        let fit = |cell: &[u32]| cell.iter().copied().map(term).sum::<f64>() - term(cell.iter().sum());
        counts.chunks_exact(*levels).take(cells).map(fit).sum()
    }

    fn regressions(&self, child: usize, parents: &[usize], keys: &[usize], cells: usize) -> Option<f64> {
        let mut starts = vec![0; cells + 2];
        keys.iter().for_each(|key| starts[key + 1] += 1);
        // A thin cell rules the model out, and is the usual outcome with many cells.
        let least = ROWS_PER_PARAMETER * (parents.len() + 2) as f64;
        if starts[1..=cells].iter().any(|&count| count > 0 && (count as f64) < least) {
            return None;
        }
        (0..=cells).for_each(|cell| starts[cell + 1] += starts[cell]);
        let (mut by_cell, mut next) = (vec![0; self.rows], starts.clone());
        for (row, &key) in keys.iter().enumerate() {
            by_cell[next[key]] = row;
            next[key] += 1;
        }
        let columns: Vec<&[f64]> =
            parents.iter().chain([&child]).map(|&member| &self.numbers[member].0[..]).collect();
        let (mut gathered, mut products) = (Vec::new(), Vec::new());
        let fit = |rows: &[usize]| {
            let variance = unexplained(&columns, rows, &mut gathered, &mut products) / rows.len() as f64;
            // A cell in which the child is constant has no density to speak of.
            (variance > LEAST_VARIANCE)
                .then(|| rows.len() as f64 * (self.numbers[child].1 - ((TAU * variance).ln() + 1.0) / 2.0))
        };
        let rows_of = |cell: usize| &by_cell[starts[cell]..starts[cell + 1]];
        (0..cells).map(rows_of).filter(|rows| !rows.is_empty()).map(fit).sum()
    }
}

/// The sum of squares that an intercept and the other columns leave of the last, on these rows.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn unexplained(columns: &[&[f64]], rows: &[usize], gathered: &mut Vec<f64>, products: &mut Vec<f64>) -> f64 {
    let size = columns.len() + 1;
    products.clear();
    products.resize(size * size, 0.0);
    products[0] = rows.len() as f64;
    for rows in rows.chunks(GATHERED_ROWS) {
        gathered.clear();
        for column in columns {
            gathered.extend(rows.iter().map(|&row| column[row]));
        }
        for (i, first) in (1..).zip(gathered.chunks_exact(rows.len())) {
            products[i] += sum(first);
            for (j, second) in (i..).zip(gathered.chunks_exact(rows.len()).skip(i - 1)) {
                products[i * size + j] += dot(first, second);
            }
        }
    }
    eliminate(products, size, 1e-10 * rows.len() as f64);
    products[size * size - 1]
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw", "x86_64+avx2"))]
fn indicator(omitted: &[usize], codes: &[i16], level: i16) -> Vec<f64> {
    without(omitted, codes, |code| f64::from_bits(u64::from(code == level).wrapping_neg() & 1f64.to_bits()))
}

/// A column as numbers, without the ascending rows `omitted`.
#[inline(always)]
fn without<T: Copy>(omitted: &[usize], column: &[T], number: impl Fn(T) -> f64) -> Vec<f64> {
    let (mut kept, mut start) = (vec![0.0; column.len() - omitted.len()], 0);
    for (skipped, &end) in omitted.iter().chain([&column.len()]).enumerate() {
        for (to, &value) in kept[start - skipped..].iter_mut().zip(&column[start..end]) {
            *to = number(value);
        }
        start = end + 1;
    }
    kept
}
