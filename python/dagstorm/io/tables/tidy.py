"""Rows and columns that are not part of the table."""

import math
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dagstorm.data.frames import distinct_names

_INDEX_NAMES = ("", "Unnamed: 0")


def without_padding(names: list[str], columns: list[Any], remarks: list[str]) -> pa.Table:
    """Drops empty rows, empty columns without a name, a saved row index and a row of totals."""
    kept = [pair for pair in zip(names, columns, strict=True) if pair[0] or pair[1].null_count < len(pair[1])]
    while len(kept) > 1 and kept[0][0].partition(".")[0] in _INDEX_NAMES and _is_index(kept[0][1]):
        del kept[0]
        remarks.append("Left out the first column, a saved row index.")
    table = pa.table(
        [column.cast(pa.float64()) if pa.types.is_null(column.type) else column for _, column in kept],
        list(distinct_names([name or f"column {place + 1}" for place, (name, _) in enumerate(kept)])),
    )
    if table.num_columns and all(column.null_count for column in table.columns):
        filled = table.filter(reduce(pc.or_, map(pc.is_valid, table.columns)))
        if len(filled) < len(table):
            remarks.append(f"Left out {len(table) - len(filled):,} row(s) without any value.")
        table = filled
    if _ends_in_totals(table):
        remarks.append("Left out the last row, which holds the totals of the others.")
        table = table.slice(0, len(table) - 1)
    return table


def _ends_in_totals(table: pa.Table) -> bool:
    """Whether every number in the last row is its column's sum, and some sum is more than chance."""
    is_telling = False
    for column in table.columns:
        is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        if is_number and len(column) > 2 and (last := column[-1].as_py()) is not None:
            rest = column[:-1]
            if not math.isclose(last, pc.sum(rest).as_py() or 0, rel_tol=1e-4, abs_tol=1e-9):
                return False
            is_telling = is_telling or abs(last) > (pc.max(pc.abs(rest)).as_py() or 0)
    return is_telling


def _is_index(column: Any) -> bool:
    """Frames that were joined or resampled repeat their numbers, but words that repeat are a category."""
    if pa.types.is_integer(column.type):
        return True
    return bool(pa.types.is_string(column.type) and pc.count_distinct(column).as_py() > len(column) / 2)
