"""Kinds of table on which causal discovery is known to go wrong, and random mixtures of them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dagstorm
from dagstorm import DataError, Knowledge, KnowledgeError, discover
from tables import SKELETON, adjacencies, categories, mixed, noted, numbers, skeleton, with_gaps


def among_first_eight(result):
    return {edge for edge in adjacencies(result.graph) if edge <= set("abcdefgh")}


def test_singular_covariance():
    result = discover(numbers().eval("used = a + b\nfree = 100 - used"))
    assert among_first_eight(result) == SKELETON
    assert {columns[0] for columns in noted(result, "copy") + noted(result, "total")} == {"used", "free"}


def test_exact_relations_are_named_once_each():
    result = discover(numbers().eval("twice = 2 * c\nthrice = 3 * c\ntenfold = 10 * c"))
    assert sorted(noted(result, "copy")) == [("tenfold", "c"), ("thrice", "c"), ("twice", "c")]
    assert str(result).count("'twice' is") == 1
    assert adjacencies(result.graph) - SKELETON == {frozenset(pair) for pair in noted(result, "copy")}


def test_dummy_coding():
    result = discover(pd.get_dummies(mixed(), columns=["a"], dtype=float))
    assert "one categorical column" in str(result)
    assert among_first_eight(result) == SKELETON - {frozenset("ac")}


def test_a_constant_column_is_an_isolated_node():
    result = discover(numbers().assign(still=3))
    assert "still" in result.graph.nodes
    assert "'still'" in str(result)
    assert adjacencies(result.graph) == SKELETON


@pytest.mark.parametrize("make", [numbers, categories, mixed])
def test_missing_cells_are_reported_with_the_rows_used(make):
    assert "All 2,000 rows were used" in str(discover(with_gaps(make(2000))))


def test_measurements_under_a_score_for_categories_are_refused():
    with pytest.raises(DataError, match="'a'"):
        discover(numbers(), score="bdeu")


def test_integer_codes_give_their_edges_with_or_without_being_named():
    codes = categories().apply(lambda column: pd.factorize(column)[0] + 1)
    result = discover(codes)
    assert adjacencies(result.graph) == SKELETON
    assert skeleton(codes, categorical=list("abc")) == SKELETON


def test_text_columns():
    assert skeleton(categories()) == SKELETON


def test_a_category_may_have_continuous_parents():
    frame = numbers(2000)[["a", "b", "c"]]
    frame = frame.assign(c=np.where(frame["c"] > 0, "died", "lived"))
    graph = discover(frame).graph
    assert set(graph.directed) == {("a", "c"), ("b", "c")}
    assert not graph.undirected


def test_many_parents_with_many_levels_need_no_full_table():
    frame = pd.DataFrame(np.random.default_rng(0).integers(40, size=(500, 12))).astype("category")
    required = [(parent, 0) for parent in range(1, 12)]
    assert set(required) <= set(discover(frame, knowledge=Knowledge(required=required)).graph.directed)


def test_more_columns_than_rows():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(100, 150)))
    found = skeleton(numbers(100).join(noise))
    assert len(found & SKELETON) >= 5
    assert len(found - SKELETON) <= 8


@pytest.mark.parametrize("make", [numbers, categories, mixed])
def test_reordering_renaming_and_standardising_change_nothing(make):
    frame = with_gaps(make(300), 0.05)
    changed = frame.apply(lambda x: (x - x.mean()) / x.std() if x.dtype == float else x)
    graph = discover(frame).graph
    other = discover(changed.iloc[:, ::-1].rename(columns=lambda name: name.upper() * 2)).graph
    np.testing.assert_array_equal(other.to_numpy()[::-1, ::-1], graph.to_numpy())


def test_odd_names_come_back_as_given():
    names = ["0", 0, 1.5, ("x", 1), "", "a -> b", "名前", " "]
    graph = discover(numbers().set_axis(names, axis=1)).graph
    assert list(graph.nodes) == names
    assert adjacencies(graph) == {
        frozenset(names["abcdefgh".index(end)] for end in edge) for edge in SKELETON
    }


COLUMNS = {
    "effect": lambda rng, x: x + rng.normal(size=len(x)),
    "copy": lambda rng, x: x,
    "units": lambda rng, x: (x + 7) * 10.0 ** rng.integers(-200, 200),
    "rounded": lambda rng, x: x.round(rng.integers(3)),
    "heavy": lambda rng, x: x + rng.standard_cauchy(len(x)),
    "wild": lambda rng, x: np.where(rng.random(len(x)) < 0.03, 99999, x + rng.normal(size=len(x))),
    "flag": lambda rng, x: x > 0,
    "opposite": lambda rng, x: (x <= 0).astype(int),
    "rare": lambda rng, x: x == x.max(),
    "words": lambda rng, x: np.array(["low", "None", "high"])[np.digitize(x, [-1, 1])],
    "levels": lambda rng, x: pd.Categorical(rng.integers(150, size=len(x))),
    "counter": lambda rng, x: np.arange(len(x)),
    "constant": lambda rng, x: np.ones(len(x)),
    "dates": lambda rng, x: pd.date_range("2024-01-01", periods=len(x)),
    "stray": lambda rng, x: np.where(rng.random(len(x)) < 0.002, "oops", x),
}


def awkward_table(kinds, rows, most_missing, rng):
    sources, table = [rng.normal(size=rows)], pd.DataFrame(index=range(rows))
    for index, kind in enumerate(kinds):
        parts = rng.choice(len(sources), rng.integers(1, 3))
        column = pd.Series(COLUMNS[kind](rng, sum(sources[part] for part in parts)))
        if kind == "effect":
            sources.append(column.to_numpy())
        table[f"{kind}{index}"] = column.mask(rng.random(rows) < most_missing * rng.random())
    return table


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from([*COLUMNS, *4 * ["effect"]]), min_size=1, max_size=10),
    st.sampled_from([3, 5, 8, 30, 200]),
    st.sampled_from([0, 0, 0.2, 1.2]),
    st.integers(0, 10**6),
)
def test_any_table_and_knowledge_end_in_an_obedient_graph_or_one_of_the_two_errors(
    kinds, rows, most_missing, seed
):
    rng = np.random.default_rng(seed)
    table = awkward_table(kinds, rows, most_missing, rng)
    names = list(table)
    pairs = [(a, b) for a in names for b in names if a != b]
    required, forbidden = (
        [pair for pair in pairs if rng.random() < share / len(names)] for share in (0.15, 1)
    )
    tier_of = {name: rng.integers(2) for name in names if rng.random() < 0.4}
    tiers = [[name for name in tier_of if tier_of[name] == tier] for tier in range(2)]
    max_parents = [None, 1, 2][rng.integers(3)]
    try:
        knowledge = Knowledge(required=required, forbidden=forbidden, tiers=tiers)
        result = dagstorm.discover(table, knowledge=knowledge, max_parents=max_parents)
    except (DataError, KnowledgeError):
        return
    assert list(result.graph.nodes) == names
    assert np.isfinite(result.score)
    dag = nx.DiGraph(list(result.dag.directed))
    assert nx.is_directed_acyclic_graph(dag)
    assert adjacencies(result.dag) == adjacencies(result.graph)
    assert set(required) <= set(result.graph.directed) <= set(dag.edges)
    assert not set(forbidden) & set(dag.edges)
    assert all(tier_of.get(cause, 0) <= tier_of.get(effect, 1) for cause, effect in dag.edges)
    assert max_parents is None or all(count <= max_parents for _, count in dag.in_degree)
