"""From a column of text to the numbers or words that were meant."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from dagstorm.data.draft import FEW_VALUES
from dagstorm.data.numerals import CURRENCIES, MISSING_MARKERS, NO_NUMBER, OTHER_MARK, Numeral, parse_number
from dagstorm.errors import DataError
from dagstorm.io.tables.dialect import normal_form
from dagstorm.io.tables.options import Options

_KIN = {"*": {"**", "***"}, "NA": {"EU", "EMEA", "APAC"}}
"""A marker is a level in a column that holds one of its kin."""


def proven_decimal(cells: Iterable[str]) -> str | None:
    """The decimal mark, if nearly all the cells that allow only one agree."""
    proofs = Counter[str]()
    for cell in cells:
        marks = [mark for mark in ".," if parse_number(cell, mark)]
        proofs.update(marks if len(marks) == 1 else ())
    return next((mark for mark in proofs if proofs[mark] > 2 * proofs[OTHER_MARK[mark]]), None)


def assumed_decimal(columns: Iterable[Sequence[str]], separator: str) -> str:
    """Without proof, 1.234 is a decimal, except beside whole numbers or between semicolons."""
    for cells in columns:
        is_suspect = separator == ";" or (separator != "," and any(map(str.isdigit, cells)))
        for cell in cells:
            point, comma = parse_number(cell), parse_number(cell, ",")
            if point and comma and point != comma and (is_suspect or "," in cell):
                mark = "," if "," in cell else "."
                raise DataError(
                    f"{cell.strip()!r} could be {min(point, comma).value:g} or {max(point, comma).value:g}: "
                    f"give decimal={mark!r} or thousands={mark!r}"
                )
    return "."


def read_cells(name: str, spelt: list[str], decimal: str, options: Options, remarks: list[str]) -> list[Any]:
    """What a column's distinct cells stand for. Markers of gaps come padded, unless they were in quotes."""
    cells = [normal_form(cell).strip() for cell in spelt]
    gaps = NO_NUMBER | {*map(str.lower, options.missing)}
    filled = [cell for cell in cells if cell.lower() not in gaps]
    parsed = (parse_number(cell, decimal, options.thousands) for cell in filled)
    numerals = list(filter(None, takewhile(bool, parsed)))
    if filled and len(numerals) == len(filled) and (unit := _common_unit(numerals)) is not None:
        if unit not in f"%{CURRENCIES}":
            remarks.append(f"Read {name!r} as numbers in {unit!r}.")
        if OTHER_MARK[decimal] in "".join(filled) and not (options.decimal or options.thousands):
            remarks.append(f"In {name!r}, took {OTHER_MARK[decimal]!r} for thousands. decimal= overrides.")
        values = {cell: numeral.value for cell, numeral in zip(filled, numerals, strict=True)}
        return [*map(values.get, cells)]
    levels = {*options.not_missing, *(marker for marker, kin in _KIN.items() if not kin.isdisjoint(cells))}
    markers = {*MISSING_MARKERS} - levels
    bare = {text for text in spelt if text != text.strip() and text.strip() in markers}
    if filled and (assumed := sorted({*map(str.strip, bare)} - {"", *options.missing})):
        listed = ", ".join(map(repr, assumed))
        remarks.append(f"Among the words of {name!r}, took {listed} as missing. not_missing= overrides.")
    pairs = zip(cells, spelt, strict=True)
    return [None if text in bare or cell in ("", *options.missing) else cell for cell, text in pairs]


def _common_unit(numerals: list[Numeral]) -> str | None:
    """A currency may be left off, and so may the unit of a zero. A few doses, such as "5 mg", are levels."""
    unit = max(numeral.unit for numeral in numerals)
    fits = (one.unit == unit or (not one.unit and (unit in CURRENCIES or not one.value)) for one in numerals)
    is_measured = unit in f"%{CURRENCIES}" or len(numerals) > FEW_VALUES
    return unit if is_measured and all(fits) and not any(one.bound for one in numerals) else None
