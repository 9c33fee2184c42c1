"""A bounded share of a table's rows, so that the cost of an edge does not grow with the table."""

import math
from collections.abc import Sequence

import numpy as np

from dagstorm.data import Table
from dagstorm.native import Floats, Indices
from dagstorm.orientation.columns import Categories, Column, Numbers

FEWEST_ROWS = 30
CACHED_CELLS = 400_000
GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def spread_rows(rows: int, most: int) -> slice | Indices:
    """All rows, or one from each of `most` stretches, at offsets that no period in the data can follow."""
    if rows <= most:
        return slice(None)
    starts = np.arange(most + 1) * rows // most
    offsets = np.arange(most) * GOLDEN_RATIO % 1 * np.diff(starts)
    return np.asarray(starts[:-1] + offsets, np.int64)


class Sample:
    def __init__(self, table: Table, most_rows: int) -> None:
        self._table = table
        self.rows = min(table.rows, most_rows)
        self._chosen = spread_rows(table.rows, most_rows)
        self._cache: dict[int, Column] = {}

    def columns(self, variables: Sequence[int]) -> list[Column] | None:
        """These variables on the rows where all were measured, or None if those rows are too few."""
        measured = self._measured(variables)
        if (self.rows if measured is None else len(measured)) < FEWEST_ROWS:
            return None
        if measured is not None:
            return [self._prepare(variable, measured) for variable in variables]
        if len(self._cache) * self.rows > CACHED_CELLS:
            self._cache.clear()
        for variable in variables:
            if variable not in self._cache:
                self._cache[variable] = self._prepare(variable, self._chosen)
        return [self._cache[variable] for variable in variables]

    def residuals(self, children: Sequence[int], parents: Sequence[int]) -> Floats | None:
        """A row for what a linear regression leaves of each number, with nothing prepared or kept."""
        variables = [*children, *parents]
        measured = self._measured(variables)
        rows = self._chosen if measured is None else measured
        block: Floats = np.array([self._table.column(variable)[rows] for variable in variables])
        if block.shape[1] < FEWEST_ROWS:
            return None
        block -= block.sum(1, keepdims=True) / block.shape[1]
        block /= np.maximum(np.abs(block).max(1, keepdims=True), 1e-300)
        split = len(children)
        if parents:
            products = block[split:] @ block.T
            products.ravel()[split :: len(variables) + 1] += 1e-10
            block[:split] -= np.linalg.solve(products[:, split:], products[:, :split]).T @ block[split:]
        return block[:split]

    def _measured(self, variables: Sequence[int]) -> Indices | None:
        """The rows where none was filled in or set by experiment, which replaces its noise. None if all."""
        filled, targets = self._table.imputed, self._table.targets
        if filled is None and targets is None:
            return None
        gaps = np.zeros(self.rows, bool)
        for variable in variables:
            if filled is not None:
                gaps |= filled[self._chosen, variable]
            if targets is not None:
                gaps |= targets[self._chosen] == variable
        if not gaps.any():
            return None
        return np.flatnonzero(~gaps) if isinstance(self._chosen, slice) else self._chosen[~gaps]

    def _prepare(self, variable: int, rows: slice | Indices) -> Column:
        values = self._table.column(variable)[rows]
        if self._table.is_category(variable):
            return Categories(values.astype(np.int64))
        return Numbers(values.astype(np.float64))
