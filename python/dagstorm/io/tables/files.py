"""Tables in files."""

import mmap
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagstorm.data import Covariance, Note
from dagstorm.data.frames import from_arrow
from dagstorm.errors import DataError
from dagstorm.files import UNPACKERS, FilePath, read_bytes
from dagstorm.io.covariance import read_covariance
from dagstorm.io.tables.chunks import join_or_reduce
from dagstorm.io.tables.dialect import as_utf8
from dagstorm.io.tables.options import TOO_LONG, Options
from dagstorm.memory import fits, require_memory

if TYPE_CHECKING:
    import pandas as pd

_REMARKS = "dagstorm.remarks"


def read_table(
    path: FilePath,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    missing: Iterable[str] | None = None,
    not_missing: Iterable[str] | None = None,
) -> "pd.DataFrame":
    """Read delimited text (perhaps compressed), a workbook, Parquet or Feather; "-" is standard input.

    Whatever is None is worked out from the file, and `DataError` names the option if the file is ambiguous.

    Args:
        encoding: of text, such as "utf-8" or "cp1250".
        separator: one character. A space stands for any run of blanks.
        decimal: "." or ",".
        thousands: the mark that groups digits.
        header: the line that holds the names, counted from 1, or 0 if there are none.
        sheet: the name of a workbook's sheet; otherwise the first visible one that holds a table.
        missing: markers of a missing cell besides the usual ones, such as "-999".
        not_missing: usual markers that are levels in this file, such as "NA".
    """
    markers = ((x,) if isinstance(x, str) else tuple(map(str, x or ())) for x in (missing, not_missing))
    frame: pd.DataFrame | Covariance = read_file(
        path, Options(encoding, separator, decimal, thousands, header, sheet, *markers), may_reduce=False
    )
    if isinstance(frame, Covariance):
        raise DataError(f"{path} holds a covariance matrix, not rows: give the path itself to discover")
    return frame


def read_source(data: Any) -> Any:
    """A file or a stream as a frame, or as its covariance if it is too long for memory."""
    if hasattr(type(data), "npartitions"):
        data = (partition.compute() for partition in data.to_delayed())
    if isinstance(data, Iterator):
        return join_or_reduce(data)
    return read_file(data, Options()) if isinstance(data, str | os.PathLike) else data


def file_notes(source: Any) -> tuple[Note, ...]:
    """What was assumed in reading a frame or a covariance."""
    if isinstance(source, Covariance):
        return source.notes
    return tuple([Note("file", (), remark) for remark in getattr(source, "attrs", {}).get(_REMARKS, ())])


def read_file(path: FilePath, options: Options, may_reduce: bool = True) -> Any:
    import pyarrow as pa

    name, remarks = "standard input" if path == "-" else os.fspath(path), list[str]()
    try:
        table = _read(Path(path).expanduser(), options, may_reduce, remarks)
        if not isinstance(table, pa.Table):
            return table
        frame = from_arrow(table)
    except FileNotFoundError:
        raise DataError(f"{name}: there is no such file") from None
    except MemoryError:
        raise DataError(f"{name} does not fit in memory. {TOO_LONG}") from None
    except (DataError, OSError, pa.ArrowException) as error:
        raise DataError(f"{name}: {error}") from None
    if frame.index.name is not None or frame.shape[1] < table.num_columns:
        remarks.append(f"Left out the saved row index {frame.index.name or 'without a name'}.")
    frame.attrs |= {_REMARKS: remarks} if remarks else {}
    return frame


def _read(path: Path, options: Options, may_reduce: bool, remarks: list[str]) -> Any:
    from dagstorm.io.tables.delimited import read_delimited

    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq") or path.is_dir():
        from dagstorm.io.tables.parquet import Parquet

        parquet = Parquet(path)
        if may_reduce and not fits(parquet.bytes):
            return join_or_reduce(parquet.chunks())
        require_memory(parquet.bytes, "Reading it", "Give the path itself to discover")
        return parquet.dataset.read()
    if suffix in (".feather", ".arrow"):
        from pyarrow import feather

        return feather.read_table(path)
    if suffix in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"):
        from dagstorm.io.tables.workbook import sheet_as_text

        decimal = options.decimal or ("," if options.thousands == "." else ".")
        data = sheet_as_text(path, options.sheet, decimal, remarks)
        return read_delimited(data, replace(options, separator="\t"), remarks)
    data = as_utf8(_content(path), options.encoding)
    return (options.header is None and read_covariance(data)) or read_delimited(data, options, remarks)


def _content(path: Path) -> Any:
    if str(path) == "-":
        return sys.stdin.buffer.read()
    if path.suffix.lower() in UNPACKERS or not (path.is_file() and path.stat().st_size):
        return read_bytes(path, lambda size: require_memory(size, "Reading it", TOO_LONG))
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
