//! Seeded tables of categories.

use std::collections::HashMap;

use dagstorm::graph::Dag;
use dagstorm::run::{Rng, Run};
use dagstorm::score::Penalties;
use dagstorm::score::discrete::{Categories, Criterion, Discrete};
use dagstorm::score::experiments::Experiments;
use rand::RngExt;

pub struct Sample {
    pub rows: usize,
    pub levels: Vec<usize>,
    pub codes: Vec<i16>,
    /// The node that an experiment set in each row, if there were any.
    pub targets: Vec<i64>,
}

impl Sample {
    /// Each configuration of a node's parents has a favourite level, which four rows in five take.
    pub fn draw(dag: &Dag, levels: Vec<usize>, rows: usize, rng: &mut Rng) -> Self {
        let mut codes = vec![0; rows * dag.nodes()];
        for child in dag.topological_order() {
            let mut favourites = HashMap::new();
            for row in 0..rows {
                let causes: Vec<i16> =
                    dag.parents(child).iter().map(|parent| codes[parent * rows + row]).collect();
                let favourite =
                    *favourites.entry(causes).or_insert_with(|| rng.random_range(0..levels[child]));
                let level = if rng.random_bool(0.8) { favourite } else { rng.random_range(0..levels[child]) };
                codes[child * rows + row] = level as i16;
            }
        }
        Self { rows, levels, codes, targets: Vec::new() }
    }

    pub fn column(&self, column: usize) -> &[i16] {
        &self.codes[column * self.rows..][..self.rows]
    }

    pub fn score(&self, criterion: Criterion, penalties: Penalties) -> Discrete {
        let table = Categories::new(&self.codes, &self.levels, &Run::new(0, 2)).unwrap();
        Discrete::new(table, &Experiments::new(&self.targets, self.levels.len()), criterion, penalties)
    }
}
