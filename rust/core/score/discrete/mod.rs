//! Scores of tables of categories: K2, BDeu and its growing variant, BIC and qNML.

mod bits;
mod candidates;
mod categories;
mod criterion;
mod keys;
mod log_gamma;
mod observational;
mod popcount;
mod regret;

pub use categories::Categories;
pub use criterion::Criterion;

use self::criterion::Size;
use self::keys::Keys;
use self::log_gamma::LogGammaTables;
use self::observational::Observational;
use self::popcount::Split;
use super::experiments::Experiments;
use super::{Candidate, FamilyModel, Penalties, Score, Scorer};
use crate::graph::Dag;
use crate::model::Form;

pub struct Discrete {
    table: Categories,
    criterion: Criterion,
    all: Observational,
    /// By child, for those that experiments set.
    observed: Vec<Option<Observational>>,
    per_edge: f64,
    /// By child, what its table without parents pays for its parameters.
    evaded: Vec<f64>,
    /// What one popcount of a block costs, in rows of a counting pass.
    popcount_cost: f64,
}

impl Discrete {
    pub fn new(
        table: Categories,
        experiments: &Experiments,
        criterion: Criterion,
        penalties: Penalties,
    ) -> Self {
        let penalty = if criterion == Criterion::Bic { penalties.penalty } else { 1.0 };
        let all = Observational::new(&table, &[], penalty);
        let set = (0..table.columns()).map(|child| experiments.rows_of(child));
        let observed =
            set.map(|rows| (!rows.is_empty()).then(|| Observational::new(&table, rows, penalty))).collect();
        let popcount_cost = if bits::has_vector_popcount() { 3.0 } else { 12.0 };
        let mut score = Self {
            table,
            criterion,
            all,
            observed,
            per_edge: penalties.per_edge,
            evaded: Vec::new(),
            popcount_cost,
        };
        if criterion != Criterion::Bic {
            let mut counter = Counter::new(&score);
            score.evaded = (0..score.nodes()).map(|child| counter.price_of_parameters(child)).collect();
        }
        score
    }

    fn kept(&self, child: usize) -> &Observational {
        self.observed[child].as_ref().unwrap_or(&self.all)
    }

    fn size(&self, child: usize, parents: &[usize]) -> Size {
        let alone = Size {
            configurations: 1.0,
            levels: self.table.levels(child) as f64,
            rows: self.kept(child).rows as f64,
        };
        parents.iter().fold(alone, |size, &parent| size.times(self.table.levels(parent)))
    }

    /// All that a family is charged, whatever its counts.
    fn charge(&self, child: usize, size: Size, parents: usize) -> f64 {
        self.criterion.complexity(size, self.kept(child))
            + self.per_edge * parents as f64
            + self.surcharge(child, size, parents)
    }

    /// A table with more cells than rows can give each row a line of its own. It then predicts as a uniform
    /// guess does and pays for no parameter, which beats the honest table of a child that has no parents.
    /// So in a search it pays what that table does.
    fn surcharge(&self, child: usize, size: Size, parents: usize) -> f64 {
        let Some(&evaded) = self.evaded.get(child).filter(|_| parents > 0 && size.cells() > size.rows) else {
            return 0.0;
        };
        if self.criterion != Criterion::Qnml {
            return evaded;
        }
        // A quotient of two codes is none itself, and this one can beat even a uniform guess.
        let uniform = size.cells().min(size.rows * size.levels.ln());
        evaded + (uniform - self.criterion.complexity(size, self.kept(child))).max(0.0)
    }

    /// Whether scanning a table of this size costs no more than a few passes over the rows.
    fn is_dense(&self, size: Size) -> bool {
        size.cells() <= (2 * self.table.rows()).clamp(64, u32::MAX as usize) as f64
    }

    fn suits_popcount(&self, child: usize, parents: &[usize], size: Size) -> bool {
        let popcounts = (size.cells() + 2.0 * size.configurations) * self.table.blocks.len() as f64;
        popcounts * self.popcount_cost <= self.table.rows() as f64
            && parents.iter().chain([&child]).all(|&member| self.table.indicators(member).is_some())
    }
}

impl Score for Discrete {
    fn nodes(&self) -> usize {
        self.table.columns()
    }

    fn edge_price(&self) -> f64 {
        self.all.per_parameter + self.per_edge
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Counter::new(self))
    }

    /// By the criterion's own formula.
    fn total(&self, dag: &Dag) -> f64 {
        let mut counter = Counter::new(self);
        let family = |child: usize| {
            let parents = dag.parents(child);
            counter.family(child, parents) + self.surcharge(child, self.size(child, parents), parents.len())
        };
        (0..dag.nodes()).map(family).sum()
    }
}

impl FamilyModel for Discrete {
    fn form(&self, _child: usize, parents: &[usize]) -> Form {
        Form::table(parents)
    }
}

struct Counter<'a> {
    score: &'a Discrete,
    tables: LogGammaTables,
    split: Split,
    keys: Keys,
    /// The last family's table, in which the child's level varies fastest.
    counts: Vec<u32>,
    scan: candidates::Scan,
}

impl<'a> Counter<'a> {
    fn new(score: &'a Discrete) -> Self {
        let (tables, split, keys, counts, scan) = Default::default();
        Self { score, tables, split, keys, counts, scan }
    }

    /// How far a child's score without parents lies below its greatest likelihood.
    fn price_of_parameters(&mut self, child: usize) -> f64 {
        let alone = self.family(child, &[]);
        self.keys.set(&self.score.table, &[]);
        self.count_by_keys(child);
        let rows = self.score.kept(child).rows as f64;
        let seen = self.counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count));
        seen.map(|count| count * libm::log(count / rows)).sum::<f64>() - alone
    }

    /// The places of the log-gamma tables for a cell and for a configuration.
    fn tables_of(&mut self, size: Size) -> [usize; 2] {
        self.score.criterion.shapes(size).map(|shape| self.tables.place(shape, self.score.table.rows()))
    }

    fn count_by_popcount(&mut self, child: usize, parents: &[usize], size: Size) {
        self.counts.clear();
        self.counts.resize(size.cells() as usize, 0);
        let (table, kept) = (&self.score.table, self.score.kept(child));
        popcount::count_family(table, kept, child, parents, &mut self.split, &mut self.counts);
    }

    /// The keys must be those of the parents, with room for the child.
    fn count_by_keys(&mut self, child: usize) {
        self.keys.extend(&self.score.table, child);
        self.counts.clear();
        self.counts.resize(self.keys.size(), 0);
        self.keys.count(self.score.kept(child), &mut self.counts);
    }

    /// The score of `self.counts`, before penalties.
    fn fit(&mut self, size: Size) -> f64 {
        let [cell, configuration] = self.tables_of(size).map(|place| &self.tables[place]);
        let line_fit = |line: &[u32]| {
            line.iter().map(|&count| cell.at(count)).sum::<f64>() - configuration.at(line.iter().sum())
        };
        self.counts.chunks_exact(size.levels as usize).map(line_fit).sum()
    }

    fn sparse_fit(&mut self, child: usize, parents: &[usize], size: Size) -> f64 {
        let [cell, configuration] = self.tables_of(size).map(|place| &self.tables[place]);
        self.keys.set(&self.score.table, parents);
        let configurations = self.keys.sum(self.score.kept(child), |count| configuration.at(count));
        self.keys.extend(&self.score.table, child);
        self.keys.sum(self.score.kept(child), |count| cell.at(count)) - configurations
    }
}

impl Scorer for Counter<'_> {
    fn family(&mut self, child: usize, parents: &[usize]) -> f64 {
        self.tables.trim();
        let size = self.score.size(child, parents);
        let fit = if !self.score.is_dense(size) {
            self.sparse_fit(child, parents, size)
        } else if self.score.suits_popcount(child, parents, size) {
            self.count_by_popcount(child, parents, size);
            self.fit(size)
        } else {
            self.keys.set(&self.score.table, parents);
            self.count_by_keys(child);
            self.fit(size)
        };
        fit - self.score.charge(child, size, parents.len())
    }

    fn candidates(&mut self, child: usize, parents: &[usize], out: &mut Vec<Candidate>) {
        self.tables.trim();
        self.find_candidates(child, parents, out);
    }
}
