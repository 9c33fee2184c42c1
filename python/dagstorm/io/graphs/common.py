"""What the formats share: names as text, and graphs from loose lists of edges."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from dagstorm.errors import DataError
from dagstorm.names import Pair

MOST_EXPANDED = 1_000_000
"""The pairs that the groups of names in one file may stand for."""


class EdgeLists(NamedTuple):
    """A graph as a file holds it, not yet checked."""

    nodes: Collection[Hashable]
    directed: Sequence[Pair] = ()
    undirected: Sequence[Pair] = ()
    extension: Sequence[Pair] = ()
    """For a writer, all edges as the arrows of a DAG of the same class."""


def spellings(graph: EdgeLists, escape: Callable[[str], str]) -> dict[Hashable, str]:
    """Each node's name as escaped text."""
    spelt = {node: escape(str(node)) for node in graph.nodes}
    if len(set(spelt.values())) < len(spelt):
        twin = Counter(spelt.values()).most_common(1)[0][0]
        raise DataError(f"two nodes would both be written as {twin}; rename one, or write JSON")
    return spelt


class PercentCode:
    """Writes the characters that a format cannot hold as in a URL, and leaves all others as they are."""

    _EMPTY = "%00%"

    def __init__(self, reserved: str) -> None:
        """`reserved` is a pattern for one such character."""
        self._unsafe = re.compile(f"{reserved}|%(?=[0-9A-Fa-f]{{2}})")

    def encode(self, name: str) -> str:
        coded = self._unsafe.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), name)
        return coded or self._EMPTY

    def decode(self, text: str) -> str:
        name = "" if text == self._EMPTY else unquote(text)
        # Another tool's "top%10" is a name, not a code.
        return name if self.encode(name) == text else text


def assemble(nodes: Iterable[Hashable], arcs: Iterable[Pair], lines: Iterable[Pair] = ()) -> EdgeLists:
    """Two opposed arcs are an undirected edge, and the ends of an edge need not be listed as nodes."""
    arrows, undirected = dict.fromkeys(arcs), list(lines)
    names = dict.fromkeys(chain(nodes, *arrows, *undirected))
    undirected += [arc for arc in arrows if arc[::-1] in arrows]
    return EdgeLists(names, [arc for arc in arrows if arc[::-1] not in arrows], undirected)


def relabelled(graph: EdgeLists, labels: Mapping[Hashable, str]) -> EdgeLists:
    """Takes the labels for names, if the file only numbers its nodes and gives each a label of its own."""
    numbered = all(node in labels and re.fullmatch(r"n?\d+(::n\d+)*", str(node)) for node in graph.nodes)
    if not numbered or len({labels[node] for node in graph.nodes}) < len(graph.nodes):
        return graph
    edges = (
        [(labels[one], labels[other]) for one, other in part] for part in (graph.directed, graph.undirected)
    )
    return EdgeLists([labels[node] for node in graph.nodes], *edges)


def hidden_cause(one: Hashable, mark: str, other: Hashable) -> DataError:
    return DataError(
        f"the edge {one!r} {mark} {other!r} allows for a hidden common cause, which a Graph cannot hold; "
        "give that cause a node of its own"
    )
