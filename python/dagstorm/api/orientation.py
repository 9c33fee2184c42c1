"""Orientation on its own: of anyone's graph, and of two columns."""

from collections.abc import Hashable, Iterable
from itertools import product
from typing import Any

import numpy as np

from dagstorm import pipeline
from dagstorm.data import Table, require_rows
from dagstorm.errors import DataError
from dagstorm.graph import Graph, as_graph
from dagstorm.graph.pattern import Pattern
from dagstorm.native import Indices, core
from dagstorm.options import CERTAINTY, Options
from dagstorm.orientation import cues, gather
from dagstorm.orientation.evidence import MOST_ROWS
from dagstorm.scores import Scoring
from dagstorm.search import Problem, find_method

FEWEST_ROWS = 30

Arrow = tuple[int, int]


def orient(
    data: Any,
    graph: Any,
    *,
    categorical: Iterable[Hashable] | None = None,
    certainty: float = CERTAINTY,
    time_limit: float | None = None,
) -> Graph:
    """Directs the undirected edges of a graph where the data show the direction.

    The graph's own arrows are kept, no edge is added or removed, and no cycle is made.

    Args:
        data: A table, as for `discover`.
        graph: A `Graph`, a result, a networkx graph or the path of a graph file, on the table's columns.
        categorical: The columns that hold categories; None infers them.
        certainty: The probability at which an arrow is drawn.
        time_limit: Seconds. Edges that were not reached stay undirected.

    Raises:
        DataError: The table cannot be used, or the graph names a column that it lacks.
    """
    options = Options(categorical=categorical, certainty=certainty, time_limit=time_limit)
    budget = options.budget()
    table = require_rows(pipeline.load(data, options, budget), "orientation")
    given = as_graph(graph).over(table.names)
    all_arrows, all_lines = given.numbered()
    lines = sorted((min(line), max(line)) for line in table.schema.to_variables(all_lines)[0].tolist())
    if not lines or not (scoring := pipeline.prepare_score(table, options, budget)):
        return given

    required = _among_variables(all_arrows, table)
    knowledge = core.Knowledge(table.variables, required).within(required + lines)
    arrows = _first_dag(required + lines, table, scoring, knowledge, budget)
    if budget.remaining == 0:
        return given
    pattern, chances = pipeline.orient(arrows, table, scoring, knowledge, options.certainty, budget, True)
    # The edges are the caller's word, so only their directions are in doubt.
    is_drawn = chances[:, 0] >= options.certainty * chances[:, :2].sum(axis=1)
    drawn = table.schema.to_columns(pattern.arrows[is_drawn]).tolist()
    open_lines = {frozenset(line): line for line in given.undirected}
    named = [(table.names[parent], table.names[child]) for parent, child in drawn]
    decided = [arrow for arrow in named if open_lines.pop(frozenset(arrow), None)]
    return Graph(table.names, [*given.directed, *decided], open_lines.values())


def _among_variables(arrows: Indices, table: Table) -> list[Arrow]:
    """A path through a column that was set aside becomes an arrow, so that no cycle can pass through it."""
    kept = {(parent, child) for parent, child in arrows.tolist()}
    for aside in {end for arrow in kept for end in arrow}.difference(table.schema.columns):
        parents = [parent for parent, child in kept if child == aside]
        kept.update(product(parents, [child for parent, child in kept if parent == aside]))
    numbered = table.schema.to_variables(np.array(list(kept), np.int64).reshape(-1, 2))[0]
    return sorted((parent, child) for parent, child in numbered.tolist())


def _first_dag(
    edges: list[Arrow], table: Table, scoring: Scoring, knowledge: core.Knowledge, budget: core.Budget
) -> Indices:
    """Every edge, directed as in the best DAG that the search finds among them."""
    problem = Problem(table, scoring, knowledge, 1.0, budget.share(pipeline.SEARCH_SHARE))
    found = Pattern.of(find_method("storm").search(problem).arrows, True)
    rank = np.argsort(core.Pdag(table.variables, found).topological_order()).tolist()
    return np.array(sorted({tuple(sorted(edge, key=rank.__getitem__)) for edge in edges}), np.int64)


def direction(x: Any, y: Any) -> float:
    """The evidence of the noise that x causes y rather than y causes x, as a log likelihood ratio.

    It is positive for x -> y and negative for y -> x; within 4 of zero, the data cannot tell. It takes for
    granted that one of the two causes the other. Rows where either is missing are left out.

    Args:
        x: A sequence of numbers or of categories.
        y: As many values, matched to those of `x` by position.

    Raises:
        DataError: The two are not columns of one length, or one is constant or infinite.
    """
    options = Options(keep=["x", "y"])
    budget = options.budget()
    table = pipeline.load(_complete_rows(x, y), options, budget)
    if table.variables < 2 or not (scoring := pipeline.prepare_score(table, options, budget)):
        return 0.0
    # The variables are in an order of their own, which swapping the two does not change.
    evidence = gather(np.array([[0, 1]]), table, scoring, core.Knowledge(2), budget, most_rows=MOST_ROWS)
    is_forward = table.schema.name(evidence.arrows[0, 0]) == "x"
    return float(cues.noise_evidence(evidence)[0]) * (1 if is_forward else -1) + 0.0


def _complete_rows(x: Any, y: Any) -> Any:
    import pandas as pd

    for name, values in (("x", x), ("y", y)):
        if np.ndim(values) != 1:
            raise DataError(f"{name} must be one column of values, but has {np.ndim(values)} dimensions")
    if len(x) != len(y):
        raise DataError(f"x has {len(x)} values and y has {len(y)}")
    frame = pd.DataFrame({"x": pd.Series(x).array, "y": pd.Series(y).array}).infer_objects().dropna()
    if len(frame) < FEWEST_ROWS:
        raise DataError(f"x and y have {len(frame)} complete rows, where at least {FEWEST_ROWS} are needed")
    for name in "xy":
        values = frame[name]
        if values.dtype.kind in "mMc":
            raise DataError(f"{name} must hold numbers or categories, not {values.dtype}")
        if values.dtype.kind == "f" and np.isinf(values).any():
            raise DataError(f"{name} is infinite at position {np.isinf(values).idxmax()}")
        if (values == values.iloc[0]).all():
            raise DataError(f"{name} is constant")
    return frame
