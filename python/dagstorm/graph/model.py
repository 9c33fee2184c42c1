"""The graph that users hold."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dagstorm.checks import column_names
from dagstorm.errors import DataError
from dagstorm.files import FilePath, write_atomically
from dagstorm.graph.pattern import Pattern
from dagstorm.names import Pair, as_pairs, list_unknown, spell_cycle, with_suggestion
from dagstorm.native import Indices, core

if TYPE_CHECKING:
    from dagstorm.io.graphs.common import EdgeLists
    from dagstorm.report.picture import Picture

_EDGES_SHOWN = 30


class Graph:
    """Named nodes, arrows that form no cycle, and undirected edges. It cannot be changed.

    Two graphs are equal if they have the same nodes and edges, in whatever order.
    """

    _nodes: tuple[Hashable, ...]
    _pairs: Indices
    _is_directed: NDArray[np.bool_]

    def __init__(
        self, nodes: Iterable[Hashable], directed: Iterable[Pair] = (), undirected: Iterable[Pair] = ()
    ) -> None:
        self._nodes = tuple(nodes.tolist() if isinstance(nodes, np.ndarray) else nodes)
        if len(self._places) < len(self._nodes):
            raise DataError(f"the graph lists the node {Counter(self._nodes).most_common(1)[0][0]!r} twice")
        arrows = dict.fromkeys(self._numbered(directed, "directed"))
        lines = dict.fromkeys((min(pair), max(pair)) for pair in self._numbered(undirected, "undirected"))
        self._pairs = np.array([*arrows, *lines], np.int64).reshape(-1, 2)
        self._is_directed = np.arange(len(self._pairs)) < len(arrows)
        try:
            _ = self.native
        except core.Contradiction as error:
            names = [self._nodes[place] for place in error.args[1]]
            if error.args[0] == "cycle":
                raise DataError(f"the graph has a cycle: {spell_cycle(names)}") from None
            raise DataError(f"the edge of {names[0]!r} and {names[1]!r} is directed and undirected") from None

    @classmethod
    def from_pattern(cls, names: Sequence[Hashable], pattern: Pattern) -> "Graph":
        """From the package's own numbered edges, which need no checks."""
        return cls._of(tuple(names), pattern.arrows, pattern.is_directed)

    @classmethod
    def from_arrows(cls, names: Sequence[Hashable], arrows: Indices) -> "Graph":
        """From the package's own numbered DAG, which needs no checks."""
        return cls._of(tuple(names), arrows, np.ones(len(arrows), bool))

    @classmethod
    def from_lists(cls, lists: "EdgeLists") -> "Graph":
        return cls(lists.nodes, lists.directed, lists.undirected)

    @classmethod
    def _of(cls, nodes: tuple[Hashable, ...], pairs: Indices, is_directed: NDArray[np.bool_]) -> "Graph":
        graph = cls.__new__(cls)
        graph._nodes, graph._pairs, graph._is_directed = nodes, pairs, is_directed
        return graph

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        return self._nodes

    @property
    def directed(self) -> tuple[Pair, ...]:
        """Each arrow as (cause, effect), in the order of the nodes."""
        return self._named[0]

    @property
    def undirected(self) -> tuple[Pair, ...]:
        """Each undirected edge once, the earlier node first."""
        return self._named[1]

    def numbered(self) -> tuple[Indices, Indices]:
        """`directed` and `undirected` as arrays of places in `nodes`."""
        arrows, lines = self._pairs[self._is_directed], np.sort(self._pairs[~self._is_directed])
        return arrows[np.lexsort(arrows.T[::-1])], lines[np.lexsort(lines.T[::-1])]

    def parents(self, node: Hashable) -> tuple[Hashable, ...]:
        arrows = self._pairs[self._is_directed]
        return self._names(arrows[arrows[:, 1] == self._place(node), 0])

    def children(self, node: Hashable) -> tuple[Hashable, ...]:
        return self._mirror.parents(node)

    def neighbours(self, node: Hashable) -> tuple[Hashable, ...]:
        """The nodes that any edge joins to this one."""
        return self._names(self._pairs[:, ::-1][self._pairs == self._place(node)])

    def descendants(self, node: Hashable) -> tuple[Hashable, ...]:
        """The nodes that arrows lead to. Undirected edges are not followed."""
        return self._names(self.native.descendants(self._place(node)))

    def ancestors(self, node: Hashable) -> tuple[Hashable, ...]:
        return self._mirror.descendants(node)

    def separated(self, a: Hashable, b: Hashable, given: Iterable[Hashable] = ()) -> bool:
        """Whether `given` d-separates the two, however the undirected edges are directed."""
        ends, places = self._ends(a, b), [self._place(node) for node in column_names(given) or ()]
        if clash := set(ends).intersection(places):
            raise ValueError(f"{self._nodes[clash.pop()]!r} is one of the two nodes, and so cannot be given")
        return self.native.separated(*ends, places)

    def adjustment_set(self, source: Hashable, target: Hashable) -> tuple[Hashable, ...] | None:
        """Nodes to adjust for, valid however the undirected edges are directed. None if no set is."""
        places = self.native.adjustment_set(*self._ends(source, target))
        return None if places is None else self._names(places)

    def to_dag(self) -> "Graph":
        """Directs the undirected edges without a cycle and, if that can be done, without a new collider."""
        return Graph.from_arrows(self._nodes, self.native.extension())

    def cpdag(self) -> "Graph":
        """The equivalence class of `to_dag()`: only the arrows that independences alone can show."""
        return Graph.from_pattern(self._nodes, Pattern(*self.native.cpdag()))

    def over(self, nodes: Iterable[Hashable]) -> "Graph":
        """The same edges on `nodes`, which must include this graph's own.

        Files spell every name as text, so "3" is taken for a node 3 that is not text.
        """
        frame = Graph(nodes)
        places = {str(name): place for name, place in frame._places.items()} | frame._places
        if unknown := [name for name in self._nodes if name not in places]:
            raise DataError(f"the graph has unknown nodes: {list_unknown(unknown, frame._nodes)}")
        moved = np.array([places[name] for name in self._nodes], np.int64)
        if len(set(moved.tolist())) < len(moved):
            raise DataError("two nodes of the graph are spelt alike, and stand for the same name")
        return Graph._of(frame._nodes, moved[self._pairs], self._is_directed)

    def to_numpy(self, *, undirected: int = 1) -> NDArray[np.int8]:
        """The adjacency matrix, in which the row causes the column.

        Both cells of an undirected edge hold `undirected`. gadjid and FLOP expect 2.
        """
        matrix = np.zeros((len(self._nodes),) * 2, np.int8)
        sources, targets = self._pairs.T
        backwards = ~self._is_directed * undirected
        matrix[targets, sources] = backwards
        matrix[sources, targets] = backwards + self._is_directed
        return matrix

    @staticmethod
    def from_numpy(matrix: ArrayLike, nodes: Iterable[Hashable] | None = None) -> "Graph":
        """From a matrix in which the row causes the column. An undirected edge is 1 both ways, or 2."""
        from dagstorm.io.graphs import objects

        return Graph.from_lists(objects.from_numpy(matrix, nodes))

    def to_networkx(self) -> Any:
        """A fresh `DiGraph`. An undirected edge is two opposed arcs, whose attribute `directed` is false."""
        from dagstorm.io.graphs import objects

        return objects.to_networkx(self._lists())

    @staticmethod
    def from_networkx(network: Any) -> "Graph":
        """From any networkx graph. Two opposed arcs are an undirected edge."""
        from dagstorm.io.graphs import objects

        return Graph.from_lists(objects.from_networkx(network))

    def to_dot(self) -> str:
        return self.to_text("dot")

    def to_text(self, format: str) -> str:
        """As "dot", "dagitty", "tetrad", "graphml", "csv", "json" or "bnlearn" (a model string)."""
        from dagstorm.io import graphs as formats

        return formats.to_text(self._lists(), format)

    @staticmethod
    def from_text(text: str, format: str | None = None) -> "Graph":
        """From any format of `to_text`, or "bif". By default the start of the text says which."""
        from dagstorm.io import graphs as formats

        return Graph.from_lists(formats.from_text(text, format))

    def write(self, path: FilePath, format: str | None = None) -> None:
        """Writes the file whole or not at all, by default in the format that its suffix stands for."""
        from dagstorm.io import graphs as formats

        write_atomically(path, formats.file_content(self._lists(), path, format))

    @staticmethod
    def read(path: FilePath, format: str | None = None) -> "Graph":
        """Reads a file in any format of `from_text`, gzipped or not, or the graph of a saved result."""
        from dagstorm.io import graphs as formats

        return formats.read_file(path, format, Graph.from_lists)

    def plot(self, path: FilePath | None = None, *, around: Hashable = None, steps: int = 1) -> "Picture":
        """Draws the graph, or the nodes within `steps` edges of `around`, and writes it as SVG or PNG."""
        from dagstorm.report import output

        return output.plot(self, path, around=around, steps=steps)

    def _repr_svg_(self) -> str | None:
        from dagstorm.report import output

        return output.preview(self)

    def __eq__(self, other: object) -> bool:
        return self._content == other._content if isinstance(other, Graph) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._content)

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph._of, (self._nodes, self._pairs, self._is_directed)

    def __repr__(self) -> str:
        lines = [f"  {cause} -> {effect}" for cause, effect in self.directed[:_EDGES_SHOWN]]
        lines += [f"  {one} -- {other}" for one, other in self.undirected[: _EDGES_SHOWN - len(lines)]]
        if len(self._pairs) > len(lines):
            lines.append(f"  and {len(self._pairs) - len(lines):,} more")
        counts = {"node": self._nodes, "arrow": self.directed, "undirected edge": self.undirected}
        sizes = ", ".join(f"{len(items):,} {noun}{'s' * (len(items) != 1)}" for noun, items in counts.items())
        return "\n".join([f"Graph of {sizes}", *lines])

    @cached_property
    def native(self) -> core.Pdag:
        return core.Pdag(len(self._nodes), Pattern.of(self._pairs, self._is_directed))

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        return {name: place for place, name in enumerate(self._nodes)}

    @cached_property
    def _named(self) -> list[tuple[Pair, ...]]:
        nodes = self._nodes
        return [tuple((nodes[one], nodes[other]) for one, other in part.tolist()) for part in self.numbered()]

    @cached_property
    def _content(self) -> Hashable:
        return frozenset(self._nodes), frozenset(self.directed), frozenset(map(frozenset, self.undirected))

    @cached_property
    def _mirror(self) -> "Graph":
        return Graph._of(self._nodes, self._pairs[:, ::-1], self._is_directed)

    def _lists(self) -> "EdgeLists":
        from dagstorm.io.graphs.common import EdgeLists

        return EdgeLists(self._nodes, self.directed, self.undirected, self.to_dag().directed)

    def _place(self, node: Hashable) -> int:
        if node not in self._places:
            raise DataError(f"the graph has no node {with_suggestion(node, self._nodes)}")
        return self._places[node]

    def _ends(self, one: Hashable, other: Hashable) -> tuple[int, int]:
        if self._place(one) == self._place(other):
            raise ValueError(f"two different nodes are needed, not {one!r} twice")
        return self._place(one), self._place(other)

    def _names(self, places: ArrayLike) -> tuple[Hashable, ...]:
        return tuple(self._nodes[place] for place in np.sort(places).tolist())

    def _numbered(self, edges: Iterable[Pair], what: str) -> list[tuple[int, int]]:
        return [(self._place(one), self._place(other)) for one, other in as_pairs(edges, what, DataError)]


def as_graph(graph: Any) -> Graph:
    """Takes a graph, a result, the path of a graph file or a networkx graph."""
    if isinstance(graph, str | PathLike):
        return Graph.read(graph)
    if hasattr(graph, "is_multigraph"):
        return Graph.from_networkx(graph)
    found = getattr(graph, "graph", graph)
    if not isinstance(found, Graph):
        raise TypeError(f"expected a Graph, a result, a path or a networkx graph, not {type(graph).__name__}")
    return found
