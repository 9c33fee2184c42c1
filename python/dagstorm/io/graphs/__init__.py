"""Graphs as text, in the formats of other tools. Each module has `read`, and all but BIF have `write`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from dagstorm.errors import DataError
from dagstorm.files import FilePath, read_bytes, read_text
from dagstorm.io.graphs import bif, bnlearn, dot, edge_list, graphml, json_text, tetrad
from dagstorm.io.graphs.common import EdgeLists
from dagstorm.io.tables.dialect import as_utf8
from dagstorm.names import with_suggestion

T = TypeVar("T")


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    opening: str
    """A pattern for how such a text begins."""
    read: Callable[[str], EdgeLists]
    write: Callable[[EdgeLists], str] | None


FORMATS = {
    "tetrad": Format((".txt", ".tetrad"), f"(?s:.*?){tetrad.LAYOUT}|Graph Nodes:", tetrad.read, tetrad.write),
    "dot": Format((".dot", ".gv"), r'(strict\s+)?(di)?graph(\s*[{"]|\s+\S+\s*\{)', dot.read, dot.write),
    "dagitty": Format((".dagitty", ".dag"), r"(p?dag|mag|pag)\b[^,\n]*\s*\{", dot.read, dot.write_dagitty),
    "graphml": Format((".graphml",), r"<", graphml.read, graphml.write),
    "json": Format((".json",), r"\{", json_text.read, json_text.write),
    "bnlearn": Format((".bnlearn",), r"\[", bnlearn.read, bnlearn.write),
    "bif": Format((".bif",), r"(network|variable)\s", bif.read, None),
    "csv": Format((".csv",), r"[^\n]*[,;\t|]", edge_list.read, edge_list.write),
}
_LEADING_COMMENTS = re.compile(r"(?:\s+|//[^\n]*|#[^\n]*|/\*.*?\*/)*", re.DOTALL)


def format_of(path: FilePath) -> str | None:
    """The format that a file's name stands for."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    return next((name for name, known in FORMATS.items() if suffix in known.suffixes), None)


def from_text(text: str, format: str | None) -> EdgeLists:
    if not text.strip():
        raise DataError("there is no graph: the text is empty")
    if format is None:
        start = _LEADING_COMMENTS.sub("", text, count=1)
        format = next((name for name, known in FORMATS.items() if re.match(known.opening, start, re.I)), None)
    if format is None:
        raise DataError(f"this is in none of the formats {', '.join(FORMATS)}: {text.strip()[:40]!r}")
    return _named(format).read(text)


def to_text(graph: EdgeLists, format: str) -> str:
    write = _named(format).write
    if write is None:
        raise DataError(
            f"{format} needs probability tables, which a graph does not have; choose another format"
        )
    return write(graph)


def read_file(path: FilePath, format: str | None, build: Callable[[EdgeLists], T]) -> T:
    """`build` checks the lists, so that its complaints name the file too."""
    # Several tools call their files .txt, so there the text decides.
    if format is None and format_of(path) != "tetrad":
        format = format_of(path)
    data = read_bytes(path)
    try:
        return build(from_text(as_utf8(data, None).decode("utf-8-sig"), format))
    except (DataError, UnicodeError) as error:
        raise DataError(f"{path}: {error}") from None


def file_content(graph: EdgeLists, path: FilePath, format: str | None) -> bytes:
    import gzip

    format = format or format_of(path)
    if format is None:
        suffixes = ", ".join(known.suffixes[0] for known in FORMATS.values() if known.write)
        raise DataError(f"{path}: the name does not say which format to write; end it in one of {suffixes}")
    content = to_text(graph, format).encode()
    return gzip.compress(content, mtime=0) if Path(path).suffix.lower() == ".gz" else content


def parse_file(path: FilePath, parse: Callable[[str], T]) -> T:
    """Parses a file's text, and names the file in any complaint."""
    text = read_text(path)
    try:
        return parse(text)
    except DataError as error:
        raise DataError(f"{path}: {error}") from None


def _named(format: str) -> Format:
    if format not in FORMATS:
        raise DataError(
            f"there is no format {with_suggestion(format, FORMATS)}; choose from {', '.join(FORMATS)}"
        )
    return FORMATS[format]
