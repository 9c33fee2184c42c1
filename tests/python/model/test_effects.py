import itertools
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import dagstorm
from dagstorm import DataError, Graph, Knowledge

ORDER = Knowledge(tiers=[["z", "w"], ["x"], ["m"], ["y"]])


def study(seed, rows=1000, is_flag=False):
    """A curved confounder, a weak one and a mediator. The effect of x on y is 1."""
    rng = np.random.default_rng(seed)
    z, w, *noise = rng.normal(size=(5, rows))
    push = 0.5 * np.abs(z) + 0.07 * w
    x = 1.0 * (push + rng.logistic(size=rows) > 0.5) if is_flag else push + noise[0]
    m = x + noise[1]
    return pd.DataFrame({"z": z, "w": w, "x": x, "m": m, "y": (x + m) / 2 + z**2 + 0.3 * w + noise[2]})


def covers(effect, truth, errors=3.5):
    return abs(effect.estimate - truth) < errors * effect.standard_error


@pytest.mark.parametrize("is_flag", [False, True])
def test_intervals_cover_the_truth(is_flag):
    effects = [dagstorm.effect(study(seed, 500, is_flag), "x", "y", adjust=["z", "w"]) for seed in range(300)]
    assert 0.92 <= np.mean([one.interval[0] < 1 < one.interval[1] for one in effects]) <= 0.98
    spread = np.std([one.estimate for one in effects])
    assert np.mean([one.standard_error for one in effects]) == pytest.approx(spread, rel=0.15)


def test_weak_confounders_are_adjusted_for_and_mediators_are_not():
    result = dagstorm.discover(study(0), knowledge=ORDER)
    assert "w" not in result.graph.neighbours("x")
    effect = result.effect("x", "y")
    assert (effect.adjusted_for, effect.left_out) == (("z", "w"), ("m",))
    assert effect.low == effect.estimate == effect.high
    assert effect == dagstorm.effect(study(0), "x", "y", knowledge=ORDER)
    assert effect == dagstorm.effect(study(0), "x", "y", graph=result)
    assert covers(effect, 1)


def test_a_slope_is_that_of_statsmodels():
    table = study(1).assign(group=lambda t: np.where(t.z > 0, "a", "b"))
    fitted = sm.OLS(table.y, sm.add_constant(table[["x"]].assign(a=1.0 * (table.z > 0)))).fit(cov_type="HC3")
    effect = dagstorm.effect(table, "x", "y", adjust="group")
    assert (effect.estimate, effect.standard_error) == pytest.approx((fitted.params.x, fitted.bse.x))


@pytest.mark.parametrize("rows", [6, 15, 200])
def test_two_equal_arms_give_the_t_interval(rows):
    y = np.random.default_rng(0).normal(size=2 * rows)
    table = pd.DataFrame({"arm": ["treated"] * rows + ["control"] * rows, "y": y})
    effect = dagstorm.effect(table, "arm", "y", adjust=[])
    assert effect.levels == ("control", "treated")
    assert effect.interval == pytest.approx(
        tuple(stats.ttest_ind(y[:rows], y[rows:]).confidence_interval()), abs=1e-3
    )


def test_an_effect_that_differs_by_row_is_averaged_over_all_rows():
    rng = np.random.default_rng(0)
    z = rng.normal(size=8000)
    x = rng.random(8000) < 1 / (1 + np.exp(1.5 - z))
    table = pd.DataFrame({"z": z, "x": x, "y": x * (1 + 2 * z) + z + rng.normal(size=8000)})
    assert covers(dagstorm.effect(table, "x", "y", adjust=["z"]), 1)


def test_levels_are_compared_with_the_commonest_and_a_flag_is_a_probability():
    rng = np.random.default_rng(0)
    old = rng.random(6000) < 0.5
    drug = np.where(rng.random(6000) < 0.3 + 0.4 * old, "none", rng.choice(["a", "b"], 6000, p=[0.6, 0.4]))
    chance = 0.5 - 0.3 * old + 0.2 * (drug == "a") - 0.1 * (drug == "b")
    table = pd.DataFrame(
        {"old": old, "drug": drug, "cured": np.where(rng.random(6000) < chance, "yes", "no")}
    )
    effect = dagstorm.effect(table, "drug", "cured", adjust=["old"])
    assert [one.levels for one in effect.contrasts] == [("none", "a"), ("none", "b")]
    assert covers(effect, 0.2)
    assert covers(effect.contrasts[1], -0.1)
    assert "in the probability of yes for b against none" in str(effect)
    with pytest.raises(DataError, match="'drug' has 3 levels"):
        dagstorm.effect(table, "old", "drug")


def test_an_arm_without_events_still_has_an_interval():
    table = pd.DataFrame({"x": [1] * 20 + [0] * 2000, "y": [0] * 2018 + [1] * 2})
    assert dagstorm.effect(table, "x", "y", adjust=[]).interval[1] > 0.1


@pytest.mark.parametrize(
    ("arrows", "lines", "said"),
    [([("y", "x")], [], "has 'y' causing 'x'"), ([], [("y", "x")], "cannot tell"), ([], [], "no path")],
)
def test_a_graph_that_disagrees_gives_no_silent_zero(arrows, lines, said):
    graph = Graph("zwxy", [*itertools.product("zw", "xy"), *arrows], lines)
    effect = dagstorm.effect(study(2), "x", "y", graph=graph)
    assert effect.adjusted_for == ("z", "w")
    assert covers(effect, 1)
    assert said in str(effect)


def test_a_column_on_a_reversed_path_is_taken_for_a_mediator_and_named():
    graph = Graph("zwxmy", [*itertools.product("zw", "xy"), ("y", "m"), ("m", "x")])
    effect = dagstorm.effect(study(2), "x", "y", graph=graph)
    assert covers(effect, 1)
    assert (effect.depends_on, effect.low) == (("m",), pytest.approx(0.5, abs=0.15))
    assert "The interval leaves this doubt out" in str(effect)


def test_a_far_column_behind_open_edges_widens_the_range():
    effect = dagstorm.effect(study(2), "x", "y", graph=Graph("zxy", [("x", "y")], [("z", "y")]))
    assert (effect.adjusted_for, effect.depends_on) == ((), ("z",))
    assert (effect.low, effect.high) == (pytest.approx(1, abs=0.15), effect.estimate)


def test_only_knowledge_gives_an_exact_zero():
    effect = dagstorm.effect(study(0), "y", "x", knowledge=ORDER)
    assert (effect.estimate, effect.low, effect.high, effect.interval) == (0, 0, 0, (0, 0))
    assert "knowledge rules out" in str(effect)
    assert dagstorm.effect(study(0), "z", "w", knowledge=ORDER).estimate != 0


def test_poor_overlap_and_curves_are_told():
    rng = np.random.default_rng(0)
    z, *noise = rng.normal(size=(3, 1000))
    table = pd.DataFrame({"z": z, "x": z + 0.2 * noise[0] > 0, "y": z**2 + noise[1]})
    assert "hardly overlap" in str(dagstorm.effect(table, "x", "y", adjust=["z"]))
    assert "curved" in str(dagstorm.effect(table, "z", "y", adjust=[]))
    assert dagstorm.effect(study(0, is_flag=True), "x", "y", adjust=["z"]).notes == ()


def test_imputed_cells_do_not_count():
    table = study(3)
    gappy = table.assign(z=table.z.mask(table.index % 3 == 0), w=table.w.mask(table.index % 10 > 0))
    effect = dagstorm.effect(gappy, "x", "y", graph=Graph("zwxy", [("z", "x"), ("z", "y"), ("x", "y")]))
    complete = dagstorm.effect(gappy.dropna(subset="z"), "x", "y", adjust=["z"])
    assert (effect.rows, effect.adjusted_for) == (complete.rows, ("z",))
    assert effect.interval == pytest.approx(complete.interval, abs=0.01)
    assert "too often missing: 'w'" in str(effect)


def test_rows_in_which_the_way_was_cut_do_not_count():
    table, rng = study(4, 3000).assign(set=["", "m", "y"] * 1000), np.random.default_rng(0)
    is_cut, settings = table.set == "m", rng.normal(size=3000)
    table["y"] += is_cut * (settings - table.m) / 2
    table = table.assign(m=table.m.mask(is_cut, settings), y=table.y.mask(table.set == "y", settings))
    effect = dagstorm.effect(table, "x", "y", knowledge=ORDER, interventions="set")
    assert effect.rows == 1000
    assert covers(effect, 1)


@pytest.mark.parametrize("is_flag", [False, True])
def test_order_units_and_threads_change_nothing(is_flag):
    table = study(5, is_flag=is_flag)
    one = dagstorm.effect(table, "x", "y", threads=1)
    other = dagstorm.effect(table.iloc[:, ::-1], "x", "y", threads=2)
    assert (one.interval, one.low, one.high) == (other.interval, other.low, other.high)
    rescaled = table.assign(x=10 * table.x, y=1e6 * table.y + 1e9, z=table.z / 1e4)
    first, second = (dagstorm.effect(each, "x", "y", adjust=["z"]) for each in (table, rescaled))
    assert np.multiply(first.interval, 1e5) == pytest.approx(second.interval)


def test_more_columns_than_the_rows_can_bear():
    table = study(6, 150).join(pd.DataFrame(np.random.default_rng(1).normal(size=(150, 200))))
    effect = dagstorm.effect(
        table, "x", "y", graph=Graph(table.columns, [("z", "x"), ("x", "m"), ("m", "y")])
    )
    assert len(effect.adjusted_for) < 20
    assert covers(effect, 1)


def test_a_covariance_gives_least_squares(garden):
    covariance = dagstorm.Covariance(garden.cov().to_numpy(), len(garden), names=list(garden))
    effect = dagstorm.effect(covariance, "hose", "growth")
    fitted = sm.OLS(garden.growth, sm.add_constant(garden[["hose", *effect.adjusted_for]])).fit()
    assert effect.interval == pytest.approx(tuple(fitted.conf_int().loc["hose"]))
    assert "straight lines" in str(effect)


@pytest.mark.parametrize("is_flag", [False, True])
def test_a_loaded_result_answers_from_its_model(is_flag, tmp_path):
    table = study(7, 3000, is_flag).assign(alone=np.random.default_rng(0).normal(size=3000))
    dagstorm.discover(table, knowledge=ORDER).save(tmp_path / "result.json")
    loaded = dagstorm.load(tmp_path / "result.json")
    effect = loaded.effect("x", "y")
    assert effect.estimate == pytest.approx(1, abs=0.15)
    assert math.isnan(effect.standard_error)
    assert "comes from its model" in str(effect)
    assert math.isnan(loaded.effect("alone", "y").estimate)
    assert loaded.effect("y", "x").estimate == 0


def test_a_copy_of_an_unused_column_can_be_adjusted_for():
    table = study(0)
    effect = dagstorm.effect(table.assign(copy_of_z=table.z), "x", "y", adjust=["copy_of_z"])
    assert effect.estimate == pytest.approx(dagstorm.effect(table, "x", "y", adjust=["z"]).estimate)


@pytest.mark.parametrize(
    ("ends", "options", "message"),
    [
        (("xx", "y"), {}, "no column 'xx'"),
        (("x", "x"), {}, "both 'x'"),
        (("same", "y"), {}, "'same' was set aside"),
        (("rare", "y"), {"adjust": []}, "'rare' needs two values"),
        (("high", "y"), {"adjust": ["band"]}, "'high' cannot be told from that of 'band'"),
        (("x", "y"), {"adjust": ["zz"]}, "'zz'"),
        (("x", "y"), {"adjust": ["y"]}, "adjust names 'y'"),
        (("x", "y"), {"adjust": [], "graph": Graph("xy")}, "not both"),
        (("x", "y"), {"graph": Graph("xz")}, "no node 'y'"),
    ],
)
def test_bad_questions_are_named(ends, options, message):
    table = study(0, 200)
    band = pd.qcut(table.z, 4, labels=list("abcd")).astype(str)
    table = table.assign(same=1, rare=table.index < 2, band=band, high=band > "b")
    with pytest.raises(ValueError, match=message):
        dagstorm.effect(table, *ends, **options)
