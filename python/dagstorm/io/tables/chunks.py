"""Tables that come in chunks: joined if they fit in memory, and otherwise reduced to their covariance."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from dagstorm.data.covariance import Covariance
from dagstorm.data.frames import as_frame, column_names
from dagstorm.data.table import Note
from dagstorm.data.text import row_name
from dagstorm.errors import DataError
from dagstorm.memory import free_memory, require_memory

_REDUCED = "The rows did not fit in memory, so only their covariance was kept, as a linear score needs."
_COPIES = 4
"""The chunks, the joined frame, its matrix of numbers, and room for the search."""


def join_or_reduce(chunks: Iterator[Any]) -> Any:
    import pandas as pd

    frames = (pd.DataFrame(frame, columns=column_names(frame)) for frame in map(as_frame, chunks))
    room, held = free_memory() / _COPIES, []
    for frame in frames:
        held.append(frame)
        room -= 8 * frame.size
        if room < 0:
            return _reduce(chain((held.pop(0) for _ in range(len(held))), frames))
    if not held:
        raise DataError("the iterator gave no chunks")
    return pd.concat(held, ignore_index=True)


def _reduce(frames: Iterable[Any]) -> Covariance:
    rows = 0
    for frame in filter(len, frames):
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
    covariance = Covariance(products / max(1, rows - 1), rows, names=names)
    covariance.notes = (Note("reduced", (), _REDUCED),)
    return covariance


def _numbers(frame: Any, names: tuple[Any, ...], start: int) -> Any:
    why = "a table that is reduced to fit in memory must hold only finite numbers: use a sample of rows"
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if dtype.kind not in "fiub":
            raise DataError(f"column {name!r} is not numeric, and {why}, or drop it")
    cells = frame.to_numpy(np.float64, na_value=np.nan)
    if not np.isfinite(cells).all():
        row, at = np.argwhere(~np.isfinite(cells))[0]
        raise DataError(f"column {names[at]!r} is missing or infinite in {row_name(start + row)}, and {why}")
    return cells
