//! The subgroups together: their parallel rounds, and migration between them.

use std::sync::Mutex;

use super::heuristics::prune;
use super::{Editor, Enhancement, Mcfhh, Network, Stage, Subgroup, expert};
use crate::graph::Arrow;
use crate::knowledge::Knowledge;
use crate::run::{Run, Stopped};
use crate::score::Score;
use crate::search::Usage;
use crate::sppc::Spaces;

/// Iterations between two meetings of the subgroups. One alone takes less time than waking a thread.
const ROUND: u64 = 50;
/// Graphs closer than this are close relatives.
const KINSHIP: usize = 4;
/// Migration pauses while this share of the subgroups' best graphs are close relatives of the best of all.
const INBREEDING_LIMIT: f64 = 0.6;

pub struct Population<'a> {
    groups: Vec<Subgroup>,
    editors: Editors<'a>,
    tolerance: f64,
    run: &'a Run<'a>,
}

/// One editor for each task that can run at once, so that subgroups share the families computed so far.
struct Editors<'a>(Mutex<Vec<Editor<'a>>>);

impl<'a> Editors<'a> {
    fn lend<R>(&self, task: impl FnOnce(&mut Editor<'a>) -> R) -> R {
        let mut editor =
            self.0.lock().expect("no holder panics").pop().expect("there is one for each thread");
        let answer = task(&mut editor);
        self.0.lock().expect("no holder panics").push(editor);
        answer
    }
}

impl<'a> Population<'a> {
    pub fn new(
        settings: &Mcfhh,
        score: &'a dyn Score,
        knowledge: &'a Knowledge,
        spaces: &Spaces,
        run: &'a Run<'a>,
    ) -> Self {
        let tasks = run.threads().min(settings.subgroups);
        let editors =
            Editors(Mutex::new((0..tasks).map(|_| Editor::new(score, knowledge, tasks, run)).collect()));
        let groups = run.map(0..settings.subgroups, |group| {
            let size = (settings.population + group) / settings.subgroups;
            let rng = run.rng(group as u64);
            (group == 0 || run.must_stop().is_none())
                .then(|| editors.lend(|editor| Subgroup::new(size, settings, spaces, editor, rng)))
        });
        let groups = groups.into_iter().flatten().collect();
        let population = Self { groups, editors, tolerance: score.tolerance(), run };
        run.record(population.best().score());
        population
    }

    /// Iterates until `stall` iterations in a row gain nothing, or until iteration `until`.
    pub fn evolve(&mut self, stage: &mut Stage, stall: u64, until: u64) -> Stopped {
        let interval = stage.spaces.global.nodes().clamp(1, 100) as u64;
        let round = if stage.settings.has(Enhancement::Rounds) { ROUND } else { 1 };
        loop {
            let stalled_at = stage.last_gain.saturating_add(stall);
            if let Some(stopped) = self.run.must_stop() {
                return stopped;
            } else if stage.iteration >= stalled_at || self.best().nodes() < 2 {
                return Stopped::Converged;
            } else if stage.iteration >= until {
                return Stopped::IterationLimit;
            }
            let migration = (stage.iteration + 1).next_multiple_of(interval);
            self.round(stage, (stage.iteration + round).min(migration).min(stalled_at).min(until));
            if stage.settings.migration
                && stage.iteration == migration
                && self.inbreeding() < INBREEDING_LIMIT
            {
                self.migrate();
            }
        }
    }

    pub fn usage(&self) -> Vec<Usage> {
        let mut totals = self.groups[0].usage().to_vec();
        for group in &self.groups[1..] {
            totals.iter_mut().zip(group.usage()).for_each(|(total, usage)| *total += *usage);
        }
        totals
    }

    pub fn finished_best(&self, expert: &[Arrow]) -> Network {
        let mut best = self.best().clone();
        self.editors.lend(|editor| {
            expert::settle(&mut best, expert, editor);
            prune(&mut best, editor);
        });
        best.add_up();
        best
    }

    fn best(&self) -> &Network {
        let bests = self.groups.iter().map(Subgroup::best);
        bests.max_by(|a, b| a.score().total_cmp(&b.score())).expect("there is a subgroup")
    }

    /// Takes every subgroup to iteration `end`.
    fn round(&mut self, stage: &mut Stage, end: u64) {
        let before = self.best().score();
        let gains = self.run.map(&mut self.groups, |group| {
            let gained =
                self.editors.lend(|editor| group.advance(stage.iteration + 1..end + 1, *stage, editor));
            gained.filter(|_| group.best().score() > before + self.tolerance)
        });
        stage.iteration = end;
        stage.last_gain = gains.into_iter().flatten().max().unwrap_or(stage.last_gain);
        self.run.record(self.best().score());
    }

    fn inbreeding(&self) -> f64 {
        let best = self.best();
        let relatives = self.groups.iter().filter(|group| group.best().distance(best) < KINSHIP).count();
        relatives as f64 / self.groups.len() as f64
    }

    /// Each subgroup's best goes to the next, round a ring.
    fn migrate(&mut self) {
        let mut migrants: Vec<Network> = self.groups.iter().map(|group| group.best().clone()).collect();
        migrants.rotate_right(1);
        self.groups.iter_mut().zip(&migrants).for_each(|(group, migrant)| group.receive(migrant));
    }
}
