//! Gathers the evidence on the direction of each edge. Weighing it is the caller's business.

mod columns;
mod discrete;
mod entropy;
mod neighbourhoods;
mod noise;
mod sample;
mod structure;
mod turning;

use std::sync::Arc;

pub use columns::Shape;
pub use noise::{Model, Verdict};
pub use structure::Support;

use self::noise::NoiseModels;
use self::turning::Turning;
use crate::basis::Basis;
use crate::data::{Moments, spread_rows};
use crate::graph::{Arrow, Pdag, WorkingDag};
use crate::knowledge::Knowledge;
use crate::run::Run;
use crate::score::{FamilyModel, Linear, Penalties, Score};

/// Wider tables get fewer rows, and the correlations of their lines in place of those of normal scores.
const MOST_CELLS: usize = 1 << 22;
const LEAST_ROWS: usize = 400;
const MOST_RANKED: usize = 512;
/// A noise can look normal by chance when it is read backwards, but not so many of them.
const MANY_PLAIN: isize = 6;

#[derive(Clone, Debug, Default)]
pub struct EdgeEvidence {
    /// In the DAG that the noise has improved.
    pub arrow: Arrow,
    /// Under the search's score, and under a score of lines between normal scores.
    pub support: Support,
    pub linear: Support,
    /// Under the latter, the gain of joining the ends given nothing, and the least given a few neighbours.
    pub separation: [f64; 2],
    /// The strength of the strongest other arrow with which it forms an unshielded collider; NaN without one.
    pub spouse: f64,
    /// The share of the rows in which such a triple was observed.
    pub observed: f64,
    /// How many nodes are adjacent to both ends.
    pub triangles: usize,
    pub noise: Verdict,
    /// By the test of whole parent sets, if that ran.
    pub neighbourhood: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct NodeEvidence {
    pub shape: Shape,
    /// Of the test that its noise is independent of its parents; NaN without a test.
    pub log_p: f64,
    /// For each row, what its family gains over a line with normal noise; NaN without a density.
    pub gain: f64,
    /// The number of its connected component.
    pub component: usize,
}

pub struct Evidence {
    /// In the order of the arrows given.
    pub edges: Vec<EdgeEvidence>,
    pub nodes: Vec<NodeEvidence>,
    /// Of normal scores. `None` for a wide table, and for a covariance.
    pub ranks: Option<Arc<Moments>>,
}

pub struct Inquiry<'a> {
    /// `None` for a covariance.
    pub basis: Option<Basis<'a>>,
    pub score: &'a dyn FamilyModel,
    pub knowledge: &'a Knowledge,
    pub most_rows: usize,
    /// Whether directions start from Algorithms 2 and 3 of Hong et al. (2018).
    pub by_neighbourhoods: bool,
}

impl Inquiry<'_> {
    /// `arrows` form a DAG that obeys the knowledge. Past the time limit the noise says nothing more.
    /// `None` after Ctrl-C.
    pub fn gather(&self, arrows: &[Arrow], run: &Run) -> Option<Evidence> {
        let count = self.score.nodes();
        let mut dag = WorkingDag::new(count, arrows);
        let skeleton = Pdag::skeleton(&dag.to_dag());
        let components = skeleton.components();
        let blank = |&component: &usize| NodeEvidence {
            log_p: f64::NAN,
            gain: f64::NAN,
            component,
            shape: Shape::default(),
        };
        let edges = arrows.iter().map(|&arrow| EdgeEvidence { arrow, ..EdgeEvidence::default() }).collect();
        let mut evidence = Evidence { edges, nodes: components.iter().map(blank).collect(), ranks: None };
        if let Some(basis) = self.basis {
            let most_rows = self.most_rows.min((MOST_CELLS / count).max(LEAST_ROWS));
            let rows = spread_rows(basis.data.rows(), most_rows);
            let (shapes, ranks) = columns::survey(basis, &skeleton, &rows, count <= MOST_RANKED, run);
            (!run.is_interrupted()).then_some(())?;
            evidence.ranks = ranks.map(Arc::new);
            evidence.nodes.iter_mut().zip(&shapes).for_each(|(node, &shape)| node.shape = shape);
            let has_ties: Vec<bool> = shapes.iter().map(|shape| 2.0 * shape.values < shape.rows).collect();
            self.by_noise(
                &NoiseModels::new(basis, self.score, &shapes, &has_ties, most_rows),
                &mut dag,
                &mut evidence,
                run,
            );
        }
        self.by_structure(&dag, &skeleton, &mut evidence, run);
        (!run.is_interrupted()).then_some(evidence)
    }

    fn by_noise(&self, models: &NoiseModels, dag: &mut WorkingDag, evidence: &mut Evidence, run: &Run) {
        let Evidence { edges, nodes, .. } = evidence;
        self.describe_nodes(models, dag, nodes, run);
        // Where many noises are all normal and all relations straight, there is nothing more to learn.
        let mut plain_nodes = vec![0; nodes.len()];
        for node in nodes.iter() {
            plain_nodes[node.component] += if node.gain == 0.0 { 1 } else { -(nodes.len() as isize) };
        }
        let is_telling = |&place: &usize| plain_nodes[nodes[edges[place].arrow.0].component] < MANY_PLAIN;
        let places: Vec<usize> = (0..edges.len()).filter(is_telling).collect();
        let mut turning = Turning { models, knowledge: self.knowledge, dag, edges, run };
        if self.by_neighbourhoods {
            turning.by_neighbourhoods();
        }
        turning.within_class(&places);
        turning.settle(places);
        self.describe_nodes(models, dag, nodes, run);
    }

    fn describe_nodes(&self, models: &NoiseModels, dag: &WorkingDag, nodes: &mut [NodeEvidence], run: &Run) {
        let mut sizes = vec![0; nodes.len()];
        nodes.iter().for_each(|node| sizes[node.component] += 1);
        let is_wanted = |node: usize| sizes[nodes[node].component] > 1 && run.must_stop().is_none();
        let described = run.map_in_batches(0..nodes.len(), |node| {
            is_wanted(node).then(|| models.describe(node, dag.parents(node)))?
        });
        for (index, (node, description)) in nodes.iter_mut().zip(described).enumerate() {
            if let Some(description) = description {
                node.gain = description.additive.gain / node.shape.rows;
                node.log_p =
                    if dag.parents(index).is_empty() { f64::NAN } else { description.additive.log_p };
            }
        }
    }

    fn by_structure(&self, working: &WorkingDag, skeleton: &Pdag, evidence: &mut Evidence, run: &Run) {
        let dag = &working.to_dag();
        let arrows = run.map_in_batches(&evidence.edges, |edge| (edge.arrow, working.has_detour(edge.arrow)));
        let supports = |score: &dyn Score| {
            run.map_until_interrupted(arrows.chunks(256), |part| structure::supports(score, dag, part))
                .concat()
        };
        let own = supports(self.score);
        let lines = evidence.ranks.clone().map(|ranks| Linear::bic(ranks, Penalties::standard(dag.nodes())));
        let linear = lines.as_ref().map_or_else(|| own.clone(), |lines| supports(lines));
        if run.is_interrupted() {
            return;
        }
        let mut strengths = vec![0.0; arrows.len()];
        arrows.iter().zip(&own).for_each(|(&((a, b), _), support)| {
            strengths[skeleton.place(a, b).expect("an edge")] = support.strength
        });
        let lines: &dyn Score = lines.as_ref().map_or(self.score, |lines| lines);
        let mut scorer = lines.scorer();
        for (place, edge) in evidence.edges.iter_mut().enumerate() {
            (edge.support, edge.linear) = (own[place], linear[place]);
            edge.triangles = skeleton.shared(edge.arrow.0, edge.arrow.1).count();
            edge.separation = match run.must_stop() {
                None => structure::separation(&mut *scorer, lines.edge_price(), skeleton, edge.arrow),
                Some(_) => [edge.linear.strength + lines.edge_price(); 2],
            };
            let spouses = structure::collider(self.basis.map(|basis| basis.data), dag, skeleton, edge.arrow);
            let strength = |spouse: usize| strengths[skeleton.place(spouse, edge.arrow.1).expect("an edge")];
            edge.spouse = spouses.iter().map(|spouse| strength(spouse.0)).fold(f64::NAN, f64::max);
            edge.observed = spouses.iter().map(|spouse| spouse.1).fold(0.0, f64::max);
        }
    }
}
