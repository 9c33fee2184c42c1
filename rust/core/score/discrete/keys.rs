//! Counting large tables by passes over the rows, in memory that follows the rows and not the table.

use multiversion::multiversion;
use rustc_hash::FxHashMap;

use super::categories::Categories;
use super::observational::Observational;

/// For each row, a number below `size` that stands for its levels in some columns.
#[derive(Default)]
pub struct Keys {
    keys: Vec<u32>,
    size: usize,
    /// All zero between calls.
    tally: Vec<u32>,
    seen: FxHashMap<u64, u32>,
}

impl Keys {
    pub fn set(&mut self, table: &Categories, columns: &[usize]) {
        self.keys.clear();
        self.keys.resize(table.rows(), 0);
        self.size = 1;
        columns.iter().for_each(|&column| self.extend(table, column));
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Whether [`Self::extend`] by this many levels makes each key `key * levels + level`.
    pub fn has_room(&self, levels: usize) -> bool {
        self.size * levels <= (4 * self.keys.len()).clamp(1 << 18, u32::MAX as usize)
    }

    pub fn extend(&mut self, table: &Categories, column: usize) {
        let (levels, codes) = (table.levels(column), table.codes(column));
        if !self.has_room(levels) {
            self.renumber();
        }
        if self.has_room(levels) {
            append_digit(&mut self.keys, levels as u32, codes);
            self.size *= levels;
            return;
        }
        self.seen.clear();
        for (key, &code) in self.keys.iter_mut().zip(codes) {
            let next = self.seen.len() as u32;
            *key = *self.seen.entry(u64::from(*key) << 16 | u64::from(code)).or_insert(next);
        }
        self.size = self.seen.len();
    }

    /// Closes the gaps between the keys in use.
    pub fn renumber(&mut self) {
        let numbers = grown(&mut self.tally, self.size);
        let mut used = Vec::new();
        for key in &mut self.keys {
            let number = &mut numbers[*key as usize];
            if *number == 0 {
                used.push(*key);
                *number = used.len() as u32;
            }
            *key = *number - 1;
        }
        used.iter().for_each(|&key| numbers[key as usize] = 0);
        self.size = used.len();
    }

    /// Adds the number of kept rows with each key to `counts`.
    pub fn count(&self, kept: &Observational, counts: &mut [u32]) {
        count(&self.keys, kept, counts);
    }

    /// The sum of `term` over the counts of the keys in use; `term(0)` must be 0.
    pub fn sum(&mut self, kept: &Observational, term: impl Fn(u32) -> f64) -> f64 {
        let tally = grown(&mut self.tally, self.size);
        count(&self.keys, kept, tally);
        self.keys.iter().map(|&key| term(std::mem::take(&mut tally[key as usize]))).sum()
    }

    /// Lists the kept rows by key, given the keys' `counts`, which it uses up.
    pub fn sort_rows(&self, kept: &Observational, counts: &mut [u32], rows: &mut Vec<u32>) {
        let mut start = 0;
        counts.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        rows.resize(kept.rows, 0);
        let rows = &mut rows[..];
        let mut from = 0;
        for gap in kept.left_out.iter().map(|&row| row as usize).chain([self.keys.len()]) {
            for (row, &key) in (from as u32..).zip(&self.keys[from..gap]) {
                let place = &mut counts[key as usize];
                rows[*place as usize] = row;
                *place += 1;
            }
            from = gap + 1;
        }
    }
}

fn count(keys: &[u32], kept: &Observational, counts: &mut [u32]) {
    keys.iter().for_each(|&key| counts[key as usize] += 1);
    kept.left_out.iter().for_each(|&row| counts[keys[row as usize] as usize] -= 1);
}

fn grown(zeros: &mut Vec<u32>, size: usize) -> &mut [u32] {
    zeros.resize(size.max(zeros.len()), 0);
    zeros
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn append_digit(keys: &mut [u32], levels: u32, codes: &[u16]) {
    keys.iter_mut().zip(codes).for_each(|(key, &code)| *key = *key * levels + u32::from(code));
}
