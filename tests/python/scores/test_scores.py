"""The additive and mixed scores, the automatic choice, and every score under experiments."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dagstorm
from dagstorm.native import core
from dagstorm.scores import Penalties, build_score
from dagstorm.scores.extent import ample_rows
from tables import adjacencies, load

BUDGET = core.Budget(threads=1)
CHARGES = Penalties(1.0, 2.0)


def native(name, table):
    return build_score(name, table, CHARGES, BUDGET).native


def unexplained(y, columns):
    design = np.column_stack([np.ones(len(y)), *columns])
    return np.sum((y - design @ np.linalg.lstsq(design, y, rcond=None)[0]) ** 2)


def likelihood(y, columns):
    return -len(y) / 2 * (np.log(2 * np.pi * unexplained(y, columns) / len(y)) + 1)


def bic(y, columns):
    return likelihood(y, columns) - (len(columns) + 2) / 2 * np.log(len(y))


def variables(table, *names):
    return [table.schema.columns.index(table.names.index(name)) for name in names]


def skeleton(result):
    return adjacencies(result.graph)


def linear_table(rng, draw, rows=1000, columns=20):
    weights = rng.uniform(0.25, 1, (columns, columns)) * rng.choice([-1, 1], (columns, columns))
    weights *= np.triu(rng.random((columns, columns)) < 3 / columns, 1)
    return draw((rows, columns)) @ np.linalg.inv(np.eye(columns) - weights)


def test_a_straight_relation_pays_for_one_slope():
    x, noise = np.random.default_rng(0).normal(size=(2, 800))
    table = load(pd.DataFrame({"x": x, "y": x + noise}))
    cause, effect = variables(table, "x", "y")
    assert native("additive", table).family(effect, [cause]) == pytest.approx(bic(x + noise, [x]) - 2)


def test_a_curve_scores_nearly_as_its_true_shape_does():
    x, noise = np.random.default_rng(1).normal(size=(2, 2000))
    y = np.cos(2 * x) + noise / 2
    table = load(pd.DataFrame({"x": x, "y": y}))
    cause, effect = variables(table, "x", "y")
    assert -45 < native("additive", table).family(effect, [cause]) - bic(y, [np.cos(2 * x)]) < 0


@pytest.mark.parametrize("slopes", [[1, 1, 1], [1, -1, 3]])
def test_mixed_family_is_the_better_of_shifts_and_separate_regressions(slopes):
    rng = np.random.default_rng(2)
    group, (x, noise) = rng.integers(3, size=900), rng.normal(size=(2, 900))
    y = group / 2 + np.array(slopes)[group] * x + noise
    table = load(pd.DataFrame({"g": pd.Categorical(group), "x": x, "y": y}))
    child, *parents = variables(table, "y", "x", "g")
    shifts = bic(y, [x, group == 1, group == 2])
    separate = sum(likelihood(y[group == g], [x[group == g]]) for g in range(3)) - 9 / 2 * np.log(900)
    assert native("mixed", table).family(child, parents) == pytest.approx(max(shifts, separate) - 4)


@pytest.mark.parametrize("seed", range(10))
def test_a_category_may_have_numeric_parents(seed):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, 2000))
    frame = pd.DataFrame({"a": a, "b": b, "c": np.where(0.9 * a + 0.9 * b + noise > 0, "yes", "no")})
    result = dagstorm.discover(frame)
    assert result.score_name == "mixed"
    assert set(result.graph.directed) == {("a", "c"), ("b", "c")}
    assert not result.graph.undirected


def long_table(rows, share):
    x, noise = np.random.default_rng(14).normal(size=(2, rows))
    cause = x + noise
    return pd.DataFrame({"x": x, "kind": np.where(cause > np.quantile(cause, 1 - share), "yes", "no")})


def test_auto_scores_a_sample_of_a_long_mixed_table_and_a_name_scores_all():
    frame = long_table(150_000, 0.5)
    sampled, whole = (dagstorm.discover(frame, score=score, orient=False) for score in ("auto", "mixed"))
    assert "100,000 of its rows" in sampled.score_reason
    assert sampled.score == pytest.approx(dagstorm.score(frame, sampled))
    assert sampled.score / 100_000 == pytest.approx(whole.score / 150_000, rel=0.01)


def test_a_sample_keeps_enough_of_a_rare_outcome():
    noise = pd.DataFrame(np.random.default_rng(15).normal(size=(60_000, 38))).add_prefix("noise")
    common, rare = (load(noise.join(long_table(60_000, share))) for share in (0.5, 0.005))
    assert ample_rows(common) == 10_000
    assert ample_rows(rare) == pytest.approx(200 / 0.005, rel=0.01)


def test_a_short_time_limit_scores_fewer_rows_and_says_so():
    frame = long_table(50_000, 0.5)
    ample, short = (dagstorm.discover(frame, orient=False, time_limit=limit) for limit in (600, 0))
    assert ample.stopped == "converged"
    assert "time limit" not in ample.score_reason
    assert short.stopped == "time limit"
    assert "time limit allowed" in short.score_reason


@pytest.mark.parametrize(("rows", "remark"), [(60, "few rows"), (3000, "approximate")])
def test_a_raised_edge_price_holds_wherever_the_score_is_rebuilt(rows, remark):
    logs = np.random.default_rng(16).normal(size=(rows, 5)).cumsum(axis=1)
    frame = pd.DataFrame(np.exp(logs) if remark == "approximate" else logs)
    result = dagstorm.discover(frame)
    assert remark in result.score_reason
    assert dagstorm.score(frame, result) == pytest.approx(result.score)
    assert dagstorm.score(frame, result, score=result.score_name) > result.score
    assert dagstorm.discover(frame, **result.settings).score == result.score
    assert dagstorm.bootstrap(frame, 2).score == result.score


def test_resamples_of_few_rows_of_noise_bring_few_edges():
    noise = np.random.default_rng(17).normal(size=(24, 60))
    auto, named = (dagstorm.bootstrap(noise, 4, score=score, orient=False) for score in ("auto", "bic"))
    assert 4 * auto.candidates["confidence"].sum() < named.candidates["confidence"].sum()


def test_rare_levels_and_ties_bring_no_edges():
    rng = np.random.default_rng(4)
    frame = pd.DataFrame({f"c{i}": pd.Categorical(np.minimum(rng.zipf(1.8, 600), 40)) for i in range(5)})
    frame = frame.assign(
        few=rng.integers(3, size=600) / 2,
        zeros=np.maximum(rng.normal(size=600), 0),
        wide=rng.lognormal(size=600),
    )
    assert not skeleton(dagstorm.discover(frame))


def test_auto_finds_a_curve_without_correlation_in_any_units():
    x, noise, other = np.random.default_rng(5).normal(size=(3, 500))
    frame = pd.DataFrame({"x": x, "y": x * x + noise, "other": other})
    for table in (frame, frame * [1e-9, 1e9, 1] + [0, 1e12, 0]):
        result = dagstorm.discover(table, orient=False)
        assert result.score_name == "additive"
        assert "'y' follows a curve in 'x'" in result.score_reason
        assert skeleton(result) == {frozenset("xy")}


def test_auto_takes_curves_even_where_the_strongest_could_be_excused():
    for seed in range(30):
        table, _ = dagstorm.simulate("random", 1000, nodes=10, degree=3, model="nonlinear", seed=seed)
        assert dagstorm.discover(table, orient=False, effort=0).score_name == "additive"


def test_a_close_copy_of_the_cause_does_not_hide_a_curve():
    x, first, second = np.random.default_rng(0).normal(size=(3, 600))
    result = dagstorm.discover(pd.DataFrame({"x": x, "y": x * x + first, "z": 3 * x + second}))
    assert skeleton(result) == {frozenset("xy"), frozenset("xz")}


def test_skewed_measurements_keep_their_chain():
    logs = np.random.default_rng(6).normal(size=(5000, 5)).cumsum(axis=1) * 0.7
    result = dagstorm.discover(pd.DataFrame(np.exp(logs)), orient=False)
    assert skeleton(result) == {frozenset((i, i + 1)) for i in range(4)}


@pytest.mark.parametrize("noise", ["normal", "uniform", "exponential", "laplace"])
def test_auto_stays_linear_whatever_the_noise(noise):
    rng = np.random.default_rng(7)
    for _ in range(5):
        table = load(linear_table(rng, lambda size: getattr(rng, noise)(size=size)))
        assert build_score("auto", table, CHARGES, BUDGET).name == "bic"


def test_few_rows_of_noise_bring_few_edges():
    result = dagstorm.discover(np.random.default_rng(8).normal(size=(12, 100)))
    assert len(skeleton(result)) <= 5
    assert "few rows" in result.score_reason


@pytest.mark.parametrize(("score", "column"), [("least-squares", "kind"), ("bdeu", "size")])
def test_an_unsuitable_score_names_a_column(score, column):
    frame = pd.DataFrame({"size": np.random.default_rng(9).normal(size=60), "kind": ["a", "b", "c"] * 20})
    with pytest.raises(dagstorm.DataError, match=column):
        dagstorm.discover(frame, score=score)


def test_a_score_that_cannot_fit_is_refused(monkeypatch):
    table = load(np.random.default_rng(10).normal(size=(200, 600)))
    for module in ("scores.block", "memory"):
        monkeypatch.setattr(f"dagstorm.{module}.free_memory", lambda: 1e6)
    with pytest.raises(dagstorm.DataError, match="additive score needs about"):
        native("additive", table)


# With many targets their rows are kept, and with few their products.
@pytest.mark.parametrize("columns", [6, 300])
def test_linear_scores_leave_out_a_childs_experiments(columns):
    rng = np.random.default_rng(11)
    table = load(linear_table(rng, lambda size: rng.normal(size=size), 1500, columns))
    table = replace(table, targets=rng.integers(-1, columns, 1500))
    gaussian, squares = native("bic", table), native("least-squares", table)
    for child, *parents in (rng.permutation(columns)[:4].tolist() for _ in range(10)):
        kept = table.targets != child
        y, causes = table.column(child)[kept], [table.column(parent)[kept] for parent in parents]
        assert gaussian.family(child, parents) == pytest.approx(bic(y, causes) - 6)
        expected = -unexplained(y, causes) / 2 - 3 / 2 * np.log(kept.sum()) - 6
        assert squares.family(child, parents) == pytest.approx(expected)


@pytest.mark.parametrize("score", ["bic", "bdeu", "k2", "qnml"])
def test_scores_of_categories_leave_out_a_childs_experiments(score):
    rng = np.random.default_rng(12)
    table = load(pd.DataFrame(rng.integers(2, size=(700, 4)).cumsum(axis=1) % 3))
    targets = rng.integers(-1, 4, 700)
    whole = native(score, replace(table, targets=targets))
    for child in range(4):
        part = native(score, table.take(np.flatnonzero(targets != child)))
        parents = [(child + 1) % 4, (child + 2) % 4]
        assert whole.family(child, parents) == pytest.approx(part.family(child, parents))


@pytest.mark.parametrize("score", ["auto", "bic", "additive"])
def test_experiments_direct_a_chain(score):
    rng = np.random.default_rng(13)
    target = rng.choice(["", "b"], 1000)
    a, b, c = rng.normal(size=(3, 1000))
    b = np.where(target == "b", 2 * b + 1, a + b)
    frame = pd.DataFrame({"a": a, "b": b, "c": b + c, "set": target})
    result = dagstorm.discover(frame, score=score, interventions="set", orient=False)
    assert set(result.graph.directed) == {("a", "b"), ("b", "c")}
    assert result.score_name == ("additive" if score == "additive" else "bic")


def test_more_rows_bring_a_mixed_table_no_false_edges():
    table, truth = dagstorm.simulate("random", 20_000, nodes=20, degree=3, model="mixed", seed=1)
    found = dagstorm.discover(table, orient=False, effort=0.3)
    assert dagstorm.compare(found.graph, truth).class_shd == 0


def test_auto_finds_curves_among_the_children_of_hubs():
    for seed in range(8):
        table, _ = dagstorm.simulate("hepar2", 2000, model="nonlinear", seed=seed)
        gapped = table.mask(np.random.default_rng(seed).random(table.shape) < 0.1)
        assert dagstorm.discover(gapped, orient=False, effort=0).score_name == "additive"
