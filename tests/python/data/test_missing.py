import numpy as np
import pandas as pd
import pytest

from dagstorm.native import core
from dagstorm.scores import Penalties, build_score
from tables import ARROWS, SKELETON, categories, load, mixed, noted, numbers, skeleton, variables, with_gaps


def plain_em(cells, rounds=60):
    means, covariance = np.nanmean(cells, axis=0), np.diag(np.nanvar(cells, axis=0))
    patterns, which = np.unique(np.isnan(cells), axis=0, return_inverse=True)
    for _ in range(rounds):
        full, spread = cells.copy(), np.zeros_like(covariance)
        for index, gap in enumerate(patterns):
            rows, seen = which.ravel() == index, ~gap
            slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], covariance[np.ix_(seen, gap)])
            full[np.ix_(rows, gap)] = means[gap] + (cells[np.ix_(rows, seen)] - means[seen]) @ slopes
            left = covariance[np.ix_(gap, gap)] - covariance[np.ix_(gap, seen)] @ slopes
            spread[np.ix_(gap, gap)] += rows.sum() * left
        means, covariance = full.mean(axis=0), np.cov(full.T, bias=True) + spread / len(cells)
    return covariance


def test_moments_equal_plain_em_where_every_pair_is_dependent():
    rng = np.random.default_rng(0)
    frame = with_gaps(
        pd.DataFrame(rng.normal(size=(2000, 4)) + rng.normal(size=(2000, 1))) * [1, -5, 2, 9], 0.2
    )
    table = load(frame)
    deviations = table.moments.deviations
    covariance = table.moments.correlation * deviations * deviations[:, None]
    np.testing.assert_allclose(covariance, plain_em(frame[variables(table)].to_numpy()), rtol=5e-3)


@pytest.mark.parametrize("make", [numbers, categories, mixed])
def test_only_the_gaps_are_filled(make):
    frame = with_gaps(make())
    table = load(frame)
    assert table.rows == len(frame)
    assert noted(table, "missing") == [tuple("abcdefgh")]
    assert np.isfinite(table.values).all()
    assert (table.codes >= 0).all()
    for variable, name in enumerate(variables(table)):
        is_seen = frame[name].notna().to_numpy()
        np.testing.assert_array_equal(table.imputed[:, variable], ~is_seen)
        seen = frame[name][is_seen]
        expected = pd.factorize(seen)[0] if table.is_category(variable) else seen
        np.testing.assert_array_equal(table.column(variable)[is_seen], expected)


@pytest.mark.parametrize("make", [numbers, categories, mixed])
def test_gaps_neither_invent_nor_lose_edges(make):
    wrong = [skeleton(with_gaps(make(2000, seed), 0.15)) ^ SKELETON for seed in range(5)]
    assert sum(map(len, wrong)) <= 1


def test_gaps_that_depend_on_another_column_do_not_bias_the_moments():
    frame = numbers(5000)
    table = load(frame.assign(d=frame["d"].mask(frame["c"] > 0.5)))
    expected = frame[variables(table)]
    np.testing.assert_allclose(table.moments.correlation, expected.corr(), atol=0.03)
    np.testing.assert_allclose(table.values.mean(axis=0), expected.mean(), atol=0.06)


@pytest.mark.parametrize("shape", [(500, 20), (40, 150)])
def test_noise_with_gaps_has_no_more_edges_than_without(shape):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=shape))
    shares = np.linspace(0, 0.7, shape[1])
    assert len(skeleton(with_gaps(frame, shares))) <= len(skeleton(frame)) + 1


def test_rows_with_dozens_of_gaps_are_filled_from_their_neighbours():
    walk = np.random.default_rng(0).normal(size=(400, 600)).cumsum(axis=1)
    table = load(with_gaps(pd.DataFrame(walk)))
    errors = (table.values - walk[:, table.schema.columns])[table.imputed]
    assert errors.std() < 1.5


@pytest.mark.parametrize("make", [numbers, mixed])
def test_filling_is_the_same_at_any_thread_count(make):
    frame = with_gaps(make(10_000))
    one, three = load(frame, threads=1), load(frame, threads=3)
    np.testing.assert_array_equal(one.values, three.values)
    np.testing.assert_array_equal(one.codes, three.codes)
    np.testing.assert_array_equal(one.moments.correlation, three.moments.correlation)


def test_arrows_that_the_observed_rows_reject_are_dropped_unless_required():
    frame = numbers(2000)
    table = load(frame.assign(d=with_gaps(frame["d"], 0.6)))
    at = {name: variable for variable, name in enumerate(variables(table))}
    arrows = np.array([(at[cause], at[effect]) for cause, effect in [*ARROWS, ("c", "f")]])
    budget = core.Budget()
    scoring = build_score("bic", table, Penalties(1, 0), budget)
    for required, expected in (([], arrows[:-1]), ([(at["c"], at["f"])], arrows)):
        knowledge = core.Knowledge(8, required=required)
        kept = core.confirm(arrows, table.native, scoring.native, knowledge, (1.0, 0.0), budget)
        assert sorted(kept.tolist()) == sorted(expected.tolist())


def test_a_mostly_missing_category_still_screens_off_its_neighbours():
    frames = (categories(3000, seed) for seed in range(5))
    found = (skeleton(frame.assign(d=with_gaps(frame["d"], 0.7)), score="bdeu") for frame in frames)
    assert sum(len(edges ^ SKELETON) for edges in found) <= 2
