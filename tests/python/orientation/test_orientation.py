"""Orientation as users meet it: `direction`, `orient` and the last step of `discover`."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import dagstorm
from dagstorm import DataError, Graph, Knowledge, direction, discover, orient, simulate

CLEAR = 4
KINDS = ["linear", "curved", "scaled", "heavy", "rounded", "cyclic", "shift", "threshold"]


def pair(kind, rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    x, noise = rng.normal(size=(2, rows))
    flat, flat_noise = rng.uniform(-1, 1, (2, rows))
    wild, wild_noise = rng.standard_t(2, (2, rows))
    level = rng.choice(5, rows, p=[0.1, 0.3, 0.15, 0.25, 0.2])
    return {
        "linear": (flat, flat + flat_noise),
        "curved": (x, np.tanh(2 * x) + noise / 3),
        "scaled": (x, x + np.exp(np.tanh(x)) * noise),
        "heavy": (wild, wild + wild_noise),
        "rounded": (np.round(4 * x), np.round(8 * np.sin(1.5 * x) + 3 * noise)),
        "cyclic": (level, (np.array([0, 3, 1, 1, 4])[level] + rng.choice(3, rows, p=[0.6, 0.3, 0.1])) % 5),
        "shift": (np.array(list("abcde"))[level], 3 * level + noise),
        "threshold": (x, np.where(x + noise / 3 > 0, "high", "low")),
    }[kind]


def chain(rows=1500, seed=0):
    a, b, c = np.random.default_rng(seed).uniform(-1, 1, (3, rows))
    return pd.DataFrame({"c": a + b + c, "a": a, "b": a + b})


def skeleton(graph):
    return Graph(graph.nodes, undirected=graph.directed)


@pytest.mark.parametrize("kind", KINDS)
def test_direction_finds_the_cause_and_is_antisymmetric(kind):
    x, y = pair(kind)
    assert direction(x, y) > CLEAR
    assert direction(y, x) == -direction(x, y)


@pytest.mark.parametrize("kind", KINDS[:6])
def test_direction_ignores_units(kind):
    x, y = pair(kind)
    assert direction(2.54e-9 * x, 32 - 1.8e7 * y) == pytest.approx(direction(x, y), rel=1e-4)


def test_direction_cannot_tell_for_gaussian_lines_or_copies():
    draws = np.random.default_rng(1).normal(size=(60, 2, 500))
    assert sum(abs(direction(x, x + noise)) > CLEAR for x, noise in draws) <= 1
    x = draws[0, 0] ** 3
    assert abs(direction(x, x)) < CLEAR
    assert abs(direction(x, 3 - 2 * x)) < CLEAR
    assert abs(direction(x.round(), 2 * x.round())) < CLEAR


def test_one_wild_value_neither_makes_nor_hides_a_direction():
    x, y = pair("curved")
    assert direction(np.append(x[:-1], 1e12), y) > CLEAR
    assert direction(x, np.append(y[:-1], 1e12)) > CLEAR
    assert abs(direction(x, np.append(y[1:], 1e12))) < CLEAR


def test_a_column_of_mostly_one_value_gives_no_evidence():
    x, y = pair("curved")
    assert direction(x, np.maximum(y, np.quantile(y, 0.8))) == 0


def test_direction_matches_by_position_and_drops_missing_rows():
    x, y = pair("curved")
    gaps = pd.Series([*x, np.nan, 1.0], index=range(len(x) + 2, 0, -1))
    assert direction(gaps, [*y, 2.0, None]) == pytest.approx(direction(x, y))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.arange(99.0), "x has 99 values and y has 100"),
        (np.ones(100), "x is constant"),
        (np.ones((100, 2)), "x must be one column"),
        (np.append(np.arange(99.0), np.inf), "x is infinite at position 99"),
        (np.full(100, np.nan), "0 complete rows"),
    ],
)
def test_direction_names_bad_input(x, message):
    with pytest.raises(DataError, match=message):
        direction(x, np.arange(100.0))


@pytest.mark.parametrize("method", ["storm", "mcfhh", "k2-bso"])
def test_every_method_ends_by_directing_a_chain(method):
    result = discover(chain(), method=method)
    assert set(result.graph.directed) == {("a", "b"), ("b", "c")}
    assert set(result.edges.basis) == {"noise model"}
    assert not discover(chain(), method=method, orient=False).graph.directed


@pytest.mark.parametrize("model", ["uniform", "sem3", "nonlinear"])
def test_discover_finds_the_dag_where_the_noise_identifies_it(model):
    data, truth = simulate(nodes=20, model=model, seed=3)
    assert dagstorm.compare(discover(data).graph, truth).f1 >= 0.9


def test_a_gaussian_part_stays_open_beside_a_part_that_is_directed():
    p, noise = np.random.default_rng(2).normal(size=(2, 1500))
    graph = discover(chain().assign(p=p, q=p + noise)).graph
    assert len(graph.directed) == 2
    assert graph.undirected == (("p", "q"),)


def test_a_decision_propagates_through_gaussian_noise():
    rng = np.random.default_rng(3)
    a = rng.uniform(-1, 1, 1000) ** 3
    data = pd.DataFrame({"a": a, "b": 1.5 * a + 1.2 * rng.normal(size=1000)})
    data["c"] = data.b + rng.normal(size=1000)
    result = discover(data)
    assert {(edge.source, edge.target): edge.basis for edge in result.edges.itertuples()} == {
        ("a", "b"): "noise model",
        ("b", "c"): "propagation",
    }
    assert orient(data, skeleton(result.graph)) == result.graph


@pytest.mark.parametrize("network", ["child", "insurance", "hailfinder", "barley"])
@pytest.mark.parametrize("rows", [500, 5000])
def test_arbitrary_probability_tables_get_no_false_arrow(network, rows):
    data, truth = simulate(network, rows)
    assert set(orient(data, truth.cpdag()).directed) <= set(truth.directed)


def test_discover_directs_discrete_additive_noise():
    x, y = pair("cyclic", 5000)
    assert discover(pd.DataFrame({"y": y, "x": x})).graph.directed == (("x", "y"),)


def test_knowledge_is_never_overridden():
    for knowledge in (Knowledge(required=[("b", "a")]), Knowledge(forbidden=[("a", "b")])):
        assert ("b", "a") in discover(chain(), knowledge=knowledge).graph.directed


def test_a_long_chain_is_directed_whichever_way_the_search_left_it():
    names = [f"x{place}" for place in range(60)]
    data, truth = simulate(Graph(names, list(pairwise(names))), 2000, model="uniform")
    result = discover(data)
    assert result.graph == truth
    other = discover(data.iloc[:, ::-1] * -1e3, threads=1).edges
    assert set(zip(other.source, other.target, other.basis, strict=True)) == set(
        zip(result.edges.source, result.edges.target, result.edges.basis, strict=True)
    )


def test_an_edge_in_a_triangle_is_weighed_given_the_common_cause():
    data, truth = simulate("scale-free", 2000, model="uniform", nodes=30, degree=2, seed=4)
    drawn = set(discover(data).graph.directed)
    assert drawn <= set(truth.directed)
    assert len(drawn) >= 0.9 * len(truth.directed)


def test_filled_cells_are_not_taken_for_noise():
    data = chain(3000)
    data = data.mask(np.random.default_rng(4).random(data.shape) < 0.2)
    truth = Graph(data.columns, [("a", "b"), ("b", "c")])
    assert orient(data, skeleton(truth)) == truth


def test_a_covariance_has_no_noise_to_read():
    covariance = dagstorm.Covariance(chain().cov(), 1500)
    graph = discover(covariance).graph
    assert len(graph.undirected) == 2
    with pytest.raises(DataError, match="needs the rows"):
        orient(covariance, graph)


@pytest.mark.parametrize("model", ["uniform", "nonlinear"])
def test_orient_directs_a_skeleton_in_any_column_order(model):
    data, truth = simulate(nodes=12, degree=3, model=model, seed=1)
    graph = orient(data, skeleton(truth))
    assert dagstorm.compare(graph, truth).shd <= 1
    assert graph.nodes == tuple(data.columns)
    assert orient(data.iloc[:, ::-1], skeleton(truth)) == graph


def test_orient_does_not_mistake_a_skeleton_for_a_class():
    rng = np.random.default_rng(5)
    a, c, noise = rng.normal(size=(3, 2000))
    data = pd.DataFrame({"a": a, "b": a + c + noise, "c": c})
    graph = Graph(data.columns, [("a", "b")], [("b", "c")])
    assert ("b", "c") not in orient(data, graph).directed


@pytest.mark.parametrize("seed", range(8))
def test_orient_keeps_arrows_and_edges_and_makes_no_cycle(seed):
    rng = np.random.default_rng(seed)
    data, _ = simulate(
        nodes=6, degree=4, rows=300, model=["uniform", "nonlinear", "mixed"][seed % 3], seed=seed
    )
    data["constant"] = 1.0
    order = rng.permutation(data.columns).tolist()
    edges = [(one, other) for at, one in enumerate(order) for other in order[at + 1 :] if rng.random() < 0.6]
    arrows = [edge for edge in edges if rng.random() < 0.4]
    graph = orient(data, Graph(data.columns, arrows, set(edges) - set(arrows)))
    assert set(arrows) <= set(graph.directed)
    assert set(map(frozenset, graph.directed + graph.undirected)) == set(map(frozenset, edges))


def test_orient_closes_no_cycle_however_clear_the_noise():
    data = chain().assign(d=np.random.default_rng(5).normal(size=len(chain())))
    nodes, line = list(data), [("a", "b")]
    assert orient(data, Graph(nodes, undirected=line)).directed == (("a", "b"),)
    assert ("a", "b") not in orient(data, Graph(nodes, [("b", "d"), ("d", "a")], line)).directed


def test_orient_leaves_edges_open_when_it_has_no_time():
    graph = Graph(["c", "a", "b"], undirected=[("a", "b"), ("b", "c")])
    assert orient(chain(), graph, time_limit=1e-9) == graph


def test_orient_names_an_unknown_node():
    with pytest.raises(DataError, match="'z'"):
        orient(chain(), Graph(["a", "z"], undirected=[("a", "z")]))


def test_orientation_imports_no_scipy():
    code = (
        "import sys, numpy, dagstorm\n"
        "assert dagstorm.discover(numpy.random.default_rng(0).random((999, 3)).cumsum(1)).graph.directed\n"
        "assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("distort", [np.exp, lambda values: np.round(2 * values)], ids=["skewed", "rounded"])
def test_distorted_gaussians_get_no_direction(distort):
    draws = np.random.default_rng(6).normal(size=(15, 2, 2000))
    assert sum(abs(direction(distort(x), distort(0.6 * x + 0.8 * noise))) > CLEAR for x, noise in draws) <= 1


def test_an_exponentiated_effect_is_not_taken_for_the_cause():
    draws = np.random.default_rng(7).normal(size=(20, 2, 1000))
    assert sum(abs(direction(x, np.exp(0.6 * x + 0.5 * noise))) > CLEAR for x, noise in draws) <= 2


def test_a_skewed_cause_keeps_its_arrow():
    rng = np.random.default_rng(8)
    x = rng.gamma(2, size=1000)
    assert direction(x, np.sin(x) + rng.uniform(-0.5, 0.5, 1000)) > CLEAR


def test_a_gentle_bend_is_not_read_as_a_line_the_other_way():
    wrong = 0
    for x, noise in np.random.default_rng(9).normal(size=(30, 2, 300)):
        x = x**2 + 0.3 * x
        data = pd.DataFrame({"x": x, "y": np.tanh(x / 2) + noise / 4})
        wrong += ("y", "x") in discover(data, score="bic").graph.directed
    assert wrong <= 1
