//! Scores in which each variable is a block of columns: splines for a number, indicators for a category.
//!
//! The rows are reduced once to the Gram matrix of all the blocks, and every family is a regression on it.

mod cells;
mod design;
mod logistic;
mod look;
mod products;
mod regression;
mod response;
mod scorer;

use std::ops::Range;

pub use look::{Bend, find_bend};

use self::cells::Cells;
use self::design::Design;
use self::products::Products;
use self::response::{Child, Response};
use super::experiments::Experiments;
use super::{FamilyModel, Penalties, Score, Scorer};
use crate::basis::{Scale, Term};
use crate::data::Dataset;
use crate::model::Form;
use crate::run::Run;

/// A family with categories passes over the rows, and so many count as one request to the store.
const ROWS_PER_REQUEST: u64 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// The Gaussian BIC, with each number as it is.
    Straight,
    /// The same with noise of variance 1, as in [`Linear::least_squares`](super::Linear::least_squares).
    LeastSquares,
    /// Numbers enter as curves of up to this many columns.
    Curved(usize),
}

/// A block score whose size is known, before the pass over the rows that takes the memory.
pub struct Plan<'a> {
    source: &'a Dataset<'a>,
    experiments: &'a Experiments,
    model: Model,
    design: Design,
}

impl<'a> Plan<'a> {
    pub fn new(source: &'a Dataset, experiments: &'a Experiments, model: Model, run: &Run) -> Self {
        let width = if let Model::Curved(width) = model { width } else { 1 };
        Self { source, experiments, model, design: Design::new(source, width, run) }
    }

    pub fn bytes(&self) -> usize {
        let copied =
            if self.source.levels.is_empty() { 0 } else { self.source.rows() * self.source.variables() };
        Products::bytes(&self.design, self.experiments) + copied * size_of::<f64>()
    }

    /// `rows` is the sample size, which is less than the table's where cells were filled in.
    pub fn build(self, rows: f64, penalties: Penalties, run: &Run) -> Blocks {
        let Self { source, experiments, model, design } = self;
        let products = Products::new(source, &design, experiments, run);
        let (weight, penalty) = (rows / source.rows() as f64, penalties.penalty);
        let children = run.map(0..source.variables(), |variable| {
            if run.is_interrupted() || design.blocks[variable].is_empty() {
                return Default::default();
            }
            let child = Child { variable, omitted: experiments.rows_of(variable), weight, penalty };
            (Response::all(&child, source, &design, &products.spreads, model), products.diagonal(variable))
        });
        let (responses, diagonals) = children.into_iter().unzip();
        let (numbers, per_edge) = (source.numbers.columns(), penalties.per_edge);
        let edge_price = per_edge + penalty * rows.ln() / 2.0;
        let max_parents = (rows as usize).saturating_sub(2);
        let cells = (!source.levels.is_empty() && !run.is_interrupted())
            .then(|| Cells::new(source, &design, experiments, weight, penalty, run));
        Blocks {
            family_cost: if cells.is_some() { source.rows() as u64 / ROWS_PER_REQUEST } else { 0 },
            cells,
            products,
            diagonals,
            terms: design
                .columns
                .iter()
                .map(|(variable, feature)| Term::of(*variable, feature.clone()))
                .collect(),
            scales: design.scales,
            blocks: design.blocks,
            numbers,
            responses,
            per_edge,
            edge_price,
            max_parents,
        }
    }
}

pub struct Blocks {
    /// Only for tables with categories.
    cells: Option<Cells>,
    family_cost: u64,
    products: Products,
    diagonals: Vec<Option<Vec<f64>>>,
    blocks: Vec<Range<usize>>,
    terms: Vec<Term>,
    scales: Vec<Vec<(usize, Scale)>>,
    /// How many of the variables are numbers.
    numbers: usize,
    /// For each child. One that does not vary, or that experiments nearly always set, has none.
    responses: Vec<Vec<Response>>,
    per_edge: f64,
    edge_price: f64,
    max_parents: usize,
}

impl Score for Blocks {
    fn nodes(&self) -> usize {
        self.responses.len()
    }

    fn edge_price(&self) -> f64 {
        self.edge_price
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(scorer::BlockScorer::new(self))
    }

    fn max_parents(&self) -> usize {
        self.max_parents
    }

    fn family_cost(&self) -> u64 {
        self.family_cost
    }
}

impl FamilyModel for Blocks {
    fn form(&self, child: usize, parents: &[usize]) -> Form {
        let (response, columns) = scorer::BlockScorer::new(self).best_columns(child, parents);
        let terms = columns.iter().map(|&column| self.terms[column].clone()).collect();
        match self.scales.get(child) {
            Some(scales) => Form::Gaussian { scale: scales[response].1, terms },
            None if parents.iter().all(|&parent| parent >= self.numbers) => Form::Table,
            None => Form::Logistic { terms },
        }
    }
}
