"""Text with one row on each line."""

import codecs
import csv
import io
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from dagstorm.data.text import MISSING_MARKERS
from dagstorm.errors import DataError
from dagstorm.io.tables.layout import Options, find_layout, find_marks
from dagstorm.io.tables.tidy import tidy_text, without_padding

_SAMPLE_BYTES = 1 << 22
_SAMPLE_CELLS = 20_000
_SNIFFED_LINES = 40
_SNIFFED_CHARACTERS = 20_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SEPARATORS = [",", ";", "\t", "|", " "]


def read_delimited(source: Path | pa.Buffer, options: Options, remarks: list[str]) -> pa.Table:
    with pa.input_stream(source) as stream:
        start = stream.read(_SAMPLE_BYTES)
    is_whole = len(start) < _SAMPLE_BYTES
    encoding = options.encoding or _encoding(start if is_whole else _to_last_line(start))
    try:
        sample = codecs.getincrementaldecoder(encoding)().decode(start, is_whole).removeprefix("\ufeff")
        lines = io.StringIO(sample, newline=None).readlines()[: None if is_whole else -1]
        separator, quote = _dialect(lines, options)
        if separator == " " or any(f'{separator} "' in line for line in lines[:_SNIFFED_LINES]):
            with pa.input_stream(source) as stream:
                lines = _unpadded(stream.read().decode(encoding).removeprefix("\ufeff"), separator)
            source, encoding = pa.py_buffer("".join(lines).encode()), "utf-8"
        return _read(source, encoding, lines, (separator, quote), options, remarks)
    except UnicodeError as error:
        raise DataError(f"the text is not {encoding} ({error}): give encoding=") from None
    except LookupError:
        raise DataError(f"there is no encoding {encoding!r}") from None


def _to_last_line(start: bytes) -> bytes:
    """A sample must not end within a character, of one byte or two."""
    end = start.rfind(b"\n") + 1
    return start[: end + (start[end : end + 1] == b"\0" and end % 2)] if end else start


def _encoding(sample: bytes) -> str:
    matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0)
    # The ranking takes a table's many symbols for noise, but no text is multi-byte UTF-8 by accident.
    match = next((one for one in matches if one.encoding == "utf_8" and one.multi_byte_usage), matches.best())
    if match is None:
        raise DataError("this is not text in UTF-8, UTF-16 or Windows-1252: give encoding=")
    return match.encoding


def _dialect(lines: list[str], options: Options) -> tuple[str, str]:
    if options.separator:
        return options.separator, '"'
    # The later lines are free of titles, and lines without any separator tell nothing.
    filled = [
        line for line in lines[: 2 * _SNIFFED_LINES] if any(map(line.strip().count, _SEPARATORS))
    ] or lines[:1]
    count = max(3, _SNIFFED_CHARACTERS // max(map(len, filled), default=1))
    sample = "".join(filled[-min(count, _SNIFFED_LINES) :])
    if not sample.strip():
        raise DataError("the file is empty")
    if "\0" in sample:
        raise DataError("it holds NUL characters, so it is not text, or needs encoding=")
    # Importing the sniffer takes longer than most searches, and one mark alone leaves it nothing to decide.
    marks = [mark for mark in (*_SEPARATORS, "'") if mark in sample]
    if len(marks) == 1 and marks[0] not in " '":
        return marks[0], '"'
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=_SEPARATORS)
    if dialect is None:
        raise DataError("it is not clear what separates the cells: give separator=")
    return dialect.delimiter or ",", "'" if dialect.quotechar == "'" else '"'


def _unpadded(text: str, separator: str) -> list[str]:
    """Without the blanks that align columns, which the reader would take for cells or parts of them."""
    padding = r"[ \t]+" if separator == " " else f"{re.escape(separator)} +"
    pattern = re.compile(rf'("[^"]*")|{padding}')
    lines = (line.strip(" \n") for line in io.StringIO(text, newline=None))
    if separator == " " and '"' not in text:
        return [" ".join(line.split()) + "\n" for line in lines]
    return [pattern.sub(lambda match: match[1] or separator, line) + "\n" for line in lines]


def _read(
    source: Path | pa.Buffer,
    encoding: str,
    lines: list[str],
    dialect: tuple[str, str],
    options: Options,
    remarks: list[str],
) -> pa.Table:
    separator, quote = dialect
    reader = csv.reader(lines, delimiter=separator, quotechar=quote)
    count = (options.header or 0) + max(
        30, _SAMPLE_CELLS // max(1, lines[-1].count(separator) if lines else 1)
    )
    records = [([cell.strip() for cell in row], reader.line_num) for row in islice(reader, count)]
    rows = [row for row, _ in records]
    layout = find_layout(rows, options.header, remarks)
    decimal, thousands = find_marks(rows[layout.first_row :], options)
    markers = [*MISSING_MARKERS, *options.missing]
    remarked: set[str] = set()
    ragged: list[Any] = []

    def judge(row: Any) -> str:
        text = row.text.strip(f"{separator} \t")
        if text and row.actual_columns > 1 and not text.startswith("#"):
            ragged.append(row)
            return "error"
        remarked.update([text] if text.strip("\x1a") else [])
        return "skip"

    reading = pyarrow.csv.ReadOptions(
        encoding=encoding,
        skip_rows=records[layout.first_row - 1][1] if layout.first_row else 0,
        column_names=[str(index) for index in range(len(layout.names))],
        block_size=max(_SAMPLE_BYTES, 4000 * len(layout.names)),
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=separator,
        quote_char=quote,
        newlines_in_values=any(quote in line for line in lines[1:]),
        invalid_row_handler=judge,
    )
    converting = pyarrow.csv.ConvertOptions(
        decimal_point=decimal, null_values=markers, strings_can_be_null=True, quoted_strings_can_be_null=False
    )
    try:
        table = _parse(source, reading, parsing, converting)
    except pa.ArrowInvalid:
        if not ragged:
            raise
        row = ragged[0]
        line = next(
            (f"line {at + 1}" for at, line in enumerate(lines) if line.rstrip("\n") == row.text), "a line"
        )
        raise DataError(
            f"{line} has {row.actual_columns} cells where the others have {row.expected_columns}: "
            f"{row.text[:80]!r}. Correct it, or give separator= if that is not {separator!r}"
        ) from None
    if remarked:
        remarks.append(f"Skipped lines that are not rows, such as {min(remarked)[:60]!r}.")
    columns = []
    for name, column in zip(layout.names, table.columns, strict=True):
        if pa.types.is_binary(column.type):
            raise DataError(f"column {name!r} is not {encoding} throughout: give encoding=")
        columns.append(
            tidy_text(column, markers, decimal, thousands) if pa.types.is_string(column.type) else column
        )
    return without_padding(layout.names, columns, remarks)


def _parse(source: Path | pa.Buffer, reading: Any, parsing: Any, converting: Any) -> pa.Table:
    """Unless it is told the types, the reader keeps all the text in memory in case they change."""

    def parse(stream: Any) -> pa.Table:
        return pyarrow.csv.read_csv(stream, reading, parsing, converting)

    with pa.input_stream(source) as stream:
        start = stream.read(reading.block_size)
    if len(start) == reading.block_size:
        with suppress(pa.ArrowInvalid, UnicodeError), pa.input_stream(source) as stream:
            schema = parse(pa.py_buffer(_to_last_line(start))).schema
            converting.column_types = {field.name: field.type for field in schema if field.type != pa.null()}
            return parse(stream)
        converting.column_types = {}
    with pa.input_stream(source) as stream:
        return parse(stream)
