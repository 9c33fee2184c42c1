//! Between numpy's arrays and the core's types.

use dagstorm::data::Numbers;
use dagstorm::graph::{Arrow, Dag};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Borrows a C- or Fortran-contiguous matrix.
pub fn numbers<'a>(matrix: &'a PyReadonlyArray2<'_, f64>) -> PyResult<Numbers<'a>> {
    let (values, [rows, columns]) = (matrix.as_slice()?, [matrix.shape()[0], matrix.shape()[1]]);
    Ok(if matrix.is_fortran_contiguous() {
        Numbers::by_column(values, rows, columns)
    } else {
        Numbers::by_row(values, rows, columns)
    })
}

/// Reads an array with one pair of nodes in each row.
pub fn pairs(array: &PyReadonlyArray2<'_, i64>) -> Vec<Arrow> {
    array.as_array().rows().into_iter().map(|pair| (pair[0] as usize, pair[1] as usize)).collect()
}

pub fn pair_array<'py>(py: Python<'py>, pairs: impl IntoIterator<Item = Arrow>) -> Bound<'py, PyArray2<i64>> {
    let flat: Vec<i64> = pairs.into_iter().flat_map(|(from, to)| [from as i64, to as i64]).collect();
    let shape = [flat.len() / 2, 2];
    PyArray1::from_vec(py, flat).reshape(shape).expect("the shape fits")
}

pub fn dag(nodes: usize, arrows: &PyReadonlyArray2<'_, i64>) -> PyResult<Dag> {
    Dag::from_arrows(nodes, pairs(arrows)).map_err(|error| PyValueError::new_err(error.to_string()))
}

pub fn index_array(py: Python<'_>, indices: impl IntoIterator<Item = usize>) -> Bound<'_, PyArray1<i64>> {
    PyArray1::from_iter(py, indices.into_iter().map(|index| index as i64))
}

/// An array with a row for each of the columns.
pub fn column_matrix<'py>(py: Python<'py>, columns: &[Vec<f64>]) -> PyResult<Bound<'py, PyArray2<f64>>> {
    Ok(PyArray2::from_vec2(py, columns)?)
}
