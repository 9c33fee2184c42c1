//! Constructors of the scores of categories.

use std::sync::Arc;

use dagstorm::score::Penalties;
use dagstorm::score::discrete::{Categories, Criterion, Discrete};
use dagstorm::score::experiments::Experiments;
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::budget::Budget;
use crate::score::Score;

#[pyfunction]
fn discrete_score(
    codes: PyReadonlyArray2<'_, i16>,
    levels: Vec<usize>,
    targets: Option<PyReadonlyArray1<'_, i64>>,
    criterion: &str,
    sample_size: f64,
    penalties: (f64, f64),
    budget: &Budget,
) -> PyResult<Score> {
    let criterion = match criterion {
        "k2" => Criterion::K2,
        "bdeu" => Criterion::BDeu { sample_size },
        "bd-growing" => Criterion::Growing,
        "bic" => Criterion::Bic,
        "qnml" => Criterion::Qnml,
        other => return Err(PyValueError::new_err(format!("no score of categories is called {other:?}"))),
    };
    if !codes.is_fortran_contiguous() || codes.shape()[1] != levels.len() {
        return Err(PyValueError::new_err(
            "codes must be in Fortran order, a column for each count of levels",
        ));
    }
    let targets = targets.as_ref().map_or(Ok(&[][..]), PyReadonlyArray1::as_slice)?;
    let experiments = Experiments::new(targets, levels.len());
    let (penalty, per_edge) = penalties;
    let values = codes.as_slice()?;
    let table = budget.finish(codes.py(), |run| Categories::new(values, &levels, run))?;
    let table = table.ok_or_else(|| PyValueError::new_err("a code is not one of its column's levels"))?;
    Ok(Score(Arc::new(Discrete::new(table, &experiments, criterion, Penalties { penalty, per_edge }))))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(discrete_score, module)?)
}
