"""Where the table lies in the first lines of a text file."""

from collections import Counter
from string import ascii_lowercase

from dagstorm.data.numerals import parse_either
from dagstorm.errors import DataError

Rows = list[list[str]]


def find_layout(rows: Rows, header: int | None, remarks: list[str]) -> tuple[list[str], int]:
    """A name for each cell of a row, empty for a saved index, and the index of the first row of data."""
    lengths = Counter(len(row) for row in rows[header or 0 :] if any(row) and not row[0].startswith("#"))
    if not lengths:
        raise DataError("the file is empty, or holds no rows")
    width = max(lengths, key=lambda length: (lengths[length], length))
    used = sum(map(any, zip(*(row for row in rows if len(row) == width), strict=True)))
    starts = (at for at in range(len(rows)) if _spans_table(rows[at:], width, used))
    if (start := header - 1 if header else next(starts, None)) is None:
        raise DataError("no line holds a name for each column: give header=, or separator=")
    if titles := sum(map(any, rows[:start])):
        remarks.append(f"Skipped {titles} line(s) of text above the table. header= overrides.")
    row, below = rows[start], [row for row in rows[start + 1 :] if len(row) == width]
    if header == 0 or (not header and len(row) == width and _is_data(row, below, start + 1)):
        remarks.append("The file has no names, so the columns are x0, x1 and so on. header= overrides.")
        return [f"x{index}" for index in range(width)], start
    names = row[1:] if row[:1] == ["#"] and len(row) > width else row
    if len(names) == width - 1:
        # R leaves out the name of its row names; a separator at the end of each row looks much the same.
        names = ["", *names] if any(other[-1] for other in below) else [*names, ""]
    if len(names) < width or any(names[width:]):
        raise DataError(f"there are {len(names)} names for rows of {width} cells: give header= or separator=")
    return names[:width], start + 1


def come_again(row: list[str], below: Rows) -> list[bool]:
    """For each cell, whether its column holds it in a different row too."""
    others = [other for other in below if len(other) == len(row) and other != row]
    return [any(other[at] == cell for other in others) for at, cell in enumerate(row)]


def _is_number(cell: str) -> bool:
    return bool((numeral := parse_either(cell)) and not numeral.unit)


def _spans_table(rows: Rows, width: int, used: int) -> bool:
    """Whether the first row is the table's own. A title fills few cells, even if padded with separators."""
    row, after = rows[0], next(filter(any, rows[1:]), [])
    filled = sum(map(bool, row))
    if abs(len(row) - width) > 1 or not filled:
        return False
    is_comment = row[0].startswith("#") and any(_is_number(cell) for last in rows[-3:] for cell in last)
    if len(after) == width and (is_comment or filled < min(used, sum(map(bool, after)))):
        cells = zip(after, come_again(after, rows[1:]), strict=True)
        if not any(cell and (again or _is_number(cell)) for cell, again in cells):
            return False
    return filled + (not row[0]) > used / 2 or len(row) == width - 1


def _is_data(row: list[str], below: Rows, line: int) -> bool:
    cells = [cell for cell in row if cell]
    counting = [str(number) for number in range(len(cells) + 1)]
    if cells in (counting[:-1], counting[1:]) or [*map(str.lower, cells)] == [*ascii_lowercase[: len(cells)]]:
        return False
    again = come_again(row, below)
    names = [at for at, cell in enumerate(row) if cell and not again[at] and not _is_number(cell)]
    if len(names) >= len(cells) / 2 or any(_is_number(other[at]) for at in names for other in below[:5]):
        return False
    has_fraction = any(_is_number(cell) and not cell.lstrip("+-").isdigit() for cell in cells)
    if has_fraction or len(set(cells)) < len(cells) or sum(again) > len(cells) / 2:
        return True
    raise DataError(
        f"line {line} could be names or data ({', '.join(cells[:4])}): give header={line} if it is names, "
        "or header=0 if there are none"
    )
