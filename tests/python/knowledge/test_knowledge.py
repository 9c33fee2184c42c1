import pickle
from itertools import permutations

import numpy as np
import pytest

from dagstorm import Graph, Knowledge, KnowledgeError, discover, simulate
from dagstorm.knowledge import Tier

CHAIN = Graph(["rain", "mud", "slip"], [("rain", "mud"), ("mud", "slip")])


@pytest.fixture
def table():
    return simulate(CHAIN, 2000, model="sem1").table


def found(table, max_parents=None, **knowledge):
    return discover(table, knowledge=Knowledge(**knowledge), max_parents=max_parents, orient=False).graph


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle: 'a' -> 'b' -> 'c' -> 'a'"),
        ({"required": [("a", "a")]}, "'a' is required to cause itself"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "'a' -> 'b' is both"),
        ({"required": [("a", "b")], "nonadjacent": [("b", "a")]}, "'a' -> 'b' is both"),
        ({"required": [("b", "a")], "tiers": [["a"], ["b"]]}, "'b' -> 'a' is required, but the tiers"),
        ({"required": [("a", "b")], "tiers": [Tier(["a", "b"], unlinked=True)]}, "tiers forbid"),
        ({"tiers": [["a"], ["b", "a"]]}, "'a' is in two tiers"),
        ({"required": ("ab", "cd")}, "list of pairs"),
        ({"forbidden": [("a", "b", "c")]}, "list of pairs"),
        ({"tiers": ["age", "dose"]}, "list of names"),
        ({"tiers": {1: ["age"]}}, "list of lists"),
    ],
)
def test_a_contradiction_is_named(knowledge, message):
    with pytest.raises(KnowledgeError, match=message):
        Knowledge(**knowledge)


def test_what_clashes_with_the_table_or_the_limit_is_named(table):
    with pytest.raises(KnowledgeError, match=r"'Rain' \(did you mean 'rain'\?\), 'wind'$"):
        found(table, tiers=[["Rain"], ["wind"]])
    with pytest.raises(KnowledgeError, match=r"'slip' has more required parents \('rain', 'mud'\)"):
        found(table, required=[("rain", "slip"), ("mud", "slip")], max_parents=1)


def test_knowledge_is_a_value():
    knowledge = Knowledge(required=iter([["a", "b"]]), tiers=[["a"], ["b"]])
    assert pickle.loads(pickle.dumps(knowledge)) == knowledge == eval(repr(knowledge))


def test_a_forbidden_arrow_leaves_its_reverse_and_a_ban_on_adjacency_does_not(table):
    assert found(table) == CHAIN.cpdag()
    assert found(table, forbidden=[("mud", "rain")]) == CHAIN
    assert "mud" not in found(table, nonadjacent=[("mud", "rain")]).neighbours("rain")


def test_each_direction_says_what_it_rests_on(table):
    edges = discover(table, knowledge=Knowledge(tiers=[["rain"], ["mud"]]), orient=False).edges
    assert dict(zip(edges.target, edges.basis, strict=True)) == {"mud": "knowledge", "slip": "propagation"}


def test_columns_that_were_set_aside_obey_too(table):
    table = table.assign(site=1.0, mud_again=table.mud * 2)
    assert ("site", "mud") in found(table, required=[("site", "mud")]).directed
    assert ("mud_again", "mud") in found(table, tiers=[["mud_again"], ["mud"]]).directed
    assert "mud" not in found(table, nonadjacent=[("mud", "mud_again")]).neighbours("mud_again")
    around = found(table, required=[("slip", "site"), ("site", "mud")])
    assert {("slip", "site"), ("site", "mud"), ("slip", "mud")} <= set(around.directed)


@pytest.mark.parametrize("seed", range(60))
def test_random_knowledge_is_never_violated(seed):
    rng = np.random.default_rng(seed)
    table = simulate(rows=300, nodes=6, degree=3, model="uniform", seed=seed).table
    table = table.assign(constant=0.0, twin=table.x0, total=table.x1 + table.x2)
    order = rng.permutation(table.columns).tolist()
    required = [
        (order[place - rng.integers(1, place + 1)], order[place]) for place in rng.permutation(8)[:3] + 1
    ]
    forbidden = [pair for pair in permutations(order, 2) if pair not in required and rng.random() < 0.15]
    banned = {*forbidden, *((late, early) for early in order[:2] for late in order[-2:])}
    knowledge = Knowledge(required=required, forbidden=forbidden, tiers=[order[:2], order[-2:]])
    limit = int(rng.integers(1, 4))

    result = discover(table, knowledge=knowledge, max_parents=limit)
    graph = result.graph
    assert set(required) <= set(graph.directed) <= set(result.dag.directed)
    assert banned.isdisjoint([*graph.directed, *graph.undirected, *(line[::-1] for line in graph.undirected)])
    assert Graph(graph.nodes, result.dag.directed).to_numpy().sum(0).max() <= limit


def read(tmp_path, text):
    path = tmp_path / "knowledge.txt"
    path.write_bytes(text.encode())
    return Knowledge.read(path)


def test_a_tetrad_file(tmp_path):
    text = """\ufeff/knowledge
        addtemporal

        1*  age sex
        2- dose
        3
        4 outcome "side effect"
        // from the protocol
        forbiddirect
        sex dose
        forbiddengroup
        dose age
        weight
        requiredirect
        age weight"""
    assert read(tmp_path, text.replace("\n", "\r\n")) == Knowledge(
        tiers=[
            Tier(["age", "sex"], unlinked=True),
            Tier(["dose"], next_only=True),
            [],
            ["outcome", "side effect"],
        ],
        forbidden=[("sex", "dose"), ("dose", "weight")],
        required=[("age", "weight")],
    )


def test_commas_groups_and_a_second_order_of_tiers(tmp_path):
    text = "/knowledge comma\naddtemporal\n0 birth weight, sex\n1 height\ntierstructure lab\n1 a\n2 b\n"
    assert read(tmp_path, text + "requiredgroup\nsex\na, b\n") == Knowledge(
        tiers=[["birth weight", "sex"], ["height"]],
        forbidden=[("b", "a")],
        required=[("sex", "a"), ("sex", "b")],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "line 1"),
        ("/knowledge\nforbiddirect\na b\nrequireddirect\nb c", "line 4.*did you mean 'requiredirect'"),
        ("/knowledge\naddtemporal\nfirst a b", "line 3"),
        ("/knowledge\nrequiredgroup\na b", "line 3"),
        ("/knowledge\nforbiddirect\na b\nrequiredirect\na b", "both required and forbidden"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_line(tmp_path, text, message):
    with pytest.raises(KnowledgeError, match=rf"knowledge\.txt.*{message}"):
        read(tmp_path, text)


def test_a_file_can_name_columns_that_are_numbers(tmp_path, table):
    read(tmp_path, "/knowledge\nrequiredirect\n0 1")
    graph = discover(table.set_axis([0, 1, 2], axis=1), knowledge=tmp_path / "knowledge.txt").graph
    assert graph.directed == ((0, 1), (1, 2))
