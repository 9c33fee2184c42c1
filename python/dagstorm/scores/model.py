"""What every score offers to the steps after it."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from dagstorm.data import Summary
from dagstorm.native import core


class Penalties(NamedTuple):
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
    is_linear: bool = False
    """Whether an edge has a slope."""
    is_tested: bool = False
    """Whether the edges found are then tested on the rows, even where no cell is missing."""
    directs_all: bool = False
    """Whether the score's own assumptions identify every arrow, not only the equivalence class."""


class ScoreKind(Protocol):
    def __call__(self, table: Summary, penalties: Penalties, budget: core.Budget, /) -> Scoring: ...
