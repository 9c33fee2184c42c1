//! The best of all DAGs on a few nodes, by dynamic programming over subsets (Silander and Myllymäki 2006).

use crate::graph::{Dag, Parents};
use crate::knowledge::Knowledge;
use crate::run::Run;
use crate::score::Score;

/// A score, and the parent set or last node that attains it.
type Best = (f64, usize);

const IMPOSSIBLE: Best = (f64::NEG_INFINITY, 0);

/// Whether scoring every family takes no longer than the kicks would.
pub fn is_affordable(score: &dyn Score) -> bool {
    score.nodes() <= if score.moments().is_some() && score.family_cost() == 0 { 11 } else { 7 }
}

/// `None` if time runs out.
pub fn optimum(score: &dyn Score, knowledge: &Knowledge, run: &Run) -> Option<Dag> {
    let (nodes, tolerance) = (score.nodes(), score.tolerance());
    let families: Vec<_> =
        (0..nodes).map(|child| best_families(child, score, knowledge, run)).collect::<Option<_>>()?;
    let mut last = vec![(0.0, 0); 1 << nodes];
    for set in 1..last.len() {
        let ending_in = |node: usize| (last[set ^ 1 << node].0 + families[node][set ^ 1 << node].0, node);
        last[set] = members(set).map(ending_in).fold(IMPOSSIBLE, |best, next| better(best, next, tolerance));
    }
    let mut parents = vec![Parents::new(); nodes];
    let mut set = last.len() - 1;
    while set != 0 {
        let node = last[set].1;
        set ^= 1 << node;
        parents[node] = members(families[node][set].1).collect();
    }
    Some(Dag::from_parents(parents).expect("parents come before their children"))
}

/// For each set of other nodes, the child's best parents within it.
fn best_families(child: usize, score: &dyn Score, knowledge: &Knowledge, run: &Run) -> Option<Vec<Best>> {
    let as_set = |set: usize, node: usize| set | 1 << node;
    let required = knowledge.required().parents(child).iter().copied().fold(0, as_set);
    let allowed = (0..score.nodes()).filter(|&node| knowledge.allows(node, child)).fold(0, as_set);
    let most = knowledge.max_parents().min(score.max_parents());
    let (mut scorer, tolerance) = (score.scorer(), score.tolerance());
    let mut best = vec![IMPOSSIBLE; 1 << score.nodes()];
    for set in (0..best.len()).filter(|set| set >> child & 1 == 0 && set & required == required) {
        let within = members(set).map(|node| best[set ^ 1 << node]);
        best[set] = within.fold(IMPOSSIBLE, |best, next| better(best, next, tolerance));
        if set == required || (set & !allowed == 0 && set.count_ones() as usize <= most) {
            run.must_stop().is_none().then_some(())?;
            let own = scorer.family(child, &members(set).collect::<Parents>());
            best[set] = better(best[set], (own, set), tolerance);
        }
    }
    Some(best)
}

/// The first wins a tie, so that rounding never decides.
fn better(first: Best, second: Best, tolerance: f64) -> Best {
    if second.0 > first.0 + tolerance { second } else { first }
}

fn members(set: usize) -> impl Iterator<Item = usize> {
    (0..(usize::BITS - set.leading_zeros()) as usize).filter(move |node| set >> node & 1 == 1)
}
