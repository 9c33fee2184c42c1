//! K2 itself, applied to many orders at once.

use super::Order;
use crate::graph::{Dag, Parents};
use crate::knowledge::Knowledge;
use crate::run::{Run, Stopped};
use crate::score::{Family, Score, Store};
use crate::search::Found;

/// More shards than threads even out their unequal work.
const SHARDS_PER_THREAD: usize = 4;

/// An order with the score of its K2 graph.
#[derive(Clone)]
pub struct Idea {
    pub order: Order,
    pub score: f64,
}

pub fn fittest<'a>(ideas: impl Iterator<Item = &'a Idea>) -> &'a Idea {
    ideas.max_by(|a, b| a.score.total_cmp(&b.score)).expect("there is an idea")
}

/// Scores orders, and keeps the best graph that it has met.
///
/// Each shard of the nodes has a store of its own, so threads need no lock and none repeats another's family.
pub struct Evaluator<'a> {
    pub run: &'a Run<'a>,
    pub knowledge: &'a Knowledge,
    pub tolerance: f64,
    stores: Vec<Store<'a>>,
    nodes: usize,
    max_parents: usize,
    judged: usize,
    best: Vec<Family>,
    best_score: f64,
    seconds: f64,
}

impl<'a> Evaluator<'a> {
    pub fn new(score: &'a dyn Score, knowledge: &'a Knowledge, max_parents: usize, run: &'a Run<'a>) -> Self {
        let nodes = score.nodes();
        let shards = if run.threads() == 1 { 1 } else { SHARDS_PER_THREAD * run.threads() }.min(nodes.max(1));
        let mut stores: Vec<Store> = (0..shards).map(|_| Store::new(score, knowledge, shards)).collect();
        let best: Vec<Family> = (0..nodes).map(|child| stores[child % shards].smallest(child)).collect();
        let (best_score, tolerance) = (total(&best), score.tolerance());
        Self {
            run,
            knowledge,
            tolerance,
            stores,
            nodes,
            max_parents,
            judged: 0,
            best,
            best_score,
            seconds: 0.0,
        }
    }

    pub fn nodes(&self) -> usize {
        self.nodes
    }

    pub fn best_score(&self) -> f64 {
        self.best_score
    }

    pub fn must_stop(&self) -> Result<(), Stopped> {
        self.run.must_stop().map_or(Ok(()), Err)
    }

    /// Makes `count` orders, mends each to obey knowledge, and scores them.
    pub fn ideas(&mut self, count: usize, mut make: impl FnMut() -> Order) -> Result<Vec<Idea>, Stopped> {
        let mut ideas = Vec::with_capacity(count);
        while ideas.len() < count {
            // Batches start small, so that an early deadline finds some orders finished.
            let batch = (0..self.judged.clamp(1, count - ideas.len()))
                .map(|_| self.must_stop().map(|()| make().obeying(self.knowledge)))
                .collect::<Result<Vec<Order>, Stopped>>()?;
            let scores = self.scores(&batch)?;
            ideas.extend(batch.into_iter().zip(scores).map(|(order, score)| Idea { order, score }));
        }
        Ok(ideas)
    }

    pub fn scores(&mut self, orders: &[Order]) -> Result<Vec<f64>, Stopped> {
        let started = self.run.seconds();
        let scores = self.score_and_keep(orders);
        self.seconds += self.run.seconds() - started;
        scores
    }

    pub fn found(self, stopped: Stopped) -> Found {
        let parents = self.best.iter().map(|family| Parents::from_slice(family.parents())).collect();
        Found {
            dag: Dag::from_parents(parents).expect("parents precede their children"),
            score: self.best_score,
            stopped,
            heuristics: Vec::new(),
            phases: vec![("scoring orders", self.seconds)],
        }
    }

    fn score_and_keep(&mut self, orders: &[Order]) -> Result<Vec<f64>, Stopped> {
        self.judged += orders.len();
        if let [only] = orders {
            return self.keep_if_best(only).map(|score| vec![score]);
        }
        let (run, limit) = (self.run, self.max_parents);
        let shares = self.for_each_node(|store, child| {
            let smallest = store.smallest(child);
            let walk =
                |order| run.must_stop().is_none().then(|| grow(store, &smallest, order, limit).score());
            orders.iter().map(walk).collect::<Option<Vec<f64>>>()
        });
        self.must_stop()?;
        // Adding in the nodes' order gives the same sums however the nodes are sharded.
        let mut scores = vec![0.0; orders.len()];
        for share in shares.iter().flatten() {
            scores.iter_mut().zip(share).for_each(|(score, share)| *score += share);
        }
        let top = (0..orders.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        if let Some(top) = top.filter(|&top| scores[top] > self.best_score + self.tolerance) {
            self.keep_if_best(&orders[top])?;
        }
        Ok(scores)
    }

    /// If time runs out, the nodes not yet reached have their required parents alone, which is still a DAG.
    fn keep_if_best(&mut self, order: &Order) -> Result<f64, Stopped> {
        let (run, limit) = (self.run, self.max_parents);
        let grown = self.for_each_node(|store, child| {
            let smallest = store.smallest(child);
            if run.must_stop().is_none() { grow(store, &smallest, order, limit) } else { smallest }
        });
        let score = total(&grown);
        if score > self.best_score + self.tolerance {
            (self.best, self.best_score) = (grown, score);
            run.record(score);
        }
        self.must_stop().map(|()| score)
    }

    fn for_each_node<T: Send>(&mut self, task: impl Fn(&mut Store<'a>, usize) -> T + Sync) -> Vec<T> {
        let (nodes, shards) = (self.nodes, self.stores.len());
        let mut answers = self.run.map(self.stores.iter_mut().enumerate(), |(shard, store)| {
            (shard..nodes).step_by(shards).map(|child| task(store, child)).collect::<Vec<T>>().into_iter()
        });
        (0..nodes).filter_map(|child| answers[child % shards].next()).collect()
    }
}

fn total(families: &[Family]) -> f64 {
    families.iter().map(Family::score).sum()
}

/// K2's step: adds the best predecessor while the score rises.
fn grow(store: &mut Store, start: &Family, order: &Order, max_parents: usize) -> Family {
    let mut family = start.clone();
    while family.parents().len() < max_parents {
        let mut candidates = store.candidates(&family).iter().map(|candidate| candidate.node as usize);
        match candidates
            .find(|&node| order.precedes(node, start.child()))
            .map(|node| store.toggled(&family, node))
        {
            Some(larger) if larger.score() > family.score() => family = larger,
            _ => break,
        }
    }
    family
}
