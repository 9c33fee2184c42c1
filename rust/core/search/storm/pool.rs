//! The workers together. The first holds the graph; the others work on copies and report to it.

use rand::seq::SliceRandom;

use super::climber::Climber;
use super::kicks::KICKS;
use super::state::State;
use super::worker::Worker;
use super::{Selection, start};
use crate::knowledge::Knowledge;
use crate::run::Run;
use crate::score::{Score, Store};
use crate::search::Usage;

/// With fewer nodes to a worker, workers would keep making the same finding.
const NODES_PER_WORKER: usize = 120;
const MOST_WORKERS: usize = 16;

pub struct Pool<'a> {
    workers: Vec<Worker<'a>>,
    run: &'a Run<'a>,
}

impl<'a> Pool<'a> {
    pub fn start(score: &'a dyn Score, knowledge: &'a Knowledge, run: &'a Run) -> Self {
        // A power of two divides evenly among the usual numbers of cores.
        let count = 1 << (score.nodes() / NODES_PER_WORKER).clamp(1, MOST_WORKERS).ilog2();
        let worker = |index: usize| {
            let climber = Climber::new(Store::new(score, knowledge, count), run.rng(index as u64), run);
            Worker::new(climber, (index..score.nodes()).step_by(count).collect())
        };
        let mut workers: Vec<Worker> = (0..count).map(worker).collect();
        workers[0].climber.state = start::first_state(score, knowledge, &mut workers, run);
        run.record(workers[0].climber.state.score());
        Self { workers, run }
    }

    pub fn state(&self) -> &State {
        &self.workers[0].climber.state
    }

    /// Moves every node to its best place, and repairs until no move gains.
    pub fn sweep(&mut self, patience: f64) {
        let (leader, run) = (&mut self.workers[0].climber, self.run);
        let mut nodes: Vec<usize> = (0..leader.state.nodes()).collect();
        nodes.shuffle(&mut leader.rng);
        nodes.into_iter().for_each(|node| leader.enqueue(node));
        leader.patience = patience;
        let mut moves = 0;
        leader.repair(|state| {
            state.keep();
            moves += 1;
            if moves % state.nodes() == 0 {
                run.record(state.score());
            }
            false
        });
        run.record(leader.state.score());
    }

    /// Offers every node all the parents that it could have.
    pub fn widen(&mut self) {
        self.share();
        for family in self.run.map(&mut self.workers, Worker::wider_families).into_iter().flatten() {
            self.workers[0].climber.rewire(family);
        }
    }

    /// Work enough for a kick at about every second node. Small graphs get more, as it costs next to nothing.
    pub fn round_work(&self) -> u64 {
        let nodes = self.state().nodes();
        (2 * self.state().size_of(0..nodes)).max(4 * nodes.min(10).pow(2) as u64)
    }

    /// Kicks in all workers at once, and keeps each part of each worker's graph that has become better.
    pub fn kick(&mut self, work: u64, patience: f64, temperature: f64, selection: Selection) {
        self.share();
        let each = work / self.workers.len() as u64;
        let hot = if temperature > 0.0 { each * 3 / 5 } else { 0 };
        // A lone worker needs no merge, and so keeps its ties too.
        let base = (self.workers.len() > 1).then(|| self.state().clone());
        let findings = self.run.map(&mut self.workers, |worker| {
            worker.climber.patience = patience;
            worker.anneal(hot, temperature, selection);
            worker.kick(each - hot, selection);
            base.as_ref().map(|base| worker.climber.state.differences(base)).unwrap_or_default()
        });
        let leader = &mut self.workers[0].climber;
        if let Some(base) = base {
            leader.state = base;
            findings.into_iter().flatten().for_each(|families| leader.graft(families));
        }
        self.run.record(leader.state.score());
    }

    pub fn usage(&self) -> Vec<(&'static str, Usage)> {
        let mut usage: Vec<_> = KICKS.iter().map(|kick| (kick.name, Usage::default())).collect();
        for worker in &self.workers {
            usage.iter_mut().zip(worker.choice.usage()).for_each(|((_, sum), &part)| *sum += part);
        }
        usage
    }

    fn share(&mut self) {
        let (leader, others) = self.workers.split_first_mut().expect("there is a worker");
        leader.climber.state.tidy();
        let state = &leader.climber.state;
        self.run.map(others, |worker| worker.climber.state.clone_from(state));
    }
}
