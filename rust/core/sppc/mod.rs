//! Structural priors by partial correlation (Dang et al. 2024, section 4.1): which pairs are worth searching.

mod blankets;
mod colliders;
mod partial;
mod scored;
mod separation;
mod space;

pub use space::Space;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::data::Moments;
use crate::graph::{Arrow, Dag};
use crate::knowledge::Knowledge;
use crate::run::{Run, Stopped};
use crate::score::{Linear, Penalties, Score, Store};
use partial::Precision;
use scored::Gains;
use separation::{Tests, is_inseparable, separate};

/// Where the Bayes factors come from.
#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    /// Partial correlations, as in the paper.
    Correlations(&'a Arc<Moments>),
    /// Any score: what one more parent gains, before the charge `per_edge`, is a log Bayes factor.
    Score { score: &'a dyn Score, per_edge: f64 },
}

#[derive(Clone, Copy, Debug)]
pub struct Sppc {
    /// k: two nodes depend on each other when the Bayes factor for independence is below this.
    pub threshold: f64,
}

impl Default for Sppc {
    fn default() -> Self {
        Self { threshold: 0.01 }
    }
}

#[derive(Clone, Debug)]
pub struct Spaces {
    /// GSS, an estimate of the moral graph.
    pub global: Space,
    /// LSS: the global space less the pairs that some set separates.
    pub local: Space,
    /// V: the arrows of the v-structures.
    pub arrows: Dag,
    /// Each v-structure as (parent, collider, parent).
    pub colliders: Vec<[usize; 3]>,
    /// Set if the run ended first: nodes not reached then have no blanket, and pairs not reached stay local.
    pub stopped: Option<Stopped>,
    pub seconds: f64,
}

impl Sppc {
    pub fn screen(&self, evidence: Evidence, run: &Run) -> Spaces {
        let started = run.seconds();
        let needed = -self.threshold.ln();
        let spaces = match evidence {
            Evidence::Correlations(moments) => by_correlations(moments, needed, run),
            Evidence::Score { score, per_edge } => by_score(score, per_edge, needed, run),
        };
        Spaces { seconds: run.seconds() - started, ..spaces }
    }
}

fn by_correlations(moments: &Arc<Moments>, needed: f64, run: &Run) -> Spaces {
    let global = partial::given_all_others(moments, needed, run).unwrap_or_else(|| {
        // The best of many useless candidates passes a fixed bar at every step, so the bar rises with them.
        let per_edge = needed.max((moments.columns() as f64).ln());
        let score = Linear::bic(moments.clone(), Penalties { penalty: 1.0, per_edge });
        let most = blankets::MOST.min(moments.rows() as usize / 4).max(1);
        Space::joining(&blankets::grow(&score, 0.0, most, run))
    });
    narrow(&global, run, |ends| Precision::around(ends, &global, moments, needed))
}

fn by_score(score: &dyn Score, per_edge: f64, needed: f64, run: &Run) -> Spaces {
    let blankets = blankets::grow(score, needed - per_edge, blankets::MOST, run);
    let knowledge = Knowledge::none(score.nodes());
    narrow(&Space::joining(&blankets), run, |ends| {
        Gains::around(ends, &blankets, Store::new(score, &knowledge, run.threads()), per_edge, needed)
    })
}

/// The second and third stages. `around` gives a pair's tests, unless its blankets are too large.
fn narrow<T: Tests>(global: &Space, run: &Run, around: impl Fn(Arrow) -> Option<T> + Sync) -> Spaces {
    let separated = each_pair(global, run, |(a, b)| {
        // Only a pair that shares a neighbour can owe its link to a collider.
        separate(global.share_a_neighbour(a, b).then(|| around((a, b)))??, run)
    });
    let doubted: FxHashSet<Arrow> = separated.iter().map(|pair| pair.ends).collect();
    let sure = Space::new(global.nodes(), global.pairs().filter(|pair| !doubted.contains(pair)));
    let local = colliders::local_space(global, &sure, &separated);

    // The greedy search can miss a separating set, and a false edge would make a false v-structure.
    let triples = separated.iter().flat_map(|pair| pair.colliders(|a, b| sure.joins(a, b)));
    let arms = Space::new(global.nodes(), triples.flat_map(|[a, node, b]| [(a, node), (b, node)]));
    let proven = each_pair(&arms, run, |ends| is_inseparable(around(ends)?, run).then_some(ends));
    let (arrows, colliders) = colliders::v_structures(&Space::new(global.nodes(), proven), &separated, run);
    Spaces { global: global.clone(), local, arrows, colliders, stopped: run.must_stop(), seconds: 0.0 }
}

fn each_pair<R: Clone + Send>(space: &Space, run: &Run, test: impl Fn(Arrow) -> Option<R> + Sync) -> Vec<R> {
    let pairs: Vec<Arrow> = space.pairs().collect();
    let batches = run.map(pairs.chunks(batch_size(pairs.len(), run)), |batch| {
        batch
            .iter()
            .take_while(|_| run.must_stop().is_none())
            .filter_map(|&ends| test(ends))
            .collect::<Vec<_>>()
    });
    batches.concat()
}

/// Enough batches for threads to even out their loads.
fn batch_size(items: usize, run: &Run) -> usize {
    items.div_ceil(8 * run.threads()).max(1)
}
