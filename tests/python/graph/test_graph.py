import copy
import pickle

import numpy as np
import pytest

from dagstorm import DataError, Graph, compare, simulate

MIXED = Graph("abcdez", [("a", "c"), ("b", "c"), ("c", "d")], [("e", "a")])


def test_edges_come_once_and_in_the_order_of_the_nodes():
    graph = Graph("abc", [("b", "c"), ("a", "c"), ("b", "c")], [("b", "a"), ("a", "b")])
    assert graph.nodes == ("a", "b", "c")
    assert graph.directed == (("a", "c"), ("b", "c"))
    assert graph.undirected == (("a", "b"),)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a", "a"],), "'a' twice"),
        ((["rain", "mud"], [("rian", "mud")]), "'rian'.*did you mean 'rain'"),
        (("abc", [("a", "b"), ("b", "c"), ("c", "a")]), "'a' -> 'b' -> 'c' -> 'a'"),
        (("ab", [("a", "b"), ("b", "a")]), "cycle"),
        (("ab", [], [("a", "a")]), "'a' -> 'a'"),
        (("ab", [("a", "b")], [("b", "a")]), "directed and undirected"),
        (("ab", ("ab", "ba")), "list of pairs"),
        (("ab", [{"a", "b"}]), "list of pairs"),
    ],
)
def test_a_bad_graph_is_refused_by_name(arguments, message):
    with pytest.raises(DataError, match=message):
        Graph(*arguments)


def test_equality_ignores_order_but_not_direction():
    same = Graph("zedcba", MIXED.directed[::-1], [("a", "e")])
    assert same == MIXED
    assert hash(same) == hash(MIXED)
    assert Graph("ab", [("a", "b")]) not in (Graph("ab", [("b", "a")]), Graph("ab", [], [("a", "b")]), "ab")
    assert Graph("ab") != Graph("abc")


def test_a_graph_cannot_be_changed_and_survives_pickling():
    with pytest.raises(AttributeError):
        MIXED.nodes = ()
    MIXED.to_numpy()[:] = 1
    MIXED.numbered()[0][:] = 0
    assert MIXED.to_numpy().sum() == 5
    assert pickle.loads(pickle.dumps(MIXED)) == copy.deepcopy(MIXED) == MIXED


def test_in_the_matrix_the_row_causes_the_column():
    graph = Graph("abc", [("a", "b")], [("b", "c")])
    assert graph.to_numpy().dtype == np.int8
    assert graph.to_numpy().tolist() == [[0, 1, 0], [0, 0, 1], [0, 1, 0]]
    assert graph.to_numpy(undirected=2).tolist() == [[0, 1, 0], [0, 0, 2], [0, 2, 0]]
    assert Graph([]).to_numpy().shape == (0, 0)


def test_relatives():
    assert MIXED.parents("c") == ("a", "b")
    assert MIXED.children("a") == ("c",)
    assert MIXED.neighbours("a") == ("c", "e")
    assert MIXED.ancestors("d") == ("a", "b", "c")
    assert MIXED.descendants("a") == ("c", "d")
    assert MIXED.descendants("z") == ()


def test_the_repr_lists_edges_and_stays_short():
    assert repr(MIXED).splitlines()[::4] == ["Graph of 6 nodes, 3 arrows, 1 undirected edge", "  a -- e"]
    assert repr(simulate("pigs", 1).graph).endswith("and 562 more")


@pytest.mark.parametrize(("network", "undirected"), [("asia", 3), ("alarm", 4), ("sachs", 17), ("pigs", 0)])
def test_the_classes_of_standard_networks(network, undirected):
    cpdag = simulate(network, 1).graph.cpdag()
    assert len(cpdag.undirected) == undirected
    assert not cpdag.to_dag().undirected
    assert cpdag.to_dag().cpdag() == cpdag.cpdag() == cpdag


def test_compare_counts_each_kind_of_difference():
    truth = Graph("abcdef", [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e"), ("e", "f")])
    graph = Graph("fedcba", [("a", "b"), ("c", "b"), ("a", "f")], [("c", "d")])
    found = compare(graph, truth)
    assert (found.added, found.missing, found.reversed, found.undecided, found.shd) == (1, 2, 1, 1, 5)
    assert (found.precision, found.recall, found.f1) == pytest.approx((1 / 4, 1 / 5, 2 / 9))
    assert (found.adjacency_precision, found.adjacency_recall) == pytest.approx((3 / 4, 3 / 5))
    assert found.edges["reversed"] == (("c", "b"),)
    assert "SHD 5" in str(found)


@pytest.mark.parametrize("seed", range(20))
def test_shd_is_the_number_of_pairs_that_differ(seed):
    def distance(one, other):
        differs = one.to_numpy() != other.to_numpy()
        return np.triu(differs | differs.T).sum()

    one, other = (simulate(rows=1, nodes=7, degree=3, seed=2 * seed + step).graph for step in (0, 1))
    assert compare(one.cpdag(), other).shd == distance(one.cpdag(), other)
    assert compare(one, other).class_shd == distance(one.cpdag(), other.cpdag())


def test_compare_takes_files_and_checks_the_nodes(tmp_path):
    Graph([0, 1], [(0, 1)]).write(tmp_path / "truth.dot")
    assert compare(Graph([0, 1, 2], [(0, 1)]), tmp_path / "truth.dot").shd == 0
    assert compare(Graph("ab"), Graph("ab")).f1 == 1
    with pytest.raises(DataError, match=r"different nodes.*'x'"):
        compare(Graph("ax"), Graph("ab"))
