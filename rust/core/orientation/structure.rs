//! What the independences say of each edge and of its direction.

use super::noise::with;
use crate::data::Dataset;
use crate::graph::{Arrow, Dag, Parents, Pdag};
use crate::knowledge::Knowledge;
use crate::score::{Score, Scorer, Store};

/// The separating sets that are tried hold at most this many of at most that many neighbours.
const MOST_GIVEN: usize = 3;
const MOST_NEIGHBOURS: usize = 12;

/// Under one score, in log-likelihood.
#[derive(Clone, Copy, Debug, Default)]
pub struct Support {
    /// What the score loses without the edge.
    pub strength: f64,
    /// What it loses when the edge is turned, and both ends choose their parents again.
    pub turning: f64,
}

/// Each arrow comes with whether it has a detour. One that has cannot turn alone, and is as sure as its edge.
pub fn supports(score: &dyn Score, dag: &Dag, arrows: &[(Arrow, bool)]) -> Vec<Support> {
    let knowledge = Knowledge::none(dag.nodes());
    let mut store = Store::new(score, &knowledge, 1);
    let support = |&((parent, child), has_detour): &(Arrow, bool)| {
        let [above, below] = [parent, child].map(|node| store.family(node, dag.parents(node)));
        let strength = -store.gain(&below, parent);
        let mut turned = || store.reverse(&above, &below).iter().map(|family| family.score()).sum::<f64>();
        Support {
            strength,
            turning: if has_detour {
                strength.min(score.edge_price())
            } else {
                above.score() + below.score() - turned()
            },
        }
    };
    arrows.iter().map(support).collect()
}

/// Under a score of lines, the gain of joining the two ends: given nothing, and the least given a few neighbours.
pub fn separation(scorer: &mut dyn Scorer, price: f64, skeleton: &Pdag, (one, other): Arrow) -> [f64; 2] {
    let near = |end: usize| skeleton.neighbours(end).take(MOST_NEIGHBOURS).map(|link| link.0);
    let mut candidates: Vec<usize> =
        near(one).chain(near(other)).filter(|&node| node != one && node != other).collect();
    candidates.sort_unstable();
    candidates.dedup();
    let mut gain =
        |given: &[usize]| scorer.family(other, &with(given, one)) - scorer.family(other, given) + price;
    let (mut given, alone) = (Parents::new(), gain(&[]));
    let mut least = alone;
    while given.len() < MOST_GIVEN {
        let tried = candidates
            .iter()
            .filter(|node| !given.contains(node))
            .map(|&node| (gain(&with(&given, node)), node));
        let Some((lower, node)) = tried.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 < least)
        else {
            break;
        };
        (least, given) = (lower, with(&given, node));
    }
    [alone, least]
}

/// The parents with which the arrow forms an unshielded collider, each with the share of the rows in which the
/// three were observed. Imputed cells say nothing of colliders.
pub fn collider(
    data: Option<&Dataset>,
    dag: &Dag,
    skeleton: &Pdag,
    (parent, child): Arrow,
) -> Vec<(usize, f64)> {
    let share = |spouse: usize| match data.filter(|data| !data.imputed.is_empty()) {
        Some(data) => {
            data.family_rows(&[], &[parent, child, spouse], usize::MAX).len() as f64 / data.rows() as f64
        }
        None => 1.0,
    };
    let spouses =
        dag.parents(child).iter().filter(|&&spouse| spouse != parent && !skeleton.adjacent(parent, spouse));
    spouses.take(MOST_NEIGHBOURS).map(|&spouse| (spouse, share(spouse))).collect()
}
