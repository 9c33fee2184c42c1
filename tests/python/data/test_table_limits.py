"""Covariance matrices, tables in chunks, and memory."""

import subprocess
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dagstorm
from dagstorm import Covariance, DataError, memory
from dagstorm.data import Summary
from dagstorm.io.tables import chunks, files, parquet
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
    monkeypatch.setattr(parquet, "_BATCH_CELLS", 1000)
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


def test_chunks_of_parquet_keep_the_index_and_the_partitions(little_memory, tmp_path):
    frame = numbers().assign(year=np.arange(1000) % 3 + 2020)
    frame.set_index("a").to_parquet(tmp_path / "years", partition_cols=["year"])
    table = load(tmp_path / "years")
    assert (type(table), set(table.names)) == (Summary, set(frame))
    np.testing.assert_allclose(table.moments.correlation, frame[variables(table)].corr(), atol=1e-9)
    frame.assign(extra=1.5).drop(columns="year").to_parquet(tmp_path / "years" / "year=2022" / "z.parquet")
    with pytest.raises(DataError, match="'extra' is missing"):
        load(tmp_path / "years")


@pytest.mark.parametrize(
    "split",
    [
        lambda frame: pl.from_pandas(frame).iter_slices(300),
        lambda frame: iter(pa.table(frame).to_batches(300)),
        lambda frame: pa.table(frame).to_reader(300),
        lambda frame: iter(np.array_split(frame.to_numpy(), 3)),
    ],
)
@pytest.mark.parametrize("room", [60_000, 1e9])
def test_chunks_of_any_library(split, room, monkeypatch):
    monkeypatch.setattr(chunks, "free_memory", lambda: room)
    np.testing.assert_allclose(
        *(np.sort(load(x).moments.correlation, None) for x in (split(numbers()), numbers()))
    )
    with pytest.raises(DataError, match="no chunks"):
        load(iter(()))


@pytest.mark.parametrize("size", [3, 8])
@pytest.mark.parametrize(
    "matrix",
    [
        lambda frame: frame.corr(),
        lambda frame: frame.cov().to_numpy(),
        lambda frame: frame.corr().round(2).reset_index(names="variable"),
        lambda frame: frame.cov().where(np.tri(frame.shape[1], dtype=bool)),
    ],
)
def test_a_matrix_is_not_taken_for_rows(matrix, size):
    with pytest.raises(DataError, match=r"covariance matrix.*Covariance\("):
        load(matrix(numbers().iloc[:, :size]))
    assert load(numbers(8).abs()).rows == 8


@pytest.mark.parametrize(
    ("opening", "mark", "is_whole"), [("", "\t", False), ("/covariance\n", " ", False), ("", ",", True)]
)
def test_the_covariance_files_of_tetrad(tmp_path, opening, mark, is_whole):
    matrix, path = numbers().cov(), tmp_path / "cov.txt"
    rows = [
        mark.join(map(str, row if is_whole else row[: at + 1])) for at, row in enumerate(matrix.to_numpy())
    ]
    path.write_text("\n".join([f"{opening}1000", mark.join(matrix), *rows, ""]), newline="\r\n")
    table = load(path)
    assert (table.rows, table.names) == (1000, tuple(matrix))
    np.testing.assert_array_equal(
        table.moments.correlation, load(Covariance(matrix, 1000)).moments.correlation
    )
    with pytest.raises(DataError, match="covariance"):
        dagstorm.read_table(path)
    path.write_text("1000\na b c\n1\n0.5 1\n0.2 1\n")
    with pytest.raises(DataError, match="3 names needs"):
        load(path)


@pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize(
    ("membership", "folder", "cap", "use"),
    [
        ("0::/jobs/7", "jobs", "memory.max", "anon"),
        ("5:cpu:/\n4:memory:/jobs/7\n0::/", "memory/jobs/7", "memory.limit_in_bytes", "total_rss"),
        ("4:blkio,memory:/outside/the/container", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_the_cap_of_a_control_group(tmp_path, monkeypatch, membership, folder, cap, use):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / cap).write_text("5000\n")
    (tmp_path / folder / "memory.stat").write_text(f"cache 70\n{use} 2000\n")
    (tmp_path / "own").write_text(membership)
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIPS", tmp_path / "own")
    assert memory.free_memory() == 3000


@pytest.mark.parametrize("name", ["long.csv", "long.csv.gz"])
def test_text_that_cannot_fit_is_refused_with_its_estimate(tmp_path, monkeypatch, name):
    numbers().to_csv(tmp_path / name)
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "free_memory", lambda: 50_000)
    with pytest.raises(DataError, match=r"of memory.*Parquet"):
        load(tmp_path / name)


def test_columns_are_read_by_public_means_if_pandas_has_no_shortcut():
    class Plain(pd.DataFrame):
        _iter_column_arrays = None

    frame = with_gaps(mixed().astype({"a": "category"})).assign(
        wait=pd.to_timedelta(np.arange(2000) ** 2 % 97, "s")
    )
    expected, table = load(frame), load(Plain(frame))
    np.testing.assert_array_equal(table.codes, expected.codes)
    np.testing.assert_array_equal(table.values, expected.values)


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
