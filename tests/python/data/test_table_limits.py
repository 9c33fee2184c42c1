"""Covariance matrices, tables in chunks, and memory."""

import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pytest

import dagstorm
from dagstorm import Covariance, DataError
from dagstorm.data import Summary
from dagstorm.io.tables import chunks, files
from tables import SKELETON, load, mixed, noted, numbers, skeleton, variables, with_gaps


def test_a_covariance_gives_the_graph_and_score_of_its_rows():
    frame = numbers()
    expected = dagstorm.discover(frame, score="bic", orient=False)
    result = dagstorm.discover(Covariance(frame.cov(), rows=len(frame)))
    assert set(result.graph.directed) == set(expected.graph.directed)
    assert result.score == pytest.approx(expected.score)
    assert skeleton(Covariance(np.corrcoef(frame.T), rows=1000, names=frame.columns)) == SKELETON


def test_a_covariance_may_hold_constants_and_totals():
    table = load(Covariance(numbers().eval("total = a + e + h\nstill = 0").cov(), rows=1000))
    assert noted(table, "constant") == [("still",)]
    assert noted(table, "total") == [("total", "a", "e", "h")]


@pytest.mark.parametrize(
    ("matrix", "rows", "message"),
    [
        ([[1, 0, 0], [0, 1, 0]], 50, "square"),
        ([[1, 0.5], [0.1, 1]], 50, "'x0' and 'x1' differs"),
        ([[1, 2], [2, 1]], 50, "'x0' and 'x1' is larger"),
        ([[1, 0], [0, np.nan]], 50, "'x1' is missing"),
        ([[1, 0], [0, -1]], 50, "cannot be negative"),
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], 50, "'x2' would have a negative variance"),
        ([[1, 0], [0, 1]], 1, "rows must be"),
    ],
)
def test_impossible_covariances_are_refused(matrix, rows, message):
    with pytest.raises(DataError, match=message):
        load(Covariance(matrix, rows=rows))


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(chunks, "free_memory", lambda: 60_000)
    monkeypatch.setattr(chunks, "_BATCH_CELLS", 1000)
    monkeypatch.setattr(files, "fits", lambda needed: False)


def test_long_tables_are_reduced_chunk_by_chunk(little_memory, tmp_path):
    frame = numbers() + 1e8
    frame.to_parquet(tmp_path / "long.parquet")
    dd.from_pandas(frame, npartitions=3).to_parquet(tmp_path / "parts")
    pieces = (frame[start : start + 70] for start in range(0, 1000, 70))
    for source in (
        tmp_path / "long.parquet",
        tmp_path / "parts",
        dd.from_pandas(frame, npartitions=7),
        pieces,
    ):
        table = load(source)
        assert (type(table), table.rows, table.names) == (Summary, 1000, tuple(frame))
        assert len(noted(table, "reduced")) == 1
        np.testing.assert_allclose(
            table.moments.correlation, (frame - 1e8)[variables(table)].corr(), atol=1e-12
        )


def test_only_complete_numbers_can_be_reduced(little_memory):
    with pytest.raises(DataError, match="'a' is not numeric"):
        load(dd.from_pandas(mixed(), npartitions=4))
    with pytest.raises(DataError, match=r"'c' is missing or infinite in row 701"):
        load(dd.from_pandas(numbers().assign(c=lambda frame: frame["c"].drop(700)), npartitions=4))


def test_chunks_that_fit_are_an_ordinary_table():
    frame = with_gaps(mixed().drop(columns="b"))
    np.testing.assert_array_equal(load(dd.from_pandas(frame, npartitions=4)).values, load(frame).values)


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_a_job_that_cannot_fit_is_refused_with_its_estimate():
    script = """
import resource, numpy as np, dagstorm
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
try:
    dagstorm.discover(np.random.default_rng(0).normal(size=(20, 30_000)))
except dagstorm.DataError as error:
    print(error)
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "30,000 columns needs about 9.0 GB" in printed
    assert "fewer columns" in printed
