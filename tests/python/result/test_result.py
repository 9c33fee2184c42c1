import datetime
import gc
import itertools
import json
import math
import pickle
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dagstorm
from dagstorm.result import retained
from models import draw

STORED = Path(__file__).with_name("result-version-1.json")


def regress(table, child, parents):
    """Slopes and their standard errors by ordinary least squares, with an intercept."""
    design = np.column_stack([np.ones(len(table)), table[list(parents)].to_numpy(float)])
    slopes, squares, *_ = np.linalg.lstsq(design, table[child], rcond=None)
    variances = np.diag(np.linalg.inv(design.T @ design)) * squares[0] / (len(table) - design.shape[1])
    return dict(zip(parents, zip(slopes[1:], np.sqrt(variances[1:]), strict=True), strict=True))


def test_slopes_are_those_of_least_squares_in_the_original_units():
    table, _ = draw("gaussian", 12, 300, seed=2)
    table = table * 10.0 ** np.linspace(-2, 2, 12) + 50
    result = dagstorm.discover(table, score="bic")
    assert len(result.edges) > 8
    for edge in result.edges.itertuples():
        expected = regress(table, edge.target, result.dag.parents(edge.target))[edge.source]
        assert (edge.coefficient, edge.standard_error) == pytest.approx(expected, rel=1e-4)


def test_a_slope_leaves_out_the_rows_that_set_its_target():
    rng = np.random.default_rng(0)
    cause, is_set = rng.normal(size=900), np.arange(900) < 300
    effect = np.where(is_set, 0, 2 * cause) + rng.normal(size=900)
    table = pd.DataFrame({"cause": cause, "effect": effect, "set": np.where(is_set, "effect", "")})
    knowledge = dagstorm.Knowledge(required=[("cause", "effect")])
    [edge] = dagstorm.discover(
        table, interventions="set", score="bic", knowledge=knowledge
    ).edges.itertuples()
    expected = regress(table[~is_set], "effect", ["cause"])["cause"]
    assert (edge.coefficient, edge.standard_error) == pytest.approx(expected)


def test_a_slope_beside_a_category_has_an_intercept_for_each_level():
    rng = np.random.default_rng(0)
    group, dose = rng.integers(3, size=800), rng.normal(size=800)
    response = np.array([0, 4, -2])[group] + 1.5 * dose + rng.normal(size=800)
    table = pd.DataFrame({"group": pd.Categorical(group), "dose": dose, "response": response})
    result = dagstorm.discover(table, score="bic")
    edges = result.edges.set_index("source")
    expected = regress(pd.get_dummies(table, drop_first=True), "response", ["dose", "group_1", "group_2"])
    assert tuple(edges.loc["dose", ["coefficient", "standard_error"]]) == pytest.approx(expected["dose"])
    assert math.isnan(edges.loc["group", "coefficient"])
    assert result.effect("dose", "response").estimate == pytest.approx(expected["dose"][0])


@pytest.mark.parametrize("kind", ["gaussian", "categorical"])
def test_strength_is_the_score_lost_without_the_edge(kind):
    table, _ = draw(kind, 7, 500, seed=3)
    result = dagstorm.discover(table)
    assert len(result.edges) > 2
    assert result.edges["strength"].is_monotonic_decreasing
    for edge in result.edges.itertuples():
        rest = set(result.dag.directed) - {(edge.source, edge.target)}
        without = dagstorm.score(table, dagstorm.Graph(table.columns, rest))
        assert edge.strength == pytest.approx(result.score - without)


def test_a_valley_has_no_slope_under_the_additive_score():
    x, *noise = np.random.default_rng(0).normal(size=(3, 600))
    table = pd.DataFrame({"x": x, "curved": x**2 + noise[0], "straight": 3 * x + noise[1]})
    result = dagstorm.discover(
        table, knowledge=dagstorm.Knowledge(tiers=[["x"], ["curved", "straight"]]), score="additive"
    )
    slope = result.edges.set_index("target").loc["straight", "coefficient"]
    assert slope == pytest.approx(regress(table, "straight", "x")["x"][0])
    assert math.isnan(result.edges.set_index("target").loc["curved", "coefficient"])


def members(graph):
    """Every DAG that directs the open edges without a cycle or a new collider."""
    for ways in itertools.product((1, -1), repeat=len(graph.undirected)):
        arrows = [*graph.directed, *(pair[::way] for pair, way in zip(graph.undirected, ways, strict=True))]
        try:
            dag = dagstorm.Graph(graph.nodes, arrows)
        except dagstorm.DataError:
            continue
        if dag.cpdag() == graph.cpdag():
            yield dag


def total_effects(table, dag):
    slopes = pd.DataFrame(0.0, table.columns, table.columns)
    for child in table:
        for parent, (slope, _) in regress(table, child, dag.parents(child)).items():
            slopes.loc[parent, child] = slope
    return np.linalg.inv(np.eye(len(slopes)) - slopes.to_numpy())


@pytest.mark.parametrize("seed", range(12))
def test_effects_span_those_of_all_dags_that_fit(seed):
    table, arrows = draw("gaussian", 5, 500, seed)
    knowledge = dagstorm.Knowledge(required=arrows[seed % 3 :][: seed % 2])
    result = dagstorm.discover(table, score="bic", orient=False, knowledge=knowledge)
    # Without rows, an effect rests on the covariance that the DAG implies, as the brute force does.
    result = pickle.loads(pickle.dumps(result))
    dags = list(members(result.graph))
    effects, chosen = np.array([total_effects(table, dag) for dag in dags]), total_effects(table, result.dag)
    for i, j in itertools.permutations(range(5), 2):
        if chosen[i, j] and not any(f"v{j}" in dag.ancestors(f"v{i}") for dag in dags):
            effect = result.effect(f"v{i}", f"v{j}")
            expected = chosen[i, j], effects[:, i, j].min(), effects[:, i, j].max()
            assert (effect.estimate, effect.low, effect.high) == pytest.approx(expected, abs=1e-4)


def test_a_total_of_other_columns_leaves_effects_alone(garden):
    effect = dagstorm.discover(garden.assign(water=garden["rain"] + garden["hose"])).effect("hose", "growth")
    assert effect.estimate == pytest.approx(dagstorm.discover(garden).effect("hose", "growth").estimate)


def test_effect_names_an_unknown_column(garden):
    with pytest.raises(dagstorm.DataError, match=r"grwth.*growth"):
        dagstorm.discover(garden).effect("rain", "grwth")


def assert_same(one, other):
    for name in ("graph", "dag", "score", "stopped", "notes", "settings", "rows", "resamples"):
        assert getattr(one, name) == getattr(other, name)
    pd.testing.assert_frame_equal(one.edges, other.edges)
    assert one.fit() == other.fit()


@pytest.mark.parametrize("options", [{}, {"orient": False}, {"score": "additive"}])
@pytest.mark.parametrize("most_bytes", [0, retained.MOST_BYTES])
def test_a_result_neither_follows_nor_keeps_the_table(options, most_bytes, monkeypatch):
    monkeypatch.setattr(retained, "MOST_BYTES", most_bytes)
    values = np.asfortranarray(draw("curved", 6, 400, seed=0)[0].to_numpy().copy())
    untouched = dagstorm.discover(values.copy(order="F"), **options)
    result = dagstorm.discover(values, **options)
    values[:] = values[:, :1]
    reference = weakref.ref(values)
    del values
    gc.collect()
    assert reference() is None
    assert_same(result, untouched)


def test_slopes_use_all_rows_though_few_are_kept(monkeypatch):
    table = draw("gaussian", 8, 1000, seed=1)[0].assign(set=["v0", ""] * 500)
    whole = dagstorm.discover(table, score="bic", interventions="set")
    monkeypatch.setattr(retained, "MOST_ROWS", 100)
    pd.testing.assert_frame_equal(dagstorm.discover(table, **whole.settings).edges, whole.edges)


def test_short_of_time_slopes_rest_on_the_kept_rows(monkeypatch):
    table = draw("gaussian", 8, 1000, seed=1)[0].assign(set=["v0", ""] * 500)
    whole = dagstorm.discover(table, score="bic", interventions="set", time_limit=1000)
    monkeypatch.setattr(retained, "MOST_ROWS", 250)
    monkeypatch.setattr(retained, "SECONDS_PER_CELL", 1)
    hurried = dagstorm.discover(table, **whole.settings).edges
    assert (hurried["standard_error"] / whole.edges["standard_error"]).between(1.5, 2.7).all()
    assert ((hurried["coefficient"] - whole.edges["coefficient"]).abs() < 4 * hurried["standard_error"]).all()


def test_a_curve_is_explained_in_the_summary_and_by_effect():
    rng = np.random.default_rng(0)
    x, *noise = rng.normal(size=(3, 1000))
    result = dagstorm.discover(pd.DataFrame({"x": x, "y": x + x**2 + noise[0], "z": 3 * x + noise[1]}))
    assert "No coefficient: a curve" in str(result)
    assert "curved" in str(result.effect("x", "y"))


def test_changing_the_edge_table_leaves_the_result_alone(garden):
    result = dagstorm.discover(garden)
    edges = result.edges
    edges.loc[:, "strength"] = 0.0
    assert (result.edges["strength"] > 0).all()


NAMES = [
    ["a b", "", '"<é>\n', "0", "\x1b[2J"],
    [0, "0", 1.5, ("a", 1), -math.inf],
    [b"\xff", datetime.date(2020, 1, 2), pd.Timestamp("2021-03-04 05:06"), pd.Timedelta("1h"), np.int64(7)],
]


@pytest.mark.parametrize("names", NAMES)
def test_saving_and_pickling_keep_everything(garden, names, tmp_path):
    table = garden.set_axis(pd.Index(names, dtype=object, tupleize_cols=False), axis=1).assign(same=1.0)
    knowledge = dagstorm.Knowledge(forbidden=[(names[2], names[3])], tiers=[names[:2], names[2:]])
    result = dagstorm.bootstrap(table, 4, knowledge=knowledge, method=dagstorm.K2(order=names), max_parents=1)
    assert not result.fit().ok
    assert "\x1b" not in repr(result) + repr(result.fit())
    result.save(tmp_path / "result.json")
    json.loads((tmp_path / "result.json").read_text(), parse_constant=pytest.fail)
    for copy in (dagstorm.load(tmp_path / "result.json"), pickle.loads(pickle.dumps(result))):
        assert_same(copy, result)
        assert repr(copy) == repr(result)
        assert copy.graph.nodes == (*names, "same")
        assert copy.model.sample(9).equals(result.model.sample(9))
        for name in ("trace", "heuristics", "candidates"):
            pd.testing.assert_frame_equal(getattr(copy, name), getattr(result, name))


def test_a_name_that_json_cannot_hold_is_refused(garden, tmp_path):
    with pytest.raises(dagstorm.DataError, match="1j"):
        dagstorm.discover(garden.rename(columns={"mud": 1j})).save(tmp_path / "result.json")


def test_a_failed_save_leaves_the_old_file(garden, tmp_path, monkeypatch):
    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "result.json"
    path.write_text("old")
    monkeypatch.setattr("os.fsync", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        dagstorm.discover(garden).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_version_1_opens_with_knowledge_that_a_search_now_refuses(tmp_path):
    document = json.loads(STORED.read_text())
    document["settings"]["knowledge"] = {"Knowledge": {"tiers": [["rain", "hose"]]}}
    (tmp_path / "old.json").write_text(json.dumps(document))
    dagstorm.load(tmp_path / "old.json").save(tmp_path / "new.json")
    assert dagstorm.load(tmp_path / "new.json").effect("hose", "growth").estimate == pytest.approx(
        2.00735 * -0.495526
    )


def test_version_1_still_loads():
    result = dagstorm.load(STORED)
    assert result.graph.undirected == (("rain", "mud"),)
    assert result.graph == dagstorm.Graph.read(STORED)
    assert result.effect("hose", "growth").estimate == pytest.approx(-1, abs=0.1)
    assert result.settings["knowledge"] == dagstorm.Knowledge(forbidden=[("growth", "wet")])
    assert (result.resamples, result.consensus(), result.fit().ok) == (10, result.graph, True)
    assert result.notes[0].columns == ("same",)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "not JSON"),
        (lambda text: "[]", "not a saved result"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "version 3"),
        (lambda text: text.replace('"noise"', '"nose"'), "'noise' is missing"),
        (lambda text: text.replace(', "same"]', "]", 1), "damaged"),
        (lambda text: text.replace('"pairs": [[', '"pairs": [[9', 1), "not listed"),
        (lambda text: text.replace('"Knowledge"', '"discover"'), "damaged"),
    ],
)
def test_a_damaged_file_is_refused(damage, message, tmp_path):
    (tmp_path / "result.json").write_text(damage(STORED.read_text()))
    with pytest.raises(dagstorm.DataError, match=message):
        dagstorm.load(tmp_path / "result.json")


def test_the_summary_tells_the_run_the_notes_and_the_edges(garden):
    result = dagstorm.discover(garden.assign(same=1.0))
    text = repr(result)
    for part in ("4 edges (3 directed, 1 open)", "1,000 rows", "converged", "'same'", "hose -> wet"):
        assert part in text
    assert "and 3 weaker" in result.summary(1)
    assert "growth" in result._repr_svg_()
