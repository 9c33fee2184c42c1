"""How far a graph is from the truth."""

from dataclasses import dataclass, field
from typing import Any

from dagstorm.errors import DataError
from dagstorm.graph.model import Graph, as_graph
from dagstorm.names import Pair


@dataclass(frozen=True)
class Comparison:
    """Counts of edges, comparing the two graphs as they are drawn."""

    added: int
    missing: int
    reversed: int
    undecided: int
    """Directed in one graph and undirected in the other."""
    shd: int
    """The structural Hamming distance: the sum of the four counts above."""
    class_shd: int
    """The same between the two equivalence classes, which forgives what independences cannot show."""
    precision: float
    """The share of the graph's edges that the truth has, with the same direction or none in both."""
    recall: float
    f1: float
    adjacency_precision: float
    """The share of the graph's edges that the truth has, whatever their direction."""
    adjacency_recall: float
    adjacency_f1: float
    edges: dict[str, tuple[Pair, ...]] = field(repr=False, compare=False)
    """The edges behind "added", "missing", "reversed" and "undecided"."""

    def __str__(self) -> str:
        return (
            f"SHD {self.shd}: {self.added} added, {self.missing} missing, {self.reversed} reversed, "
            f"{self.undecided} directed in only one graph\n"
            f"SHD between the equivalence classes: {self.class_shd}\n"
            f"With directions: precision {self.precision:.3f}, recall {self.recall:.3f}, F1 {self.f1:.3f}\n"
            f"Adjacencies:     precision {self.adjacency_precision:.3f}, "
            f"recall {self.adjacency_recall:.3f}, F1 {self.adjacency_f1:.3f}"
        )


def compare(graph: Any, truth: Any) -> Comparison:
    """Compares two graphs, results or graph files. One may lack nodes of the other, as edge lists do."""
    found, real = _on_same_nodes(as_graph(graph), as_graph(truth))
    kinds = zip(("added", "missing", "reversed", "undecided"), found.native.compare(real.native), strict=True)
    edges = {kind: tuple((real.nodes[a], real.nodes[b]) for a, b in pairs.tolist()) for kind, pairs in kinds}
    added, missing, turned, undecided = map(len, edges.values())
    drawn, true = (sum(map(len, each.numbered())) for each in (found, real))
    return Comparison(
        added,
        missing,
        turned,
        undecided,
        added + missing + turned + undecided,
        sum(map(len, found.cpdag().native.compare(real.cpdag().native))),
        *_rates(drawn - added - turned - undecided, drawn, true),
        *_rates(drawn - added, drawn, true),
        edges,
    )


def _on_same_nodes(graph: Graph, truth: Graph) -> tuple[Graph, Graph]:
    try:
        return graph.over(truth.nodes), truth
    except DataError as error:
        try:
            return graph, truth.over(graph.nodes)
        except DataError:
            raise DataError(f"the two graphs name different nodes; {error}") from None


def _rates(right: int, drawn: int, true: int) -> tuple[float, float, float]:
    """Precision, recall and F1. A share of nothing is 1, since nothing in it is wrong."""
    return (
        right / drawn if drawn else 1.0,
        right / true if true else 1.0,
        2 * right / (drawn + true) if drawn + true else 1.0,
    )
