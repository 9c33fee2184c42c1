"""The model string of R's bnlearn: [A][B|A][C|A:B]."""

import re
from collections.abc import Hashable

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import EdgeLists, PercentCode, spellings

_CODE = PercentCode(r"[\[\]|:\r\n]")
_FAMILY = re.compile(r"\[([^\[\]|:]+)(?:\|([^\[\]|]+))?\]")


def write(graph: EdgeLists) -> str:
    if graph.undirected:
        one, other = graph.undirected[0]
        raise DataError(f"a model string cannot hold the undirected edge {one!r} -- {other!r}; write a DAG")
    names = spellings(graph, _CODE.encode)
    parents: dict[Hashable, list[str]] = {node: [] for node in graph.nodes}
    for cause, effect in graph.directed:
        parents[effect].append(names[cause])
    return "".join(f"[{names[node]}{'|' * bool(given)}{':'.join(given)}]" for node, given in parents.items())


def read(text: str) -> EdgeLists:
    if rest := _FAMILY.sub("", text).strip():
        raise DataError(f"a model string looks like [A][B|A][C|A:B], but this has {rest[:40]!r}")
    families = [(_CODE.decode(child), given) for child, given in _FAMILY.findall(text)]
    arrows = [
        (_CODE.decode(parent), child) for child, given in families if given for parent in given.split(":")
    ]
    return EdgeLists([child for child, _ in families], arrows)
