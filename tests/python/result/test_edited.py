"""An edited file is refused by `load`, or else works."""

import json

import numpy as np
import pytest

import dagstorm

EDITS = None, "2", -1, 99, 0.5, [], {}, [[1]], float("nan")


@pytest.fixture(scope="module")
def saved():
    rng = np.random.default_rng(0)
    x, *noise = rng.normal(size=(4, 300))
    table = {"x": x, "y": np.exp(x + noise[0] / 3), "z": x**2 + noise[1], "same": np.ones(300)}
    table["flag"] = np.where(x + noise[2] > 0, "a", "b")
    knowledge = dagstorm.Knowledge(required=[("x", "y"), ("x", "flag")], nonadjacent=[("x", "z")])
    return json.loads(dagstorm.bootstrap(table, 2, knowledge=knowledge, threads=1).to_json())


def places(value, path=()):
    """Every key of a dictionary or of a list of them, and the first item of any other list."""
    if isinstance(value, list):
        keys = range(len(value))[: None if path == ("model",) else 1]
    else:
        keys = value if isinstance(value, dict) else ()
    for key in keys:
        yield value, key, (*path, key)
        yield from places(value[key], (*path, key))


def use(result, folder, part):
    """All that reads this part of the file."""
    (
        repr(result),
        result.to_json(),
        result.resamples and result.consensus(),
        result.candidates,
        result.curves,
        repr(result.fit()),
    )
    if part in ("model", "noise", "nodes", "rows"):
        result.model.log_likelihood(result.model.sample(5).head(0))
    if part not in ("model", "settings"):
        result.report(folder / "report.html")
    if part in ("noise", "rows", "settings"):
        result.effect("x", "y")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("edit", EDITS, ids=repr)
def test_any_edit_fails_on_loading_or_not_at_all(saved, edit, tmp_path):
    late = []
    for holder, key, path in list(places(saved)):
        holder[key], before = edit, holder[key]
        (tmp_path / "result.json").write_text(json.dumps(saved))
        holder[key] = before
        try:
            result = dagstorm.load(tmp_path / "result.json")
        except dagstorm.DataError:
            continue
        try:
            use(result, tmp_path, path[0])
        except dagstorm.DataError as error:
            assert "no model" in str(error), path
        except Exception as error:
            late.append((path, error))
    assert late == []


def test_fields_of_a_later_release_are_passed_over(saved, tmp_path):
    later = {**saved, "pag": [], "edges": {**saved["edges"], "lag": [0]}}
    later["model"] = [{**variable, "lag": 0} for variable in saved["model"]]
    (tmp_path / "result.json").write_text(json.dumps(later))
    assert json.loads(dagstorm.load(tmp_path / "result.json").to_json()) == saved
