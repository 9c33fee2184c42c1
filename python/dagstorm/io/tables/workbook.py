"""Sheets have the same titles, gaps and markers as text files, so they are read as text."""

import csv
import io
from datetime import timedelta
from itertools import product
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from dagstorm.errors import DataError


def sheet_as_text(path: Path, sheet: str | None, decimal: str, remarks: list[str]) -> bytes:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(f"there is no sheet {sheet!r}, only {', '.join(map(repr, book.sheet_names))}")
        shown = [one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
        # The library cannot tell the merged cells of OpenDocument files.
        merges = path.suffix.lower() != ".ods"
        sheets = (
            book.get_sheet_by_name(one, load_merged_cells=merges) for one in ([sheet] if sheet else shown)
        )
        found = next((one for one in sheets if one.width > 1 and one.height > 2), None)
    except CalamineError as error:
        raise DataError(f"not a workbook that can be read: {error}") from None
    if found is None:
        raise DataError("no visible sheet holds a table: give sheet=")
    if sheet is None and len(book.sheet_names) > 1:
        remarks.append(
            f"Read the sheet {found.name!r}, one of {len(book.sheet_names)}. sheet= chooses another."
        )
    rows = [[_spelt(cell, decimal) for cell in row] for row in found.to_python(skip_empty_area=False)]
    fullest = min(range(len(rows)), key=lambda row: rows[row].count(""))
    for (top, left), (bottom, right) in found.merged_cell_ranges or ():
        # A title or a heading that spans columns is not a value of each.
        last = right if top > fullest and right - left + 1 < found.width else left
        for row, at in product(range(len(rows))[top : bottom + 1], range(len(rows[0]))[left : last + 1]):
            rows[row][at] = rows[top][left]
    csv.writer(text := io.StringIO(), delimiter="\t").writerows(rows)
    return text.getvalue().encode()


def _spelt(cell: object, decimal: str) -> str:
    cell = cell.total_seconds() if isinstance(cell, timedelta) else cell
    if not isinstance(cell, float):
        return str(cell)
    # A fourth digit shows that the mark is not one of thousands.
    text = str(cell).removesuffix(".0")
    return text.replace(".", decimal) + "0" * (abs(cell) > 1 and text[-4:-3] == ".")
