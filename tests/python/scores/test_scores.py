"""The additive and mixed scores, the automatic choice, and every score under experiments."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dagstorm
from dagstorm.native import core
from dagstorm.scores import Penalties, build_score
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
def test_a_mixed_family_scores_about_as_its_true_regression_does(slopes):
    rng = np.random.default_rng(2)
    group, (x, noise) = rng.integers(3, size=900), rng.normal(size=(2, 900))
    y = group + np.array(slopes)[group] * x + noise
    table = load(pd.DataFrame({"g": pd.Categorical(group), "x": x, "y": y}))
    child, *parents = variables(table, "y", "x", "g")
    shifts = [x, group == 1, group == 2]
    true = bic(y, shifts if len(set(slopes)) == 1 else [*shifts, x * shifts[1], x * shifts[2]]) - 4
    assert true - 0.05 * 900 < native("mixed", table).family(child, parents) <= true + 1e-6


def test_a_category_and_a_number_score_alike_in_both_directions():
    rng = np.random.default_rng(3)
    group = rng.integers(3, size=3000)
    y = np.array([0, 0.5, -0.4])[group] + rng.normal(size=3000)
    score = native("mixed", load(pd.DataFrame({"g": pd.Categorical(group), "y": y})))
    expected = bic(y, [group == 1, group == 2]) - bic(y, []) - 2
    for child, parent in ((0, 1), (1, 0)):
        assert score.family(child, [parent]) - score.family(child, []) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_a_category_may_have_numeric_parents(seed):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, 2000))
    frame = pd.DataFrame({"a": a, "b": b, "c": np.where(0.9 * a + 0.9 * b + noise > 0, "yes", "no")})
    result = dagstorm.discover(frame)
    assert result.score_name == "mixed"
    assert set(result.graph.directed) == {("a", "c"), ("b", "c")}
    assert not result.graph.undirected


@pytest.mark.parametrize("rows", [60, 3000])
def test_the_score_of_a_result_is_the_same_wherever_it_is_rebuilt(rows):
    frame = pd.DataFrame(np.exp(np.random.default_rng(16).normal(size=(rows, 5)).cumsum(axis=1)))
    result = dagstorm.discover(frame)
    assert dagstorm.score(frame, result) == pytest.approx(result.score)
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
    tables = [linear_table(rng, lambda size: getattr(rng, noise)(size=size)) for _ in range(10)]
    auto, linear = (
        [dagstorm.discover(table, score=score, orient=False) for table in tables] for score in ("auto", "bic")
    )
    assert sum(len(skeleton(one) ^ skeleton(other)) for one, other in zip(auto, linear, strict=True)) <= 2
    assert sum(result.edges["coefficient"].isna().sum() for result in auto) <= 5


def test_few_rows_of_noise_bring_few_edges():
    result = dagstorm.discover(np.random.default_rng(8).normal(size=(12, 100)))
    assert len(skeleton(result)) <= 5


@pytest.mark.parametrize(("score", "column"), [("least-squares", "kind"), ("bdeu", "size")])
def test_an_unsuitable_score_names_a_column(score, column):
    frame = pd.DataFrame({"size": np.random.default_rng(9).normal(size=60), "kind": ["a", "b", "c"] * 20})
    with pytest.raises(dagstorm.DataError, match=column):
        dagstorm.discover(frame, score=score)


def test_a_score_that_cannot_fit_is_refused(monkeypatch):
    table = load(np.exp(np.random.default_rng(10).normal(size=(500, 300)).cumsum(axis=1) / 5))
    for module in ("scores.local", "memory"):
        monkeypatch.setattr(f"dagstorm.{module}.free_memory", lambda: 1e6)
    with pytest.raises(dagstorm.DataError, match="score needs about"):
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
    table = load(pd.DataFrame(rng.integers(2, size=(700, 4)).cumsum(axis=1) % 3), score=score)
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


def test_more_rows_bring_a_mixed_table_no_false_edges():
    table, truth = dagstorm.simulate("random", 20_000, nodes=20, degree=3, model="mixed", seed=1)
    found = dagstorm.discover(table, orient=False, effort=0.3)
    assert dagstorm.compare(found.graph, truth).added == 0


def test_auto_finds_curves_among_the_children_of_hubs():
    for seed in range(8):
        table, _ = dagstorm.simulate("hepar2", 2000, model="nonlinear", seed=seed)
        gapped = table.mask(np.random.default_rng(seed).random(table.shape) < 0.1)
        assert dagstorm.discover(gapped, orient=False, effort=0).score_name == "additive"
