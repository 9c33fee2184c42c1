"""The cells of a table's variables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagstorm.native import Codes, Floats, Indices, core


@dataclass(frozen=True, kw_only=True)
class Rows:
    values: Floats
    """A contiguous matrix that holds the numbers, often the user's own."""
    slots: list[int]
    """Each numeric variable's column in `values`."""
    codes: Codes
    """Rows by categorical variables, in Fortran order. Levels are numbered as they first appear."""
    levels: list[int]
    """How many levels each categorical variable has."""
    targets: Indices | None = None
    """For each row, the variable that an experiment set, or -1."""
    imputed: NDArray[np.bool_] | None = None
    """Rows by variables: the cells that were missing, and now hold draws from a model, if any."""
    statistics: core.ColumnStatistics | None = None
    """Of `values`, if they are at hand."""

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def native(self) -> core.Dataset:
        imputed = np.empty(0, bool) if self.imputed is None else self.imputed.ravel("F")
        targets = np.empty(0, np.int64) if self.targets is None else self.targets
        return core.Dataset(
            self.values, self.slots, self.codes.ravel("F"), self.levels, imputed, targets, self.statistics
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("native", "statistics")}

    def is_category(self, variable: int) -> bool:
        return variable >= len(self.slots)

    def column(self, variable: int) -> Floats | Codes:
        if self.is_category(variable):
            return self.codes[:, variable - len(self.slots)]
        return self.values[:, self.slots[variable]]

    def subset(self, rows: Indices, variables: list[int] | None = None) -> "Rows":
        """A copy of these rows of all variables, or of some in ascending order. Levels keep their numbers."""
        count = len(self.slots) + len(self.levels)
        variables = list(range(count)) if variables is None else variables
        numbers = np.array([self.slots[v] for v in variables if not self.is_category(v)], np.int64)
        categories = np.array(variables[len(numbers) :], np.int64) - len(self.slots)
        imputed = None if self.imputed is None else np.asfortranarray(self.imputed[rows][:, variables])
        targets = None
        if self.targets is not None:
            renumbered = np.full(count + 1, -1)
            renumbered[variables] = np.arange(len(variables))
            targets = renumbered[self.targets[rows]]
        values = self.values.T[numbers].T if len(rows) == len(self) and (np.diff(rows) > 0).all() else None
        return Rows(
            values=self.values.T[np.ix_(numbers, rows)].T if values is None else values,
            slots=list(range(len(numbers))),
            codes=self.codes.T[categories].take(rows, axis=1).T,
            levels=[self.levels[category] for category in categories],
            targets=targets,
            imputed=imputed if imputed is not None and imputed.any() else None,
        )
