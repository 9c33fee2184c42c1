//! Brain storm optimisation of the order.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::seq::{IndexedRandom, index};

use super::evaluator::{Evaluator, Idea, fittest};
use super::{Clusterer, Limits, Order};
use crate::knowledge::Knowledge;
use crate::run::{Rng, Run, Stopped};
use crate::score::Score;
use crate::search::{Found, Usage};

/// The four ways of making an idea.
const WAYS: [&str; 4] = ["one centre", "one member", "two centres", "two members"];

#[derive(Clone, Copy, Debug)]
pub struct Bso {
    pub limits: Limits,
    pub clusters: usize,
    /// The chance, in each iteration, that a random order stands in for one centre.
    pub replace_centre: f64,
    /// The chance that an idea comes from one cluster, rather than two.
    pub one_cluster: f64,
    /// The chance that it then comes from the centre, rather than a member.
    pub one_centre: f64,
    /// The chance that an idea from two clusters comes from their centres.
    pub two_centres: f64,
}

/// One iteration's view of the population.
struct Meeting<'a> {
    ideas: &'a [Idea],
    clusters: Vec<Vec<usize>>,
    /// Copies, so that replacing one loses no idea.
    centres: Vec<Order>,
}

impl Bso {
    pub fn search(&self, score: &dyn Score, knowledge: &Knowledge, run: &Run) -> Found {
        let mut evaluator = Evaluator::new(score, knowledge, self.limits.max_parents, run);
        let mut usage = [Usage::default(); 4];
        let mut clustering = 0.0;
        let (Ok(stopped) | Err(stopped)) = self.storm(&mut evaluator, &mut usage, &mut clustering);
        let mut found = evaluator.found(stopped);
        found.heuristics = WAYS.into_iter().zip(usage).collect();
        found.phases.push(("clustering", clustering));
        found
    }

    fn storm(
        &self,
        evaluator: &mut Evaluator,
        usage: &mut [Usage; 4],
        clustering: &mut f64,
    ) -> Result<Stopped, Stopped> {
        let (run, nodes, size) = (evaluator.run, evaluator.nodes(), self.limits.population);
        let mut rng = run.rng(0);
        let mut ideas = evaluator.ideas(size, || Order::random(nodes, &mut rng))?;
        let mut clusterer = Clusterer::new(size);
        self.limits.repeat(evaluator, |evaluator, iteration| {
            let started = run.seconds();
            let orders: Vec<&Order> = ideas.iter().map(|idea| &idea.order).collect();
            let clusters = clusterer.cluster(&orders, self.clusters.min(size), &mut rng, run)?;
            *clustering += run.seconds() - started;
            let meeting = self.convene(&ideas, clusters, &mut rng);
            let reach = step_ceiling(iteration, self.limits.iterations) * (nodes as f64).sqrt();
            let mut ways = Vec::with_capacity(size);
            let new = evaluator.ideas(size, || {
                let (way, order) = self.propose(&meeting, &mut rng);
                ways.push(way);
                order.perturbed(1 + (reach * rng.random::<f64>() * normal(&mut rng).abs()) as usize, &mut rng)
            })?;
            for (member, (idea, way)) in new.into_iter().zip(ways).enumerate() {
                usage[way].calls += 1;
                let gain = idea.score - ideas[member].score;
                if gain > evaluator.tolerance {
                    usage[way].gain += gain;
                    ideas[member] = idea;
                    clusterer.mark_changed(member);
                }
            }
            Ok(())
        })
    }

    fn convene<'a>(&self, ideas: &'a [Idea], clusters: Vec<Vec<usize>>, rng: &mut Rng) -> Meeting<'a> {
        let centre =
            |members: &Vec<usize>| fittest(members.iter().map(|&member| &ideas[member])).order.clone();
        let mut centres: Vec<Order> = clusters.iter().map(centre).collect();
        if rng.random_bool(self.replace_centre) {
            let replaced = rng.random_range(0..centres.len());
            centres[replaced] = Order::random(centres[replaced].nodes().len(), rng);
        }
        Meeting { ideas, clusters, centres }
    }

    /// An index into [`WAYS`], and the order that is to be perturbed.
    fn propose(&self, meeting: &Meeting, rng: &mut Rng) -> (usize, Order) {
        let Meeting { ideas, clusters, centres } = meeting;
        let member = |cluster: usize, rng: &mut Rng| {
            &ideas[*clusters[cluster].choose(rng).expect("no cluster is empty")].order
        };
        if clusters.len() == 1 || rng.random_bool(self.one_cluster) {
            // The cluster of a random idea: each is drawn in proportion to its size.
            let drawn = rng.random_range(0..ideas.len());
            let cluster =
                clusters.iter().position(|members| members.contains(&drawn)).expect("each idea has one");
            return if rng.random_bool(self.one_centre) {
                (0, centres[cluster].clone())
            } else {
                (1, ideas[drawn].order.clone())
            };
        }
        let pair = index::sample(rng, clusters.len(), 2);
        let (a, b) = (pair.index(0), pair.index(1));
        if rng.random_bool(self.two_centres) {
            (2, centres[a].fused(&centres[b], rng.random()))
        } else {
            (3, member(a, rng).fused(member(b, rng), rng.random()))
        }
    }
}

/// logsig((T/2 - t) / k) with k = T/100: near 1 for half of the iterations, then near 0. A run that is
/// allowed beyond T starts the schedule again.
fn step_ceiling(iteration: usize, iterations: usize) -> f64 {
    let elapsed = (iteration % iterations) as f64 / iterations as f64;
    (1.0 + libm::exp(100.0 * (elapsed - 0.5))).recip()
}

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt() * libm::cos(TAU * rng.random::<f64>())
}

#[test]
fn steps_shrink_halfway() {
    assert!(step_ceiling(80, 200) > 0.99 && step_ceiling(120, 200) < 0.01);
    assert_eq!(step_ceiling(100, 200), 0.5);
    assert_eq!(step_ceiling(205, 200), step_ceiling(5, 200));
}
