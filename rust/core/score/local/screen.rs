//! Finds the variables that straight lines do not serve, so that all others keep the speed of a linear score.
//!
//! A variable is *straight* if its residual on its linear Markov blanket owes nothing to any curve or product.
//! Under non-normal noise a linear cause looks curved beside its own effects, so straight variables are peeled
//! off one by one, as sinks are in RESIT (Peters et al. 2014). Of a linear model nothing is left.

use super::Prices;
use super::signals::Signals;
use crate::basis::{Basis, Term};
use crate::data::Moments;
use crate::run::Run;

/// The strongest of many chance signals is usually below this.
const CLEAN: f64 = 0.6;
/// A signal up to this may be chance. Its variable keeps its needs, but leaves, lest it hold back its ancestors.
const FAINT: f64 = 1.5;

/// What one child needs beyond straight lines.
#[derive(Clone, Default)]
pub struct Needs {
    /// The variables whose curves, robust scale or further levels tell something about it.
    pub curved: Vec<usize>,
    pub products: Vec<Term>,
    /// The strongest sign of those or of a wrong scale, as a multiple of the least that counts.
    pub signal: f64,
}

impl Needs {
    pub fn are_none(&self) -> bool {
        self.signal <= 1.0
    }
}

/// `lines` are the moments of the variables' lines. Without them only products are sought.
/// The answer is void after Ctrl-C.
pub fn screen(basis: Basis, lines: Option<&Moments>, prices: Prices, run: &Run) -> Vec<Needs> {
    let nodes = basis.data.variables();
    let Some(signals) = Signals::new(basis, lines, prices, run) else { return vec![Needs::default(); nodes] };
    let mut is_left = vec![true; nodes];
    let first = run.map_in_batches(0..nodes, |child| {
        let residual = signals.residual(child, &is_left);
        ((signals.needs(&residual, &is_left), residual.blanket), signals.curved_alone(child))
    });
    let (looks, alone): (Vec<_>, Vec<_>) = first.into_iter().unzip();
    let (mut needs, mut blankets): (Vec<Needs>, Vec<Vec<usize>>) = looks.into_iter().unzip();
    if lines.is_none() || run.is_interrupted() {
        return needs;
    }
    // A close effect hides a variable's curves from its residual, but not from the variable itself. Those that
    // show none either way are straight for good, and need leave only where they disturb another.
    let is_settled: Vec<bool> =
        (0..nodes).map(|child| needs[child].are_none() && alone[child].is_empty()).collect();
    let is_near =
        |child: usize| !is_settled[child] || blankets[child].iter().any(|&member| !is_settled[member]);
    // A category's levels are no curves that a linear effect could fake, so it never leaves.
    let has_levels = |variable: usize| basis.data.levels_of(variable).is_some_and(|levels| levels > 2);
    let mut waiting: Vec<usize> = (0..nodes).filter(|&child| is_near(child) && !has_levels(child)).collect();
    // The strongest sign that each is no sink, and whether it was taken among the variables now left.
    let mut doubts: Vec<(f64, bool)> =
        needs.iter().map(|needs| (needs.signal, needs.signal > FAINT)).collect();
    while run.must_stop().is_none() {
        // The plainest goes first. Any that may have become plain is looked at before a doubtful one leaves.
        let urgency = |&place: &usize| match doubts[waiting[place]] {
            (doubt, true) => doubt,
            (doubt, false) => doubt.min(CLEAN),
        };
        let Some(place) = (0..waiting.len()).min_by(|a, b| urgency(a).total_cmp(&urgency(b))) else { break };
        let child = waiting[place];
        match doubts[child] {
            (_, false) => {
                let residual = signals.residual(child, &is_left);
                let found = signals.needs(&residual, &is_left);
                let spread =
                    if found.signal > FAINT { 0.0 } else { signals.signal_against_sink(&residual, &is_left) };
                (doubts[child], blankets[child]) = ((found.signal.max(spread), true), residual.blanket);
                needs[child] = if is_settled[child] { Needs::default() } else { found };
            }
            (doubt, true) if doubt > FAINT => break,
            _ => {
                waiting.remove(place);
                is_left[child] = false;
                for &other in &waiting {
                    let Needs { curved, products, .. } = &needs[other];
                    let is_product = products.iter().any(|product| product.involves(child));
                    doubts[other].1 &=
                        !(blankets[other].contains(&child) || curved.contains(&child) || is_product);
                }
            }
        }
    }
    // A variable's siblings can stand in for the curve of a cause that they share, and make it look straight.
    for (needs, alone) in needs.iter_mut().zip(alone) {
        if !needs.are_none()
            || alone.iter().any(|&other| has_levels(other) || (is_left[other] && !is_settled[other]))
        {
            needs.signal = needs.signal.max(FAINT);
            needs.curved.extend(alone);
        }
    }
    needs
}
