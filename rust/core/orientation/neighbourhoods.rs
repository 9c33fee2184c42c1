//! Algorithms 2 and 3 of Hong et al. (2018): each node's parents are the largest set of its neighbours that
//! leaves it an independent noise, and the nodes' findings are merged into one DAG.

use super::discrete::{self, shared_noise};
use super::noise::{NoiseModels, with};
use crate::graph::{Arrow, Parents, WorkingDag, cpdag, derive};
use crate::knowledge::Knowledge;
use crate::run::Run;

/// Above this many neighbours, the worst are dropped one by one before all subsets are tried.
const MOST_ENUMERATED: usize = 6;
/// The level of the test: 1%.
const LOG_LEVEL: f64 = -4.6;

/// The log p-value of the test that `parents` leave the child an independent noise; `None` without a test.
fn test(models: &NoiseModels, child: usize, parents: &[usize]) -> Option<f64> {
    if !models.is_few_valued(child) {
        return Some(models.describe(child, parents)?.additive.log_p);
    }
    parents.iter().all(|&parent| models.is_few_valued(parent)).then_some(())?;
    // Thin counts pass any test, so a shared noise must also be likelier than a free table.
    let fit = models
        .on_rows(&[child], parents, |sample| shared_noise(sample.basis.data, child, parents, &sample.rows))?;
    Some(if fit.log_odds > 0.0 { fit.log_p } else { fit.log_p.min(2.0 * LOG_LEVEL) })
}

/// Algorithm 2. The `known` parents are in every set.
fn accepted(models: &NoiseModels, child: usize, known: &[usize], mut open: Vec<usize>, run: &Run) -> Parents {
    let rated = |members: &mut dyn Iterator<Item = usize>| {
        let set = members.fold(Parents::from_slice(known), |set, member| with(&set, member));
        (run.must_stop().is_none().then(|| test(models, child, &set)).flatten().unwrap_or(f64::MIN), set)
    };
    while open.len() > MOST_ENUMERATED {
        let whole = rated(&mut open.iter().copied());
        if whole.0 > LOG_LEVEL {
            return whole.1;
        }
        let without = |gone: usize| rated(&mut open.iter().copied().filter(|&member| member != open[gone])).0;
        let worst = (0..open.len()).map(|gone| (without(gone), gone)).max_by(|a, b| a.0.total_cmp(&b.0));
        open.remove(worst.expect("there are neighbours").1);
    }
    for size in (1..=open.len() as u32).rev() {
        let subsets = (1..1_usize << open.len()).filter(|mask| mask.count_ones() == size);
        let tried = subsets
            .map(|mask| rated(&mut (0..open.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| open[bit])));
        if let Some((_, set)) = tried.filter(|tried| tried.0 > LOG_LEVEL).max_by(|a, b| a.0.total_cmp(&b.0)) {
            return set;
        }
    }
    Parents::from_slice(known)
}

/// Algorithm 3. Redirects `dag`, and gives each of its `arrows` as it then stands with the evidence for that.
pub fn direct(
    models: &NoiseModels,
    knowledge: &Knowledge,
    dag: &mut WorkingDag,
    arrows: &[Arrow],
    run: &Run,
) -> Vec<(Arrow, f64)> {
    let nodes = dag.nodes();
    let is_fixed = |&arrow: &Arrow| models.is_fixed(arrow, knowledge);
    let (mut known, mut open) = (vec![Parents::new(); nodes], vec![Vec::new(); nodes]);
    for arrow @ &(parent, child) in arrows {
        if is_fixed(arrow) {
            known[child] = with(&known[child], parent);
        } else {
            open[child].push(parent);
            open[parent].push(child);
        }
    }
    let sets = run.map_in_batches(open.into_iter().enumerate(), |(child, open)| {
        accepted(models, child, &known[child], open, run)
    });
    if sets.len() < nodes {
        return arrows.iter().map(|&arrow| (arrow, 0.0)).collect();
    }
    // An arrow is claimed if its child accepts it and its parent does not accept the reverse. It is as strong as
    // that refusal is, and no stronger than the accepted model's lead over the refused one.
    let claim = |(parent, child): Arrow| {
        (sets[child].contains(&parent) && !sets[parent].contains(&child)).then_some(())?;
        let (others, turned): (Parents, _) = (
            sets[child].iter().copied().filter(|&other| other != parent).collect(),
            with(&sets[parent], child),
        );
        let strength = match models.is_few_valued(child) {
            true => models.on_rows(&[parent, child], &[&others[..], &turned].concat(), |sample| {
                let fit = |child, parents| shared_noise(sample.basis.data, child, parents, &sample.rows);
                discrete::evidence(fit(child, &sets[child]), fit(parent, &turned))
            })?,
            false => (LOG_LEVEL - test(models, parent, &turned)?)
                .min(models.weigh((parent, child), &sets[parent], &others).evidence),
        };
        (strength > 0.0).then_some(((parent, child), strength))
    };
    let found = |&arrow: &Arrow| {
        claim(arrow)
            .or_else(|| claim((arrow.1, arrow.0)))
            .filter(|_| !is_fixed(&arrow))
            .unwrap_or((arrow, 0.0))
    };
    let claims: Vec<(Arrow, f64)> = arrows.iter().map(found).collect();
    let mut order: Vec<usize> =
        (0..arrows.len()).filter(|&place| claims[place].1 > 0.0 || is_fixed(&arrows[place])).collect();
    let rank = |&place: &usize| if is_fixed(&arrows[place]) { f64::MAX } else { claims[place].1 };
    order.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    // Where no set is refused, as with normal noise, the colliders that the search found still stand.
    let class = cpdag(&dag.to_dag());
    let compelled = class.edges().iter().filter(|edge| edge.is_directed()).map(|edge| edge.arrow());
    let decisions: Vec<_> =
        order.into_iter().map(|place| claims[place].0).chain(compelled).map(|arrow| (arrow, 0.0)).collect();
    let merged = derive(nodes, arrows, &decisions, &vec![Default::default(); arrows.len()], knowledge);
    let merged: Vec<Arrow> = merged.iter().map(|derived| derived.arrow).collect();
    *dag = WorkingDag::new(nodes, &merged);
    merged
        .into_iter()
        .zip(claims)
        .map(|(arrow, claim)| (arrow, if arrow == claim.0 { claim.1 } else { 0.0 }))
        .collect()
}
