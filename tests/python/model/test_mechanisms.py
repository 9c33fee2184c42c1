"""Each mechanism against statsmodels, and against the score that chose it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from dagstorm.native import core
from dagstorm.scores import Penalties, build_score
from tables import load, variables

ROWS = 1500


def fitted(frame, child, parents, score="auto", from_moments=False, **options):
    """The mechanism, the table, the score, and the variable numbers by name."""
    table, budget = load(frame, **options), core.Budget()
    number = {name: variable for variable, name in enumerate(variables(table))}
    native = build_score(score, table, Penalties(1.0, 0.0), budget).native
    forms = native.forms(np.array([[number[parent], number[child]] for parent in parents]))
    mechanisms = core.fit_mechanisms(forms, table.moments if from_moments else table.native, budget)
    return mechanisms[number[child]], table, native, number


@pytest.fixture
def causes():
    a, b = np.random.default_rng(0).normal(size=(2, ROWS))
    return pd.DataFrame({"a": 1e4 + 30 * a, "b": (a + b) / 100})


@pytest.mark.parametrize("from_moments", [False, True])
def test_a_line_is_ordinary_least_squares(causes, from_moments):
    frame = causes.assign(y=0.1 * causes.a - 200 * causes.b + np.random.default_rng(1).normal(size=ROWS))
    mechanism, table, score, number = fitted(frame, "y", "ab", "bic", from_moments)
    reference = sm.OLS(frame.y, sm.add_constant(causes)).fit()
    for name in "ab":
        assert mechanism.slope(number[name]) == pytest.approx((reference.params[name], reference.bse[name]))
    assert mechanism.log_density(table.native).sum() == pytest.approx(reference.llf)
    assert score.family(number["y"], mechanism.parents) == pytest.approx(reference.llf - 2 * np.log(ROWS))
    np.testing.assert_allclose(mechanism.predict(table.native)[0], reference.fittedvalues)
    np.testing.assert_allclose(
        mechanism.residuals(table.native)[0] * mechanism.noise, reference.resid, atol=1e-7
    )


@pytest.mark.parametrize("levels", [2, 4])
def test_a_category_of_numbers_is_a_multinomial_logit(causes, levels):
    rng = np.random.default_rng(levels)
    standard = stats.zscore(causes)
    chosen = (
        np.asarray(standard) @ rng.uniform(-0.8, 0.8, (2, levels)) + rng.gumbel(size=(ROWS, levels))
    ).argmax(1)
    mechanism, table, *_ = fitted(causes.assign(y=pd.Categorical(chosen)), "y", "ab")
    reference = sm.MNLogit(chosen, sm.add_constant(standard)).fit(disp=False)
    assert mechanism.log_density(table.native).sum() == pytest.approx(reference.llf, abs=0.01)
    chances = mechanism.predict(table.native)[np.argsort(pd.unique(chosen))]
    np.testing.assert_allclose(chances.T, reference.predict(), atol=2e-3)


def test_a_perfect_separation_stays_finite(causes):
    mechanism, table, *_ = fitted(causes.assign(y=pd.Categorical(causes.a > 1e4)), "y", "a")
    assert -0.02 * ROWS < mechanism.log_density(table.native).sum() < 0


def test_a_category_of_categories_has_the_frequencies_of_its_rows():
    rng = np.random.default_rng(0)
    a, b = rng.integers(3, size=(2, ROWS))
    frame = pd.DataFrame({"a": a, "b": b, "y": (a * b + rng.binomial(2, 0.3, ROWS)) % 3}).astype("category")
    mechanism, table, *_ = fitted(frame, "y", "ab")
    counts = frame.groupby(["a", "b", "y"], observed=True).y.transform("size")
    frequencies = counts / frame.groupby(["a", "b"], observed=True).y.transform("size")
    np.testing.assert_allclose(np.exp(mechanism.log_density(table.native)), frequencies, atol=0.004)
    draws = np.array([mechanism.sample(table.native, seed) for seed in range(200)])
    assert np.abs((draws == 0).mean(axis=0) - mechanism.predict(table.native)[0]).mean() < 0.04


def test_a_skewed_child_has_a_density_in_its_own_units():
    x, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    frame = pd.DataFrame({"x": x, "y": np.exp(x + noise / 2)})
    mechanism, table, _, number = fitted(frame, "y", "x")
    true = stats.lognorm(0.5, scale=np.exp(x))
    assert mechanism.log_density(table.native).mean() == pytest.approx(true.logpdf(frame.y).mean(), abs=0.05)
    assert np.isnan(mechanism.slope(number["x"])).all()
    assert stats.kstest(true.cdf(mechanism.sample(table.native, 1)), "uniform").statistic < 0.06


def test_rows_in_which_the_child_was_set_do_not_count(causes):
    is_set = np.arange(ROWS) % 3 == 0
    y = np.where(is_set, 7.0, 0.1 * causes.a) + np.random.default_rng(1).normal(size=ROWS)
    frame = causes.assign(y=y, set=np.where(is_set, "y", ""))
    mechanism, _, _, number = fitted(frame, "y", "a", "bic", interventions="set")
    reference = sm.OLS(y[~is_set], sm.add_constant(causes.a[~is_set])).fit()
    assert mechanism.slope(number["a"]) == pytest.approx((reference.params["a"], reference.bse["a"]))
