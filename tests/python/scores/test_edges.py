"""Which edges the default finds among ordinary columns."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from shapes import SHAPES, unrelated

import dagstorm
from tables import adjacencies, load, noted, skeleton, variables, with_gaps


def edges(*pairs):
    return set(map(frozenset, pairs))


def found(**columns):
    return skeleton(pd.DataFrame(columns))


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng([7, request.param])


@pytest.mark.parametrize("shape", SHAPES)
def test_independent_columns_of_any_shape_have_under_one_edge_a_table(shape):
    rng = np.random.default_rng(1)
    sizes = itertools.product([40, 300, 2000], [0, 0.4])
    tables = [with_gaps(unrelated(rng, rows, [shape] * 25), share) for rows, share in sizes]
    assert sum(len(skeleton(table, orient=False)) for table in tables) < len(tables)


@pytest.mark.parametrize(("cause", "effect"), list(itertools.product(SHAPES, repeat=2))[::5])
def test_a_clear_edge_is_found_whatever_stands_beside_it(cause, effect):
    rng = np.random.default_rng(list(f"{cause}{effect}".encode()))
    x, noise = rng.normal(size=(2, 1200))
    pair = pd.DataFrame({"x": SHAPES[cause](x), "y": SHAPES[effect](0.6 * x + 0.8 * noise)})
    others = with_gaps(unrelated(rng, 1200, rng.choice(list(SHAPES), 8)), rng.choice([0, 0.3, 0.8]))
    assert skeleton(pair) == edges("xy")
    assert {edge for edge in skeleton(pair.join(others)) if edge & set("xy")} == edges("xy")


def test_unrelated_columns_do_not_change_what_an_edge_is_worth(rng):
    x, noise, a, b = rng.normal(size=(4, 3000))
    pair = pd.DataFrame({"x": x, "y": np.tanh(2 * x) + noise})
    wide = pair.join(with_gaps(unrelated(rng, 3000, SHAPES), 0.3)).assign(a=a, b=a * a + b)
    arrow, empty = dagstorm.Graph("xy", [("x", "y")]), dagstorm.Graph("xy")
    alone, beside = (
        dagstorm.score(table, arrow, sparsity=0) - dagstorm.score(table, empty, sparsity=0)
        for table in (pair, wide)
    )
    assert beside == pytest.approx(alone, rel=1e-3)


def test_a_weak_edge_of_a_long_table_outlasts_a_flag_and_a_curve(rng):
    x, noise, a, b = rng.normal(size=(4, 200_000))
    assert found(
        x=x, y=0.02 * x + noise, a=a, b=a + 0.2 * a * a + b, flag=rng.random(200_000) < 0.5
    ) == edges("xy", "ab")


@pytest.mark.parametrize("row", [0, 1e4])
def test_one_odd_row_neither_makes_nor_hides_an_edge(rng, row):
    table = pd.DataFrame(rng.normal(80, 8, (400, 5)), columns=list("abcde"))
    table["b"] += 0.6 * table["a"]
    table.iloc[17] = row
    assert skeleton(table) == edges("ab")


def test_a_slip_in_a_tight_relation_joins_nothing_to_it(rng):
    x = rng.normal(size=800)
    y = x + rng.normal(0, 0.005, 800) + (np.arange(800) == 3)
    assert found(x=x, y=y, coin=rng.choice(["H", "T"], 800)) == edges("xy")


def test_two_rare_flags_that_meet_once_are_not_joined():
    rows = np.arange(2000)
    assert found(a=np.isin(rows, [5, 900]), b=np.isin(rows, [5, 1300]), c=rows % 2) == set()


def test_a_rare_overdose_is_data(rng):
    dose = rng.normal(10, 0.2, 1000) + 60 * (np.arange(1000) % 125 == 0)
    result = dagstorm.discover({"dose": dose, "harm": dose / 4 + rng.normal(size=1000)})
    assert (adjacencies(result.graph), result.notes) == (edges(("dose", "harm")), ())


def test_a_code_for_unknown_is_noted_and_joins_nothing(rng):
    table = unrelated(rng, 600, ["rating"] * 4)
    table[rng.random(600) < 0.06] = -99
    result = dagstorm.discover(table)
    assert (adjacencies(result.graph), len(noted(result, "sentinel"))) == (set(), 4)
    assert dagstorm.discover(table, keep=table.columns).notes == ()


@pytest.mark.parametrize(
    "cause", [np.tile([149, 249, 349, 999], 60), np.arange(25, 1025, 25), np.arange(1, 41) ** 2]
)
def test_prices_doses_and_sorted_amounts_are_causes_like_any(rng, cause):
    a, b = 3 * cause / cause.std() + rng.normal(size=(2, len(cause)))
    result = dagstorm.discover({"c": cause, "a": a, "b": b})
    assert (adjacencies(result.graph), result.notes) == (edges("ca", "cb"), ())


def test_a_counter_or_a_date_can_be_kept(rng):
    day = np.arange(200)
    table = pd.DataFrame({"n": day, "y": day / 50 + rng.normal(size=200)})
    assert skeleton(table) == set()
    assert skeleton(table, keep="n") == edges("ny")
    assert skeleton(table.assign(n=pd.date_range("2020", periods=200)), keep="n") == edges("ny")


def test_excluded_columns_are_no_nodes(garden):
    assert (
        dagstorm.discover(garden, exclude="mud").graph == dagstorm.discover(garden.drop(columns="mud")).graph
    )
    summary = dagstorm.Covariance(garden.cov(), len(garden))
    assert dagstorm.discover(summary, exclude=["mud"]).graph.nodes == ("rain", "hose", "wet", "growth")
    with pytest.raises(dagstorm.DataError, match=r"exclude names 'mdu'.*'mud'"):
        dagstorm.discover(garden, exclude=["mdu"])


def test_repeated_rows_are_noted_but_ties_are_not(rng, garden):
    assert noted(dagstorm.discover(pd.concat([garden] * 3)), "repeats") == [()]
    assert dagstorm.discover(unrelated(rng, 3000, ["rating", "count", "mostly zero", "flag"])).notes == ()


@pytest.mark.parametrize("outcome", ["ceiling", "flag", "rating", "count", "mostly zero", "percentage"])
def test_a_trial_does_not_join_its_arms_to_the_baseline(rng, outcome):
    baseline, arm = rng.normal(size=2000), rng.integers(2, size=2000)
    y = SHAPES[outcome](0.6 * baseline + 0.7 * (arm - 0.5) + 0.6 * rng.normal(size=2000))
    assert found(b=baseline, t=arm, y=y) == edges("by", "ty")


def test_a_count_and_a_flag_that_share_an_outcome_stay_apart(rng):
    flag, count = rng.integers(2, size=4000), rng.geometric(0.6, 4000) - 1
    assert found(f=flag, c=count, y=rng.random(4000) < expit(2 * flag - count - 0.5)) == edges("fy", "cy")


def test_a_product_is_joined_to_its_factors_alone(rng):
    p, q = rng.uniform(3, 9, 400).round(2), rng.integers(1, 30, 400)
    assert found(p=p, q=q, r=p * q) == edges("pr", "qr")


@pytest.mark.parametrize("moderator", ["flag", "normal", "words"])
def test_a_pure_interaction_is_found_among_fifty_columns(rng, moderator):
    table, z = unrelated(rng, 1000, ["normal"] * 47), rng.normal(size=1000)
    x, m = rng.normal(size=1000), SHAPES[moderator](z)
    slope = {"flag": (z > 0.3) - 0.38, "normal": z / 2, "words": np.digitize(z, [-0.5, 0.5]) - 1}[moderator]
    assert skeleton(table.assign(x=x, m=m, y=2 * slope * x + rng.normal(0, 0.6, 1000))) >= edges("xy", "my")


def test_an_exclusive_or_of_words_is_found(rng):
    table = pd.DataFrame(rng.random((800, 15)) < 0.5).add_prefix("v")
    table["v2"] = table["v0"] ^ table["v1"] ^ (rng.random(800) < 0.1)
    joined = skeleton(table.replace({True: "yes", False: "no"}).astype("category"))
    assert (len(joined), set().union(*joined)) == (2, {"v0", "v1", "v2"})


def test_a_small_part_of_an_exact_total_is_a_part(rng):
    units, fee = rng.poisson(80, 300), rng.uniform(0, 200, 300).round(2)
    assert found(u=units, f=fee, t=400 * units + fee) == edges("ut", "ft")


def test_integer_codes_give_the_edges_that_their_labels_do():
    table, _ = dagstorm.simulate("alarm", 3000, seed=3)
    assert skeleton(table.apply(lambda column: column.cat.codes), orient=False) == skeleton(
        table, orient=False
    )


def test_a_declared_order_gives_a_slope(rng):
    x, noise = rng.normal(size=(2, 800))
    result = dagstorm.discover({"x": SHAPES["ordered"](x), "y": 0.3 * x + noise})
    assert result.edges["coefficient"].item() > 0


@pytest.mark.parametrize("model", ["nonlinear", "mixed"])
def test_units_signs_and_offsets_change_nothing(rng, model):
    table, _ = dagstorm.simulate("random", 400, nodes=12, degree=3, model=model, seed=int(rng.integers(1000)))
    table = table.join(unrelated(rng, 400, ["rating", "skewed"]))
    numbers = table.select_dtypes("number")
    changed = table.assign(**(5 - numbers * rng.choice([-1e3, 0.1, 7], numbers.shape[1])))
    assert dagstorm.discover(changed).graph == dagstorm.discover(table).graph


@pytest.mark.parametrize("score", ["bdeu", "bd-growing", "k2", "qnml"])
@pytest.mark.parametrize("method", ["storm", "mcfhh", "k2-bso"])
def test_no_family_wins_by_having_more_cells_than_rows(score, method):
    table = pd.DataFrame(np.random.default_rng(3).integers(7, size=(150, 7)))
    dag = dagstorm.discover(table, score=score, method=method, orient=False).dag
    assert max(7 ** (1 + len(dag.parents(node))) for node in dag.nodes) <= 150


def test_columns_that_are_never_seen_together_are_not_joined(rng):
    a, b, c = rng.normal(size=(3, 1600)).cumsum(axis=0)
    is_first = np.arange(1600) < 800
    graph = dagstorm.discover(
        {"a": np.where(is_first, a, np.nan), "b": b, "c": np.where(is_first, np.nan, c)}
    ).graph
    assert (adjacencies(graph), graph.directed) == (edges("ab", "bc"), ())


def test_a_few_knock_outs_direct_an_edge(rng):
    a, is_set = rng.normal(size=1000), np.arange(1000) < 20
    b = np.where(is_set, 0, 8 + 0.5 * a + 0.5 * rng.normal(size=1000))
    result = dagstorm.discover({"a": a, "b": b, "set": np.where(is_set, "b", "")}, interventions="set")
    assert result.graph.directed == (("a", "b"),)


def test_cells_that_an_experiment_set_are_not_imputed_from_their_parents(rng):
    a, noise, later = rng.normal(size=(3, 4000))
    is_set = np.arange(4000) % 2 == 0
    b = np.where(is_set, 0, 2 * a) + noise
    is_gap = rng.random(4000) < 0.3
    frame = pd.DataFrame(
        {"a": a, "b": np.where(is_gap, np.nan, b), "c": b + later, "set": np.where(is_set, "b", "")}
    )
    table = load(frame, interventions="set")
    drawn = table.column(variables(table).index("b"))
    assert abs(np.corrcoef(a[is_gap & is_set], drawn[is_gap & is_set])[0, 1]) < 0.15
    assert skeleton(frame, interventions="set") == edges("ab", "bc")


@pytest.mark.parametrize("seed", range(8))
def test_two_effects_of_a_site_are_not_joined(seed):
    rng = np.random.default_rng(seed)
    site = rng.integers(10, size=300)
    a, b = 2 * rng.normal(size=10)[site] + rng.normal(size=(2, 300))
    graph = dagstorm.discover(
        pd.DataFrame({"site": site.astype(str), "a": a, "b": b}), categorical=["site"]
    ).dag
    assert set(map(frozenset, graph.directed)) == {frozenset({"site", "a"}), frozenset({"site", "b"})}
