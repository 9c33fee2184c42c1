//! The constructor of the default score, and the test of a DAG's edges on the rows.

use std::sync::Arc;

use dagstorm::confirmation::Confirmation;
use dagstorm::score::Penalties;
use dagstorm::score::local::{AMPLE_ROWS, Local, Model, Prices, Refusal, Settings};
use numpy::{PyArray2, PyReadonlyArray2};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError};
use pyo3::prelude::*;

use crate::budget::Budget;
use crate::convert;
use crate::dataset::Dataset;
use crate::knowledge::Knowledge;
use crate::moments::Moments;
use crate::score::Score;

/// The score, and how many children need more than straight lines; None if every variable is nominal.
/// Raises `MemoryError` with the bytes that it needs, if those are more than `room`.
#[pyfunction]
fn local_score(
    py: Python<'_>,
    dataset: &Dataset,
    moments: &Moments,
    model: &str,
    penalties: (f64, f64),
    room: f64,
    budget: &Budget,
) -> PyResult<(Score, Option<usize>)> {
    let (penalty, per_edge) = penalties;
    let guards_short_tables = model == "auto";
    let model = match model {
        "bic" => Model::Straight,
        "least-squares" => Model::LeastSquares,
        _ => Model::Flexible,
    };
    let settings = Settings { model, penalties: Penalties { penalty, per_edge }, guards_short_tables, room };
    match dataset.with(py, |basis| budget.finish(py, |run| Local::new(basis, &moments.0, settings, run)))? {
        Ok(score) => {
            let flexible = score.curved_children();
            Ok((Score(Arc::new(score)), flexible))
        }
        Err(Refusal::TooLarge(bytes)) => Err(PyMemoryError::new_err(bytes)),
        Err(Refusal::Interrupted) => Err(PyKeyboardInterrupt::new_err(())),
    }
}

/// The price of an edge, beside BIC's, at which a short table has as few false edges as one of ample rows.
#[pyfunction]
fn guarded_edge_penalty(penalty: f64, per_edge: f64, rows: f64, nodes: usize) -> f64 {
    Prices::guarded(Penalties { penalty, per_edge }, rows, nodes).as_penalties(rows).per_edge
}

#[pyfunction]
fn confirm<'py>(
    arrows: PyReadonlyArray2<'py, i64>,
    dataset: &Dataset,
    score: &Score,
    knowledge: &Knowledge,
    penalties: (f64, f64),
    budget: &Budget,
) -> PyResult<Bound<'py, PyArray2<i64>>> {
    let (penalty, per_edge) = penalties;
    let (py, dag) = (arrows.py(), convert::dag(score.0.nodes(), &arrows)?);
    let confirmed = dataset.with(py, |basis| {
        let prices =
            Prices::textbook(Penalties { penalty, per_edge }, AMPLE_ROWS.max(basis.data.rows() as f64));
        let confirmation = Confirmation { basis, score: &*score.0, knowledge: &knowledge.0, prices };
        budget.finish(py, |run| confirmation.confirm(&dag, run))
    })?;
    Ok(convert::pair_array(py, confirmed.arrows()))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(confirm, module)?)?;
    module.add_function(wrap_pyfunction!(guarded_edge_penalty, module)?)?;
    module.add_function(wrap_pyfunction!(local_score, module)?)
}
