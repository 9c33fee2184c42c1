"""The graph text of Tetrad and causal-learn."""

import re

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import EdgeLists, PercentCode, hidden_cause, spellings
from dagstorm.names import Pair

_CODE = PercentCode(r"\s;,")
_LAYOUT = re.compile(r"\s*Graph Nodes:(.*?)^Graph Edges:(.*)", re.DOTALL | re.MULTILINE)
_EDGE = re.compile(r"(?:\d+\.\s+)?(\S+)\s+([<o-]-[>o-])\s+(\S+)")


def write(graph: EdgeLists) -> str:
    names = spellings(graph, _CODE.encode)
    edges = [f"{names[cause]} --> {names[effect]}" for cause, effect in graph.directed]
    edges += [f"{names[one]} --- {names[other]}" for one, other in graph.undirected]
    numbered = "".join(f"{number}. {edge}\n" for number, edge in enumerate(edges, 1))
    return f"Graph Nodes:\n{';'.join(names.values())}\n\nGraph Edges:\n{numbered}"


def read(text: str) -> EdgeLists:
    if not (parts := _LAYOUT.match(text)):
        raise DataError("a Tetrad graph needs the headings 'Graph Nodes:' and 'Graph Edges:'")
    arrows: list[Pair] = []
    lines: list[Pair] = []
    for line in filter(None, map(str.strip, parts[2].splitlines())):
        if not (edge := _EDGE.match(line)):
            # Attributes and triples follow under headings of their own.
            if line.endswith(":"):
                break
            raise DataError(f"expected an edge such as '1. A --> B', but found {line[:60]!r}")
        one, mark, other = _CODE.decode(edge[1]), edge[2], _CODE.decode(edge[3])
        if mark not in ("-->", "<--", "---"):
            raise hidden_cause(one, mark, other)
        (lines if mark == "---" else arrows).append((other, one) if mark == "<--" else (one, other))
    return EdgeLists([_CODE.decode(name) for name in re.findall(r"[^\s;,]+", parts[1])], arrows, lines)
