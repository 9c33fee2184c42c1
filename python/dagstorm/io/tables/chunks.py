"""Tables that come in chunks: joined if they fit in memory, and otherwise reduced to their covariance."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from dagstorm.data.covariance import Covariance
from dagstorm.data.frames import as_frame, column_names
from dagstorm.data.text import row_name
from dagstorm.errors import DataError
from dagstorm.memory import free_memory, require_memory

_BATCH_CELLS = 2_000_000
_COPIES = 4
"""The chunks, the joined frame, its matrix of numbers, and room for the search."""


def parquet_chunks(path: Path) -> Iterator[Any]:
    """Of one file, or of a folder of them."""
    import pyarrow.parquet as pq

    for part in pq.ParquetDataset(path).files:
        with pq.ParquetFile(part, pre_buffer=False, buffer_size=1 << 16) as file:
            for batch in file.iter_batches(max(1, _BATCH_CELLS // max(1, len(file.schema_arrow)))):
                yield batch.to_pandas()


def dask_chunks(frame: Any) -> Iterator[Any]:
    return (partition.compute() for partition in frame.to_delayed())


def join_or_reduce(chunks: Iterator[Any]) -> Any:
    import pandas as pd

    room, held = free_memory() / _COPIES, []
    for chunk in chunks:
        held.append(chunk)
        room -= 8 * chunk.size
        if room < 0:
            return reduce_chunks(chain((held.pop(0) for _ in range(len(held))), chunks))
    return pd.concat(held, ignore_index=True)


def reduce_chunks(chunks: Iterable[Any]) -> Covariance:
    rows = 0
    for chunk in chunks:
        frame = as_frame(chunk)
        if not len(frame):
            continue
        if not rows:
            names = column_names(frame)
            require_memory(40 * len(names) ** 2, f"The covariance of {len(names):,} columns", "Use fewer")
            means, products = np.zeros(len(names)), np.zeros((len(names), len(names)))
        elif column_names(frame) != names:
            raise DataError(f"the chunk that starts at {row_name(rows)} has other columns than the first")
        cells = _numbers(frame, names, rows)
        if not rows:
            origin = cells[0].copy()
        # Chan's update, about the first row, keeps huge offsets out of the products.
        cells = cells - origin
        own_means = cells.mean(axis=0)
        cells -= own_means
        shift, share = own_means - means, len(cells) / (rows + len(cells))
        products += cells.T @ cells + np.outer(shift, shift) * (rows * share)
        means += shift * share
        rows += len(cells)
    if rows < 2:
        raise DataError(f"the table has too few rows: {rows}")
    return Covariance(products / (rows - 1), rows, names=names)


def _numbers(frame: Any, names: tuple[Any, ...], start: int) -> Any:
    why = "a table that is reduced chunk by chunk, to fit in memory, must hold only finite numbers"
    if not isinstance(frame, np.ndarray):
        for name, dtype in zip(names, frame.dtypes, strict=True):
            if dtype.kind not in "fiub":
                raise DataError(
                    f"column {name!r} is not numeric, and {why}: drop it, or use a sample of rows"
                )
        frame = frame.to_numpy(np.float64, na_value=np.nan)
    if not np.isfinite(frame).all():
        row, place = np.argwhere(~np.isfinite(frame))[0]
        raise DataError(
            f"column {names[place]!r} is missing or infinite in {row_name(start + row)}, and {why}: "
            "use a sample of rows"
        )
    return frame.astype(np.float64, copy=False)
