//! Decomposable scores: a DAG's log-score is the sum over its families, and higher is better.
//!
//! Searches never call a score directly. They ask a [`Store`], which remembers and applies knowledge.

pub mod discrete;
pub mod experiments;
mod family;
mod linear;
pub mod local;
mod store;

pub use family::Family;
pub use linear::Linear;
pub use store::Store;

use crate::data::Moments;
use crate::graph::{Dag, Parents};
use crate::model::Form;

/// What an edge costs beyond the fit that it brings.
#[derive(Clone, Copy, Debug)]
pub struct Penalties {
    /// Multiplies BIC's (parameters / 2) ln(rows), in the scores that have that term.
    pub penalty: f64,
    /// The sparsity prior, charged for every edge under every score.
    pub per_edge: f64,
}

impl Penalties {
    /// BIC's own penalty, and a prior of ln(nodes) for each edge.
    pub fn standard(nodes: usize) -> Self {
        Self { penalty: 1.0, per_edge: (nodes as f64).ln() }
    }
}

/// A node whose addition to a family would raise its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub node: u32,
    pub gain: f32,
}

/// Parents in ascending order, with the family's score.
pub struct Choice {
    pub parents: Parents,
    pub score: f64,
}

/// The data and constants of a score, shared by all threads.
pub trait Score: Send + Sync {
    fn nodes(&self) -> usize;

    /// Roughly what the cheapest useless edge loses: the unit in which searches measure score changes.
    fn edge_price(&self) -> f64;

    /// One thread's working memory.
    fn scorer(&self) -> Box<dyn Scorer + '_>;

    /// The most parents whose effects the rows can tell apart.
    fn max_parents(&self) -> usize {
        usize::MAX
    }

    /// How many remembered answers take as long as computing one family. A search that counts this as
    /// work spends less on a slow score.
    fn family_cost(&self) -> u64 {
        0
    }

    /// The correlations, for scores that see nothing else.
    fn moments(&self) -> Option<&Moments> {
        None
    }

    /// Pairs of parents that may pay together where neither does alone.
    fn joint_parents(&self, _child: usize) -> &[[usize; 2]] {
        &[]
    }

    /// Score changes up to this size are rounding, and count as ties.
    fn tolerance(&self) -> f64 {
        1e-6 * self.edge_price().max(1.0)
    }

    fn total(&self, dag: &Dag) -> f64 {
        let mut scorer = self.scorer();
        (0..dag.nodes()).map(|child| scorer.family(child, dag.parents(child))).sum()
    }
}

/// A score that can hand back the model that it scored.
pub trait FamilyModel: Score {
    fn form(&self, child: usize, parents: &[usize]) -> Form;

    /// Whether equivalent DAGs on these nodes score the same.
    fn is_symmetric(&self, _members: &[usize]) -> bool {
        true
    }

    fn forms(&self, dag: &Dag) -> Vec<Form> {
        (0..dag.nodes()).map(|child| self.form(child, dag.parents(child))).collect()
    }
}

/// Computes families. An answer depends on the arguments alone, never on earlier calls, and is finite.
/// Parents come in ascending order.
pub trait Scorer: Send {
    fn family(&mut self, child: usize, parents: &[usize]) -> f64;

    /// Appends, in any order, each node outside the family whose addition alone would raise its score.
    /// A score may estimate both the gains and which nodes gain.
    fn candidates(&mut self, child: usize, parents: &[usize], out: &mut Vec<Candidate>);

    /// A shortcut, for scores that have one: adds the best available node while that helps, then drops
    /// the worst parent while that helps.
    fn choose(
        &mut self,
        _child: usize,
        _parents: &[usize],
        _available: &dyn Fn(usize) -> bool,
    ) -> Option<Choice> {
        None
    }

    /// A shortcut, for scores that have one: the best parents of `parent` among `others` and `child`,
    /// and those of `child` among `others`.
    fn reverse(&mut self, _parent: usize, _child: usize, _others: &[usize]) -> Option<[Choice; 2]> {
        None
    }
}
