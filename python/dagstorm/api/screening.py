"""SPPC on its own."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from dagstorm.graph import Graph
from dagstorm.native import Indices
from dagstorm.options import Options
from dagstorm.pipeline import load
from dagstorm.scores import Penalties, ScoreKind, build_score
from dagstorm.search.screening import SearchSpaces, check_threshold, screen


def sppc(
    data: Any,
    *,
    threshold: float = 0.01,
    score: str | ScoreKind = "auto",
    categorical: Iterable[Hashable] | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> SearchSpaces:
    """Screens the pairs of columns by Bayes factors, as MCFHH does before it searches.

    Args:
        data: Any table that `discover` takes.
        threshold: Two columns depend on each other if the Bayes factor for independence is below this.
        score: The model of the tests: partial correlations under a linear score, else the score's own gains.
        categorical: The columns that hold categories; None infers them.
        time_limit: Seconds, for the whole call.
        threads: None uses every available core.
    """
    options = Options(score=score, categorical=categorical, time_limit=time_limit, threads=threads)
    threshold, budget = check_threshold(threshold), options.budget()
    table = load(data, options, budget)
    if table.variables == 0:
        return SearchSpaces(Graph(table.names), Graph(table.names), (), True, table.notes)
    # Charging each edge the threshold makes the score offer just the nodes that pass it.
    per_edge = -math.log(threshold)
    spaces = screen(
        table, build_score(score, table, Penalties(1.0, per_edge), budget), per_edge, threshold, budget
    )
    names = [table.names[place] for place in table.schema.columns]
    joined = [(table.names[a], table.names[b]) for a, b in table.joined]

    def undirected(pairs: Indices) -> Graph:
        return Graph(table.names, undirected=[(names[a], names[b]) for a, b in pairs.tolist()] + joined)

    places = np.array(table.schema.columns)[np.array(spaces.colliders, int).reshape(-1, 3)].tolist()
    triples = sorted((min(a, b), effect, max(a, b)) for a, effect, b in places)
    return SearchSpaces(
        undirected(spaces.global_pairs),
        undirected(spaces.local_pairs),
        tuple((table.names[a], table.names[effect], table.names[b]) for a, effect, b in triples),
        spaces.finished,
        table.notes,
    )
