//! A table as blocks of columns, one block for each variable.

use std::ops::Range;

use crate::basis::{Expansion, Feature, Scale};
use crate::data::Dataset;
use crate::run::Run;

pub struct Design {
    /// Each column's variable, and what it makes of it.
    pub(super) columns: Vec<(usize, Feature)>,
    /// Each variable's columns as a parent. After those come single columns that only serve as responses.
    pub(super) blocks: Vec<Range<usize>>,
    /// For each number, the column that holds it on each of its scales.
    pub(super) scales: Vec<Vec<(usize, Scale)>>,
}

impl Design {
    /// A number gets up to `width` columns. With 1 it stays as it is, and every relation is straight.
    pub fn new(source: &Dataset, width: usize, run: &Run) -> Self {
        let described = run.map(0..source.variables(), |variable| {
            if run.is_interrupted() {
                return Default::default();
            }
            let Expansion { features, scales } = Expansion::new(source, variable, width);
            (features, scales)
        });
        let mut design = Self { columns: Vec::new(), blocks: Vec::new(), scales: Vec::new() };
        for (variable, (features, _)) in described.iter().enumerate() {
            design.push(variable, features);
        }
        for (variable, (_, scales)) in described.iter().enumerate().take(source.numbers.columns()) {
            let places = scales.iter().enumerate().map(|(index, &scale)| match index {
                0 => (design.blocks[variable].start, scale),
                _ => (design.push(variable, &[Feature::Scaled(scale)]), scale),
            });
            let places = places.collect();
            design.scales.push(places);
        }
        design
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    fn push(&mut self, variable: usize, features: &[Feature]) -> usize {
        let start = self.columns.len();
        self.columns.extend(features.iter().map(|feature| (variable, feature.clone())));
        self.blocks.push(start..self.columns.len());
        start
    }
}
