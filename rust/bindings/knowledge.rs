//! Knowledge about numbered variables.

use dagstorm::graph::Arrow;
use dagstorm::knowledge::{self, Tier};
use pyo3::prelude::*;

use crate::graph::contradiction;

#[pyclass(frozen, module = "dagstorm._core")]
pub struct Knowledge(pub knowledge::Knowledge);

#[pymethods]
impl Knowledge {
    /// Each tier is its nodes, whether they are unlinked, and whether they reach only the next tier.
    #[new]
    #[pyo3(signature = (nodes, required=Vec::new(), forbidden=Vec::new(), tiers=Vec::new(), max_parents=None))]
    fn new(
        nodes: usize,
        required: Vec<Arrow>,
        forbidden: Vec<Arrow>,
        tiers: Vec<(Vec<usize>, bool, bool)>,
        max_parents: Option<usize>,
    ) -> PyResult<Self> {
        let tiers = tiers.into_iter().map(|(nodes, unlinked, next_only)| Tier { nodes, unlinked, next_only });
        knowledge::Knowledge::new(nodes, &required, &forbidden, tiers.collect(), max_parents)
            .map(Self)
            .map_err(contradiction)
    }

    fn within(&self, pairs: Vec<Arrow>) -> Self {
        Self(self.0.clone().within(&pairs))
    }

    /// Whether each arrow must point as it does.
    fn directs(&self, arrows: numpy::PyReadonlyArray2<'_, i64>) -> Vec<bool> {
        crate::convert::pairs(&arrows)
            .into_iter()
            .map(|(parent, child)| self.0.directs(parent, child))
            .collect()
    }

    fn allows(&self, parent: usize, child: usize) -> bool {
        self.0.allows(parent, child)
    }

    #[getter]
    fn required(&self) -> Vec<Arrow> {
        self.0.required().arrows().collect()
    }

    #[getter]
    fn max_parents(&self) -> Option<usize> {
        Some(self.0.max_parents()).filter(|&limit| limit < usize::MAX)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Knowledge>()
}
