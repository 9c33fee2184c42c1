"""Where the table lies in the first lines of a text file, and how it writes its numbers."""

import re
from collections import Counter
from dataclasses import dataclass
from string import ascii_lowercase

from dagstorm.errors import DataError

Rows = list[list[str]]

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MARKED = re.compile(
    r"[-+\N{MINUS SIGN}(]?[$€£¥]? ?-?([\d' \xa0\u202f]*[.,][\d.,]*\d)([eE][-+]?\d+)?\s?[%$€£¥)]?"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header: int | None = None
    missing: tuple[str, ...] = ()
    stores_numbers: bool = False
    """The text was made from a format that stores numbers as such."""

    def __post_init__(self) -> None:
        if self.separator is not None and not (len(self.separator) == 1 and self.separator.isascii()):
            raise DataError(f"separator must be one ASCII character, not {self.separator!r}")
        if self.decimal not in (None, ".", ","):
            raise DataError(f"decimal must be '.' or ',', not {self.decimal!r}")
        if self.thousands is not None and (len(self.thousands) != 1 or self.thousands == self.decimal):
            raise DataError(f"thousands must be one character other than decimal, not {self.thousands!r}")
        if self.header is not None and not (isinstance(self.header, int) and self.header >= 0):
            raise DataError(f"header must be a line number, or 0 for none, not {self.header!r}")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    """One for each field of a row. A saved row index, like any column without a name, has an empty one."""
    first_row: int
    """The index, among the rows given, of the first that may hold data."""


def find_layout(rows: Rows, header: int | None, remarks: list[str]) -> Layout:
    """`rows` are the first records of the file with their cells stripped, blank ones included."""
    lengths = Counter(len(row) for row in rows[header or 0 :] if any(row) and not row[0].startswith("#"))
    if not lengths:
        raise DataError("the file holds no rows")
    width = max(lengths, key=lambda length: (lengths[length], length))
    if header:
        return Layout(_names(rows[header - 1], rows[header:], width), header)
    full = [row for row in rows if len(row) == width and any(row)]
    used = sum(any(column) for column in zip(*full, strict=True))
    start = next((index for index in range(len(rows)) if _spans_table(rows[index:], width, used)), None)
    if start is None:
        raise DataError("no line holds a name for each column: give header=, or separator=")
    if titles := sum(any(row) for row in rows[:start]):
        remarks.append(f"Skipped {titles} line(s) of text above the table. header= overrides.")
    below = [row for row in rows[start + 1 :] if len(row) == width]
    if header == 0 or (len(rows[start]) == width and _is_data(rows[start], below, start + 1)):
        remarks.append("The file has no names, so the columns are x0, x1 and so on. header= overrides.")
        return Layout([f"x{index}" for index in range(width)], start)
    return Layout(_names(rows[start], below, width), start + 1)


def _spans_table(rows: Rows, width: int, used: int) -> bool:
    """Whether the first row is the table's own. A title fills few cells, even if padded with separators."""
    row, after = rows[0], next((row for row in rows[1:] if any(row)), [])
    filled = sum(map(bool, row))
    if not width - 1 <= len(row) <= width + 1 or not filled:
        return False
    is_under_names = len(after) == width and sum(map(bool, after)) > filled and _is_words(after, rows[2:])
    if (
        row[0].startswith("#")
        and len(after) == width
        and _is_words(after, rows[2:])
        and _has_numbers(rows[2:])
    ):
        return False
    return filled >= used or (
        not is_under_names and (filled + (not row[0]) > used / 2 or len(row) == width - 1 > 0)
    )


def _has_numbers(rows: Rows) -> bool:
    return any(_NUMBER.fullmatch(cell) for row in rows[-3:] for cell in row)


def _is_words(row: list[str], below: Rows) -> bool:
    """Whether a row could be the names: distinct words that do not come again in their columns."""
    later = [other for other in below if len(other) == len(row) and other is not row]
    return not any(
        _NUMBER.fullmatch(cell) or any(other[index] == cell for other in later)
        for index, cell in enumerate(row)
        if cell
    )


def _is_data(row: list[str], below: Rows, line: int) -> bool:
    cells = [cell for cell in row if cell]
    counting = [str(number) for number in range(len(cells) + 1)]
    if cells in (counting[:-1], counting[1:]) or [*map(str.lower, cells)] == [*ascii_lowercase[: len(cells)]]:
        return False
    is_number = [_NUMBER.fullmatch(cell) is not None for cell in row]
    comes_again = [any(other[index] == cell for other in below) for index, cell in enumerate(row)]
    is_name = [
        bool(cell) and not is_number[index] and not comes_again[index] for index, cell in enumerate(row)
    ]
    heads_numbers = [any(_NUMBER.fullmatch(other[index]) for other in below[:5]) for index in range(len(row))]
    if sum(is_name) >= len(cells) / 2 or any(map(min, is_name, heads_numbers)):
        return False
    has_fraction = any(
        number and not cell.lstrip("+-").isdigit() for cell, number in zip(row, is_number, strict=True)
    )
    if has_fraction or len(set(cells)) < len(cells) or sum(comes_again) > len(cells) / 2:
        return True
    raise DataError(
        f"line {line} could be names or data ({', '.join(cells[:4])}): give header={line} if it is names, "
        "or header=0 if there are none"
    )


def _names(row: list[str], below: Rows, width: int) -> list[str]:
    names = row[1:] if row[:1] == ["#"] and len(row) > width else row
    if len(names) == width - 1:
        # R leaves out the name of its row names; a separator at the end of each row looks much the same.
        return ["", *names] if any(other[-1] for other in below if other) else [*names, ""]
    if len(names) < width or any(names[width:]):
        raise DataError(f"there are {len(names)} names for rows of {width} cells: give header= or separator=")
    return names[:width]


def find_marks(rows: Rows, options: Options) -> tuple[str, str]:
    """The decimal mark and the mark of thousands. "1,234" alone could be either way round."""
    other = {".": ",", ",": "."}
    if decimal := options.decimal or other.get(options.thousands or ""):
        return decimal, options.thousands or other[decimal]
    proofs, doubt = Counter[str](), None
    for cell in (cell for row in rows for cell in row):
        if match := _MARKED.fullmatch(cell):
            digits = match[1]
            last = max(other, key=digits.rfind)
            if _GROUPED.fullmatch(digits) and not match[2]:
                if digits.count(last) > 1:
                    proofs[other[last]] += 1
                elif last == ",":
                    doubt = cell
            elif digits.count(last) == 1:
                proofs[last] += 1
    if doubt and not proofs:
        raise DataError(
            f"the comma in {doubt!r} could mark decimals or thousands: give decimal=',' or thousands=','"
        )
    is_comma = proofs[","] > proofs["."] and not options.stores_numbers
    decimal = "," if is_comma else "."
    return decimal, options.thousands or other[decimal]
