//! A fitted family. Its methods take every row of a table with the same variables.

use dagstorm::data;
use dagstorm::graph::Dag;
use dagstorm::model::{self, Form, Gaussian, Law, Noise};
use dagstorm::run::Run;
use numpy::{PyArray1, PyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::budget::Budget;
use crate::convert::column_matrix;
use crate::dataset::Dataset;
use crate::independence::Data;
use crate::plain::Plain;

/// The model that a score chose for each family of a DAG. Unlike the score, this is small.
#[pyclass(frozen, module = "dagstorm._core")]
pub struct Forms {
    pub dag: Dag,
    pub forms: Vec<Form>,
}

#[pymethods]
impl Forms {
    /// With a discrete law for every variable that has few values, so that samples take only those.
    fn discretised(&self, py: Python<'_>, dataset: &Dataset) -> PyResult<Self> {
        dataset.with(py, |basis| {
            let discretise = |(child, form): (usize, &Form)| match basis.few_values(child) {
                Some(_) if self.dag.parents(child).is_empty() => Form::table(&[]),
                Some(_) if form.noise == Noise::Gaussian => Form { noise: Noise::Logistic, ..form.clone() },
                _ => form.clone(),
            };
            Ok(Self { dag: self.dag.clone(), forms: self.forms.iter().enumerate().map(discretise).collect() })
        })
    }
}

#[pyclass(frozen, module = "dagstorm._core")]
pub struct Mechanism(pub model::Mechanism);

fn on_all_rows<T: Send>(
    py: Python<'_>,
    dataset: &Dataset,
    work: impl FnOnce(&data::Dataset, &[usize]) -> T + Send,
) -> PyResult<T> {
    dataset.with(py, |basis| Ok(py.detach(|| work(basis.data, &(0..basis.data.rows()).collect::<Vec<_>>()))))
}

#[pymethods]
impl Mechanism {
    /// From `plain`. It reads a table of its parents and then the child.
    #[new]
    fn new(law: Plain, parents: usize) -> PyResult<Self> {
        law.checked(parents).map(Self).ok_or_else(|| PyValueError::new_err("its parts do not fit each other"))
    }

    fn plain(&self) -> Plain {
        Plain::of(&self.0)
    }

    #[getter]
    fn parents(&self) -> Vec<usize> {
        self.0.parents.clone()
    }

    /// Those of a discrete child; None for a continuous one.
    #[getter]
    fn values(&self) -> Option<Vec<f64>> {
        if let Law::Discrete { values, .. } = &self.0.law { Some(values.clone()) } else { None }
    }

    /// NaN unless the noise has one standard deviation in the child's units.
    #[getter]
    fn noise(&self) -> f64 {
        if let Law::Gaussian(law) = &self.0.law { law.noise() } else { None }.unwrap_or(f64::NAN)
    }

    /// With its standard error. NaN unless the parent acts by one straight line.
    fn slope(&self, parent: usize) -> (f64, f64) {
        if let Law::Gaussian(law) = &self.0.law { law.slope(parent) } else { None }
            .unwrap_or([f64::NAN; 2])
            .into()
    }

    fn log_density<'py>(&self, py: Python<'py>, dataset: &Dataset) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(PyArray1::from_vec(py, on_all_rows(py, dataset, |data, rows| self.0.log_density(data, rows))?))
    }

    fn residuals<'py>(&self, py: Python<'py>, dataset: &Dataset) -> PyResult<Bound<'py, PyArray2<f64>>> {
        column_matrix(py, &on_all_rows(py, dataset, |data, rows| self.0.residuals(data, rows))?)
    }

    fn predict<'py>(&self, py: Python<'py>, dataset: &Dataset) -> PyResult<Bound<'py, PyArray2<f64>>> {
        column_matrix(py, &on_all_rows(py, dataset, |data, rows| self.0.predict(data, rows))?)
    }

    /// A continuous child in each row, were its standardised noise this.
    fn at_noise<'py>(
        &self,
        py: Python<'py>,
        dataset: &Dataset,
        noise: f64,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let Law::Gaussian(law) = &self.0.law else {
            return Err(PyValueError::new_err("the child is discrete"));
        };
        Ok(PyArray1::from_vec(
            py,
            on_all_rows(py, dataset, |data, rows| law.with_noise(|| noise, data, rows))?,
        ))
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        dataset: &Dataset,
        seed: u64,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let mut rng = Run::new(seed, 1).rng(self.0.child as u64);
        Ok(PyArray1::from_vec(
            py,
            on_all_rows(py, dataset, |data, rows| self.0.sample(data, rows, &mut rng))?,
        ))
    }
}

/// Each variable's mechanism. Moments serve only for the forms of a linear score.
#[pyfunction]
fn fit_mechanisms(py: Python<'_>, forms: &Forms, data: Data, budget: &Budget) -> PyResult<Vec<Mechanism>> {
    let Forms { dag, forms } = forms;
    match data {
        Data::Rows(dataset) => dataset.with(py, |basis| {
            let fit = |child: usize| {
                let mut rows = basis.data.family_rows(&[child], dag.parents(child), usize::MAX);
                if rows.len() <= dag.parents(child).len() + 1 {
                    // Imputed and set cells are the last resort of a family that was hardly ever seen whole.
                    rows = (0..basis.data.rows()).collect();
                }
                Mechanism(model::Mechanism::fit(
                    forms[child].clone(),
                    child,
                    dag.parents(child),
                    basis.data,
                    &rows,
                ))
            };
            budget.finish(py, |run| run.map_until_interrupted(0..dag.nodes(), fit))
        }),
        Data::Covariance(moments) => {
            let fit = |child: usize| {
                let law = Law::Gaussian(Gaussian::from_moments(&moments.0, child, dag.parents(child)));
                Mechanism(model::Mechanism { child, parents: dag.parents(child).to_vec(), law })
            };
            Ok((0..dag.nodes()).map(fit).collect())
        }
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Forms>()?;
    module.add_class::<Mechanism>()?;
    module.add_function(wrap_pyfunction!(fit_mechanisms, module)?)
}
