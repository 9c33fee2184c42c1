"""Draws a table from a graph."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from dagstorm.checks import number, whole
from dagstorm.errors import DataError
from dagstorm.files import FilePath
from dagstorm.graph import Graph, as_graph
from dagstorm.io.graphs import format_of, parse_file
from dagstorm.io.graphs.bif import Network, parse_network
from dagstorm.model import Model
from dagstorm.model.saving import from_network
from dagstorm.names import with_suggestion
from dagstorm.simulation import equations
from dagstorm.simulation.equations import RAW, STANDARDISED, Category, Column
from dagstorm.simulation.graphs import SHAPES, random_graph
from dagstorm.simulation.shipped import NETWORKS, Sample

if TYPE_CHECKING:
    import pandas as pd

MODELS = (*RAW, *STANDARDISED, "mixed", "categorical")


def simulate(
    graph: Graph | Model | FilePath = "random",
    rows: int = 1000,
    *,
    model: str | None = None,
    nodes: int | None = None,
    degree: float | None = None,
    seed: int = 0,
) -> Sample:
    """Draws a pandas table, and returns it with its true graph.

    Args:
        graph: "random", "scale-free", a standard network such as "alarm", a `Graph`, a `Model`, or a file.
            Undirected edges are first directed by `Graph.to_dag`.
        rows: How many rows to draw.
        model: "gaussian", "uniform", "nonlinear", "mixed", "categorical", or "sem1" to "sem3". By default,
            categories from the probability tables of a network that has them, and otherwise "gaussian".
        nodes: The size of a random or scale-free graph; 20 by default.
        degree: Its mean number of edges at a node; 2 by default.
        seed: The same seed gives the same table and graph.
    """
    rows, seed = whole("rows", rows, 1), whole("seed", seed, 0, 2**64 - 1)
    if model is not None and model not in MODELS:
        raise DataError(
            f"there is no model {with_suggestion(model, MODELS)}; choose from {', '.join(MODELS)}"
        )
    rng = np.random.default_rng(seed)
    source = _source(graph, nodes, degree, rng)
    if isinstance(graph, Model) and model is None:
        return Sample(graph.sample(rows, seed=seed), graph.graph)
    if isinstance(source, Network) and model in (None, "categorical"):
        return Sample(Model(*from_network(source)).sample(rows, seed=seed), Graph.from_lists(source.graph))
    dag = Graph.from_lists(source.graph) if isinstance(source, Network) else source.to_dag()
    if model in ("mixed", "categorical"):
        return Sample(_draw_mixed(dag, 0.5 if model == "mixed" else 1.0, rows, rng), dag)
    return Sample(_draw_numbers(dag, model or "gaussian", rows, rng), dag)


def _source(
    graph: Graph | Model | FilePath, nodes: int | None, degree: float | None, rng: Generator
) -> Graph | Network:
    if isinstance(graph, str) and graph in SHAPES:
        nodes = 20 if nodes is None else whole("nodes", nodes, 1)
        degree = min(2, nodes - 1) if degree is None else number("degree", degree, nodes - 1)
        return random_graph(graph, nodes, degree, rng)
    if nodes is not None or degree is not None:
        raise DataError("nodes and degree apply only to the graphs 'random' and 'scale-free'")
    if not isinstance(graph, str | PathLike):
        return as_graph(graph)
    path = NETWORKS.get(str(graph)) or Path(graph).expanduser()
    if not path.suffix and not path.exists():
        known = [*SHAPES, *NETWORKS]
        raise DataError(
            f"there is no graph {with_suggestion(str(graph), known)}; choose from {', '.join(known)}"
        )
    return parse_file(path, _checked_network) if format_of(path) == "bif" else Graph.read(path)


def _checked_network(text: str) -> Network:
    network = parse_network(text)
    Graph.from_lists(network.graph)
    return network


def _families(dag: Graph) -> Iterator[tuple[int, list[int]]]:
    """Each node with its parents, parents first."""
    parents: list[list[int]] = [[] for _ in dag.nodes]
    for parent, child in dag.numbered()[0].tolist():
        parents[child].append(parent)
    return ((node, parents[node]) for node in dag.native.topological_order())


def _draw_numbers(dag: Graph, model: str, rows: int, rng: Generator) -> "pd.DataFrame":
    equation = (RAW | STANDARDISED)[model]
    columns = np.empty((len(dag.nodes), rows))
    try:
        with np.errstate(over="raise"):
            for node, parents in _families(dag):
                columns[node] = equation([columns[parent] for parent in parents], rows, rng)
            if model in STANDARDISED:
                for column in columns:
                    column[:] = equations.standardised(column)
    except FloatingPointError:
        raise DataError(f"the graph is so dense that the values of the model {model!r} overflow") from None
    return _frame(columns.T, dag)


def _draw_mixed(dag: Graph, share: float, rows: int, rng: Generator) -> "pd.DataFrame":
    """`share` of the variables are categories."""
    import pandas as pd

    is_category = rng.permutation(len(dag.nodes)) < round(share * len(dag.nodes))
    columns: dict[int, Column] = {}
    for node, parents in _families(dag):
        draw = equations.random_category if is_category[node] else equations.mixed_number
        columns[node] = draw([columns[parent] for parent in parents], rows, rng)
    kinds = {levels: pd.CategoricalDtype(list("abcd"[:levels])) for levels in (2, 3, 4)}
    typed = {
        node: pd.Categorical.from_codes(column.codes, dtype=kinds[column.levels])
        if isinstance(column, Category)
        else column
        for node, column in sorted(columns.items())
    }
    return _frame(typed, dag)


def _frame(columns: Any, graph: Graph) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(columns, copy=False)
    frame.columns = pd.Index(graph.nodes, tupleize_cols=False)
    return frame
