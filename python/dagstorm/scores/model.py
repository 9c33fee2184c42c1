"""What every score offers to the steps after it."""

from dataclasses import dataclass
from typing import Protocol

from dagstorm.data import Summary
from dagstorm.native import core


@dataclass(frozen=True)
class Penalties:
    penalty: float
    """Multiplies BIC's (parameters / 2) ln(rows)."""
    per_edge: float


@dataclass(frozen=True)
class Scoring:
    """A score, ready for one table."""

    name: str
    native: core.Score
    reason: str = "as asked"
    """Why this score was used, for the summary."""
    shortfall: str | None = None
    """What the time limit left out of the score, if anything."""
    is_linear: bool = False
    """Whether an edge has a slope."""
    directs_all: bool = False
    """Whether the score's own assumptions identify every arrow, not only the equivalence class."""


class ScoreKind(Protocol):
    def __call__(self, table: Summary, penalties: Penalties, budget: core.Budget, /) -> Scoring: ...
