//! The rows of a table, held by reference.

use dagstorm::basis::{Basis, Expansions};
use dagstorm::data;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::convert;
use crate::table::ColumnStatistics;

#[pyclass(frozen, module = "dagstorm._core")]
pub struct Dataset {
    values: Py<PyArray2<f64>>,
    slots: Vec<usize>,
    codes: Py<PyArray1<i16>>,
    levels: Vec<usize>,
    imputed: Py<PyArray1<bool>>,
    targets: Py<PyArray1<i64>>,
    expansions: Expansions,
}

impl Dataset {
    pub fn with<T>(&self, py: Python<'_>, work: impl FnOnce(Basis) -> PyResult<T>) -> PyResult<T> {
        let (values, codes) = (self.values.bind(py).readonly(), self.codes.bind(py).readonly());
        let (imputed, targets) = (self.imputed.bind(py).readonly(), self.targets.bind(py).readonly());
        let data = data::Dataset {
            numbers: convert::numbers(&values)?.select(&self.slots),
            codes: codes.as_slice()?,
            levels: &self.levels,
            imputed: imputed.as_slice()?,
            targets: targets.as_slice()?,
        };
        work(Basis { data: &data, expansions: &self.expansions })
    }
}

#[pymethods]
impl Dataset {
    /// The arguments are the fields of the core's dataset. `slots` are the numbers' columns in `values`.
    #[new]
    fn new(
        values: Py<PyArray2<f64>>,
        slots: Vec<usize>,
        codes: Py<PyArray1<i16>>,
        levels: Vec<usize>,
        imputed: Py<PyArray1<bool>>,
        targets: Py<PyArray1<i64>>,
        statistics: Option<&ColumnStatistics>,
    ) -> Self {
        let profiles =
            statistics.map(|known| slots.iter().map(|&slot| known.profiles[slot].clone()).collect());
        let expansions = Expansions::new(slots.len() + levels.len(), profiles);
        Self { values, slots, codes, levels, imputed, targets, expansions }
    }

    #[pyo3(signature = (children, others, most=None))]
    fn family_rows<'py>(
        &self,
        py: Python<'py>,
        children: Vec<usize>,
        others: Vec<usize>,
        most: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let most = most.unwrap_or(usize::MAX);
        self.with(py, |basis| Ok(convert::index_array(py, basis.data.family_rows(&children, &others, most))))
    }
}

#[pyfunction]
fn spread_rows(py: Python<'_>, rows: usize, most: usize) -> Bound<'_, PyArray1<i64>> {
    convert::index_array(py, data::spread_rows(rows, most))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Dataset>()?;
    module.add_function(wrap_pyfunction!(spread_rows, module)?)
}
