"""The graph text of Tetrad and causal-learn."""

import re

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import EdgeLists, PercentCode, hidden_cause, spellings
from dagstorm.names import Pair

# Brackets around a name would mark it as latent.
_CODE = PercentCode(r"[\s;,]|^\((?=(?s:.*)\)\Z)")
LAYOUT = r"(?ms:^[ \t]*Graph Nodes:(.*?)^[ \t]*Graph Edges:(.*))"
_EDGE = re.compile(r"(?:\d+\.\s+)?(\S.*?)\s([<o-]-[>o-]|\.\.\.)\s+(\S.*)")


def write(graph: EdgeLists) -> str:
    names = spellings(graph, _CODE.encode)
    edges = [f"{names[cause]} --> {names[effect]}" for cause, effect in graph.directed]
    edges += [f"{names[one]} --- {names[other]}" for one, other in graph.undirected]
    numbered = "".join(f"{number}. {edge}\n" for number, edge in enumerate(edges, 1))
    return f"Graph Nodes:\n{';'.join(names.values())}\n\nGraph Edges:\n{numbered}"


def read(text: str) -> EdgeLists:
    if not (parts := re.search(LAYOUT, text)):
        raise DataError("a Tetrad graph needs the headings 'Graph Nodes:' and 'Graph Edges:'")
    if re.search(LAYOUT, parts[2]):
        raise DataError("the text holds several graphs; keep one")
    edges = _edge_lines(parts[2])
    # Older versions of Tetrad part the names by commas or blanks.
    mark = ";" if ";" in parts[1] else "," if "," in parts[1] else " " if edges else "\n"
    listed = filter(None, map(str.strip, re.split(f"[{mark}\n]", parts[1])))
    names = {}
    for name in listed:
        # A latent node is listed in brackets, and has none in its edges.
        bare = name[1:-1] if name[0] + name[-1] == "()" else name
        names[name] = names[bare] = bare
    arrows: list[Pair] = []
    lines: list[Pair] = []
    for first, mark, rest in edges:
        # Properties and probabilities may follow the name.
        starts = [rest[: word.end()] for word in re.finditer(r"\S+", rest)]
        second = next((start for start in reversed(starts) if start in names), starts[0])
        one, other = (_CODE.decode(names.get(name, name)) for name in (first.strip(), second))
        if mark in ("-->", "<--", "---"):
            (lines if mark == "---" else arrows).append((other, one) if mark == "<--" else (one, other))
        elif mark != "...":  # A bootstrap lists so the pairs that it left without an edge.
            raise hidden_cause(one, mark, other)
    return EdgeLists([_CODE.decode(name) for name in dict.fromkeys(names.values())], arrows, lines)


def _edge_lines(text: str) -> list[tuple[str, ...]]:
    """Other text may follow the edges, but a line among them is a damaged edge."""
    edges, other = [], ""
    for line in filter(None, map(str.strip, text.splitlines())):
        is_numbered = re.match(r"\d+\.\s", line)
        edge = _EDGE.fullmatch(line)
        if edge and (is_numbered or edge[2] != "...") and not other:
            edges.append(edge.groups())
        elif is_numbered or (edge and edge[2] != "..."):
            raise DataError(f"expected an edge such as '1. A --> B', but found {(other or line)[:60]!r}")
        elif line.endswith(":"):  # Attributes and triples have headings of their own.
            break
        else:
            other = other or line
    return edges
