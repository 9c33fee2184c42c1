//! The rows that count for a child: all but those in which an experiment set it.

use std::sync::OnceLock;

use super::bits::{BLOCK, Mask};
use super::categories::Categories;
use super::regret::Regret;

pub struct Observational {
    pub rows: usize,
    /// The kept rows of each block.
    pub masks: Vec<Mask>,
    /// The other rows, in ascending order.
    pub left_out: Vec<u32>,
    /// BIC's charge for a parameter.
    pub per_parameter: f64,
    regret: OnceLock<Regret>,
}

impl Observational {
    pub fn new(table: &Categories, left_out: &[usize], penalty: f64) -> Self {
        let mut masks: Vec<Mask> =
            (0..table.rows()).step_by(BLOCK).map(|start| Mask::first(table.rows() - start)).collect();
        left_out.iter().for_each(|&row| masks[row / BLOCK].0[row % BLOCK / 64] &= !(1 << (row % 64)));
        let rows = table.rows() - left_out.len();
        let left_out = left_out.iter().map(|&row| row as u32).collect();
        Self {
            rows,
            masks,
            left_out,
            per_parameter: penalty * (rows.max(1) as f64).ln() / 2.0,
            regret: OnceLock::new(),
        }
    }

    pub fn regret(&self) -> &Regret {
        self.regret.get_or_init(|| Regret::new(self.rows as f64))
    }
}
