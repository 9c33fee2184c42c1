"""CSV with a row for each edge, and a row without a target for each isolated node."""

import re
from itertools import chain, islice

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import EdgeLists, assemble, spellings
from dagstorm.io.graphs.spreadsheet import escape_cell, unescape_cell
from dagstorm.io.tables.dialect import SEPARATORS, normal_form, refuse_open_quote, split_rows
from dagstorm.names import Pair

_HEADINGS = (("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child"))
_MOST_TITLES = 30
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
    # Names in quotes are kept to the letter.
    text = re.sub(r'("[^"]*")|[^"]+', lambda part: part[1] or normal_form(part[0]), text)
    separator, start, headings, ends = _find_headings(text)
    refuse_open_quote(text.encode(errors="replace"), separator, '"')
    nodes: list[str] = []
    edges: dict[bool, list[Pair]] = {True: [], False: []}
    for cells, end in islice(split_rows(text, separator), start, None):
        is_comment = len(cells) == 1 and cells[0].startswith(("#", "```", "\x1a"))
        if is_comment or [cell.lower() for cell in cells] == headings:
            continue
        row = dict(zip(headings, chain(cells, [""] * len(headings)), strict=False))
        names = [unescape_cell(row[side]) for side in ends if row[side]]
        flag = row.get("directed", "true").lower()
        if any(cells[len(headings) :]) or (len(names) == 2 and flag not in _TRUTHS):
            line = text.count("\n", 0, end - 1) + 1
            fault = (
                "more cells than names" if flag in _TRUTHS else f"{flag!r} for directed, not true or false"
            )
            raise DataError(f"line {line} has {fault}")
        nodes += names
        if len(names) == 2:
            edges[_TRUTHS[flag]].append((names[0], names[1]))
    return assemble(nodes, edges[True], edges[False])


def _find_headings(text: str) -> tuple[str, int, list[str], tuple[str, str]]:
    """The separator, the number of rows before the edges, the headings, and those of an edge's ends."""
    for separator in SEPARATORS:
        for count, (cells, _) in enumerate(islice(split_rows(text, separator), _MOST_TITLES), 1):
            headings = [cell.strip().lower() for cell in cells]
            if ends := next((pair for pair in _HEADINGS if set(pair) <= set(headings)), None):
                return separator, count, headings, ends
    raise DataError(f"an edge list needs the columns source and target, but this starts {text[:40]!r}")
