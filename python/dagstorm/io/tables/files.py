"""Tables in files."""

import csv
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagstorm.data.table import Note
from dagstorm.errors import DataError
from dagstorm.io.tables.chunks import dask_chunks, join_or_reduce, parquet_chunks
from dagstorm.io.tables.layout import Options
from dagstorm.memory import fits, require_memory

if TYPE_CHECKING:
    import pandas as pd

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_PARQUET = {".parquet", ".pq"}
_FEATHER = {".feather", ".arrow"}
_BYTES_PER_CELL = 24
_REMARKS = "dagstorm.remarks"


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    missing: Iterable[str] | None = None,
) -> "pd.DataFrame":
    """Read delimited text (perhaps compressed), a workbook, Parquet or Feather; "-" is standard input.

    Whatever is None is worked out from the file, and `DataError` names the option if the file is ambiguous.

    Args:
        encoding: of text, such as "utf-8" or "cp1250".
        separator: one character. A space stands for any run of blanks.
        decimal: "." or ",".
        thousands: the mark that groups digits.
        header: the line that holds the names, counted from 1, or 0 if there are none.
        sheet: the name of a workbook's sheet; otherwise the first that holds a table.
        missing: markers of a missing cell besides the usual ones, such as "-999".
    """
    markers = (missing,) if isinstance(missing, str) else tuple(map(str, missing or ()))
    options = Options(encoding, separator, decimal, thousands, header, markers)
    remarks: list[str] = []
    with _reading(path):
        frame = _read(Path(path).expanduser(), options, sheet, remarks)
    if remarks:
        frame.attrs[_REMARKS] = remarks
    return frame


def read_source(data: Any) -> Any:
    """A file or a stream as a frame, or as its covariance if it is too long for memory."""
    if isinstance(data, Iterator):
        return join_or_reduce(data)
    if hasattr(type(data), "npartitions"):
        return join_or_reduce(dask_chunks(data))
    if not isinstance(data, str | os.PathLike):
        return data
    with _reading(data):
        file = Path(data).expanduser()
        if _is_parquet(file) and not fits(_parquet_bytes(file)):
            return join_or_reduce(parquet_chunks(file))
    return read_table(data)


def file_notes(frame: Any) -> tuple[Note, ...]:
    """What `read_table` assumed, if the frame came from there."""
    remarks = getattr(frame, "attrs", {}).get(_REMARKS)
    return tuple(Note("file", (), remark) for remark in remarks) if remarks else ()


@contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[None]:
    import pyarrow as pa

    name = "standard input" if path == "-" else os.fspath(path)
    try:
        yield
    except FileNotFoundError:
        raise DataError(f"{name}: there is no such file") from None
    except (DataError, OSError, csv.Error, pa.ArrowException) as error:
        raise DataError(f"{name}: {error}") from None


def _read(path: Path, options: Options, sheet: str | None, remarks: list[str]) -> "pd.DataFrame":
    import pyarrow as pa

    from dagstorm.io.tables.delimited import read_delimited

    if str(path) == "-":
        table = read_delimited(pa.py_buffer(sys.stdin.buffer.read()), options, remarks)
    elif _is_parquet(path):
        import pyarrow.parquet as pq

        require_memory(_parquet_bytes(path), "Reading it", "Give the path itself to discover")
        table = pq.read_table(path)
    elif path.suffix.lower() in _FEATHER:
        import pyarrow.feather as feather

        table = feather.read_table(path)
    elif path.suffix.lower() in _WORKBOOKS:
        text = _sheet_as_text(path, sheet, remarks)
        options = replace(options, encoding="utf-8", separator="\t", stores_numbers=True)
        table = read_delimited(pa.py_buffer(text.encode()), options, remarks)
    else:
        require_memory(2 * path.stat().st_size, "Reading it", "Save it as Parquet, which is read in chunks")
        table = read_delimited(path, options, remarks)
    frame: pd.DataFrame = table.to_pandas(date_as_object=False)
    return frame


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() in _PARQUET or path.is_dir()


def _parquet_bytes(path: Path) -> int:
    import pyarrow.parquet as pq

    parts = map(pq.read_metadata, pq.ParquetDataset(path).files)
    return sum(_BYTES_PER_CELL * part.num_rows * part.num_columns for part in parts)


def _sheet_as_text(path: Path, sheet: str | None, remarks: list[str]) -> str:
    """Sheets have the same titles, gaps and markers as text files, so they take the same road."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if sheet is not None and sheet not in names:
            raise DataError(f"there is no sheet {sheet!r}, only {', '.join(map(repr, names))}")
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False) for name in ([sheet] if sheet else names)
        )
        found = next((one for one in sheets if one.width > 1 and one.height > 2), None)
    except CalamineError as error:
        raise DataError(f"not a workbook that can be read: {error}") from None
    if found is None:
        raise DataError("no table was found in the workbook")
    if sheet is None and len(names) > 1:
        remarks.append(f"Read the sheet {found.name!r}, one of {len(names)}. sheet= chooses another.")
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(
        [
            int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
            for cell in row
        ]
        for row in found.to_python(skip_empty_area=False)
    )
    return text.getvalue()
