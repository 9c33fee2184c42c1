"""Orientation on its own: of anyone's graph, and of two columns."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from dagstorm.data import require_rows
from dagstorm.data.draft import FEW_VALUES
from dagstorm.errors import DataError
from dagstorm.graph import Graph, as_graph
from dagstorm.native import Indices
from dagstorm.options import Options
from dagstorm.orientation.columns import Categories, Column, Numbers
from dagstorm.orientation.judge import MOST_ROWS, Judge
from dagstorm.orientation.pairs import Inquiry, weigh
from dagstorm.orientation.sample import FEWEST_ROWS, spread_rows
from dagstorm.orientation.skeleton import direct_lines
from dagstorm.orientation.sketch import Arrow
from dagstorm.orientation.threads import single_threaded_blas
from dagstorm.pipeline import load
from dagstorm.scores import Penalties, build_score


def orient(
    data: Any,
    graph: Any,
    *,
    categorical: Iterable[Hashable] | None = None,
    time_limit: float | None = None,
) -> Graph:
    """Directs the undirected edges of a graph where the noise in the data shows the direction.

    The graph's own arrows are kept, no edge is added or removed, and no cycle is made.

    Args:
        data: A table, as for `discover`.
        graph: A `Graph`, a result, a networkx graph or the path of a graph file, on the table's columns.
        categorical: The columns that hold categories; None infers them.
        time_limit: Seconds. Edges that were not reached stay undirected.

    Raises:
        DataError: The table cannot be used, or the graph names a column that it lacks.
    """
    options = Options(sparsity=0, categorical=categorical, time_limit=time_limit)
    budget = options.budget()
    table = require_rows(load(data, options, budget), "orientation")
    given = as_graph(graph).over(table.names)
    if not given.undirected or table.variables < 2:
        return given

    # Columns that were set aside are numbered after the variables, as their arrows can close a cycle too.
    places = table.schema.columns + sorted(set(range(len(table.names))) - set(table.schema.columns))
    node_at = np.argsort(places)
    arrows, lines = (node_at[part] for part in given.numbered())
    lines.sort()
    score = build_score("auto", table, Penalties(1.0, 0.0), budget).native
    judge = Judge(table, len(lines), budget)
    with single_threaded_blas():
        decided = direct_lines(len(places), _listed(arrows), _listed(lines), judge, score, table.variables)
    named = [(table.names[places[parent]], table.names[places[child]]) for parent, child in decided]
    taken = set(map(frozenset, named))
    undirected = [line for line in given.undirected if frozenset(line) not in taken]
    return Graph(table.names, [*given.directed, *named], undirected)


def direction(x: Any, y: Any) -> float:
    """The evidence that x causes y rather than y causes x, as a log likelihood ratio.

    It is positive for x -> y and negative for y -> x; within 4 of zero, the data cannot tell. It takes for
    granted that one of the two causes the other. Rows where either is missing are left out.

    Args:
        x: A sequence of numbers or of categories.
        y: As many values, matched to those of `x` by position.

    Raises:
        DataError: The two are not columns of one length, or one is constant or infinite.
    """
    import pandas as pd

    for name, values in (("x", x), ("y", y)):
        if np.ndim(values) != 1:
            raise DataError(f"{name} must be one column of values, but has {np.ndim(values)} dimensions")
    if len(x) != len(y):
        raise DataError(f"x has {len(x)} values and y has {len(y)}")
    frame = pd.DataFrame({"x": pd.Series(x).array, "y": pd.Series(y).array}).infer_objects().dropna()
    if len(frame) < FEWEST_ROWS:
        raise DataError(f"x and y have {len(frame)} complete rows, where at least {FEWEST_ROWS} are needed")
    frame = frame.iloc[spread_rows(len(frame), MOST_ROWS)]
    counts = frame.nunique()
    first, second = (_column(frame[name], name, counts[name], counts.max() <= FEW_VALUES) for name in "xy")
    with single_threaded_blas():
        return weigh(first, second, [], Inquiry()).evidence + 0.0


def _column(series: Any, name: str, levels: int, are_codes: bool) -> Column:
    """Unlike a table's types, these do not ask whether numbers are whole, which depends on their units."""
    if levels < 2:
        raise DataError(f"{name} is constant")
    if series.dtype.kind in "fiu":
        values = series.to_numpy(np.float64)
        if np.isinf(values).any():
            raise DataError(f"{name} is infinite at position {series.index[np.isinf(values).argmax()]}")
        if levels > 2 and not are_codes:
            return Numbers(values)
    elif series.dtype.kind in "mMc":
        raise DataError(f"{name} must hold numbers or categories, not {series.dtype}")
    return Categories(series.factorize()[0])


def _listed(pairs: Indices) -> list[Arrow]:
    return sorted(map(tuple, pairs.tolist()))
