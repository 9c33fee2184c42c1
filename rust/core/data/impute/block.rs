//! The missing numbers of one row.

use rand::RngExt;

use crate::run::Rng;

/// A row's missing cells are solved for together, this many at a time.
pub const BLOCK: usize = 48;

/// The normal distribution of some cells of a row, given all its others.
pub struct Block {
    /// The Cholesky factor of their precision, with reciprocals on its diagonal.
    factor: Vec<[f64; BLOCK + 1]>,
    inverse: Vec<[f64; BLOCK]>,
    /// Each term's place among the cells; `BLOCK`, a spare column, for the others.
    place_of: Vec<u8>,
}

impl Block {
    pub fn new(terms: usize) -> Self {
        let (factor, inverse) = (vec![[0.0; BLOCK + 1]; BLOCK], vec![[0.0; BLOCK]; BLOCK]);
        Self { factor, inverse, place_of: vec![BLOCK as u8; terms + 1] }
    }

    pub fn solve(
        &mut self,
        precision: &[Vec<(usize, f64)>],
        gaps: &[usize],
        cells: &mut [f64],
        rng: Option<&mut Rng>,
    ) {
        for (place, &gap) in gaps.iter().enumerate() {
            (self.place_of[gap], cells[gap]) = (place as u8, 0.0);
        }
        let mut solution = [0.0; BLOCK];
        for (i, &gap) in gaps.iter().enumerate() {
            let (above, rest) = self.factor.split_at_mut(i);
            let row = &mut rest[0];
            row[..=i].fill(0.0);
            let mut pull = 0.0;
            for &(term, weight) in &precision[gap] {
                row[usize::from(self.place_of[term])] = weight;
                pull -= weight * cells[term];
            }
            for (j, other) in above.iter().enumerate() {
                row[j] = (row[j] - dot(&row[..j], other)) * other[j];
            }
            row[i] = (row[i] - dot(&row[..i], row)).max(f64::EPSILON * row[i]).sqrt().recip();
            solution[i] = (pull - dot(&row[..i], &solution)) * row[i];
        }
        if let Some(rng) = rng {
            solution[..gaps.len()]
                .iter_mut()
                .for_each(|cell| *cell += rng.sample::<f64, _>(rand_distr::StandardNormal));
        }
        for (i, &gap) in gaps.iter().enumerate().rev() {
            let value = solution[i] * self.factor[i][i];
            solution[..i].iter_mut().zip(&self.factor[i]).for_each(|(cell, weight)| *cell -= weight * value);
            (self.place_of[gap], cells[gap]) = (BLOCK as u8, value);
        }
    }

    pub fn add_covariance(&mut self, gaps: &[usize], spread: &mut [f64], size: usize) {
        let count = gaps.len();
        for (j, &gap) in gaps.iter().enumerate() {
            // Column j of the factor's inverse.
            let column = &mut self.inverse[j];
            column[j] = self.factor[j][j];
            for i in j + 1..count {
                column[i] = -dot(&self.factor[i][j..i], &column[j..]) * self.factor[i][i];
            }
            for (other, &earlier) in self.inverse.iter().zip(&gaps[..=j]) {
                spread[gap * size + earlier] += dot(&self.inverse[j][j..count], &other[j..]);
            }
        }
    }
}

#[inline]
fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}
