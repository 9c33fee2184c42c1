//! The default score: each family takes the plainest model that describes it.
//!
//! A child is regressed on a line in each parent, and on whichever curves, levels and products pay for
//! themselves. A long-tailed child may be modelled on a robust scale. Few-valued parents of a few-valued child
//! may act through a table of probabilities instead. All regressions read one Gram matrix.

mod counts;
mod design;
mod fit;
mod regression;
mod response;
mod scorer;
mod screen;
mod signals;

use std::sync::Arc;

pub use self::counts::Counts;
use self::design::{Design, Products, extend};
use self::response::Child;
use self::scorer::LocalScorer;
use super::experiments::Experiments;
use super::{FamilyModel, Linear, Penalties, Score, Scorer};
use crate::basis::Basis;
use crate::data::Moments;
use crate::independence::log_two_tails;
use crate::model::Form;
use crate::run::Run;

/// With fewer rows, BIC's penalty would let chance correlations through, so it stays as it is here.
pub const AMPLE_ROWS: f64 = 200.0;
/// The rows that a typical regression uses up, by Bartlett's correction of the likelihood ratio.
const SPENT_ROWS: f64 = 4.5;
/// The chance of any false edge among independent columns, as long as that leaves each pair [`PAIR_LEVEL`].
const TABLE_LEVEL: f64 = 0.02;
const PAIR_LEVEL: f64 = 0.001;
/// How many remembered answers take as long as one regression beyond straight lines.
const FAMILY_COST: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// The Gaussian BIC of straight lines, for a table with experiments.
    Straight,
    /// The same with noise of variance 1, as in [`Linear::least_squares`].
    LeastSquares,
    Flexible,
}

/// What a column and an edge cost in a table of some length.
#[derive(Clone, Copy, Debug)]
pub struct Prices {
    pub column: f64,
    pub per_edge: f64,
    penalty: f64,
}

impl Prices {
    pub fn textbook(Penalties { penalty, per_edge }: Penalties, rows: f64) -> Self {
        Self { column: penalty * rows.ln() / 2.0, per_edge, penalty }
    }

    /// As [`Self::textbook`], but a false edge is no likelier in a short table than in one of ample rows.
    pub fn guarded(penalties: Penalties, rows: f64, nodes: usize) -> Self {
        let (short, prices) = (rows.min(AMPLE_ROWS), Self::textbook(penalties, rows.max(AMPLE_ROWS)));
        let inflation = short / (short - SPENT_ROWS).max(1.0) * (AMPLE_ROWS - SPENT_ROWS) / AMPLE_ROWS;
        // A few columns make the sparsity prior weak, so it is raised until it holds the level.
        let level = (TABLE_LEVEL / (nodes * nodes.saturating_sub(1) / 2) as f64).max(PAIR_LEVEL).ln();
        let usual = Self::textbook(Penalties::standard(nodes), rows.max(AMPLE_ROWS));
        let mut raises = (0..100).map(|step| 1.0 + f64::from(step) / 100.0);
        let holds =
            |raise: &f64| log_two_tails((2.0 * (usual.column + raise * usual.per_edge)).sqrt()) <= level;
        let per_edge = inflation * prices.per_edge * raises.find(holds).unwrap_or(1.0);
        Self { column: inflation * prices.column, per_edge, ..prices }
    }

    /// Of a parent that enters by one line.
    pub fn edge(&self) -> f64 {
        self.column + self.per_edge
    }

    /// Of picking one variable among all, for a test that only screens. Few columns do not make it lenient.
    fn per_choice(&self) -> f64 {
        self.per_edge.max(3.0)
    }

    fn parameter(&self, rows: f64) -> f64 {
        self.penalty * rows.ln() / 2.0
    }

    /// A column's price for a child that counts only `kept` of the table's `rows`.
    fn column_among(&self, kept: usize, rows: usize) -> f64 {
        self.column + self.parameter(kept.max(1) as f64) - self.parameter(rows as f64)
    }

    /// The penalties under which BIC charges these prices.
    pub fn as_penalties(&self, rows: f64) -> Penalties {
        Penalties { penalty: self.penalty, per_edge: self.edge() - self.parameter(rows) }
    }
}

/// Why there is no score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Interrupted,
    /// It would take this many bytes.
    TooLarge(usize),
}

pub struct Local {
    nodes: usize,
    prices: Prices,
    /// What an edge costs within a table of probabilities, whose marginal likelihood needs no guard.
    per_table_edge: f64,
    is_nominal: Vec<bool>,
    /// For each child, pairs of parents that may pay only together.
    joint: Vec<Vec<[usize; 2]>>,
    counts: Option<Counts>,
    /// `None` if every variable is nominal.
    regressions: Option<Regressions>,
}

struct Regressions {
    linear: Linear,
    design: Design,
    products: Products,
    /// `None` for a child that straight lines serve.
    children: Vec<Option<Child>>,
    curved: usize,
}

/// All that a local score is made from, but the table.
#[derive(Clone, Copy)]
pub struct Settings {
    pub model: Model,
    pub penalties: Penalties,
    pub guards_short_tables: bool,
    /// In bytes.
    pub room: f64,
}

impl Local {
    /// `moments` are those of the numbers.
    pub fn new(basis: Basis, moments: &Arc<Moments>, settings: Settings, run: &Run) -> Result<Self, Refusal> {
        let (data, Settings { model, penalties, .. }) = (basis.data, settings);
        let (nodes, rows, is_flexible) = (data.variables(), data.rows() as f64, model == Model::Flexible);
        let prices = if settings.guards_short_tables {
            Prices::guarded(penalties, rows, nodes)
        } else {
            Prices::textbook(penalties, rows)
        };
        let is_nominal: Vec<bool> = (0..nodes).map(|v| is_flexible && basis.is_nominal(v)).collect();
        let few: Vec<usize> = (0..nodes).filter(|&v| is_flexible && basis.few_values(v).is_some()).collect();
        let counts = match few.len() > 1 || few.len() == nodes {
            true => Some(Counts::new(basis, few, None, run).ok_or(Refusal::Interrupted)?),
            false => None,
        };
        let per_table_edge = penalties.per_edge;
        let mut score =
            Self { nodes, prices, per_table_edge, is_nominal, joint: Vec::new(), counts, regressions: None };
        let lines = match score.is_nominal.contains(&false) {
            true => {
                run.map_in_batches(0..nodes, |variable| _ = basis.of(variable));
                Some(extend(moments, &Design::straight(basis).terms, data, run))
            }
            false => None,
        };
        if let (Some(lines), Some(counts)) = (&lines, &score.counts) {
            let is_nominal = |variable: usize| {
                score.is_nominal[variable] || counts.has_no_order(variable, lines, prices.column)
            };
            score.is_nominal = run.map_in_batches(0..nodes, is_nominal);
        }
        let needs = match is_flexible && !run.is_interrupted() {
            true => screen::screen(basis, lines.as_deref(), prices, run),
            false => vec![Default::default(); nodes],
        };
        if run.is_interrupted() {
            return Err(Refusal::Interrupted);
        }
        let pair = |product: &crate::basis::Term| [product.0[0].0, product.0[1].0];
        score.joint = needs.iter().map(|needs| needs.products.iter().map(pair).collect()).collect();
        if let Some(lines) = lines {
            score.regressions = Some(score.regressions(basis, lines, &needs, settings, run)?);
        }
        if run.is_interrupted() { Err(Refusal::Interrupted) } else { Ok(score) }
    }

    fn regressions(
        &self,
        basis: Basis,
        mut lines: Arc<Moments>,
        needs: &[screen::Needs],
        Settings { model, room, .. }: Settings,
        run: &Run,
    ) -> Result<Regressions, Refusal> {
        let data = basis.data;
        let experiments = Experiments::new(data.targets, self.nodes);
        let design =
            if model == Model::Flexible { Design::new(basis, needs) } else { Design::straight(basis) };
        let needs_matrix = design.terms.len() > self.nodes || !data.targets.is_empty();
        if needs_matrix && design.bytes(&experiments) as f64 > room {
            return Err(Refusal::TooLarge(design.bytes(&experiments)));
        }
        let penalties = self.prices.as_penalties(lines.rows());
        let make = if model == Model::LeastSquares { Linear::least_squares } else { Linear::bic };
        let linear = make(lines.clone(), penalties);
        if needs_matrix && !data.imputed.is_empty() {
            // Expected products would not agree with those of the drawn cells, which the other columns have.
            let numbers = Moments::of(&data.numbers, lines.means(), lines.deviations(), run);
            lines = Arc::new(numbers);
        }
        let moments = extend(&lines, &design.terms, data, run);
        let products = Products::new(moments, &design.terms, data, &experiments, run);
        let is_straight = |child: usize| {
            needs[child].are_none()
                && experiments.rows_of(child).is_empty()
                && data.levels_of(child).is_none_or(|levels| levels <= 2)
                && self.counts.as_ref().is_none_or(|counts| counts.places[child].is_none())
        };
        let children = run.map_in_batches(0..self.nodes, |child| {
            (!is_straight(child)).then(|| Child::new(child, basis, &design, &products, model, self.prices))
        });
        let curved = needs.iter().filter(|needs| !needs.are_none()).count();
        Ok(Regressions { linear, design, products, children, curved })
    }

    /// How many children showed a need for more than straight lines. `None` if every variable is nominal.
    pub fn curved_children(&self) -> Option<usize> {
        Some(self.regressions.as_ref()?.curved)
    }

    /// How many children the linear score does not serve.
    fn flexible_children(&self) -> Option<usize> {
        Some(self.regressions.as_ref()?.children.iter().flatten().count())
    }
}

impl Score for Local {
    fn nodes(&self) -> usize {
        self.nodes
    }

    fn edge_price(&self) -> f64 {
        match (&self.regressions, &self.counts) {
            (None, Some(counts)) => counts.score.edge_price() + self.per_table_edge,
            _ => self.prices.edge(),
        }
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        match &self.regressions {
            Some(regressions) if self.flexible_children() == Some(0) => regressions.linear.scorer(),
            _ => Box::new(LocalScorer::new(self)),
        }
    }

    fn max_parents(&self) -> usize {
        self.regressions.as_ref().map_or(usize::MAX, |regressions| regressions.linear.max_parents())
    }

    fn family_cost(&self) -> u64 {
        (FAMILY_COST * self.flexible_children().unwrap_or(0) / self.nodes) as u64
    }

    fn moments(&self) -> Option<&Moments> {
        self.regressions.as_ref()?.linear.moments()
    }

    fn joint_parents(&self, child: usize) -> &[[usize; 2]] {
        &self.joint[child]
    }
}

impl FamilyModel for Local {
    fn form(&self, child: usize, parents: &[usize]) -> Form {
        LocalScorer::new(self).form(child, parents)
    }

    fn is_symmetric(&self, members: &[usize]) -> bool {
        let is_straight =
            |&member: &usize| self.regressions.as_ref().is_none_or(|all| all.children[member].is_none());
        members.iter().all(is_straight) || members.iter().all(|&member| self.is_nominal[member])
    }
}
