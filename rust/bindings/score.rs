//! Any score, and the constructors of the linear ones.

use std::sync::Arc;

use dagstorm::graph::Parents;
use dagstorm::score::{FamilyModel, Linear, Penalties};
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::convert;
use crate::model::Forms;
use crate::moments::Moments;

#[pyclass(frozen, module = "dagstorm._core")]
pub struct Score(pub Arc<dyn FamilyModel>);

#[pymethods]
impl Score {
    #[getter]
    fn edge_price(&self) -> f64 {
        self.0.edge_price()
    }

    fn total(&self, arrows: PyReadonlyArray2<'_, i64>) -> PyResult<f64> {
        Ok(self.0.total(&convert::dag(self.0.nodes(), &arrows)?))
    }

    fn family(&self, child: usize, mut parents: Vec<usize>) -> f64 {
        parents.sort_unstable();
        self.0.scorer().family(child, &parents)
    }

    fn forms(&self, arrows: PyReadonlyArray2<'_, i64>) -> PyResult<Forms> {
        let dag = convert::dag(self.0.nodes(), &arrows)?;
        Ok(Forms { forms: self.0.forms(&dag), dag })
    }

    /// For each arrow of a DAG, the score that its removal alone would lose.
    fn strengths<'py>(&self, arrows: PyReadonlyArray2<'py, i64>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let dag = convert::dag(self.0.nodes(), &arrows)?;
        let mut scorer = self.0.scorer();
        let whole: Vec<f64> =
            (0..dag.nodes()).map(|child| scorer.family(child, dag.parents(child))).collect();
        let losses = convert::pairs(&arrows).into_iter().map(|(parent, child)| {
            let others: Parents =
                dag.parents(child).iter().copied().filter(|&other| other != parent).collect();
            whole[child] - scorer.family(child, &others)
        });
        Ok(PyArray1::from_iter(arrows.py(), losses))
    }
}

#[pyfunction]
fn linear_score(moments: &Moments, unit_noise: bool, penalty: f64, per_edge: f64) -> Score {
    let make = if unit_noise { Linear::least_squares } else { Linear::bic };
    Score(Arc::new(make(moments.0.clone(), Penalties { penalty, per_edge })))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Score>()?;
    module.add_function(wrap_pyfunction!(linear_score, module)?)
}
