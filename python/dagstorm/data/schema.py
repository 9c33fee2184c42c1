"""What the variables are: their names, kinds and level labels."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagstorm.errors import DataError
from dagstorm.names import list_unknown, with_suggestion
from dagstorm.native import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"


class Variable(NamedTuple):
    column: int
    """A place in the schema's names."""
    lag: int
    kind: Kind
    levels: tuple[Hashable, ...]
    """The label of each code. Empty if the values stand for themselves."""


class Labels(NamedTuple):
    """Kept as found, since listing the levels of every column takes longer than a small search."""

    found: Any
    order: Sequence[int]
    """For each code, its label's place in `found`."""


@dataclass(frozen=True)
class Schema:
    """The columns that enter the search are its *variables*: numbers first, then categories.

    Within each kind their order comes from their values, not from their place, name or units. Later steps
    see only variable numbers, so none of them can depend on the order of the columns.
    """

    names: tuple[Hashable, ...]
    """Every node of the graph, in the user's order."""
    columns: list[int]
    """Each variable's place in `names`."""
    numbers: int
    """How many of the variables are numbers."""
    labels: dict[int, Labels] = field(default_factory=dict)
    """By place in `names`."""

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        def describe(variable: int, column: int) -> Variable:
            found, order = self.labels.get(column, ([], ()))
            listed = found if isinstance(found, list) else found.tolist()
            kind = Kind.NUMBER if variable < self.numbers else Kind.CATEGORY
            return Variable(column, 0, kind, tuple(listed[place] for place in order))

        return tuple(describe(variable, column) for variable, column in enumerate(self.columns))

    def name(self, variable: int) -> Hashable:
        return self.names[self.columns[variable]]

    def variable(self, name: Hashable) -> int:
        if name not in self.names:
            raise DataError(f"there is no column {with_suggestion(name, self.names)}")
        if (place := self.names.index(name)) not in self.columns:
            raise DataError(
                f"column {name!r} was set aside, as a constant, an identifier, a copy or a total: "
                "use keep=, or exclude= those others"
            )
        return self.columns.index(place)

    def origin(self, variable: int) -> float:
        """The number that code 0 of a flag stands for. 0 for any other variable."""
        return self._flags.get(variable, (0.0, 1.0))[0]

    def step(self, variable: int) -> float:
        """How far a flag rises from code 0 to code 1. 1 for any other variable."""
        first, second = self._flags.get(variable, (0.0, 1.0))
        return second - first

    @cached_property
    def _flags(self) -> dict[int, tuple[float, float]]:
        """Of two texts, the later in the alphabet counts as 1, as "yes", "true" and "treated" should."""
        flags = {}
        for variable in range(self.numbers, len(self.columns)):
            found, order = self.labels[self.columns[variable]]
            if len(order) == 2:
                first, second = (found[place] for place in order)
                if not (isinstance(first, Real) and isinstance(second, Real)):
                    first = (str(first).casefold(), str(first)) > (str(second).casefold(), str(second))
                    second = not first
                flags[variable] = float(first), float(second)
        return flags

    def select(self, variables: list[int]) -> "Schema":
        columns = [self.columns[variable] for variable in variables]
        return replace(self, columns=columns, numbers=sum(variable < self.numbers for variable in variables))

    def to_columns(self, arrows: Indices) -> Indices:
        return np.array(self.columns, np.int64)[arrows]

    def to_variables(self, arrows: Indices) -> tuple[Indices, Indices]:
        """The arrows that join two searched columns, as variable numbers, and their places in `arrows`."""
        variables = np.full(len(self.names), -1)
        variables[self.columns] = np.arange(len(self.columns))
        places = np.flatnonzero((variables[arrows] >= 0).all(axis=1))
        return variables[arrows[places]], places

    def encode(self, frame: "pd.DataFrame") -> Floats:
        """New rows by variables, with each level as its code and NaN for a missing cell."""
        import pandas as pd

        if absent := [self.names[column] for column in self.columns if self.names[column] not in frame]:
            raise DataError(f"the rows lack columns: {list_unknown(absent, frame.columns.tolist())}")
        encoded = np.empty((len(frame), len(self.columns)), order="F")
        for out, variable in zip(encoded.T, self.variables, strict=True):
            cells = frame[self.names[variable.column]]
            if variable.levels:
                codes = {level: code for code, level in enumerate(variable.levels)}
                values = cells.astype(object).map(codes.get)
            else:
                values = pd.to_numeric(cells, errors="coerce")
            out[:] = values.to_numpy(np.float64, na_value=np.nan)
            if len(unread := np.flatnonzero(~np.isfinite(out) & cells.notna().to_numpy())):
                expected = "one of its levels" if variable.levels else "a finite number"
                raise DataError(
                    f"column {cells.name!r} has {cells.iloc[unread[0]]!r} in row {unread[0] + 1}, "
                    f"which is not {expected}"
                )
        return encoded

    def decode(self, encoded: Floats | list[NDArray[Any]]) -> "pd.DataFrame":
        """The reverse of `encode`, of a matrix or a list of its columns. They come in the user's order."""
        import pandas as pd

        columns: dict[int, Any] = {}
        listed = encoded if isinstance(encoded, list) else encoded.T
        for variable, values in zip(self.variables, listed, strict=True):
            columns[variable.column] = values
            if variable.levels:
                codes = (
                    np.nan_to_num(values, nan=-1).round().astype(np.int64)
                    if values.dtype.kind == "f"
                    else values
                )
                levels = pd.Index(list(variable.levels), tupleize_cols=False)
                columns[variable.column] = pd.Categorical.from_codes(
                    codes, levels, variable.kind is Kind.NUMBER
                )
        frame = pd.DataFrame(dict(sorted(columns.items())), copy=False)
        return frame.set_axis(
            pd.Index([self.names[place] for place in sorted(columns)], tupleize_cols=False), axis=1
        )
