//! Passes over a table's cells.

use std::sync::Arc;

use dagstorm::data::profile::{FEW_VALUES, Profile};
use dagstorm::data::rounding::rounding_share;
use dagstorm::data::{self, impute, levels, relations, repeats, sentinels};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::budget::Budget;
use crate::convert;
use crate::moments::Moments;

/// A matrix of numbers with the profile of each of its columns.
#[pyclass(frozen, module = "dagstorm._core")]
pub struct ColumnStatistics {
    #[pyo3(get)]
    values: Py<PyArray2<f64>>,
    rows: usize,
    pub profiles: Vec<Profile>,
}

impl ColumnStatistics {
    fn each<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        figure: impl Fn(&Profile) -> T,
    ) -> Bound<'py, PyArray1<T>> {
        PyArray1::from_iter(py, self.profiles.iter().map(figure))
    }

    /// Runs `work` on the chosen columns and their profiles.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        columns: &[usize],
        budget: &Budget,
        work: impl FnOnce(&data::Numbers, &[Profile], &dagstorm::run::Run) -> T + Send,
    ) -> PyResult<T> {
        let values = self.values.bind(py).readonly();
        let table = convert::numbers(&values)?.select(columns);
        let profiles: Vec<Profile> = columns.iter().map(|&column| self.profiles[column].clone()).collect();
        budget.finish(py, |run| work(&table, &profiles, run))
    }
}

#[pymethods]
impl ColumnStatistics {
    #[new]
    fn new(py: Python<'_>, values: PyReadonlyArray2<'_, f64>, budget: &Budget) -> PyResult<Self> {
        let table = convert::numbers(&values)?;
        let profiles = budget.finish(py, |run| Profile::of_columns(&table, run))?;
        Ok(Self { values: (*values).clone().unbind(), rows: table.rows(), profiles })
    }

    /// Whether every column is complete, finite, of many fractional values.
    #[getter]
    fn is_plain(&self) -> bool {
        self.profiles.iter().all(|profile| {
            let is_measured = profile.distinct > FEW_VALUES && !profile.is_whole;
            is_measured
                && profile.missing == 0
                && profile.key.is_finite()
                && ![profile.least, profile.most].into_iter().any(sentinels::is_nines)
        })
    }

    #[getter]
    fn missing<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        self.each(py, |profile| profile.missing as i64)
    }

    #[getter]
    fn distinct<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        self.each(py, |profile| profile.distinct as i64)
    }

    #[getter]
    fn is_whole<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        self.each(py, |profile| profile.is_whole)
    }

    #[getter]
    fn least<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.each(py, |profile| profile.least)
    }

    #[getter]
    fn most<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.each(py, |profile| profile.most)
    }

    #[getter]
    fn means<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.each(py, |profile| profile.mean)
    }

    #[getter]
    fn deviations<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.each(py, |profile| profile.deviation)
    }

    #[getter]
    fn keys(&self) -> Vec<f64> {
        self.profiles.iter().map(|profile| profile.key).collect()
    }

    /// The share of each column's variance that is rounding.
    fn rounding(&self, py: Python<'_>, columns: Vec<usize>, budget: &Budget) -> PyResult<Vec<f64>> {
        self.with(py, &columns, budget, |table, profiles, _| {
            profiles
                .iter()
                .enumerate()
                .map(|(column, profile)| rounding_share(table, column, profile))
                .collect()
        })
    }

    /// For each column, the values that look like codes for a missing cell.
    fn sentinels(&self, py: Python<'_>, columns: Vec<usize>, budget: &Budget) -> PyResult<Vec<Vec<f64>>> {
        self.with(py, &columns, budget, |table, profiles, run| {
            run.map_in_batches(profiles.iter().enumerate(), |(column, profile)| {
                sentinels::sentinels(table, column, profile)
            })
        })
    }

    /// How many different rows these columns have, and how many of those stand more than once, if any does.
    fn repeated_rows(
        &self,
        py: Python<'_>,
        columns: Vec<usize>,
        budget: &Budget,
    ) -> PyResult<Option<(usize, usize)>> {
        self.with(py, &columns, budget, |table, _, _| repeats::repeated_rows(table))
    }

    /// Groups of positions in `columns`, each with its commonest column first.
    fn one_hot_blocks(
        &self,
        py: Python<'_>,
        columns: Vec<usize>,
        budget: &Budget,
    ) -> PyResult<Vec<Vec<usize>>> {
        self.with(py, &columns, budget, |table, _, run| relations::one_hot_blocks(table, run))
    }

    /// The columns without gaps, the categories (one in each row) without gaps, and the columns' moments.
    #[expect(clippy::type_complexity)]
    fn impute<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<usize>,
        codes: PyReadonlyArray2<'py, i16>,
        levels: Vec<usize>,
        arrows: PyReadonlyArray2<'py, i64>,
        budget: &Budget,
    ) -> PyResult<(Bound<'py, PyArray2<f64>>, Bound<'py, PyArray2<i16>>, Moments)> {
        let (codes, dag) = (codes.as_slice()?, convert::dag(levels.len(), &arrows)?);
        let imputed = self.with(py, &columns, budget, |table, profiles, run| {
            impute::impute(table, profiles, codes, &levels, &dag, run)
        })?;
        Ok((
            PyArray1::from_vec(py, imputed.values).reshape([self.rows, columns.len()])?,
            PyArray1::from_vec(py, imputed.codes).reshape([levels.len(), self.rows])?,
            Moments(Arc::new(imputed.moments)),
        ))
    }

    /// Of complete columns.
    fn moments(&self, py: Python<'_>, columns: Vec<usize>, budget: &Budget) -> PyResult<Moments> {
        self.with(py, &columns, budget, |table, profiles, run| {
            let scale = |profile: &Profile| if profile.distinct > 1 { profile.deviation } else { 1.0 };
            let (centres, scales): (Vec<f64>, Vec<f64>) = profiles.iter().map(|p| (p.mean, scale(p))).unzip();
            Moments(Arc::new(data::Moments::of(table, &centres, &scales, run)))
        })
    }
}

#[derive(FromPyObject)]
enum Labels<'py> {
    Small(PyReadonlyArray1<'py, i8>),
    Large(PyReadonlyArray1<'py, i16>),
}

/// Returns one row of codes for each column, each column's labels in the order of their codes, and whether any cell is missing.
#[pyfunction]
#[expect(clippy::type_complexity)]
fn renumber_levels<'py>(
    py: Python<'py>,
    columns: Vec<Labels<'py>>,
    rows: usize,
) -> PyResult<(Bound<'py, PyArray2<i16>>, Vec<Vec<usize>>, bool)> {
    let mut codes = vec![0; columns.len() * rows];
    let (mut orders, mut has_gaps) = (Vec::new(), false);
    for (labels, out) in columns.iter().zip(codes.chunks_exact_mut(rows.max(1))) {
        py.check_signals()?;
        let (order, has_gap) = match labels {
            Labels::Small(labels) => levels::renumber(labels.as_slice()?, i8::MAX as usize + 1, out),
            Labels::Large(labels) => levels::renumber(labels.as_slice()?, i16::MAX as usize, out),
        };
        orders.push(order);
        has_gaps |= has_gap;
    }
    Ok((PyArray1::from_vec(py, codes).reshape([columns.len(), rows])?, orders, has_gaps))
}

#[pyfunction]
fn linear_relations(
    py: Python<'_>,
    moments: &Moments,
    slack: Vec<f64>,
    budget: &Budget,
) -> PyResult<Vec<Vec<usize>>> {
    budget.finish(py, |run| relations::linear_relations(&moments.0, &slack, run))
}

#[pyfunction]
fn moments_from_parts(
    rows: f64,
    means: Vec<f64>,
    deviations: Vec<f64>,
    correlation: PyReadonlyArray2<'_, f64>,
) -> Moments {
    let correlation = correlation.as_array().iter().copied().collect();
    Moments(Arc::new(data::Moments::new(rows, deviations, correlation).with_means(means)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<ColumnStatistics>()?;
    module.add_function(wrap_pyfunction!(linear_relations, module)?)?;
    module.add_function(wrap_pyfunction!(moments_from_parts, module)?)?;
    module.add_function(wrap_pyfunction!(renumber_levels, module)?)
}
