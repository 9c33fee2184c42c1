"""The regression, the independence test and the entropy estimates, against exact forms and known values."""

import math

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from dagstorm.orientation.columns import CURVE_WIDTHS, Numbers
from dagstorm.orientation.entropy import negentropy, surprise
from dagstorm.orientation.independence import WIDTH, dependence, embed
from dagstorm.orientation.kernel import standardise
from dagstorm.orientation.neighbourhoods import accepted_parents
from dagstorm.orientation.noise import Fits
from dagstorm.orientation.regression import GaussianProcess
from dagstorm.orientation.sample import spread_rows
from dagstorm.orientation.threads import single_threaded_blas


def exact_kernel(points, width):
    return np.exp(-np.square(points[:, None] - points).sum(2) / (2 * width**2))


def exact_hsic(a, b):
    rows = len(a[0])
    centring = np.eye(rows) - 1 / rows

    def centred(columns):
        points = np.column_stack([standardise(column.argsort().argsort() * 1.0) for column in columns])
        return centring @ exact_kernel(points, WIDTH * math.sqrt(len(columns))) @ centring

    return (centred(a) * centred(b)).sum() / rows


@pytest.mark.parametrize("rows", [50, 150, 250, 2000])
@pytest.mark.parametrize("columns", [1, 3])
def test_the_independence_test_holds_its_level(rows, columns):
    rng = np.random.default_rng([rows, columns])
    a = embed([rng.standard_t(2, rows), *rng.integers(4, size=(columns - 1, rows)) * 1.0])
    b = embed([rng.exponential(size=rows)])
    p_values = np.array([dependence(a, b[rng.permutation(rows)]).p_value for _ in range(400)])
    assert 0.02 < (p_values <= 0.05).mean() < 0.085
    assert 0.42 < (p_values <= 0.5).mean() < 0.58


@pytest.mark.parametrize("rows", [150, 1000])
def test_the_independence_test_finds_dependence_without_correlation(rows):
    x, noise = np.random.default_rng(0).normal(size=(2, rows))
    assert dependence(embed([x]), embed([x * noise])).p_value < 0.01
    assert dependence(embed([x]), embed([x**2 + noise])).p_value < 0.01


def test_a_constant_is_independent_of_everything():
    assert dependence(embed([np.ones(300)]), embed([np.arange(300.0)])).p_value == 1


@pytest.mark.parametrize(("columns", "tolerance"), [(1, 1e-3), (2, 0.05)])
def test_the_low_rank_statistic_is_the_exact_one(columns, tolerance):
    *causes, noise = np.random.default_rng(1).normal(size=(columns + 1, 120))
    effect = np.sin(2 * causes[0]) + noise / 2
    low_rank = dependence(embed(causes), embed([effect])).statistic
    assert low_rank == pytest.approx(exact_hsic(causes, [effect]), rel=tolerance)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_low_rank_regression_predicts_as_exact_refits_without_each_row(is_weighted):
    rng = np.random.default_rng(2)
    rows, ridge = 80, 0.3
    x = Numbers(rng.normal(size=rows))
    y = np.sin(2 * x.values) + rng.normal(size=rows) / 4
    weights = rng.uniform(0.3, 3, rows) if is_weighted else np.ones(rows)
    linear = np.column_stack([np.ones(rows), x.values])
    kernel = sum(exact_kernel(x.points, width) for width in CURVE_WIDTHS) / 2 + 1e6 * linear @ linear.T
    noisy = kernel + np.diag(ridge * weights.mean() / weights)
    exact = [
        kernel[row, rest] @ np.linalg.solve(noisy[np.ix_(rest, rest)], y[rest])
        for row, rest in enumerate(~np.eye(rows, dtype=bool))
    ]
    process = GaussianProcess(np.hstack([linear, x.curves]), 2, weights)
    assert process.held_out(y, ridge) == pytest.approx(exact, abs=0.02)


def test_the_regression_recovers_an_interaction_and_a_varying_scale():
    a, b, noise = np.random.default_rng(3).normal(size=(3, 3000))
    product = Fits().family(Numbers(a * b + noise / 2), [Numbers(a), Numbers(b)])
    assert abs(np.corrcoef(product.additive.values, noise)[0, 1]) > 0.97
    fan = Fits().family(Numbers(a + np.exp(np.tanh(a)) * noise), [Numbers(a)])
    assert abs(np.corrcoef(fan.scaled.values, noise)[0, 1]) > 0.98
    assert abs(np.corrcoef(fan.additive.values, noise)[0, 1]) < 0.92


@pytest.mark.parametrize(
    ("shape", "entropy"),
    [
        ("normal", math.log(2 * math.pi * math.e) / 2),
        ("laplace", 1 + math.log(2)),
        ("uniform", 0),
        ("standard_cauchy", math.log(4 * math.pi)),
    ],
)
def test_entropies_are_near_their_closed_forms(shape, entropy):
    values = getattr(np.random.default_rng(4), shape)(size=20_000)
    assert surprise(values).mean() == pytest.approx(entropy, abs=0.05)


def test_the_negentropy_of_gaussian_values_is_about_exponential():
    draws = np.random.default_rng(5).normal(size=(2000, 300))
    values = np.array([negentropy(standardise(draw)) for draw in draws])
    assert values.mean() == pytest.approx(1, abs=0.1)
    assert (values > math.log(100)).mean() < 0.02


@pytest.mark.parametrize("children", [2, 7])
def test_a_neighbourhood_accepts_the_parents_and_no_child(children):
    rng = np.random.default_rng(6)
    a, b, noise, *others = rng.exponential(size=(3 + children, 3000))
    node = np.sin(3 * a) + b + noise
    neighbours = [Numbers(column) for column in (a, b, *(node + other for other in others))]
    assert accepted_parents(Numbers(node), [], neighbours, lambda: True, Fits()) == (0, 1)


def test_spread_rows_are_distinct_and_follow_no_period():
    rows = spread_rows(100_000, 4000)
    assert len(set(rows.tolist())) == 4000
    assert rows[0] < 25 and 99_975 <= rows[-1] < 100_000
    assert np.bincount(rows % 25).min() > 140


def test_blas_gets_its_threads_back_when_the_last_of_overlapping_calls_ends():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    with threadpool_limits(2):
        before = threads()
        first, second = single_threaded_blas(), single_threaded_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert not before or 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == before
