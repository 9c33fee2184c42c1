"""K2 and the searches of its order, as users call them."""

import math

import numpy as np
import pytest

import dagstorm
from dagstorm import K2, K2BSO, K2GA, K2Random, Knowledge, KnowledgeError, discover

SEARCHES = ["k2-bso", "k2-ga", "k2-random"]
ORDER = ["hose", "rain", "mud", "wet", "growth"]
ARROWS = {("rain", "wet"), ("hose", "wet"), ("wet", "growth"), ("rain", "mud")}


@pytest.fixture(scope="module")
def child():
    return dagstorm.simulate("child", 3000, seed=0)


def test_k2_follows_the_given_order(garden):
    assert set(discover(garden, method=K2(order=ORDER)).dag.directed) == ARROWS
    backwards = discover(garden, method=K2(order=ORDER[::-1]), orient=False).dag.directed
    assert len(backwards) > len(ARROWS)
    assert all(ORDER.index(parent) > ORDER.index(child) for parent, child in backwards)


def test_either_parent_limit_holds(garden):
    for options in ({"method": K2(ORDER, max_parents=1)}, {"method": K2(ORDER), "max_parents": 1}):
        assert set(discover(garden, orient=False, **options).dag.directed) == ARROWS - {("rain", "wet")}


def test_columns_that_are_set_aside_may_be_listed_or_not(garden):
    for order in (ORDER, ["flat", *ORDER]):
        assert set(discover(garden.assign(flat=1.0), method=K2(order)).dag.directed) == ARROWS


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (ORDER[1:], "lacks 'hose'"),
        ([*ORDER, "rian"], "'rian'.*'rain'"),
        ([*ORDER, "mud"], "'mud' more than once"),
    ],
)
def test_a_bad_order_names_the_column(garden, order, message):
    with pytest.raises(KnowledgeError, match=message):
        discover(garden, method=K2(order))


def test_an_order_against_a_required_arrow_is_refused(garden):
    with pytest.raises(KnowledgeError, match="'wet' -> 'rain'"):
        discover(garden, method=K2(ORDER), knowledge=Knowledge(required=[("wet", "rain")]))


@pytest.mark.parametrize(
    ("method", "setting", "value"),
    [
        (K2, "order", "abc"),
        (K2, "order", {"a", "b"}),
        (K2BSO, "population", 1),
        (K2BSO, "clusters", 0),
        (K2BSO, "one_centre", math.nan),
        (K2GA, "mutation", 1.5),
        (K2GA, "iterations", 2.5),
        (K2Random, "max_parents", -1),
    ],
)
def test_a_bad_setting_is_named(method, setting, value):
    with pytest.raises((ValueError, TypeError), match=setting):
        method(**{setting: value})


@pytest.mark.parametrize("method", SEARCHES)
def test_searches_work_on_numbers_and_on_categories(garden, child, method):
    assert discover(garden, method=method).graph == dagstorm.Graph(garden.columns, ARROWS).cpdag()
    table, truth = child
    result = discover(table, method=method, score="k2", sparsity=0)
    assert result.method_name == method
    assert result.score == pytest.approx(dagstorm.score(table, result, score="k2", sparsity=0))
    assert dagstorm.compare(result, truth).adjacency_f1 > 0.9


@pytest.mark.parametrize("method", SEARCHES)
def test_threads_and_column_order_change_nothing(child, method):
    table = child[0][:400]
    first = discover(table, method=method, threads=1, seed=3)
    second = discover(table[table.columns[::-1]], method=method, threads=3, seed=3)
    assert set(first.dag.directed) == set(second.dag.directed)
    assert first.score == second.score


@pytest.mark.parametrize("method", SEARCHES)
def test_searches_obey_knowledge(child, method):
    knowledge = Knowledge(
        required=[("Age", "Grunting")], forbidden=[("Disease", "LVH")], tiers=[["Sick"], ["Disease"]]
    )
    arrows = set(discover(child[0], method=method, knowledge=knowledge).dag.directed)
    assert {("Age", "Grunting"), ("Sick", "Disease")} <= arrows
    assert ("Disease", "LVH") not in arrows


def test_bso_scores_at_least_as_well_as_random_orders():
    table, _ = dagstorm.simulate("alarm", 500, seed=0)
    bso, random = (
        discover(table, method=method, score="k2", orient=False) for method in ("k2-bso", "k2-random")
    )
    assert bso.score > random.score
    assert list(bso.heuristics.heuristic) == ["one centre", "one member", "two centres", "two members"]


def test_limits_end_the_search(child):
    table = child[0]
    short = discover(table, method=K2BSO(population=np.int64(4), iterations=3))
    assert (short.stopped, short.heuristics.calls.sum()) == ("iteration limit", 12)
    assert discover(table, method="k2-ga", effort=math.inf, time_limit=0.1).stopped == "time limit"
