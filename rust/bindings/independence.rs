//! Tests of conditional independence.

use dagstorm::independence::{IndependenceTest, PartialCorrelation, ResidualCorrelation};
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::convert::column_matrix;
use crate::dataset::Dataset;
use crate::moments::Moments;

#[derive(FromPyObject)]
pub enum Data<'py> {
    Rows(PyRef<'py, Dataset>),
    Covariance(PyRef<'py, Moments>),
}

/// A row with the dependence of each of `others`, and one with its log p-value. NaN where there is no test.
#[pyfunction]
fn test_independence<'py>(
    py: Python<'py>,
    data: Data<'py>,
    others: Vec<usize>,
    child: usize,
    given: Vec<usize>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let run = |test: &dyn IndependenceTest| py.detach(|| test.test_each(&others, child, &given));
    let outcomes = match data {
        Data::Rows(dataset) => dataset.with(py, |basis| Ok(run(&ResidualCorrelation(basis))))?,
        Data::Covariance(moments) => run(&PartialCorrelation(&moments.0)),
    };
    let figures =
        outcomes.iter().map(|outcome| outcome.map_or((f64::NAN, f64::NAN), |it| (it.dependence, it.log_p)));
    column_matrix(py, &<[Vec<f64>; 2]>::from(figures.unzip()))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(test_independence, module)?)
}
