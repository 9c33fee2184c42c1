"""Graphs as the objects of other libraries: networkx graphs and adjacency matrices."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from dagstorm.errors import DataError
from dagstorm.extras import require
from dagstorm.io.graphs.common import EdgeLists, assemble


def to_networkx(graph: EdgeLists) -> Any:
    network = require("networkx", "networkx", "Graph.to_networkx").DiGraph()
    network.add_nodes_from(graph.nodes)
    network.add_edges_from(graph.directed, directed=True)
    network.add_edges_from((arc for line in graph.undirected for arc in (line, line[::-1])), directed=False)
    return network


def from_networkx(network: Any) -> EdgeLists:
    edges = list(network.edges(data="directed", default=network.is_directed()))
    arcs, lines = (
        [(one, other) for one, other, flag in edges if bool(flag) == kind] for kind in (True, False)
    )
    return assemble(network.nodes, arcs, lines)


def from_numpy(matrix: Any, nodes: Iterable[Hashable] | None) -> EdgeLists:
    cells = np.asarray(matrix)
    if cells.ndim != 2 or cells.shape[0] != cells.shape[1]:
        raise DataError(f"an adjacency matrix must be square, but this has the shape {cells.shape}")
    if nodes is None:
        nodes = getattr(matrix, "columns", [f"x{node}" for node in range(len(cells))])
    names = tuple(nodes.tolist() if isinstance(nodes, np.ndarray) else nodes)
    if len(set(names)) < len(names):
        return EdgeLists(names)  # which no graph accepts
    if len(names) != len(cells):
        raise DataError(f"the matrix has {len(cells)} rows, but there are {len(names)} names")
    sources, targets = cells.nonzero()
    edges: dict[object, list[tuple[Hashable, Hashable]]] = {1: [], 2: []}
    for source, target, mark in zip(sources, targets, cells[sources, targets].tolist(), strict=True):
        if mark not in edges:
            raise DataError(
                f"the cell for {names[source]!r} -> {names[target]!r} holds {mark!r}, but only 0, 1 (arrow) "
                "and 2 (undirected) have a meaning; for a matrix of weights, pass matrix != 0"
            )
        edges[mark].append((names[source], names[target]))
    return assemble(names, edges[1], edges[2])
