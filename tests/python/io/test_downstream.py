"""Hands graphs to the tools that users take them to next."""

import numpy as np
import pandas as pd
import pytest

from dagstorm import Graph, compare, discover, simulate

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def study():
    """The dose raises recovery by 2, and age confounds them."""
    age, clinic, genes, shoe_size, first, second = np.random.default_rng(0).normal(size=(6, 4000))
    dose = age + clinic + first
    recovery = 2 * dose + 3 * age + genes + second
    columns = {"age in years": age, "clinic": clinic, "genes": genes, "shoe_size": shoe_size}
    table = pd.DataFrame({**columns, "dose": dose, "recovery": recovery})
    return table, discover(table).dag


@pytest.mark.parametrize("way", ["networkx", "dot", "dot file", "dagitty"])
def test_dowhy_estimates_an_effect(study, tmp_path, way):
    dowhy = pytest.importorskip("dowhy")
    table, dag = study
    dag.write(tmp_path / "graph.dot")
    objects = {"networkx": dag.to_networkx(), "dot file": str(tmp_path / "graph.dot")}
    model = dowhy.CausalModel(table, "dose", "recovery", graph=objects.get(way) or dag.to_text(way))
    estimate = model.estimate_effect(
        model.identify_effect(), "backdoor.linear_regression", effect_modifiers=[]
    )
    assert estimate.value == pytest.approx(2, abs=0.05)
    assert Graph.from_networkx(model._graph._graph) == dag


def test_pgmpy_fits_a_network_and_agrees_on_its_class():
    base = pytest.importorskip("pgmpy.base")
    models = pytest.importorskip("pgmpy.models")
    table, truth = simulate("child", 2000)
    network = models.DiscreteBayesianNetwork(discover(table).dag.to_networkx())
    network.fit(table)
    assert network.check_model()
    assert set(network.nodes) == set(table.columns)

    theirs = base.DAG(truth.directed).to_pdag()
    assert Graph(truth.nodes, theirs.directed_edges, theirs.undirected_edges) == truth.cpdag()
    lonely = Graph([*truth.nodes, "alone"], truth.directed)
    assert Graph.from_networkx(base.DAG.from_dagitty(string=lonely.to_text("dagitty"))) == lonely


@pytest.mark.parametrize("seed", range(5))
def test_gadjid_takes_our_matrices_and_agrees_on_shd(seed):
    gadjid = pytest.importorskip("gadjid")
    one, other = (simulate(rows=1, seed=2 * seed + step).graph.cpdag() for step in (0, 1))
    matrix = one.to_numpy(undirected=2)
    assert gadjid.shd(matrix, other.to_numpy(undirected=2))[1] == compare(one, other).shd
    dag = one.to_dag().to_numpy()
    assert gadjid.ancestor_aid(dag, dag, edge_direction="from row to column") == (0, 0)
