//! SPPC and MCFHH.

use dagstorm::graph::Arrow;
use dagstorm::search::mcfhh::{ENHANCEMENTS, HEURISTICS, Mcfhh};
use dagstorm::sppc::{self, Evidence, Sppc};
use numpy::PyArray2;
use pyo3::prelude::*;

use crate::budget::Budget;
use crate::convert;
use crate::knowledge::Knowledge;
use crate::moments::Moments;
use crate::score::Score;
use crate::search::Found;

#[pyclass(frozen, module = "dagstorm._core")]
pub struct Spaces(sppc::Spaces);

impl Spaces {
    fn by(py: Python<'_>, evidence: Evidence, threshold: f64, budget: &Budget) -> PyResult<Self> {
        budget.finish(py, |run| Self(Sppc { threshold }.screen(evidence, run)))
    }
}

#[pymethods]
impl Spaces {
    #[staticmethod]
    fn by_correlations(py: Python<'_>, moments: &Moments, threshold: f64, budget: &Budget) -> PyResult<Self> {
        Self::by(py, Evidence::Correlations(&moments.0), threshold, budget)
    }

    #[staticmethod]
    fn by_score(
        py: Python<'_>,
        score: &Score,
        per_edge: f64,
        threshold: f64,
        budget: &Budget,
    ) -> PyResult<Self> {
        Self::by(py, Evidence::Score { score: &*score.0, per_edge }, threshold, budget)
    }

    #[getter]
    fn global_pairs<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<i64>> {
        convert::pair_array(py, self.0.global.pairs())
    }

    #[getter]
    fn local_pairs<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<i64>> {
        convert::pair_array(py, self.0.local.pairs())
    }

    #[getter]
    fn colliders(&self) -> Vec<[usize; 3]> {
        self.0.colliders.clone()
    }

    #[getter]
    fn finished(&self) -> bool {
        self.0.stopped.is_none()
    }
}

/// The attributes of a `dagstorm.MCFHH`, which has checked them.
#[derive(FromPyObject)]
struct Settings {
    population: usize,
    subgroups: usize,
    max_stall: Option<u64>,
    max_iterations: u64,
    scout_after: u64,
    expert_share: f64,
    switching: bool,
    choice_function: bool,
    migration: bool,
    heuristics: Vec<String>,
    enhancements: Vec<String>,
}

#[pyfunction]
fn mcfhh_heuristics() -> Vec<&'static str> {
    HEURISTICS.iter().map(|heuristic| heuristic.name).collect()
}

#[pyfunction]
fn mcfhh_enhancements() -> Vec<&'static str> {
    ENHANCEMENTS.iter().map(|&(name, _)| name).collect()
}

#[pyfunction]
#[allow(clippy::too_many_arguments, reason = "Python has no other way to pass them")]
fn mcfhh(
    py: Python<'_>,
    settings: Settings,
    score: &Score,
    knowledge: &Knowledge,
    spaces: &Spaces,
    expert_arrows: Vec<Arrow>,
    same_units: bool,
    effort: f64,
    budget: &Budget,
) -> PyResult<Found> {
    let search = Mcfhh {
        population: settings.population,
        subgroups: settings.subgroups,
        max_stall: settings.max_stall,
        max_iterations: settings.max_iterations,
        scout_after: settings.scout_after,
        expert_share: settings.expert_share,
        expert_arrows,
        switching: settings.switching,
        choice_function: settings.choice_function,
        migration: settings.migration,
        heuristics: HEURISTICS
            .into_iter()
            .filter(|one| settings.heuristics.iter().any(|name| name == one.name))
            .collect(),
        enhancements: ENHANCEMENTS
            .into_iter()
            .filter(|(name, _)| settings.enhancements.iter().any(|given| given == name))
            .map(|(_, enhancement)| enhancement)
            .collect(),
        same_units,
        effort,
    };
    Found::by(py, budget, |run| search.search(&*score.0, &knowledge.0, &spaces.0, run))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Spaces>()?;
    module.add_function(wrap_pyfunction!(mcfhh_heuristics, module)?)?;
    module.add_function(wrap_pyfunction!(mcfhh_enhancements, module)?)?;
    module.add_function(wrap_pyfunction!(mcfhh, module)?)
}
