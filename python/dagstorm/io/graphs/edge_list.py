"""CSV with a row for each edge, and a row without a target for each isolated node."""

import csv
import io
from itertools import chain

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import EdgeLists, assemble, spellings
from dagstorm.io.graphs.spreadsheet import escape_cell, unescape_cell
from dagstorm.names import Pair

_HEADINGS = (("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child"))
_TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def write(graph: EdgeLists) -> str:
    names = spellings(graph, _cell)
    joined = set(chain(*graph.directed, *graph.undirected))
    lines = ["source,target,directed"]
    lines += [f"{names[cause]},{names[effect]},True" for cause, effect in graph.directed]
    lines += [f"{names[one]},{names[other]},False" for one, other in graph.undirected]
    lines += [f"{names[node]},," for node in graph.nodes if node not in joined]
    return "\n".join(lines) + "\n"


def _cell(name: str) -> str:
    # Always quoted: where spreadsheets split at semicolons, "a;=b" would otherwise start a formula.
    return '"' + escape_cell(name).replace('"', '""') + '"'


def read(text: str) -> EdgeLists:
    reader = csv.DictReader(io.StringIO(text, newline=""), restval="", strict=True)
    nodes: list[str] = []
    edges: dict[bool, list[Pair]] = {True: [], False: []}
    try:
        headings = reader.fieldnames = [heading.strip().lower() for heading in reader.fieldnames or ()]
        ends = next((pair for pair in _HEADINGS if set(pair) <= set(headings)), None)
        if ends is None:
            raise DataError(f"an edge list needs the columns source and target, but this has {headings[:6]}")
        for row in reader:
            names = [unescape_cell(row[end]) for end in ends if row[end]]
            nodes += names
            if len(names) == 2:
                flag = row.get("directed", "true").strip().lower()
                if flag not in _TRUTHS:
                    raise DataError(f"line {reader.line_num}: directed must be true or false, not {flag!r}")
                edges[_TRUTHS[flag]].append((names[0], names[1]))
    except csv.Error as error:
        raise DataError(f"line {reader.line_num}: {error}") from None
    return assemble(nodes, edges[True], edges[False])
