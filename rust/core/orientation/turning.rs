//! Turns the arrows that the noise refutes, and leaves each edge with the noise's verdict on it.

use super::noise::{NoiseModels, Verdict};
use super::{EdgeEvidence, neighbourhoods};
use crate::graph::{Arrow, Follower, Parents, Pdag, WorkingDag, cpdag, derive};
use crate::knowledge::Knowledge;
use crate::run::Run;

/// A turn must gain this much log-likelihood.
const LEAST_GAIN: f64 = 3.0;
const MOST_SWEEPS: usize = 20;

pub struct Turning<'a, 'm, 'r> {
    pub models: &'a NoiseModels<'m>,
    pub knowledge: &'a Knowledge,
    pub dag: &'a mut WorkingDag,
    /// Those of `dag`.
    pub edges: &'a mut [EdgeEvidence],
    pub run: &'a Run<'r>,
}

fn refutes(verdict: &Verdict) -> bool {
    verdict.holds() && verdict.evidence < -LEAST_GAIN
}

impl Turning<'_, '_, '_> {
    pub fn by_neighbourhoods(&mut self) {
        let claims = neighbourhoods::direct(self.models, self.knowledge, self.dag, &self.arrows(), self.run);
        for (edge, (arrow, strength)) in self.edges.iter_mut().zip(claims) {
            (edge.arrow, edge.neighbourhood) = (arrow, strength);
        }
    }

    /// Picks the member of the DAG's class that the noise at `places` favours. Turned one at a time, the arrows
    /// of a chain would each be weighed as part of a false collider.
    pub fn within_class(&mut self, places: &[usize]) {
        let class = cpdag(&self.dag.to_dag());
        let is_compelled = |&(a, b): &Arrow| class.edges()[class.place(a, b).expect("an edge")].is_directed();
        let open: Vec<Arrow> = places
            .iter()
            .map(|&place| self.edges[place].arrow)
            .filter(|arrow| !is_compelled(arrow))
            .collect();
        let verdicts = self.run.map_in_batches(&open, |&arrow @ (parent, child)| {
            let shared: Parents = self
                .dag
                .parents(child)
                .iter()
                .copied()
                .filter(|other| self.dag.parents(parent).contains(other))
                .collect();
            (arrow, self.weigh(arrow, &shared, &shared))
        });
        if !verdicts.iter().any(|(_, verdict)| refutes(verdict)) {
            return;
        }
        let clear =
            verdicts.iter().filter(|(_, verdict)| verdict.holds() && verdict.evidence.abs() > LEAST_GAIN);
        let mut decisions: Vec<(Arrow, f64)> = clear
            .map(|&((a, b), verdict)| {
                (if refutes(&verdict) { (b, a) } else { (a, b) }, verdict.evidence.abs())
            })
            .collect();
        let arrows = self.arrows();
        decisions.extend(
            arrows
                .iter()
                .filter(|&arrow| is_compelled(arrow) || self.models.is_fixed(*arrow, self.knowledge))
                .map(|&arrow| (arrow, f64::MAX)),
        );
        decisions.sort_by(|a, b| b.1.total_cmp(&a.1));
        let followers: Vec<_> =
            arrows.iter().map(|arrow| Follower { most: f64::MAX, may_turn: !is_compelled(arrow) }).collect();
        let derived = derive(self.dag.nodes(), &arrows, &decisions, &followers, self.knowledge);
        let turned = (0..arrows.len())
            .filter(|&place| derived[place].arrow != arrows[place] && derived[place].strength > 0.0);
        self.turn_together(turned.collect(), &mut vec![false; self.dag.nodes()]);
    }

    /// Weighs the edges at `waiting`, and then those beside each turn, until none turns.
    pub fn settle(&mut self, mut waiting: Vec<usize>) {
        for sweep in 1..=MOST_SWEEPS {
            let verdicts = self.run.map_in_batches(&waiting, |&place| {
                let arrow @ (parent, child) = self.edges[place].arrow;
                let others: Parents =
                    self.dag.parents(child).iter().copied().filter(|&other| other != parent).collect();
                self.weigh(arrow, self.dag.parents(parent), &others)
            });
            waiting.iter().zip(verdicts).for_each(|(&place, verdict)| self.edges[place].noise = verdict);
            let mut is_changed = vec![false; self.dag.nodes()];
            if sweep == MOST_SWEEPS
                || !(self.turn_singly(&mut is_changed) || self.turn_together(self.refuted(), &mut is_changed))
            {
                break;
            }
            let is_beside = |&place: &usize| {
                is_changed[self.edges[place].arrow.0] || is_changed[self.edges[place].arrow.1]
            };
            waiting = (0..self.edges.len()).filter(is_beside).collect();
        }
    }

    /// The clearest first, and one at each node, since a turn changes what the edges beside it are given.
    fn turn_singly(&mut self, is_changed: &mut [bool]) -> bool {
        let loss = |edge: &EdgeEvidence| edge.noise.evidence + edge.noise.gaussian + edge.neighbourhood;
        let mut wrong = self.refuted();
        wrong.retain(|&place| loss(&self.edges[place]) < -LEAST_GAIN);
        wrong.sort_by(|&a, &b| loss(&self.edges[a]).total_cmp(&loss(&self.edges[b])));
        for place in wrong {
            let (parent, child) = self.edges[place].arrow;
            if !is_changed[parent] && !is_changed[child] && self.turn(place) {
                (is_changed[parent], is_changed[child]) = (true, true);
            }
        }
        is_changed.contains(&true)
    }

    /// Turns each connected group of these arrows, if that pays. Alone, each may be held by a collider.
    fn turn_together(&mut self, mut places: Vec<usize>, is_changed: &mut [bool]) -> bool {
        let arrows: Vec<Arrow> = places.iter().map(|&place| self.edges[place].arrow).collect();
        let components = Pdag::skeleton(&WorkingDag::new(self.dag.nodes(), &arrows).to_dag()).components();
        let of_edges: Vec<usize> = self.edges.iter().map(|edge| components[edge.arrow.0]).collect();
        places.sort_by_key(|&place| of_edges[place]);
        for group in places.chunk_by(|&a, &b| of_edges[a] == of_edges[b]) {
            let mut ends: Vec<usize> =
                group.iter().flat_map(|&place| <[usize; 2]>::from(self.edges[place].arrow)).collect();
            ends.sort_unstable();
            ends.dedup();
            let Some(before) = self.likelihood(&ends) else { continue };
            let turned: Vec<usize> = group.iter().copied().filter(|&place| self.turn(place)).collect();
            if self.likelihood(&ends).is_some_and(|after| after > before + LEAST_GAIN) {
                ends.iter().for_each(|&end| is_changed[end] = true);
            } else {
                turned.iter().rev().for_each(|&place| _ = self.turn(place));
            }
        }
        is_changed.contains(&true)
    }

    /// `None` unless each of these families has a density, on the same rows.
    fn likelihood(&self, children: &[usize]) -> Option<f64> {
        let own = |&child: &usize| {
            let parents = self.dag.parents(child);
            let description =
                self.models.is_whole(&[child], parents).then(|| self.models.describe(child, parents))??;
            Some(description.gaussian + description.additive.gain)
        };
        children.iter().map(own).sum()
    }

    fn turn(&mut self, place: usize) -> bool {
        let edge = &mut self.edges[place];
        let has_turned = self.dag.turn(edge.arrow, self.knowledge);
        if has_turned {
            (edge.arrow, edge.neighbourhood) = ((edge.arrow.1, edge.arrow.0), -edge.neighbourhood);
        }
        has_turned
    }

    fn weigh(&self, arrow: Arrow, above: &[usize], below: &[usize]) -> Verdict {
        match self.models.is_fixed(arrow, self.knowledge) || self.run.must_stop().is_some() {
            true => Verdict::default(),
            false => self.models.weigh(arrow, above, below),
        }
    }

    fn refuted(&self) -> Vec<usize> {
        (0..self.edges.len()).filter(|&place| refutes(&self.edges[place].noise)).collect()
    }

    fn arrows(&self) -> Vec<Arrow> {
        self.edges.iter().map(|edge| edge.arrow).collect()
    }
}
