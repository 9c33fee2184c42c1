import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dagstorm
from dagstorm.diagnostics import check
from models import KINDS, draw


def fit_of(table, arrows, **options):
    """The fit of exactly this DAG."""
    knowledge = dagstorm.Knowledge(required=arrows)
    return dagstorm.discover(table, knowledge=knowledge, sparsity=1e9, **options).fit()


def pairs(fit):
    return [{finding.first, finding.second} for finding in fit.findings]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("columns", "rows"), [(8, 150), (25, 800)])
def test_the_true_graph_fits_and_one_without_an_edge_does_not(kind, columns, rows):
    samples = [draw(kind, columns, rows, seed) for seed in range(20, 24)]
    assert all(fit_of(table, arrows).ok for table, arrows in samples)
    assert sum(set(arrows[0]) in pairs(fit_of(table, arrows[1:])) for table, arrows in samples) >= 2


@pytest.mark.parametrize("kind", ["gaussian", "categorical", "mixed"])
def test_missing_cells_raise_no_alarm(kind):
    table, arrows = draw(kind, 10, 1500, seed=5)
    assert fit_of(table.mask(np.random.default_rng(0).random(table.shape) < 0.1), arrows).ok


def test_rare_levels_raise_no_alarm():
    table = pd.DataFrame(np.random.default_rng(0).random((600, 40)) < np.geomspace(0.005, 0.2, 40))
    assert fit_of(table, []).ok


def test_experiments_raise_no_alarm():
    rng = np.random.default_rng(0)
    is_set, (a, *noise) = np.arange(2000) < 1000, rng.normal(size=(4, 2000))
    b = np.where(is_set, 5, 2 * a) + noise[0]
    table = pd.DataFrame(
        {"a": a, "b": b, "c": b + noise[1], "d": a + noise[2], "set": np.where(is_set, "b", "")}
    )
    assert fit_of(table, [("a", "b"), ("b", "c"), ("a", "d")], interventions="set").ok


def test_a_curve_that_a_linear_score_misses_is_found():
    x, other, noise = np.random.default_rng(1).uniform(-1, 1, size=(3, 1000))
    fit = fit_of(pd.DataFrame({"x": x, "y": x**2 + noise / 3, "other": other}), [], score="bic")
    assert pairs(fit) == [{"x", "y"}]
    assert "contradict 1 of the 3" in fit.verdict
    assert list(fit.violations.columns) == ["first", "second", "given", "dependence", "p_value"]


def test_a_hidden_cause_of_spread_is_found():
    hidden, *noise = np.random.default_rng(0).normal(size=(4, 1000))
    table = pd.DataFrame(
        {"a": np.exp(hidden / 2) * noise[0], "b": np.exp(hidden / 2) * noise[1], "c": noise[2]}
    )
    assert pairs(dagstorm.discover(table).fit()) == [{"a", "b"}]


def test_the_covariance_check_is_fishers_test():
    a, *noise = np.random.default_rng(0).normal(size=(3, 400))
    table = pd.DataFrame({"a": a, "b": a + noise[0], "c": 1.5 * a + noise[0] + noise[1]})
    fit = fit_of(table, [("a", "b"), ("b", "c")], score="bic", orient=False)
    precision = np.linalg.inv(table.cov())
    partial = abs(precision[0, 2]) / np.sqrt(precision[0, 0] * precision[2, 2])
    [finding] = fit.findings
    assert (fit.linear_only, finding.first, finding.second, finding.given) == (True, "a", "c", ("b",))
    assert finding.dependence == pytest.approx(partial, rel=1e-5)
    assert finding.p_value == pytest.approx(
        2 * stats.norm.sf(np.arctanh(partial) * np.sqrt(396)), rel=1e-3, abs=0
    )


def test_a_graph_too_large_to_test_whole_says_how_much_was_tested(monkeypatch):
    monkeypatch.setattr(check, "MOST_CHILDREN", 10)
    table, arrows = draw("gaussian", 40, 300, seed=0)
    fit = fit_of(table, arrows)
    assert fit.ok
    assert 0 < fit.tested < fit.implied == 40 * 39 // 2 - len(arrows)
