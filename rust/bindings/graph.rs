//! Graph algorithms. A graph crosses as its number of nodes, its pairs, and each pair's marks and reason.

use dagstorm::error::Error;
use dagstorm::graph::{self, Dag, Edge, Mark, Pdag, Reason};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::convert::{self, pair_array};
use crate::knowledge::Knowledge;

type Pairs<'py> = PyReadonlyArray2<'py, i64>;
type Pattern<'py> = (Pairs<'py>, PyReadonlyArray2<'py, u8>, PyReadonlyArray1<'py, u8>);
type NewPairs<'py> = Bound<'py, PyArray2<i64>>;
type NewPattern<'py> = (NewPairs<'py>, Bound<'py, PyArray2<u8>>, Bound<'py, PyArray1<u8>>);

pyo3::create_exception!(
    dagstorm._core,
    Contradiction,
    PyValueError,
    "Its arguments are a kind and the nodes."
);

pub fn contradiction(error: Error) -> PyErr {
    Contradiction::new_err(match error {
        Error::Cycle(nodes) => ("cycle", nodes),
        Error::JoinedTwice((one, other)) => ("joined twice", vec![one, other]),
        Error::WrongMarks((one, other)) => ("wrong marks", vec![one, other]),
        Error::RequiredAndForbidden((parent, child)) => ("forbidden", vec![parent, child]),
        Error::RequiredAgainstTiers((parent, child)) => ("against tiers", vec![parent, child]),
        Error::TooManyParents { child, parents } => ("too many parents", [vec![child], parents].concat()),
        Error::InTwoTiers(node) => ("two tiers", vec![node]),
    })
}

fn edges((pairs, marks, reasons): &Pattern) -> Vec<Edge> {
    let (marks, reasons) = (marks.as_array(), reasons.as_array());
    let edge = |(place, (from, to)): (usize, (usize, usize))| Edge {
        from,
        to,
        marks: [0, 1].map(|end| Mark::ALL[usize::from(marks[[place, end]]) - 1]),
        reason: Reason::ALL[usize::from(reasons[place])],
    };
    convert::pairs(pairs).into_iter().enumerate().map(edge).collect()
}

fn pattern<'py>(py: Python<'py>, graph: &Pdag) -> NewPattern<'py> {
    let edges = graph.edges().iter();
    let marks = PyArray1::from_iter(py, edges.clone().flat_map(|edge| edge.marks.map(|mark| mark as u8)));
    (
        pair_array(py, edges.clone().map(Edge::arrow)),
        marks.reshape([edges.len(), 2]).expect("each edge has two marks"),
        PyArray1::from_iter(py, edges.map(|edge| edge.reason as u8)),
    )
}

#[pyclass(frozen, module = "dagstorm._core", name = "Pdag")]
pub struct Graph(pub Pdag);

impl Graph {
    fn dag(&self) -> Dag {
        let mut extended = self.0.clone();
        graph::extend(&mut extended);
        Dag::from_arrows(extended.nodes(), extended.edges().iter().map(Edge::arrow)).expect("it is extended")
    }
}

#[pymethods]
impl Graph {
    #[new]
    fn new(nodes: usize, pattern: Pattern) -> PyResult<Self> {
        Pdag::new(nodes, edges(&pattern)).map(Self).map_err(contradiction)
    }

    fn extension<'py>(&self, py: Python<'py>) -> NewPairs<'py> {
        pair_array(py, self.dag().arrows())
    }

    fn cpdag<'py>(&self, py: Python<'py>) -> NewPattern<'py> {
        pattern(py, &graph::cpdag(&self.dag()))
    }

    fn topological_order(&self) -> Vec<usize> {
        self.dag().topological_order()
    }

    fn descendants(&self, node: usize) -> Vec<usize> {
        self.0.descendants(node).collect()
    }

    fn separated(&self, one: usize, other: usize, given: Vec<usize>) -> bool {
        graph::separated(&self.0, one, other, &given)
    }

    fn adjustment_set(&self, source: usize, target: usize) -> Option<Vec<usize>> {
        graph::adjustment_set(&self.0, source, target)
    }

    /// The added, missing, reversed and undecided edges.
    fn compare<'py>(&self, py: Python<'py>, truth: &Self) -> [NewPairs<'py>; 4] {
        let found = graph::compare(&self.0, &truth.0);
        [found.added, found.missing, found.reversed, found.undecided].map(|pairs| pair_array(py, pairs))
    }
}

#[pyfunction]
fn identify<'py>(
    py: Python<'py>,
    arrows: Pairs,
    knowledge: &Knowledge,
    targets: Vec<usize>,
) -> PyResult<NewPattern<'py>> {
    let dag = convert::dag(knowledge.0.required().nodes(), &arrows)?;
    Ok(pattern(py, &graph::identify(&dag, &knowledge.0, &targets)))
}

#[pyfunction]
fn graft<'py>(
    py: Python<'py>,
    found: Pattern,
    joined: Vec<(usize, usize)>,
    knowledge: &Knowledge,
) -> NewPattern<'py> {
    pattern(py, &graph::graft(&edges(&found), &joined, &knowledge.0))
}

#[pyfunction]
fn acyclic_subset(nodes: usize, arrows: Pairs, max_parents: Option<usize>) -> Vec<bool> {
    graph::acyclic_subset(nodes, &convert::pairs(&arrows), max_parents.unwrap_or(usize::MAX))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("Contradiction", module.py().get_type::<Contradiction>())?;
    module.add_class::<Graph>()?;
    module.add_function(wrap_pyfunction!(acyclic_subset, module)?)?;
    module.add_function(wrap_pyfunction!(identify, module)?)?;
    module.add_function(wrap_pyfunction!(graft, module)?)
}
