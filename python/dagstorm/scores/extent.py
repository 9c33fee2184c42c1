"""How much of a table the additive and mixed scores take in: its rows, and the width of its curves."""

from dataclasses import dataclass

import numpy as np

from dagstorm.data import Table
from dagstorm.native import core

NARROWEST_CURVE = 4
# Wide tables get plainer curves, so that the Gram matrix stays near 1 GB for as long as it can.
_COMFORTABLE_COLUMNS = 11_000
# The core pools the levels beyond these.
_MOST_LEVELS = 128

_SAMPLED_CELLS = 400_000
_FEWEST_SAMPLED, _MOST_SAMPLED = 10_000, 100_000
# What a sample should keep of a rare outcome, or of the experiments on one column.
_RARE_ROWS = 200

# Of the time that is left, what building the score may take.
_BUILDING_SHARE = 0.4
_FEWEST_ROWS = 500
# Generous seconds on one core for a cell of the blocks, a product of two, and an entry of the Gram matrix.
_PER_CELL, _PER_PRODUCT, _PER_ENTRY = 1e-8, 4e-11, 2e-8
# A family with categories passes over the rows. One step of the search and a family for each column must fit
# in a tenth of the time: then the deadline holds, and the search gets far enough to be of use.
_PER_FAMILY_ROW = 4e-8
_FAMILIES_PER_STEP = 60


@dataclass(frozen=True)
class Extent:
    rows: int
    width: int
    """The most columns of one curve."""

    @classmethod
    def of(cls, table: Table, rows: int) -> "Extent":
        affordable = max(NARROWEST_CURVE, _COMFORTABLE_COLUMNS // max(1, len(table.slots)))
        return cls(rows, min(core.curve_width(rows), affordable))

    def within(self, table: Table, budget: core.Budget) -> "Extent":
        """Cut down until the time limit can pay for it: first the rows, then the curves."""
        extent = self
        while extent.rows >= 2 * _FEWEST_ROWS and not (
            extent._builds_in_time(table, budget) and extent._stops_in_time(table, budget)
        ):
            extent = Extent.of(table, extent.rows // 2)
        while extent.width > 2 and not extent._builds_in_time(table, budget):
            extent = Extent(extent.rows, extent.width - 1)
        return extent

    def sample(self, table: Table) -> Table:
        """The same rows whatever the seed, so that a graph has one score."""
        if self.rows == table.rows:
            return table
        return table.take(core.spread_rows(table.rows, self.rows))

    def _builds_in_time(self, table: Table, budget: core.Budget) -> bool:
        columns = self.width * len(table.slots) + sum(min(levels, _MOST_LEVELS) for levels in table.levels)
        products = self.rows * columns * (_PER_CELL + columns * _PER_PRODUCT) / budget.threads
        return products + _PER_ENTRY * columns**2 <= max(_BUILDING_SHARE * budget.remaining, 0.02)

    def _stops_in_time(self, table: Table, budget: core.Budget) -> bool:
        overrun = _PER_FAMILY_ROW * self.rows * (_FAMILIES_PER_STEP + table.variables)
        return not table.levels or overrun <= 0.1 * budget.remaining + 0.02


def ample_rows(table: Table) -> int:
    """As many rows of a mixed table as a search can afford to pass over for every family."""
    rows = min(_MOST_SAMPLED, max(_FEWEST_SAMPLED, _SAMPLED_CELLS // table.variables))
    if table.rows <= rows:
        return table.rows
    codes = table.codes[:: max(1, table.rows // (2 * _MOST_SAMPLED))]
    shares = [1 - np.bincount(column).max() / len(column) for column in codes.T]
    if table.targets is not None:
        shares.extend(np.bincount(table.targets + 1)[1:] / table.rows)
    rarest = min((share for share in shares if share > 0), default=1)
    return min(table.rows, _MOST_SAMPLED, max(rows, int(_RARE_ROWS / rarest)))
