import _thread
import io
import math
import subprocess
import sys
import threading

import numpy as np
import pytest

import dagstorm
from dagstorm import pipeline, progress
from dagstorm.extras import require
from models import draw


def test_finds_the_class_of_a_small_model(garden):
    result = dagstorm.discover(garden)
    assert result.graph == dagstorm.Graph(
        garden.columns, [("rain", "wet"), ("hose", "wet"), ("wet", "growth")], [("rain", "mud")]
    )
    assert result.dag.cpdag() == result.graph
    assert (result.stopped, result.rows, result.method_name) == ("converged", 1000, "storm")
    assert result.trace["score"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("method", "strom", ValueError),
        ("method", 3, ValueError),
        ("score", "aic", ValueError),
        ("score", 3, ValueError),
        ("penalty", -1, ValueError),
        ("penalty", math.nan, ValueError),
        ("penalty", math.inf, ValueError),
        ("sparsity", "1", TypeError),
        ("max_parents", -1, ValueError),
        ("max_parents", 1.5, TypeError),
        ("orient", "no", TypeError),
        ("effort", math.inf, ValueError),
        ("time_limit", -1, ValueError),
        ("seed", -1, ValueError),
        ("seed", None, TypeError),
        ("threads", 0, ValueError),
        ("threads", True, TypeError),
        ("progress", "yes", TypeError),
    ],
)
def test_a_bad_option_is_named_before_the_data_are_read(name, value, error):
    with pytest.raises(error, match=name):
        dagstorm.discover("no such file.csv", **{name: value})


def test_numpy_scalars_and_generators_serve_as_options(garden):
    table = garden.assign(code=np.arange(1000) % 3)
    result = dagstorm.discover(
        table, seed=np.int64(3), penalty=np.float32(2), categorical=(name for name in ["code"])
    )
    assert (result.settings["seed"], result.settings["categorical"]) == (3, ["code"])
    assert dagstorm.discover(table, **result.settings).graph == result.graph


@pytest.mark.parametrize("columns", [["rain"], ["same"], ["same", "rain"]])
def test_fewer_than_two_variables(garden, columns, tmp_path):
    table = garden.assign(same=1.0)[columns]
    result = dagstorm.discover(table)
    assert result.graph == dagstorm.Graph(columns)
    assert result.score == dagstorm.score(table, result)
    assert result.edges.empty
    assert result.fit().ok
    assert "0 edges" in repr(result)
    result.save(tmp_path / "result.json")
    assert dagstorm.load(tmp_path / "result.json").graph == result.graph


def test_score_equals_the_gaussian_bic_by_hand(garden):
    graph = dagstorm.Graph(["wet", "rain", "hose"], [("rain", "wet"), ("hose", "wet")])
    rows = len(garden)
    design = np.column_stack([np.ones(rows), garden[["rain", "hose"]]])
    left = np.linalg.lstsq(design, garden["wet"], rcond=None)[1][0] / rows
    gain = rows / 2 * math.log(garden["wet"].var(ddof=0) / left)
    charge = 2 * (3 * math.log(rows) / 2 + 0.5 * math.log(5))
    options = {"score": "bic", "penalty": 3, "sparsity": 0.5}
    empty = dagstorm.score(garden, dagstorm.Graph(garden.columns), **options)
    assert dagstorm.score(garden, graph, **options) - empty == pytest.approx(gain - charge)


@pytest.mark.parametrize("kind", ["gaussian", "heavy", "curved", "categorical", "mixed"])
def test_the_result_has_the_score_of_its_dag(kind):
    table, _ = draw(kind, 8, 400, seed=1)
    result = dagstorm.discover(table)
    assert result.score == pytest.approx(dagstorm.score(table, result.dag))


def test_score_names_an_unknown_node(garden):
    with pytest.raises(dagstorm.DataError, match="snow"):
        dagstorm.score(garden, dagstorm.Graph(["snow", "wet"], [("snow", "wet")]))


@pytest.mark.parametrize("seconds", [0, 0.05])
def test_an_endless_search_ends_at_the_time_limit(seconds):
    table, _ = draw("gaussian", 40, 200, seed=0)
    result = dagstorm.discover(table, effort=math.inf, time_limit=seconds)
    assert result.stopped == "time limit"
    assert result.score == pytest.approx(dagstorm.score(table, result))


def test_ctrl_c_in_the_search_carries_the_best_result(monkeypatch):
    table, _ = draw("gaussian", 40, 200, seed=0)
    alarm = threading.Timer(0.1, _thread.interrupt_main)
    prepare = pipeline.Problem
    monkeypatch.setattr(pipeline, "Problem", lambda *parts: alarm.start() or prepare(*parts))
    with pytest.raises(KeyboardInterrupt) as caught:
        dagstorm.discover(table, effort=math.inf, time_limit=60)
    result = caught.value.result
    assert result.stopped == "interrupted"
    assert result.score == pytest.approx(dagstorm.score(table, result))


def press_ctrl_c(*_, **__):
    raise KeyboardInterrupt


def test_ctrl_c_in_orientation_keeps_the_search(garden, monkeypatch):
    monkeypatch.setattr(pipeline, "gather", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt) as caught:
        dagstorm.discover(garden)
    assert caught.value.result.graph == dagstorm.discover(garden, orient=False).graph


def test_ctrl_c_before_the_search_carries_nothing(garden, monkeypatch):
    monkeypatch.setattr(pipeline, "build_score", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt) as caught:
        dagstorm.discover(garden)
    assert caught.value.result is None


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("wanted", "stream", "quiet_seconds", "is_shown"),
    [
        (None, Terminal, 0, True),
        (None, Terminal, 1000, False),
        (None, io.StringIO, 0, False),
        (False, Terminal, 0, False),
        (True, io.StringIO, 1000, True),
    ],
)
def test_progress_tells_time_score_and_ending(garden, monkeypatch, wanted, stream, quiet_seconds, is_shown):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    result = dagstorm.discover(garden, progress=wanted)
    text = sys.stderr.getvalue()
    assert f" s, converged, score {result.score:,.1f}" in text if is_shown else text == ""


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, dagstorm, dagstorm.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_public_name_loads():
    assert sorted(dagstorm.__all__) == sorted(dagstorm._HOMES)
    assert all(getattr(dagstorm, name).__name__ == name for name in dagstorm.__all__)
    assert dagstorm.__version__[0].isdigit()


def test_a_missing_extra_says_how_to_install_it():
    with pytest.raises(ImportError, match=r'pip install "path/to/dagstorm\[moon\]"'):
        require("no_such_package.part", "moon", "Flying")
