//! Effects: what to adjust for, their estimates, and the trend along each edge.

use dagstorm::effect::{self, Question};
use dagstorm::model::Gaussian;
use numpy::{PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::budget::Budget;
use crate::convert::column_matrix;
use crate::dataset::Dataset;
use crate::graph::Graph;
use crate::independence::Data;
use crate::knowledge::Knowledge;
use crate::model::Forms;
use crate::moments::Moments;

type Sets = Vec<Vec<usize>>;

/// The fields of the core's roles.
#[pyfunction]
fn effect_roles(
    graph: &Graph,
    knowledge: &Knowledge,
    ends: (usize, usize),
    is_class: bool,
) -> (String, Vec<usize>, Sets, Sets, bool) {
    let roles = effect::roles(&graph.0, &knowledge.0, ends.0, ends.1, is_class);
    (format!("{:?}", roles.link), roles.siblings, roles.sets, roles.turned, roles.has_all_sets)
}

/// The rows, the source, the target and the arms.
type Asked<'py> = (PyReadonlyArray1<'py, i64>, usize, usize, Vec<f64>);
/// The estimate, its standard error and half of its 95% interval.
type Figures = (f64, f64, f64);
type Answer = (Vec<Figures>, Vec<usize>, f64, bool);

fn ask<T: Send>(
    dataset: &Dataset,
    (rows, source, target, arms): Asked,
    work: impl FnOnce(&Question) -> T + Send,
) -> PyResult<T> {
    let (py, rows) = (rows.py(), rows.as_array().iter().map(|&row| row as usize).collect::<Vec<_>>());
    dataset.with(py, |basis| {
        Ok(py.detach(|| work(&Question { basis, rows: &rows, source, target, arms: &arms })))
    })
}

fn figures(estimate: f64, error: f64, freedom: f64) -> Figures {
    (estimate, error, error * effect::student_quantile(freedom))
}

/// The contrasts, the variables adjusted for, the separation, and whether the effect is curved.
#[pyfunction]
fn estimate_effect(
    dataset: &Dataset,
    question: Asked,
    needed: Vec<usize>,
    optional: Vec<usize>,
) -> PyResult<Option<Answer>> {
    let found = ask(dataset, question, |question| effect::estimate(question, &needed, &optional))?;
    Ok(found.map(|found| {
        let contrasts = found.contrasts.iter().map(|it| figures(it.estimate, it.standard_error, it.freedom));
        (contrasts.collect(), found.adjusted, found.separation, found.is_curved)
    }))
}

#[pyfunction]
fn effect_slopes(
    dataset: &Dataset,
    question: Asked,
    needed: Vec<usize>,
    optional: Vec<usize>,
    sets: Vec<Vec<usize>>,
) -> PyResult<Vec<Vec<f64>>> {
    ask(dataset, question, |question| effect::slopes(question, &needed, &optional, &sets))
}

#[pyfunction]
fn straight_effect(moments: &Moments, source: usize, target: usize, mut adjusted: Vec<usize>) -> Figures {
    adjusted.push(source);
    let slope = Gaussian::from_moments(&moments.0, target, &adjusted).slope(source).unwrap_or([f64::NAN; 2]);
    figures(slope[0], slope[1], moments.0.rows() - 1.0 - adjusted.len() as f64)
}

type Trends<'py> = (Bound<'py, PyArray2<f64>>, Vec<Vec<[f64; 2]>>, Vec<f64>);

/// The slopes and their errors, and the curves, of the arrows by child and then by parent. Then each noise.
#[pyfunction]
fn edge_trends<'py>(py: Python<'py>, forms: &Forms, data: Data, budget: &Budget) -> PyResult<Trends<'py>> {
    let Forms { dag, forms } = forms;
    let families: Vec<_> = match data {
        Data::Rows(dataset) => dataset.with(py, |basis| {
            let family = |child: usize| effect::trends(basis, &forms[child], child, dag.parents(child));
            budget.finish(py, |run| run.map_until_interrupted(0..dag.nodes(), family))
        })?,
        Data::Covariance(moments) => (0..dag.nodes())
            .map(|child| effect::straight_trends(&moments.0, child, dag.parents(child)))
            .collect(),
    };
    let (trends, noises): (Vec<_>, Vec<f64>) = families.into_iter().unzip();
    let slopes = [0, 1].map(|part| trends.iter().flatten().map(|trend| trend.slope[part]).collect());
    let curve = |mut trend: effect::Trend| {
        trend.points.dedup();
        trend.points
    };
    Ok((column_matrix(py, &slopes)?, trends.into_iter().flatten().map(curve).collect(), noises))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(edge_trends, module)?)?;
    module.add_function(wrap_pyfunction!(effect_roles, module)?)?;
    module.add_function(wrap_pyfunction!(effect_slopes, module)?)?;
    module.add_function(wrap_pyfunction!(estimate_effect, module)?)?;
    module.add_function(wrap_pyfunction!(straight_effect, module)?)
}
