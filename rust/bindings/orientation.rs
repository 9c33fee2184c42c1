//! The evidence on the direction of each edge, as named arrays, and what follows from decisions.

use dagstorm::graph::{self, Follower};
use dagstorm::orientation::{EdgeEvidence, Inquiry, NodeEvidence};
use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::budget::Budget;
use crate::convert;
use crate::dataset::Dataset;
use crate::knowledge::Knowledge;
use crate::moments::Moments;
use crate::score::Score;

type Field<T> = (&'static str, fn(&T) -> f64);
type Arrows<'py> = Bound<'py, PyArray2<i64>>;

const OF_EDGES: [Field<EdgeEvidence>; 14] = [
    ("strength", |edge| edge.support.strength),
    ("turning", |edge| edge.support.turning),
    ("linear_strength", |edge| edge.linear.strength),
    ("linear_turning", |edge| edge.linear.turning),
    ("marginal", |edge| edge.separation[0]),
    ("separated", |edge| edge.separation[1]),
    ("spouse", |edge| edge.spouse),
    ("observed", |edge| edge.observed),
    ("triangles", |edge| edge.triangles as f64),
    ("noise", |edge| edge.noise.evidence),
    ("log_p", |edge| edge.noise.log_p),
    ("model", |edge| f64::from(edge.noise.model as u8)),
    ("by_lines", |edge| edge.noise.by_lines),
    ("neighbourhood", |edge| edge.neighbourhood),
];

const OF_NODES: [Field<NodeEvidence>; 10] = [
    ("values", |node| node.shape.values),
    ("rows", |node| node.shape.rows),
    ("mode", |node| node.shape.mode),
    ("is_nominal", |node| node.shape.is_nominal.into()),
    ("is_few_valued", |node| node.shape.is_few_valued.into()),
    ("skewness", |node| node.shape.skewness),
    ("kurtosis", |node| node.shape.kurtosis),
    ("log_p", |node| node.log_p),
    ("gain", |node| node.gain),
    ("component", |node| node.component as f64),
];

fn arrays<'py, T>(py: Python<'py>, items: &[T], fields: &[Field<T>]) -> PyResult<Bound<'py, PyDict>> {
    let named = PyDict::new(py);
    for (name, field) in fields {
        named.set_item(name, PyArray1::from_iter(py, items.iter().map(field)))?;
    }
    Ok(named)
}

/// The arrows as the noise has turned them, the fields of the edges and of the nodes, and the correlations of
/// normal scores if they were taken.
#[pyfunction]
#[expect(clippy::type_complexity)]
fn gather_evidence<'py>(
    arrows: PyReadonlyArray2<'py, i64>,
    dataset: Option<&Dataset>,
    score: &Score,
    knowledge: &Knowledge,
    most_rows: usize,
    by_neighbourhoods: bool,
    budget: &Budget,
) -> PyResult<(Arrows<'py>, Bound<'py, PyDict>, Bound<'py, PyDict>, Option<Moments>)> {
    let (py, arrows) = (arrows.py(), convert::pairs(&arrows));
    let inquiry =
        Inquiry { basis: None, score: &*score.0, knowledge: &knowledge.0, most_rows, by_neighbourhoods };
    let evidence = match dataset {
        Some(dataset) => dataset.with(py, |basis| {
            budget.finish(py, |run| Inquiry { basis: Some(basis), ..inquiry }.gather(&arrows, run))
        }),
        None => budget.finish(py, |run| inquiry.gather(&arrows, run)),
    }?
    .expect("Ctrl-C has already raised");
    let arrows = convert::pair_array(py, evidence.edges.iter().map(|edge| edge.arrow));
    Ok((
        arrows,
        arrays(py, &evidence.edges, &OF_EDGES)?,
        arrays(py, &evidence.nodes, &OF_NODES)?,
        evidence.ranks.map(Moments),
    ))
}

/// Each edge of nonzero `strengths` is a decision: for the arrow as listed, or against it if negative. Gives the
/// arrows, their strengths, and for each the place of the decided edge that it follows, or -1, and the steps.
#[pyfunction]
fn derive<'py>(
    arrows: PyReadonlyArray2<'py, i64>,
    strengths: PyReadonlyArray1<'py, f64>,
    most: PyReadonlyArray1<'py, f64>,
    may_turn: PyReadonlyArray1<'py, bool>,
    knowledge: &Knowledge,
) -> (Arrows<'py>, Bound<'py, PyArray1<f64>>, Arrows<'py>) {
    let (py, arrows) = (arrows.py(), convert::pairs(&arrows));
    let decide = |(&(from, to), &strength): (&graph::Arrow, &f64)| {
        (if strength < 0.0 { (to, from) } else { (from, to) }, strength.abs())
    };
    let mut decisions: Vec<_> =
        arrows.iter().zip(strengths.as_array()).map(decide).filter(|decision| decision.1 > 0.0).collect();
    decisions.sort_by(|a, b| b.1.total_cmp(&a.1));
    let followers: Vec<Follower> = most
        .as_array()
        .iter()
        .zip(may_turn.as_array())
        .map(|(&most, &may_turn)| Follower { most, may_turn })
        .collect();
    let nodes = knowledge.0.required().nodes();
    let derived = py.detach(|| graph::derive(nodes, &arrows, &decisions, &followers, &knowledge.0));
    (
        convert::pair_array(py, derived.iter().map(|edge| edge.arrow)),
        PyArray1::from_iter(py, derived.iter().map(|edge| edge.strength)),
        convert::pair_array(py, derived.iter().map(|edge| edge.source.unwrap_or((usize::MAX, 0)))),
    )
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(derive, module)?)?;
    module.add_function(wrap_pyfunction!(gather_evidence, module)?)
}
