//! Tests each edge of a search's DAG on the rows themselves, and drops those that do not hold.
//!
//! A Gram matrix cannot show that its evidence comes from one row, from uneven noise or from imputed cells.

mod family;

use self::family::Family;
use crate::basis::Basis;
use crate::graph::{Dag, Parents};
use crate::knowledge::Knowledge;
use crate::run::Run;
use crate::score::local::Prices;
use crate::score::{FamilyModel, Scorer};

/// An edge is separated if a smaller set of parents leaves it less log-likelihood than this: p above 0.05.
const SEPARATED: f64 = 1.92;

pub struct Confirmation<'a> {
    pub basis: Basis<'a>,
    pub score: &'a dyn FamilyModel,
    pub knowledge: &'a Knowledge,
    pub prices: Prices,
}

impl Confirmation<'_> {
    /// Families that the time limit does not reach stay as they are.
    pub fn confirm(&self, dag: &Dag, run: &Run) -> Dag {
        let families = run.map_in_batches(0..dag.nodes(), |child| {
            let mut parents = Parents::from_slice(dag.parents(child));
            while !parents.is_empty() && run.must_stop().is_none() {
                let Some(place) =
                    self.weakest(child, &parents, run).or_else(|| self.separated(child, &parents, dag))
                else {
                    break;
                };
                parents.remove(place);
            }
            parents
        });
        match families.len() == dag.nodes() {
            true => Dag::from_parents(families).expect("fewer arrows close no cycle"),
            false => dag.clone(),
        }
    }

    fn is_required(&self, parent: usize, child: usize) -> bool {
        self.knowledge.required().has_arrow(parent, child)
    }

    /// The place of the parent that falls furthest short, if any does.
    fn weakest(&self, child: usize, parents: &[usize], run: &Run) -> Option<usize> {
        let tested: Parents =
            parents.iter().copied().filter(|&parent| !self.is_required(parent, child)).collect();
        let form = self.score.form(child, parents);
        let margins =
            Family { basis: self.basis, prices: self.prices, child, parents, form, run }.margins(&tested);
        let (weakest, _) =
            tested.iter().zip(margins).filter(|entry| entry.1 < 0.0).min_by(|a, b| a.1.total_cmp(&b.1))?;
        parents.iter().position(|parent| parent == weakest)
    }

    /// The place of a parent that is related to the child only given a common neighbour.
    ///
    /// Beyond straight lines, one direction of an edge can fit better than the other by more than an edge's
    /// price. A search then turns an arrow of a collider, and pays for a false edge between its two causes.
    fn separated(&self, child: usize, parents: &[usize], dag: &Dag) -> Option<usize> {
        let mut scorer = None;
        for (place, &parent) in parents.iter().enumerate().filter(|entry| !self.is_required(*entry.1, child))
        {
            let is_joint = |other: usize| {
                self.score
                    .joint_parents(child)
                    .iter()
                    .any(|pair| pair.contains(&parent) && pair.contains(&other))
            };
            let shared = parents
                .iter()
                .copied()
                .filter(|&other| dag.has_arrow(parent, other) || dag.has_arrow(other, parent));
            for common in
                shared.filter(|&other| !is_joint(other) && !self.score.is_symmetric(&[child, parent, other]))
            {
                let scorer: &mut Box<dyn Scorer> = scorer.get_or_insert_with(|| self.score.scorer());
                let rest: Parents =
                    parents.iter().copied().filter(|&other| other != parent && other != common).collect();
                let mut gain = |child: usize, added: usize| {
                    let mut grown = rest.clone();
                    grown.insert(rest.partition_point(|&other| other < added), added);
                    scorer.family(child, &grown) - scorer.family(child, &rest) + self.prices.edge()
                };
                if gain(child, parent).max(gain(parent, child)) < SEPARATED {
                    return Some(place);
                }
            }
        }
        None
    }
}
