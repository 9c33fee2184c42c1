//! The constructor of the block scores, and the look that tells whether curves are needed.

use std::sync::Arc;

use dagstorm::score::Penalties;
use dagstorm::score::block::{self, Model, Plan};
use dagstorm::score::experiments::Experiments;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::budget::Budget;
use crate::convert;
use crate::dataset::Dataset;
use crate::moments::Moments;
use crate::score::Score;

/// The score, unless it would take more than `room`, and the bytes that it takes.
#[pyfunction]
#[allow(clippy::too_many_arguments, reason = "they are the fields of a table, and the penalties")]
fn block_score(
    py: Python<'_>,
    dataset: &Dataset,
    rows: f64,
    width: Option<usize>,
    unit_noise: bool,
    penalty: f64,
    per_edge: f64,
    room: f64,
    budget: &Budget,
) -> PyResult<(Option<Score>, usize)> {
    let model = width.map_or(if unit_noise { Model::LeastSquares } else { Model::Straight }, Model::Curved);
    dataset.with(py, |basis| {
        budget.finish(py, |run| {
            let experiments = Experiments::new(basis.data.targets, basis.data.variables());
            let plan = Plan::new(basis.data, &experiments, model, run);
            let bytes = plan.bytes();
            let build = || Score(Arc::new(plan.build(rows, Penalties { penalty, per_edge }, run)));
            ((bytes as f64 <= room && !run.is_interrupted()).then(build), bytes)
        })
    })
}

#[pyfunction]
fn curve_width(rows: usize) -> usize {
    dagstorm::basis::curve_width(rows)
}

/// A cause, its effect, and the share that a curve explains of what a line leaves.
#[pyfunction]
fn find_bend(
    values: PyReadonlyArray2<'_, f64>,
    slots: Vec<usize>,
    moments: &Moments,
    targets: Option<PyReadonlyArray1<'_, i64>>,
) -> PyResult<Option<(usize, usize, f64)>> {
    let (table, experiments) =
        (convert::numbers(&values)?.select(&slots), experiments(targets, slots.len())?);
    let bend = values.py().detach(|| block::find_bend(&table, &moments.0, &experiments));
    Ok(bend.map(|bend| (bend.cause, bend.effect, bend.share)))
}

fn experiments(targets: Option<PyReadonlyArray1<'_, i64>>, nodes: usize) -> PyResult<Experiments> {
    let Some(targets) = targets else { return Ok(Experiments::default()) };
    Ok(Experiments::new(targets.as_slice()?, nodes))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(block_score, module)?)?;
    module.add_function(wrap_pyfunction!(curve_width, module)?)?;
    module.add_function(wrap_pyfunction!(find_bend, module)?)
}
