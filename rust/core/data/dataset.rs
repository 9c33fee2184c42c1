//! The rows of a table, borrowed.

use std::ops::Range;

use super::{Numbers, spread_rows};

/// The variables are the numbers and then the categories.
#[derive(Clone)]
pub struct Dataset<'a> {
    pub numbers: Numbers<'a>,
    /// The categories' codes, one column after another.
    pub codes: &'a [i16],
    pub levels: &'a [usize],
    /// Variable after variable, whether each cell was imputed. Empty if none was.
    pub imputed: &'a [bool],
    /// For each row, the variable that an experiment set, or -1. Empty without experiments.
    pub targets: &'a [i64],
}

impl<'a> Dataset<'a> {
    /// Complete, observational numbers.
    pub fn of_numbers(numbers: Numbers<'a>) -> Self {
        Self { numbers, codes: &[], levels: &[], imputed: &[], targets: &[] }
    }

    pub fn rows(&self) -> usize {
        self.numbers.rows()
    }

    pub fn variables(&self) -> usize {
        self.numbers.columns() + self.levels.len()
    }

    /// `None` for a number.
    pub fn levels_of(&self, variable: usize) -> Option<usize> {
        Some(self.levels[variable.checked_sub(self.numbers.columns())?])
    }

    pub fn codes_of(&self, variable: usize) -> Option<&'a [i16]> {
        let category = variable.checked_sub(self.numbers.columns())?;
        Some(&self.codes[category * self.rows()..][..self.rows()])
    }

    pub fn get(&self, row: usize, variable: usize) -> f64 {
        self.codes_of(variable).map_or_else(|| self.numbers.get(row, variable), |codes| codes[row].into())
    }

    pub fn read(&self, variable: usize, rows: Range<usize>, out: &mut [f64]) {
        match self.codes_of(variable) {
            Some(codes) => out.iter_mut().zip(&codes[rows]).for_each(|(to, &code)| *to = code.into()),
            None => self.numbers.read(variable, rows, out),
        }
    }

    pub fn gather(&self, variable: usize, rows: &[usize]) -> Vec<f64> {
        match self.codes_of(variable) {
            Some(codes) => rows.iter().map(|&row| codes[row].into()).collect(),
            None => self.numbers.gather(variable, rows),
        }
    }

    /// Whether each of a variable's cells was imputed, if any was.
    pub fn imputed_of(&self, variable: usize) -> Option<&'a [bool]> {
        let cells = self.imputed.get(variable * self.rows()..(variable + 1) * self.rows())?;
        cells.contains(&true).then_some(cells)
    }

    /// Up to `most` of the rows that count for the families of `children`: those in which no experiment set
    /// a child, and in which the children and the `others` were all observed.
    pub fn family_rows(&self, children: &[usize], others: &[usize], most: usize) -> Vec<usize> {
        let gaps: Vec<&[bool]> = children.iter().chain(others).filter_map(|&v| self.imputed_of(v)).collect();
        if gaps.is_empty() && self.targets.is_empty() {
            return spread_rows(self.rows(), most);
        }
        let is_set =
            |row: usize| self.targets.get(row).is_some_and(|&set| children.contains(&(set as usize)));
        let counts = |&row: &usize| !is_set(row) && !gaps.iter().any(|cells| cells[row]);
        let rows: Vec<usize> = (0..self.rows()).filter(counts).collect();
        spread_rows(rows.len(), most).into_iter().map(|place| rows[place]).collect()
    }
}
