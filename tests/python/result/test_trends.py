"""The sign, size and curve of each edge."""

import math

import numpy as np
import pandas as pd
import pytest

import dagstorm

X, Z, NOISE = np.random.default_rng(0).normal(size=(3, 3000))


def edge(x, y, **others):
    table = pd.DataFrame({"x": x, "y": y, **others})
    knowledge = dagstorm.Knowledge(required=[(name, "y") for name in ("x", *others)])
    result = dagstorm.discover(table, knowledge=knowledge)
    row = result.edges.set_index(["source", "target"]).loc["x", "y"]
    return row.coefficient, row.standard_error, result.curves.get(("x", "y"))


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (0, 1), (1, 2)])
def test_flags_give_a_difference_of_shares_whatever_comes_first(labels, step):
    x, y = (X > 0)[::step], (NOISE > X)[::step]
    slope, error, curve = edge(*(np.array(labels)[1 * flag] for flag in (x, y)))
    assert slope == pytest.approx(y[x].mean() - y[~x].mean())
    assert error == pytest.approx(0.016, abs=0.002)
    assert curve[1, 1] - curve[0, 1] == pytest.approx(slope)


@pytest.mark.parametrize(
    ("x", "y"),
    [(X, np.tanh(2 * X) + NOISE / 5), (X, -np.exp(X / 2) + NOISE / 5), (np.exp(X), np.exp(X + NOISE / 4))],
)
def test_a_monotone_curve_has_about_its_mean_slope(x, y):
    slope, error, curve = edge(x, y)
    assert slope == pytest.approx(np.polyfit(x, y, 1)[0], rel=0.3)
    assert 0 < error < abs(slope) / 10
    nearest = [np.median(y[np.argsort(abs(x - at))[:60]]) for at in curve[:, 0]]
    assert curve[:, 1] == pytest.approx(nearest, abs=0.15 * np.std(y))


def test_no_sign_without_a_consistent_direction():
    slope, _, curve = edge(X, X**2 + NOISE)
    assert math.isnan(slope)
    assert curve[0, 1] > curve[8, 1] < curve[-1, 1]
    assert math.isnan(edge(X, X * Z + NOISE, z=Z)[0])
    assert math.isnan(edge(X > 0, (X > 0) ^ (Z > 0) ^ (NOISE > 1.5), z=Z > 0)[0])
    assert edge(X, X * (4 + Z) + NOISE, z=Z)[0] == pytest.approx(4, rel=0.05)
