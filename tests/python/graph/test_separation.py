"""Against networkx, on every DAG that the open edges allow."""

import itertools

import networkx as nx
import numpy as np
import pytest

from dagstorm import DataError, Graph, Knowledge, simulate
from dagstorm.graph.pattern import identify

NODES = range(6)


def colliders(network):
    pairs = ((a, b, c) for c in network for a, b in itertools.combinations(sorted(network.pred[c]), 2))
    return {(a, b, c) for a, b, c in pairs if not network.has_edge(a, b) and not network.has_edge(b, a)}


def orientations(graph):
    for ways in itertools.product((1, -1), repeat=len(graph.undirected)):
        network = nx.DiGraph(
            [*graph.directed, *(e[::way] for e, way in zip(graph.undirected, ways, strict=True))]
        )
        network.add_nodes_from(graph.nodes)
        if nx.is_directed_acyclic_graph(network):
            yield network


def subsets(items):
    return [set(some) for size in range(len(items) + 1) for some in itertools.combinations(items, size)]


def is_valid(network, source, target, adjusted):
    """The adjustment criterion of Shpitser, VanderWeele and Robins."""
    between = nx.descendants(network, source) & (nx.ancestors(network, target) | {target})
    if adjusted & between.union(*(nx.descendants(network, node) for node in between)):
        return False
    cut = network.copy()
    cut.remove_edges_from((source, node) for node in between)
    return nx.is_d_separator(cut, source, target, adjusted)


def random_dag(seed):
    dag = simulate("random", 1, nodes=len(NODES), degree=2 + seed % 3 / 2, seed=seed).graph
    return Graph(NODES, dag.numbered()[0].tolist())


@pytest.mark.parametrize("known", [0, 1, 2, 99])
@pytest.mark.parametrize("seed", range(10))
def test_answers_are_exact_in_a_class(seed, known):
    dag = random_dag(seed)
    arrows = dag.numbered()[0]
    required = np.random.default_rng(seed).permutation(arrows)[:known].tolist()
    knowledge = Knowledge(required=required).numbered({node: node for node in NODES}, NODES)
    graph = Graph.from_pattern(NODES, identify(arrows, [], knowledge, False))
    members = [one for one in orientations(graph) if colliders(one) == colliders(dag.to_networkx())]
    for a, b in itertools.permutations(NODES, 2):
        sets = subsets([node for node in NODES if node not in (a, b)])
        assert [graph.separated(a, b, one) for one in sets] == [
            nx.is_d_separator(members[0], a, b, one) for one in sets
        ]
        found = graph.adjustment_set(a, b)
        tried = sets if found is None else [set(found)]
        assert any(all(is_valid(one, a, b, some) for one in members) for some in tried) == (found is not None)


@pytest.mark.parametrize("seed", range(20))
def test_answers_are_safe_where_open_edges_may_collide(seed):
    dag = random_dag(seed)
    # With an arrow into an open edge that nothing shields, the graph is no class.
    edges = list(dag.directed)
    graph = Graph([*NODES, "p", "q", "r"], [*edges[::2], ("p", "q")], [*edges[1::2], ("q", "r")])
    members = list(orientations(graph))
    assert not graph.separated("p", "r", ["q"])
    for a, b in itertools.permutations(NODES, 2):
        if (found := graph.adjustment_set(a, b)) is not None:
            assert all(is_valid(one, a, b, set(found)) for one in members)
        for given in subsets([node for node in NODES if node not in (a, b)])[:5]:
            if graph.separated(a, b, given):
                assert all(nx.is_d_separator(one, a, b, given) for one in members)


def test_bad_nodes_are_named():
    graph = Graph(["rain", "wet", "mud"], [("rain", "wet"), ("wet", "mud")])
    assert graph.separated("rain", "mud", "wet")
    with pytest.raises(DataError, match="did you mean 'rain'"):
        graph.adjustment_set("rian", "wet")
    with pytest.raises(ValueError, match="'wet' twice"):
        graph.separated("wet", "wet")
    with pytest.raises(ValueError, match=r"'wet'.*cannot be given"):
        graph.separated("rain", "wet", ["wet"])
