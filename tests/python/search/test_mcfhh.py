import html
import itertools
import json
import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest

import dagstorm
from dagstorm import MCFHH

FORMS = pytest.mark.parametrize("form", [MCFHH, MCFHH.as_published], ids=["default", "published"])


def pairs(edges):
    return {frozenset(edge) for edge in edges}


@pytest.mark.parametrize("model", ["sem1", "sem2", "sem3"])
@pytest.mark.parametrize("network", ["alarm", "win95pts"])
def test_scores_no_lower_than_the_true_graph(network, model):
    table, truth = dagstorm.simulate(network, 1000, model=model, seed=7)
    result = dagstorm.discover(table, method="mcfhh", score="least-squares")
    assert result.score >= dagstorm.score(table, truth, score="least-squares") - 1e-6
    assert dagstorm.compare(result.graph, truth).f1 > 0.95
    assert tuple(result.heuristics["heuristic"]) == MCFHH.HEURISTICS
    assert (result.heuristics["calls"] > 0).all()
    assert {"screening", "first population", "restricted search", "complete search", "pruning"} < set(
        result.phases
    )


@pytest.mark.parametrize(
    ("model", "score"),
    [
        ("gaussian", "bic"),
        ("nonlinear", "additive"),
        ("mixed", "auto"),
        *(("categorical", score) for score in ("bdeu", "k2", "qnml", "bic")),
    ],
)
def test_works_with_every_score(model, score):
    table, truth = dagstorm.simulate("random", 2000, model=model, nodes=10, seed=1)
    result = dagstorm.discover(table, method="mcfhh", score=score, orient=False)
    assert result.score >= dagstorm.score(table, truth, score=score) - 1e-6
    assert dagstorm.compare(result.graph, truth).adjacency_f1 > 0.8


def test_mu_replaces_the_charge_for_an_edge():
    table, _ = dagstorm.simulate("asia", 500, model="sem1")
    result = dagstorm.discover(table, method=MCFHH(mu=math.log(500)), score="least-squares", sparsity=9)
    uncharged = dagstorm.score(table, result.dag, score="least-squares", sparsity=0)
    assert result.score == pytest.approx(uncharged - math.log(500) * len(result.dag.directed))
    assert not dagstorm.discover(table, method=MCFHH(mu=1e9)).dag.directed


@pytest.mark.parametrize(
    "method", [MCFHH(switching=False), MCFHH.as_published(switching=False), MCFHH.bnc_pso()]
)
def test_the_baselines_stay_in_the_global_space(method):
    table, _ = dagstorm.simulate("hepar2", 1000, model="sem1")
    result = dagstorm.discover(table, method=method, score="least-squares")
    assert pairs(result.dag.directed) <= pairs(dagstorm.sppc(table).global_space.undirected)
    assert tuple(result.heuristics["heuristic"]) == method.heuristics
    assert "complete search" not in result.phases


@pytest.mark.parametrize("model", ["gaussian", "categorical"])
def test_threads_and_column_order_change_nothing(model):
    table, _ = dagstorm.simulate("child", 500, model=model)
    one = dagstorm.discover(table, method="mcfhh", threads=1, orient=False)
    other = dagstorm.discover(table.iloc[:, ::-1], method="mcfhh", threads=3, orient=False)
    assert set(one.dag.directed) == set(other.dag.directed)
    assert one.heuristics["calls"].tolist() == other.heuristics["calls"].tolist()


def test_obeys_knowledge():
    table, truth = dagstorm.simulate("alarm", 500, model="sem1")
    (a, b), banned = truth.directed[0], truth.directed[1]
    knowledge = dagstorm.Knowledge(required=[(b, a)], forbidden=[banned])
    dag = dagstorm.discover(table, method="mcfhh", knowledge=knowledge, max_parents=2).dag
    assert (b, a) in dag.directed
    assert banned not in dag.directed
    assert dag.to_numpy().sum(axis=0).max() == 2


def test_endless_effort_runs_to_the_time_limit():
    table, _ = dagstorm.simulate("asia", 200, model="sem1")
    assert dagstorm.discover(table, method="mcfhh", effort=math.inf, time_limit=0.1).stopped == "time limit"


@pytest.mark.parametrize(
    "options",
    [
        {"population": 4},
        {"subgroups": 0},
        {"threshold": 0},
        {"threshold": math.nan},
        {"mu": -1},
        {"max_stall": 0},
        {"max_iterations": 1.5},
        {"expert_share": 2},
        {"switching": "no"},
        {"migration": 1},
        {"choice_function": "uniform"},
        {"enhancements": ["topdown"]},
        {"enhancements": "undo"},
        {"expert_arrows": ("ab", "cd")},
        {"expert_arrows": None},
        {"heuristics": []},
        {"heuristics": "mutation"},
        {"heuristics": ["mutations"]},
    ],
)
def test_a_bad_setting_is_named(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options)).removesuffix("s")):
        MCFHH(**options)


def test_the_published_form_and_its_baseline_have_no_enhancements():
    assert MCFHH.as_published(population=20) == MCFHH(population=20, enhancements=[])
    assert MCFHH.bnc_pso().enhancements == ()
    assert MCFHH().enhancements == MCFHH.ENHANCEMENTS


@pytest.mark.parametrize("model", ["sem1", "sem2", "sem3"])
def test_the_published_form_recovers_a_network(model):
    table, truth = dagstorm.simulate("alarm", 1000, model=model, seed=7)
    result = dagstorm.discover(table, method=MCFHH.as_published(), score="least-squares", orient=False)
    assert result.score >= dagstorm.score(table, truth, score="least-squares") - 1e-6
    assert dagstorm.compare(result.dag, truth).f1 > 0.95


def search(table, method, **options):
    return dagstorm.discover(
        table, method=method, **{"score": "bic", "orient": False, "threads": 1} | options
    )


def chain_table():
    noise = np.random.default_rng(0).normal(size=(2000, 5))
    return pd.DataFrame(noise[:, :4].cumsum(axis=1), columns=list("abcd")).assign(other=noise[:, 4])


@FORMS
def test_expert_arrows_lead_out_of_a_local_optimum(form):
    """A search that may only prune cannot find a dense graph by itself."""
    table, truth = dagstorm.simulate("random", 2000, nodes=20, degree=8, seed=3)
    weak = {"population": 2, "subgroups": 1, "heuristics": ["expert-knowledge", "pruning"]}
    true_score = dagstorm.score(table, truth, score="bic")
    assert search(table, form(**weak)).score < true_score - 100
    assert search(table, form(**weak, expert_arrows=truth.directed)).score >= true_score - 1e-6


@FORMS
def test_the_data_overrule_expert_arrows(form):
    a, b, noise, other = np.random.default_rng(0).normal(size=(4, 2000))
    table = pd.DataFrame({"a": a, "b": b, "effect": a + b + noise, "other": other})
    result = search(table, form(expert_arrows=[("effect", "a"), ("other", "b")]))
    assert set(result.dag.directed) == {("a", "effect"), ("b", "effect")}


@FORMS
@pytest.mark.parametrize("order", ["abcd", "dcba"])
def test_expert_arrows_break_ties_but_direct_nothing(form, order):
    arrows = list(itertools.pairwise(order))
    result = search(chain_table(), form(expert_arrows=arrows))
    assert set(result.dag.directed) == set(arrows)
    assert pairs(result.graph.undirected) == pairs(arrows)


def test_hard_knowledge_overrules_expert_arrows():
    knowledge = dagstorm.Knowledge(required=[("b", "a")], nonadjacent=[("c", "d")])
    dag = search(chain_table(), MCFHH(expert_arrows=[("a", "b"), ("c", "d")]), knowledge=knowledge).dag
    assert ("b", "a") in dag.directed
    assert frozenset("cd") not in pairs(dag.directed)


def test_an_expert_arrow_at_a_column_set_aside_is_ignored():
    table = chain_table().assign(constant=1)
    told = search(table, MCFHH(expert_arrows=[("constant", "a")]))
    assert told.dag.directed == search(table, MCFHH()).dag.directed


@FORMS
def test_the_order_of_expert_arrows_columns_and_threads_changes_nothing(form):
    table, truth = dagstorm.simulate("random", 200, nodes=20, degree=5)
    arrows = [(b, a) for a, b in truth.directed[::2]]
    one = search(table, form(expert_arrows=arrows))
    other = search(table.iloc[:, ::-1], form(expert_arrows=arrows[::-1]), threads=3)
    assert set(one.dag.directed) == set(other.dag.directed)
    assert one.heuristics.equals(other.heuristics)


@pytest.mark.parametrize(
    ("arrows", "message"),
    [
        ([("a", "others")], "'others' \\(did you mean 'other'\\?\\), which the table lacks"),
        ([("a", "a")], "cycle: 'a' -> 'a'$"),
        ([("a", "b"), ("b", "c"), ("c", "a")], "cycle: .*'a' -> 'b'"),
        ([("a", "b", "c")], "holds \\('a', 'b', 'c'\\)"),
    ],
)
def test_a_bad_expert_arrow_is_named(arrows, message):
    with pytest.raises(dagstorm.KnowledgeError, match=message):
        search(chain_table(), MCFHH(expert_arrows=arrows))


def test_settings_survive_saving_and_the_printed_call(tmp_path):
    table = chain_table().rename(columns={"a": 0})
    method = MCFHH(enhancements=["undo"], expert_arrows=[[0, "b"]], migration=False, choice_function=False)
    result = search(table, method)
    result.save(tmp_path / "result.json")
    loaded = dagstorm.load(tmp_path / "result.json")
    assert loaded.settings["method"] == method
    loaded.report(tmp_path / "report.html")
    page = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    namespace = {"data": table}
    exec(re.search(r"import dagstorm\n.*?\n\)", page, re.DOTALL)[0], namespace)
    assert namespace["result"].settings["method"] == method


def test_a_result_saved_without_the_newer_settings_loads(tmp_path):
    path, method = tmp_path / "result.json", MCFHH(population=20)
    search(chain_table(), method).save(path)
    document = json.loads(path.read_text(encoding="utf-8"))
    for name in ("expert_arrows", "choice_function", "migration", "enhancements"):
        del document["settings"]["method"]["MCFHH"][name]
    path.write_text(json.dumps(document), encoding="utf-8")
    assert dagstorm.load(path).settings["method"] == method


def test_a_population_that_cannot_fit_is_refused():
    with pytest.raises(ValueError, match="population must be at most"):
        dagstorm.discover(dagstorm.simulate("asia", 100)[0], method=MCFHH(population=10**9))


def test_settings_repeat_from_their_repr():
    method = MCFHH(population=20, heuristics=["pruning", "mutation"])
    assert repr(method) == "MCFHH(population=20, heuristics=('mutation', 'pruning'))"
    assert pickle.loads(pickle.dumps(method)) == method


def test_the_global_space_follows_the_bayes_factor():
    table, _ = dagstorm.simulate("alarm", 400, model="sem2")
    precision = np.linalg.inv(table.cov())
    squared = precision**2 / np.outer(np.diag(precision), np.diag(precision))
    np.fill_diagonal(squared, 0)
    free = 400 - 35
    expected = np.log(free) / 2 + free / 2 * np.log1p(-squared) < np.log(0.05)
    assert np.array_equal(dagstorm.sppc(table, threshold=0.05).global_space.to_numpy(), expected)


@pytest.mark.parametrize("categories", [False, True])
def test_sppc_finds_a_collider(categories):
    a, b, noise, other = np.random.default_rng(0).normal(size=(4, 5000))
    table = pd.DataFrame({"a": a, "effect": a + b + noise, "b": b, "other": other})
    spaces = dagstorm.sppc((table > 0 if categories else table).assign(constant=1))
    assert pairs(spaces.global_space.undirected) == pairs([("a", "effect"), ("b", "effect"), ("a", "b")])
    assert pairs(spaces.local_space.undirected) == pairs([("a", "effect"), ("b", "effect")])
    assert spaces.v_structures == (("a", "effect", "b"),)
    assert list(spaces.local_space.nodes) == [*table.columns, "constant"]
    assert spaces.finished


def test_more_columns_than_rows():
    table, truth = dagstorm.simulate("random", 100, nodes=150, seed=2)
    assert dagstorm.compare(dagstorm.sppc(table).local_space, truth).adjacency_f1 > 0.5
    found = dagstorm.discover(table, method="mcfhh", orient=False)
    assert dagstorm.compare(found.graph, truth).adjacency_f1 > 0.5
