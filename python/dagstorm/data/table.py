"""A table once it has been read and checked: what scores and orientation work on."""

import copyreg
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dagstorm.data.rows import Rows
from dagstorm.data.schema import Schema
from dagstorm.errors import DataError
from dagstorm.native import Floats, Indices, core


@dataclass(frozen=True)
class Note:
    """Something that was set aside or reinterpreted."""

    kind: str
    columns: tuple[Hashable, ...]
    message: str


@dataclass(frozen=True, kw_only=True)
class Summary:
    """All that a covariance matrix tells."""

    schema: Schema
    rows: int
    moments: core.Moments
    """Of the numeric variables."""
    joined: tuple[tuple[int, int], ...] = ()
    """Pairs of places in `names`: a column, and one kept out of the search because it helps determine it."""
    notes: tuple[Note, ...] = ()

    @property
    def names(self) -> tuple[Hashable, ...]:
        return self.schema.names

    @property
    def variables(self) -> int:
        return len(self.schema.columns)

    @property
    def intervened(self) -> list[int]:
        """The variables that an experiment set in some row."""
        return []

    @property
    def moments_suffice(self) -> bool:
        """Whether the moments tell a linear model all that the rows would."""
        return True


@dataclass(frozen=True, kw_only=True)
class Table(Summary, Rows):
    """The summary, with the rows behind it."""

    @property
    def intervened(self) -> list[int]:
        return [] if self.targets is None else np.flatnonzero(np.bincount(self.targets + 1)[1:]).tolist()

    @property
    def moments_suffice(self) -> bool:
        return not self.levels and self.targets is None

    def take(self, rows: Indices, variables: list[int] | None = None) -> "Table":
        """As `subset`, with the moments of those rows."""
        cells, budget = self.subset(rows, variables), core.Budget(threads=1)
        statistics = core.ColumnStatistics(cells.values, budget)
        moments, fields = statistics.moments(cells.slots, budget), vars(replace(cells, statistics=statistics))
        schema = self.schema if variables is None else self.schema.select(variables)
        return Table(schema=schema, rows=len(rows), moments=moments, joined=self.joined, **fields)


def require_rows(table: Summary, purpose: str, advice: str = "pass the rows") -> Table:
    if not isinstance(table, Table):
        raise DataError(
            f"{purpose} needs the rows of a table, and only their covariance is at hand: {advice}"
        )
    return table


def _parts(moments: core.Moments) -> tuple[Any, ...]:
    return moments.rows, moments.means.tolist(), moments.deviations.tolist(), np.array(moments.correlation)


def _moments_from_parts(
    rows: float, means: list[float], deviations: list[float], correlation: Floats
) -> core.Moments:
    return core.moments_from_parts(rows, means, deviations, correlation)


copyreg.pickle(core.Moments, lambda moments: (_moments_from_parts, _parts(moments)))
