//! One region's share of the search. Workers run in parallel on copies of the graph; their number depends
//! on the graph alone, so the threads that run them cannot change the answer.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Selection;
use super::climber::Climber;
use super::kicks::{KICKS, Kick, patch_around};
use crate::score::Family;
use crate::search::ChoiceFunction;

/// The work in one call of the choice function.
const SPELL: u64 = 300;
/// A patch grows by this many random steps, and each stage of its cooling takes this many moves of each node.
const PATCH_STEPS: usize = 40;
const PATCH_MOVES: u64 = 12;

pub struct Worker<'a> {
    pub climber: Climber<'a>,
    /// The nodes that this worker scans and kicks.
    pub region: Vec<usize>,
    pub choice: ChoiceFunction,
}

impl<'a> Worker<'a> {
    pub fn new(climber: Climber<'a>, region: Vec<usize>) -> Self {
        Self { climber, region, choice: ChoiceFunction::new(KICKS.len()) }
    }

    /// The region's families that would gain from a wider choice, each found on its own.
    pub fn wider_families(&mut self) -> Vec<Family> {
        let climber = &mut self.climber;
        let run = climber.run;
        let nodes = self.region.iter().take_while(|_| run.must_stop().is_none());
        let wider = nodes.filter_map(|&node| {
            let family = climber.widest_family(climber.state.family(node).clone(), None);
            (family != *climber.state.family(node)).then_some(family)
        });
        wider.collect()
    }

    /// Kicks all over the region until about this much work is done, and accepts no loss.
    pub fn kick(&mut self, work: u64, selection: Selection) {
        let region = std::mem::take(&mut self.region);
        self.kick_among(&region, work, 0.0, selection);
        self.region = region;
    }

    /// Heats and cools one patch after another, and keeps those that end no worse. Were the whole graph
    /// heated at once, the gain in one place would be thrown out with the losses in all the others.
    pub fn anneal(&mut self, work: u64, temperature: f64, selection: Selection) {
        let end = self.climber.work() + work;
        while self.climber.work() < end && !self.climber.must_stop() {
            let centre = *self.region.choose(&mut self.climber.rng).expect("no region is empty");
            let patch = patch_around(&mut self.climber, centre, PATCH_STEPS);
            let start = self.climber.state.mark();
            let each = (self.climber.state.size_of(patch.iter().copied()) * PATCH_MOVES).min(work / 3);
            for cooling in [1.0, 0.2, 0.0] {
                self.kick_among(&patch, each, cooling * temperature, selection);
            }
            if self.climber.state.score() < start.score - self.climber.store.tolerance() {
                self.climber.state.undo(start);
            }
            self.climber.state.keep();
        }
    }

    /// A kick that loses `temperature` is kept once in e times.
    fn kick_among(&mut self, nodes: &[usize], work: u64, temperature: f64, selection: Selection) {
        let climber = &mut self.climber;
        let end = climber.work() + work;
        while climber.work() < end && !climber.must_stop() {
            // One kick seldom gains, which tells the choice function nothing. So its calls are
            // spells of equal work, in which a cheap kick is tried more often than a dear one.
            let (kick, spell) = match selection {
                Selection::ChoiceFunction => (self.choice.choose(&mut climber.rng), SPELL.min(work / 3)),
                Selection::Uniform => (climber.rng.random_range(0..KICKS.len()), 0),
            };
            let (start, mut gain) = (climber.work(), 0.0);
            while climber.work() <= start + spell && !climber.must_stop() {
                let node = *nodes.choose(&mut climber.rng).expect("there is a node to kick");
                gain += try_kick(climber, &KICKS[kick], node, temperature);
            }
            self.choice.record(kick, gain, climber.work() - start);
        }
    }
}

/// Kicks and repairs. Gives the gain, if any.
fn try_kick(climber: &mut Climber, kick: &Kick, node: usize, temperature: f64) -> f64 {
    let (start, tolerance) = (climber.state.mark(), climber.store.tolerance());
    climber.other_work += 1;
    (kick.apply)(climber, node);
    // A repair that is back at the old score has nearly always just undone the kick.
    climber.repair(|state| (state.score() - start.score).abs() <= tolerance);
    let gain = climber.state.score() - start.score;
    if gain < temperature * (1.0 - climber.rng.random::<f64>()).ln() - tolerance {
        climber.state.undo(start);
    }
    if gain > tolerance { gain } else { 0.0 }
}
