"""How one variable comes from its parents. A family is the parents' columns, then the child's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dagstorm.data import Rows
from dagstorm.native import Floats, core

Column = NDArray[Any]


def as_dataset(matrix: Floats) -> core.Dataset:
    """A mechanism reads the codes of categories as it reads numbers."""
    codes = np.empty((len(matrix), 0), np.int16)
    slots = list(range(matrix.shape[1]))
    return Rows(values=np.asfortranarray(matrix), slots=slots, codes=codes, levels=[]).native


def side_by_side(columns: Sequence[Column], rows: int) -> Floats:
    return np.array(columns, np.float64).reshape(len(columns), rows).T


@dataclass(frozen=True)
class Fitted:
    """A law that the core fitted to rows."""

    parents: list[int]
    law: dict[str, Any]

    @cached_property
    def native(self) -> core.Mechanism:
        return core.Mechanism(self.law, len(self.parents))

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitted, (self.parents, self.law)

    @property
    def values(self) -> list[float] | None:
        """Those of a discrete child."""
        return self.law.get("values")

    @property
    def is_table(self) -> bool:
        return "probabilities" in self.law

    @property
    def is_straight(self) -> bool:
        slopes = (self.native.slope(parent)[0] for parent in range(len(self.parents)))
        return bool(np.isfinite([self.native.noise, *slopes]).all())

    def draw(self, parents: Sequence[Column], rows: int, rng: Generator) -> Column:
        family = side_by_side([*parents, np.zeros(rows)], rows)
        return self.within_range(self.native.sample(as_dataset(family), int(rng.integers(2**63))))

    def within_range(self, values: Floats) -> Floats:
        """A robust scale is exponential far out, where a straight term would make the child explode."""
        return values.clip(*self.law["range"]) if "range" in self.law else values

    def log_density(self, family: Floats) -> Floats:
        return self.native.log_density(as_dataset(family))

    def probabilities(self, family: Floats) -> Floats:
        """Rows by the values of a discrete child."""
        return self.native.predict(as_dataset(family)).T


@dataclass(frozen=True, eq=False)
class Tabled:
    """A whole table of probabilities, as a network's file gives it."""

    parents: list[int]
    table: Floats
    """With an axis for each parent, then one for the child."""
    is_table = True
    is_straight = False

    @property
    def values(self) -> list[float]:
        return [float(code) for code in range(self.table.shape[-1])]

    @property
    def law(self) -> dict[str, Any]:
        *sizes, levels = self.table.shape
        return {
            "values": self.values,
            "given": [list(codes) for codes in np.ndindex(*sizes)],
            "probabilities": self.table.reshape(-1, levels).tolist(),
            "otherwise": [1 / levels] * levels,
        }

    def draw(self, parents: Sequence[Column], rows: int, rng: Generator) -> Column:
        line, draws = self._lines(parents, rows), rng.random(rows)
        codes = np.zeros(rows, np.min_scalar_type(-self.table.shape[-1]))
        for bounds in self.table.reshape(-1, self.table.shape[-1]).cumsum(1).T[:-1]:
            codes += draws >= bounds.take(line)
        return codes

    def log_density(self, family: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            logs: Floats = np.log(self.table[tuple(family.T.astype(np.int64))])
        return logs

    def probabilities(self, family: Floats) -> Floats:
        lines = self._lines(list(family.T[:-1]), len(family))
        return self.table.reshape(-1, self.table.shape[-1]).take(lines, axis=0)

    def _lines(self, parents: Sequence[Column], rows: int) -> Column:
        line = np.zeros(rows, np.int64)
        for parent, levels in zip(parents, self.table.shape, strict=False):
            line *= levels
            np.add(line, parent, out=line, casting="unsafe")
        return line


Mechanism = Fitted | Tabled


def fit_mechanisms(forms: core.Forms, data: Rows | core.Moments, budget: core.Budget) -> list[Mechanism]:
    if isinstance(data, Rows):
        fitted = core.fit_mechanisms(forms.discretised(data.native), data.native, budget)
    else:
        fitted = core.fit_mechanisms(forms, data, budget)
    mechanisms: list[Mechanism] = []
    for child, mechanism in enumerate(fitted):
        law = mechanism.plain()
        if isinstance(data, Rows) and "scale" in law and law["scale"]["asinh"]:
            law["range"] = [float(data.column(child).min()), float(data.column(child).max())]
        mechanisms.append(Fitted(mechanism.parents, law))
    return mechanisms
