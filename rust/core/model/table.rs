//! A table of probabilities, with a line for each configuration of the parents that was seen.

use std::collections::BTreeMap;

use crate::data::Dataset;

/// How many rows the child's own frequencies count for in each line, so that no value is impossible.
const PRIOR_ROWS: f64 = 0.5;

#[derive(Clone, Debug)]
pub struct ProbabilityTable {
    /// By the bits of the parents' values.
    pub lines: BTreeMap<Vec<u64>, Vec<f64>>,
    /// For any other configuration.
    pub marginal: Vec<f64>,
}

impl ProbabilityTable {
    pub(super) fn fit(
        parents: &[usize],
        levels: &[usize],
        count: usize,
        data: &Dataset,
        rows: &[usize],
    ) -> Self {
        let (mut lines, mut marginal) = (BTreeMap::new(), vec![0.0; count]);
        for (&row, &level) in rows.iter().zip(levels) {
            lines.entry(configuration(parents, data, row)).or_insert_with(|| vec![0.0; count])[level] += 1.0;
            marginal[level] += (rows.len() as f64).recip();
        }
        for line in lines.values_mut() {
            let total = line.iter().sum::<f64>() + PRIOR_ROWS;
            line.iter_mut()
                .zip(&marginal)
                .for_each(|(cell, share)| *cell = (*cell + PRIOR_ROWS * share) / total);
        }
        Self { lines, marginal }
    }

    pub(super) fn probabilities(&self, parents: &[usize], data: &Dataset, rows: &[usize]) -> Vec<Vec<f64>> {
        let line =
            |&row: &usize| self.lines.get(&configuration(parents, data, row)).unwrap_or(&self.marginal);
        let lines: Vec<&Vec<f64>> = rows.iter().map(line).collect();
        (0..self.marginal.len()).map(|level| lines.iter().map(|line| line[level]).collect()).collect()
    }
}

fn configuration(parents: &[usize], data: &Dataset, row: usize) -> Vec<u64> {
    // Adding zero turns a negative zero into the positive one.
    parents.iter().map(|&parent| (data.get(row, parent) + 0.0).to_bits()).collect()
}
