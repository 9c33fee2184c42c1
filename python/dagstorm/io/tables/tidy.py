"""From the cells of a text file to the table that was meant."""

import math
import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dagstorm.data.frames import distinct_names
from dagstorm.data.text import NO_NUMBER

_INDEX_NAMES = ("", "Unnamed: 0")


def tidy_text(column: Any, markers: list[str], decimal: str, thousands: str) -> Any:
    """Text without blanks around it, or numbers if that is what all its cells are."""
    text = pc.utf8_trim_whitespace(column)
    is_marker = pc.is_in(text, pa.array(markers))
    # A marker that came through unchanged was in quotes, and so is a level.
    text = pc.if_else(pc.or_(pc.and_(is_marker, pc.not_equal(text, column)), pc.equal(text, "")), None, text)
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFC"), "\N{NO-BREAK SPACE}", " ")
    if not pc.any(pc.match_substring_regex(text.drop_null()[:1000], r"^\W*\d")).as_py():
        return text
    numbers = pc.if_else(
        pc.or_(is_marker, pc.is_in(pc.utf8_lower(text), pa.array(sorted(NO_NUMBER)))), None, text
    )
    point, group = re.escape(decimal), rf"[{re.escape(thousands)}' \x{{a0}}\x{{202f}}]"
    for pattern, replacement in (
        (r"^(\W?)[$€£¥]\s?|[\s\x{a0}]?[$€£¥%]$", r"\1"),
        (r"^\((.*)\)$|^\x{2212}(.*)|^(\d.*)-$", r"-\1\2\3"),
        (r"^\+", ""),
    ):
        numbers = pc.replace_substring_regex(numbers, pattern, replacement)
    is_grouped = pc.match_substring_regex(
        numbers, rf"^-?[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}({point}\d*)?$"
    )
    is_plain = pc.match_substring_regex(numbers, rf"^-?(\d+{point}?\d*|{point}\d+)([eE][-+]?\d+)?$")
    is_number = pc.or_(is_grouped, is_plain)
    numbers = pc.replace_substring(pc.replace_substring_regex(numbers, group, ""), decimal, ".")
    if pc.all(is_number).as_py():
        return numbers.cast(pa.float64())
    # With its numbers made plain, a stray word is the only cell left to complain of.
    is_stray = pc.and_(pc.invert(is_number), pc.invert(pc.match_substring_regex(text, r"^[-+\d.,]+$")))
    is_mostly = pc.mean(is_number.cast(pa.int8())).as_py() > 0.8 and pc.any(is_stray).as_py()
    return pc.if_else(is_number.fill_null(False), numbers, text) if is_mostly else text


def without_padding(names: list[str], columns: list[Any], remarks: list[str]) -> pa.Table:
    """Drops empty rows, empty columns without a name, a saved row index and a row of totals."""
    kept = [
        (name, column)
        for name, column in zip(names, columns, strict=True)
        if name or column.null_count < len(column)
    ]
    while len(kept) > 1 and kept[0][0].partition(".")[0] in _INDEX_NAMES and _is_index(kept[0][1]):
        del kept[0]
        remarks.append("Left out the first column, a saved row index.")
    table = pa.table(
        [column.cast(pa.float64()) if pa.types.is_null(column.type) else column for _, column in kept],
        list(distinct_names([name or f"column {place + 1}" for place, (name, _) in enumerate(kept)])),
    )
    if table.num_columns and all(column.null_count for column in table.columns):
        is_filled = table.column(0).is_valid()
        for column in table.columns[1:]:
            is_filled = pc.or_(is_filled, column.is_valid())
        table = table.filter(is_filled)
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
