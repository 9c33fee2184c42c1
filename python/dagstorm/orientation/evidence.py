"""What the core finds in the rows. `rust/core/orientation` says what each field means."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from dagstorm.data import Summary, Table
from dagstorm.native import Floats, Indices, core
from dagstorm.scores import Scoring

USUAL_ROWS = 2048
"""Enough to show the shape of any noise that would direct an edge at a glance."""
MOST_ROWS = 32_768
"""For a single pair, and for whole parent sets, whose tables have many cells to fill."""


class NoiseModel(IntEnum):
    NONE = 0
    ADDITIVE = 1
    SCALED = 2
    MIXED = 3
    DISCRETE = 4


@dataclass(frozen=True)
class Evidence:
    arrows: Indices
    """The DAG as the noise has turned it. Evidence on a direction is positive for these."""
    edges: dict[str, Floats]
    nodes: dict[str, Floats]
    correlation: Floats | None
    """Between normal scores, or in a wide table between the numbers as they are."""
    rows: int
    price: float
    """Of an edge in the search."""
    gaps: Floats
    """The share of each variable's cells that were imputed."""
    is_known: NDArray[np.bool_]
    """Whether knowledge directs each edge."""
    is_tested: NDArray[np.bool_]
    """Whether the score itself tells its two directions apart, as by an experiment on either end."""


def gather(
    arrows: Indices,
    table: Summary,
    scoring: Scoring,
    knowledge: core.Knowledge,
    budget: core.Budget,
    *,
    by_neighbourhoods: bool = False,
    most_rows: int = USUAL_ROWS,
) -> Evidence:
    rows = table if isinstance(table, Table) else None
    most_rows = MOST_ROWS if by_neighbourhoods else most_rows
    dataset = None if rows is None else rows.native
    turned, edges, nodes, ranks = core.gather_evidence(
        arrows, dataset, scoring.native, knowledge, most_rows, by_neighbourhoods, budget
    )
    if ranks is None and table.schema.numbers == table.variables:
        ranks = table.moments
    is_tested = np.full(table.variables, scoring.directs_all)
    is_tested[table.intervened] = True
    return Evidence(
        turned,
        edges,
        nodes,
        None if ranks is None else ranks.correlation,
        table.rows,
        scoring.native.edge_price,
        np.zeros(table.variables) if rows is None or rows.imputed is None else rows.imputed.mean(axis=0),
        np.array(knowledge.directs(turned), bool),
        is_tested[turned[:, 0]] | is_tested[turned[:, 1]],
    )
