"""Results and tables in the forms that the commands write."""

import csv
import gzip
import io
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from dagstorm.cli.paths import kind_of
from dagstorm.files import write_atomically
from dagstorm.io.graphs import FORMATS, format_of
from dagstorm.io.graphs.spreadsheet import escape_cell
from dagstorm.result import Result
from dagstorm.text import printable

if TYPE_CHECKING:
    import pandas as pd

TEXT_FORMATS = ("text", *(name for name, known in FORMATS.items() if known.write))
GRAPH_SUFFIXES = tuple(suffix for known in FORMATS.values() if known.write for suffix in known.suffixes)
RESULT_SUFFIXES = (".html", ".htm", ".svg", ".png", *GRAPH_SUFFIXES)
TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet")


def check_format(format: str) -> None:
    if format not in TEXT_FORMATS:
        raise ValueError(f"--format must be one of {', '.join(TEXT_FORMATS)}, not {format!r}")


def emit(text: str, stream: TextIO | None = None) -> None:
    """For a person: what the terminal cannot show is spelt out."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding))


def show(result: Result, format: str, as_dag: bool) -> None:
    if format == "text":
        emit(f"{result.summary(None)}\n")
        return
    for note in result.notes:
        print(f"dagstorm: note: {printable(note.message)}", file=sys.stderr)
    if result.stopped == "time limit":
        print("dagstorm: note: stopped at the time limit", file=sys.stderr)
    sys.stdout.buffer.write(_text(result, format, as_dag).encode())


def write_files(result: Result, paths: Sequence[str], as_dag: bool) -> None:
    """Tries every file before it raises the first failure."""
    failures = []
    for path in paths:
        try:
            _write_file(result, path, as_dag)
        except (OSError, ValueError) as error:
            failures.append(error)
    if failures:
        raise failures[0]


def _write_file(result: Result, path: str, as_dag: bool) -> None:
    format = format_of(path)
    if format == "csv":
        write_atomically(path, _edge_table(result, with_isolated=True))
    elif format:
        write_atomically(path, _text(result, format, as_dag))
    elif kind_of(path, RESULT_SUFFIXES) in (".html", ".htm"):
        result.report(path)
    else:
        result.plot(path)


def _text(result: Result, format: str, as_dag: bool) -> str:
    if format == "json":
        return result.to_json()
    if format == "csv":
        return _edge_table(result, with_isolated=False)
    # A model string cannot hold an open edge.
    return (result.dag if as_dag or format == "bnlearn" else result.graph).to_text(format)


def _edge_table(result: Result, with_isolated: bool) -> str:
    """An isolated node gets a row without a target, so that the file reads back as the whole graph."""
    edges = result.edges
    joined = {*edges["source"], *edges["target"]}
    alone = [node for node in result.graph.nodes if with_isolated and node not in joined]
    for end in ("source", "target"):
        edges[end] = [escape_cell(str(name)) for name in edges[end]]
    rows = edges.astype(object).where(edges.notna(), None).to_numpy().tolist()
    rows += [[escape_cell(str(node)), *[None] * (edges.shape[1] - 1)] for node in alone]
    text = io.StringIO()
    text.write(",".join(edges.columns) + "\n")
    # All text is quoted: where spreadsheets split at semicolons, "a;=b" would otherwise start a formula.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    return text.getvalue()


def table_bytes(table: "pd.DataFrame", kind: str) -> bytes:
    import pyarrow as pa
    import pyarrow.csv

    table = table.rename(columns=str)
    if kind == ".parquet":
        return table.to_parquet(index=False)
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.rename_categories(escape_cell)
    sink = io.BytesIO()
    options = pyarrow.csv.WriteOptions(delimiter="\t" if kind.startswith(".tsv") else ",")
    pyarrow.csv.write_csv(
        pa.Table.from_pandas(table.rename(columns=escape_cell), preserve_index=False), sink, options
    )
    return gzip.compress(sink.getvalue(), 6, mtime=0) if kind.endswith(".gz") else sink.getvalue()
