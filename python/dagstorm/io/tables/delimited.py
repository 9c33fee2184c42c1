"""Text with one row on each line."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from dagstorm.data.numerals import MISSING_MARKERS, OTHER_MARK
from dagstorm.errors import DataError
from dagstorm.io.tables.cells import assumed_decimal, proven_decimal, read_cells
from dagstorm.io.tables.dialect import find_dialect, first_lines, refuse_open_quote, split_rows, unpadded
from dagstorm.io.tables.layout import come_again, find_layout
from dagstorm.io.tables.options import TOO_LONG, Options
from dagstorm.io.tables.tidy import without_padding
from dagstorm.memory import require_memory

_BYTES_PER_CELL = 16


def read_delimited(data: Any, options: Options, remarks: list[str]) -> pa.Table:
    """`data` is UTF-8, in bytes or the like."""
    text = first_lines(data).decode(errors="surrogateescape")
    if "\0" in text:
        raise DataError("it holds NUL characters, so it is not text, or needs encoding=")
    separator, quote = (options.separator, '"') if options.separator else find_dialect(text)
    if separator == " " or f'{separator} "' in text[:20_000]:
        data = unpadded(bytes(data).removeprefix(BOM_UTF8), separator)
        text = first_lines(data).decode(errors="surrogateescape")
    count = (options.header or 0) + max(30, text.count("\n", 0, 100_000))
    sample, ends = zip(*islice(split_rows(text, separator, quote), count), strict=True)
    rows = [[cell.strip() for cell in row] for row in sample]
    names, first = find_layout(rows, options.header, remarks)
    heading, start = (len(text[:end].encode(errors="surrogateescape")) for end in (0, 0, *ends)[first:][:2])
    line = bytes(data[heading:start]).removeprefix(BOM_UTF8).strip()
    if line and data.find(line, start) > 0 and not all(come_again(rows[first - 1], rows[first:])):
        body, repeats = re.subn(rb"(?m)^(\xef\xbb\xbf)?\t*%b\s*?$" % re.escape(line), b"", data[start:])
        data = data[:start] + body
        remarks += [f"Left out {repeats:,} line(s) that repeat the names."] if repeats else []
    cells = len(data) * (text.count(separator) + text.count("\n")) / len(text)
    require_memory(_BYTES_PER_CELL * cells, "Reading it", TOO_LONG)

    decimal = options.decimal or OTHER_MARK.get(options.thousands or "")
    decimal = decimal or proven_decimal(islice(chain(*rows[first:]), 2000))
    converting = csv.ConvertOptions(
        # Until the mark is known, every column that holds one stays text.
        decimal_point=decimal or ("." if separator == "," else "\x01"),
        null_values=[*MISSING_MARKERS, *options.missing],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    columns = _parse(data, start, len(names), (separator, quote), converting, remarks)
    for at, column in enumerate(columns):
        if column.type == pa.binary():
            raise DataError(f"column {names[at]!r} is not UTF-8 throughout: give encoding=")
    texts = {at: pc.unique(column) for at, column in enumerate(columns) if column.type == pa.string()}
    spelt = [distinct.to_pylist() for distinct in texts.values()]
    decimal = decimal or proven_decimal(chain(*spelt)) or assumed_decimal(spelt, separator)
    for (at, distinct), words in zip(texts.items(), spelt, strict=True):
        meant = pa.array(read_cells(names[at], words, decimal, options, remarks))
        columns[at] = meant.take(pc.index_in(columns[at], distinct))
    return without_padding(names, columns, remarks)


def _parse(
    data: Any, start: int, width: int, dialect: tuple[str, str], converting: Any, remarks: list[str]
) -> list[Any]:
    """The columns. Every line from `start` on is a row, is counted in a remark, or is refused."""
    (separator, quote), skipped, ragged = dialect, list[str](), list[Any]()

    def judge(row: Any) -> str:
        text = row.text.strip(f"{separator} \t\x1a")
        is_row = "\n" in text or (text and row.actual_columns > 1 and not text.startswith("#"))
        ragged.extend([row] if is_row else [])
        skipped.extend([text] if text else [])
        return "error" if is_row else "skip"

    def parse(end: int = len(data)) -> Any:
        skipped.clear()
        ragged.clear()
        return csv.read_csv(pa.py_buffer(data)[max(0, start - 1) : end], reading, parsing, converting)

    has_quotes = data.find(quote.encode(), start) >= 0
    names = [str(at) for at in range(width)]
    reading = csv.ReadOptions(column_names=names, block_size=max(1 << 22, 4000 * width))
    parsing = csv.ParseOptions(
        delimiter=separator, quote_char=quote, newlines_in_values=has_quotes, invalid_row_handler=judge
    )
    table = None
    if len(data) > reading.block_size:
        # Unless it is told the types, the reader keeps all the text in memory in case they change.
        with suppress(pa.ArrowInvalid):
            schema = parse(len(first_lines(data))).schema
            converting.column_types = {field.name: field.type for field in schema if field.type != pa.null()}
            table = parse()
        converting.column_types, reading.block_size = {}, 16 * reading.block_size
    try:
        table = parse() if table is None else table
    except pa.ArrowInvalid:
        refuse_open_quote(data, separator, quote)
        if not ragged:
            raise
        line = data[: data.find(b"\n" + ragged[0].text.encode()) + 1].count(b"\n") + 1
        raise DataError(
            f"line {line} has {ragged[0].actual_columns} cells where the others have {width}: "
            f"{ragged[0].text[:80]!r}. Correct it, or give separator= if that is not {separator!r}"
        ) from None
    if skipped:
        remarks.append(f"Skipped {len(skipped):,} line(s) that are not rows, such as {min(skipped)[:60]!r}.")
    columns = dict(zip(names, table.columns, strict=True))
    texts = [name for name in names if columns[name].type == pa.string()]
    counts = (pc.sum(pc.count_substring(columns[name], "\n"), min_count=0).as_py() for name in texts)
    if has_quotes and (breaks := sum(counts)):
        refuse_open_quote(data, separator, quote)
        remarks.append(f"{breaks:,} line(s) continue a cell in quotes, and are not rows of their own.")
    if gappy := [name for name in texts if columns[name].null_count]:
        # The first reading tells which markers were bare, and only a second which ones they were.
        converting.include_columns, converting.strings_can_be_null = gappy, False
        converting.column_types = dict.fromkeys(gappy, pa.string())
        for name, spelt in zip(gappy, parse().columns, strict=True):
            columns[name] = pc.coalesce(columns[name], pc.binary_join_element_wise(spelt, "", " "))
    return list(columns.values())
