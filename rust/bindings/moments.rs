//! Correlations, computed once and shared by the column checks, the scores and the result.

use std::sync::Arc;

use dagstorm::data;
use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::budget::Budget;
use crate::convert;

#[pyclass(frozen, module = "dagstorm._core")]
pub struct Moments(pub Arc<data::Moments>);

#[pymethods]
impl Moments {
    #[staticmethod]
    fn of(
        py: Python<'_>,
        values: PyReadonlyArray2<'_, f64>,
        columns: Vec<usize>,
        centres: PyReadonlyArray1<'_, f64>,
        scales: PyReadonlyArray1<'_, f64>,
        budget: &Budget,
    ) -> PyResult<Self> {
        let table = convert::numbers(&values)?.select(&columns);
        let (centres, scales) = (centres.as_slice()?, scales.as_slice()?);
        Ok(Self(Arc::new(budget.finish(py, |run| data::Moments::of(&table, centres, scales, run))?)))
    }

    #[staticmethod]
    fn from_covariance(matrix: PyReadonlyArray2<'_, f64>, rows: f64) -> Self {
        Self(Arc::new(data::Moments::from_covariance(matrix.as_array().iter().copied().collect(), rows)))
    }

    #[getter]
    fn rows(&self) -> f64 {
        self.0.rows()
    }

    #[getter]
    fn means<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.0.means())
    }

    #[getter]
    fn deviations<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.0.deviations())
    }

    /// A read-only view, since the matrix may take gigabytes.
    #[getter]
    fn correlation<'py>(this: Bound<'py, Self>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let moments = &this.get().0;
        let shape = (moments.columns(), moments.columns());
        let view = ArrayView2::from_shape(shape, moments.correlation()).expect("the matrix is square");
        // SAFETY: the class is frozen, so the matrix stays in place for as long as the array holds `this`.
        let array = unsafe { PyArray2::borrow_from_array(&view, this.clone().into_any()) };
        array.call_method1("setflags", (false,))?;
        Ok(array)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Moments>()
}
