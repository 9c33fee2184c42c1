//! A part of the population, which searches on its own between migrations.

use std::ops::Range;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::heuristics::{Heuristic, Stage};
use super::{Editor, Enhancement, Mcfhh, Network, founders};
use crate::run::Rng;
use crate::search::{ChoiceFunction, Usage};
use crate::sppc::Spaces;

#[derive(Clone)]
pub(super) struct Individual {
    pub now: Network,
    pub best: Network,
    /// The iteration in which `best` last rose.
    pub last_gain: u64,
}

/// Deals every node once before any twice, so that no node waits long for its turn.
#[derive(Clone, Default)]
pub(super) struct Deck(Vec<usize>);

impl Deck {
    pub fn deal(&mut self, nodes: usize, rng: &mut Rng) -> usize {
        if self.0.is_empty() {
            self.0.extend(0..nodes);
            self.0.shuffle(rng);
        }
        self.0.pop().expect("a searched graph has nodes")
    }
}

#[derive(Clone)]
pub struct Subgroup {
    pub(super) members: Vec<Individual>,
    pub(super) best: Network,
    pub(super) rng: Rng,
    pub(super) to_disperse: Deck,
    pub(super) to_scout: Deck,
    choice: ChoiceFunction,
}

impl Subgroup {
    pub fn new(size: usize, settings: &Mcfhh, spaces: &Spaces, editor: &mut Editor, mut rng: Rng) -> Self {
        let mut best = Network::smallest(&mut editor.store);
        let mut members = Vec::new();
        while members.is_empty() || members.len() < size && !editor.is_late_to_scan() {
            let mut now = if members.is_empty() && settings.has(Enhancement::TopDown) {
                founders::top_down(&spaces.global, settings.same_units, editor, &mut rng)
            } else {
                founders::from_v_structures(spaces, editor, &mut rng)
            };
            if now.add_up() > best.score() {
                best.copy(&now);
            }
            members.push(Individual { best: now.clone(), now, last_gain: 0 });
        }
        let choice = ChoiceFunction::new(settings.heuristics.len());
        Self { members, best, rng, to_disperse: Deck::default(), to_scout: Deck::default(), choice }
    }

    pub fn best(&self) -> &Network {
        &self.best
    }

    /// Every graph held: each individual's present and best, and the subgroup's best.
    pub fn networks(&self) -> impl Iterator<Item = &Network> {
        self.members.iter().flat_map(|member| [&member.now, &member.best]).chain([&self.best])
    }

    pub(super) fn usage(&self) -> &[Usage] {
        self.choice.usage()
    }

    /// Calls one heuristic and accepts whatever it does. Returns the rise of the subgroup's best score.
    pub fn call(&mut self, heuristic: &Heuristic, stage: &Stage, editor: &mut Editor) -> f64 {
        let (before, tolerance) = (self.best.score(), editor.store.tolerance());
        (heuristic.apply)(self, stage, editor);
        for member in &mut self.members {
            if member.now.beats(member.best.score() + tolerance) {
                member.best.copy(&member.now);
                member.last_gain = stage.iteration;
            }
            if member.best.score() > self.best.score() + tolerance {
                self.best.copy(&member.best);
            }
        }
        Some(self.best.score() - before).filter(|&gain| gain > tolerance).unwrap_or(0.0)
    }

    /// Runs these iterations. Returns the last in which the best score rose, if any.
    pub(super) fn advance(
        &mut self,
        iterations: Range<u64>,
        mut stage: Stage,
        editor: &mut Editor,
    ) -> Option<u64> {
        let mut gained = None;
        for iteration in iterations {
            if editor.is_late() {
                break;
            }
            stage.iteration = iteration;
            let chosen = if stage.settings.choice_function {
                self.choice.choose(&mut self.rng)
            } else {
                self.rng.random_range(0..stage.settings.heuristics.len())
            };
            let requests = editor.store.requests();
            let gain = self.call(&stage.settings.heuristics[chosen], &stage, editor);
            self.choice.record(chosen, gain, editor.store.requests() - requests);
            if gain > 0.0 {
                gained = Some(iteration);
            }
        }
        gained
    }

    /// The migrant takes the place of the worst individual.
    pub(super) fn receive(&mut self, migrant: &Network) {
        let by_score = |a: &&mut Individual, b: &&mut Individual| a.now.score().total_cmp(&b.now.score());
        let worst = self.members.iter_mut().min_by(by_score).expect("a subgroup has members");
        worst.now.copy(migrant);
        worst.best.copy(migrant);
        if migrant.score() > self.best.score() {
            self.best.copy(migrant);
        }
    }
}
