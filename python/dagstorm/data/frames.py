"""From frames and arrays to columns of numbers and of labels."""

import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np

from dagstorm.data.draft import Draft
from dagstorm.data.text import as_labels, enter_labels, read_objects
from dagstorm.errors import DataError
from dagstorm.memory import fits, require_memory
from dagstorm.native import Floats

FEWEST_ROWS = 5
_TRANSPOSED_ROWS = 2048


def as_frame(data: Any) -> Any:
    """A pandas frame or a matrix of numbers."""
    if "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame):
        return data
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype.kind in "fiu":
        return data
    import pandas as pd

    if hasattr(data, "collect"):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        import pyarrow as pa

        return from_arrow(pa.table(data), split_blocks=True)
    if hasattr(data, "toarray"):
        return as_frame(data.toarray())
    try:
        is_records = isinstance(data, list) and bool(data) and isinstance(data[0], Mapping)
        if isinstance(data, Mapping) or is_records or getattr(getattr(data, "dtype", None), "names", None):
            return pd.DataFrame(data)
        if np.ndim(data) == 2:
            frame = pd.DataFrame(data)
            return frame.set_axis(column_names(np.empty((0, frame.shape[1]))), axis=1)
    except ValueError as error:
        raise DataError(f"the data are not a table: {error}") from None
    raise DataError(
        "the data must be a pandas, polars or pyarrow table, an array of rows by columns, or the path of "
        f"a file; this is of type {type(data).__name__}, with {np.ndim(data)} dimensions"
    )


def from_arrow(table: Any, split_blocks: bool = False) -> Any:
    """A column that pandas saved as its index is a column again, unless it has no name."""
    frame = table.to_pandas(split_blocks=split_blocks, date_as_object=False)
    saved = [name for name in frame.index.names if name in table.schema.names and name not in frame]
    named = [name for name in saved if not name.startswith("__")]
    return frame.reset_index(named) if named else frame


def column_names(frame: Any) -> tuple[Hashable, ...]:
    if isinstance(frame, np.ndarray):
        return tuple([f"x{i}" for i in range(frame.shape[1])])
    return distinct_names(frame.columns.tolist())


def distinct_names(names: list[Hashable]) -> tuple[Hashable, ...]:
    if len(set(names)) < len(names):
        name = Counter(names).most_common(1)[0][0]
        first, second, *_ = (place + 1 for place, other in enumerate(names) if other is name or other == name)
        raise DataError(f"the name {name!r} is repeated, in columns {first} and {second}: rename one")
    return tuple(names)


def places_of(wanted: Iterable[Hashable], names: tuple[Hashable, ...], option: str) -> list[int]:
    place_of = {name: place for place, name in enumerate(names)}
    wanted = list(wanted)
    for name in wanted:
        if name not in place_of:
            raise DataError(f"{option} names {name!r}, which is not a column{suggestion(name, names)}")
    return [place_of[name] for name in wanted]


def suggestion(name: Hashable, names: tuple[Hashable, ...]) -> str:
    spelt = {str(other).lower(): other for other in names}
    nearest = get_close_matches(str(name).lower(), spelt, n=1)
    return f"; did you mean {spelt[nearest[0]]!r}?" if nearest else ""


def split_columns(
    frame: Any, names: tuple[Hashable, ...], categorical: set[int] | None, skipped: int | None
) -> Draft:
    """Sorts the columns by their storage type. Those in `categorical` become labels whatever they hold."""
    if not names:
        raise DataError("the table has no columns")
    matrix = None if categorical or skipped is not None else _whole_matrix(frame)
    if matrix is None:
        draft = _by_column(frame, names, categorical, skipped)
    else:
        draft = Draft(names, matrix, list(range(len(names))))
    if draft.rows == len(draft.places) > 1 and _is_covariance(draft.values[:200, :200]):
        raise DataError(
            "this is a correlation or covariance matrix, not a table of rows: give it as "
            "dagstorm.Covariance(matrix, rows=...), or as a file in Tetrad's covariance format"
        )
    if draft.rows < FEWEST_ROWS:
        raise DataError(f"the table has too few rows: {draft.rows}, where at least {FEWEST_ROWS} are needed")
    return draft


def _is_covariance(square: Floats) -> bool:
    """Either triangle may be left empty."""
    is_mirrored = np.isclose(square, square.T, rtol=1e-3, atol=0) | np.isnan(square) | np.isnan(square.T)
    return bool((square.diagonal() > 0).all() and is_mirrored.all())


def _by_column(
    frame: Any, names: tuple[Hashable, ...], categorical: set[int] | None, skipped: int | None
) -> Draft:
    draft = Draft(names, np.empty((len(frame), 0)), [])
    numbers = []
    arrays = frame.T if isinstance(frame, np.ndarray) else (column.array for _, column in frame.items())
    for place, array in enumerate(arrays):
        dtype = array.dtype
        if place == skipped:
            draft.isolate("interventions", place)
        elif hasattr(dtype, "categories") and array.codes.itemsize == 1:
            draft.labels[place], draft.levels[place] = np.ascontiguousarray(array.codes), dtype.categories
            if dtype.ordered:
                draft.ordered.add(place)
        elif categorical and place in categorical:
            enter_labels(*as_labels(array), place, draft)
        elif (column := _read_column(array, place, draft)) is not None:
            numbers.append(column)
            draft.places.append(place)
    if numbers:
        _require_copy(len(frame), len(numbers))
        draft.values = np.array(numbers, dtype=np.float64).T
    return draft


def _whole_matrix(frame: Any) -> Floats | None:
    """The frame's own matrix, if all its columns are numbers of one type."""
    if not isinstance(frame, np.ndarray):
        first, *others = frame.dtypes.values
        if not isinstance(first, np.dtype) or first.kind not in "fiub" or others.count(first) < len(others):
            return None
        # Only columns that lie in one block give the same memory twice. Others would be copied.
        if not (
            fits(8 * len(frame) * len(others))
            or np.may_share_memory(frame.head(1).values, frame.head(1).values)
        ):
            return None
        frame = frame.to_numpy()
    matrix: Floats = frame
    if matrix.dtype == np.float64 and matrix.flags.forc and matrix.flags.aligned:
        return matrix
    _require_copy(*matrix.shape)
    # Integers tend to be categories, which are read column by column.
    if matrix.dtype.kind == "f" or matrix.flags.f_contiguous:
        return np.array(matrix, dtype=np.float64)
    copy = np.empty(matrix.shape, order="F")
    for start in range(0, len(matrix), _TRANSPOSED_ROWS):
        copy[start : start + _TRANSPOSED_ROWS] = matrix[start : start + _TRANSPOSED_ROWS]
    return copy


def _require_copy(rows: int, columns: int) -> None:
    require_memory(
        8 * rows * columns + 10 * columns**2, f"A table of {rows:,} rows and {columns:,} numeric columns"
    )


def _read_column(array: Any, place: int, draft: Draft) -> Any:
    """Returns the column if it holds numbers, and otherwise enters it in the draft."""
    kind = array.dtype.kind
    if kind in "fiub":
        return array if isinstance(array, np.ndarray) else array.to_numpy(np.float64, na_value=np.nan)
    if kind == "m":
        return np.asarray(array) / np.timedelta64(1, "s")
    if kind == "c":
        raise DataError(f"column {draft.names[place]!r} holds complex numbers: give their parts as columns")
    if kind == "M":
        draft.isolate("timestamp", place)
        return None
    return read_objects(array, place, draft)
