"""The options of `discover`, checked once at the door."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from os import PathLike
from typing import Any

from dagstorm.checks import MOST_THREADS, column_names, flag, number, whole
from dagstorm.files import FilePath
from dagstorm.knowledge import Knowledge
from dagstorm.names import with_suggestion
from dagstorm.native import core
from dagstorm.scores import ScoreKind, find_score
from dagstorm.search import Method, find_method

CERTAINTY = 0.7
"""Of the arrows that reach this on real tables left out of the fit, nine in ten are right."""
LARGEST_SEED = 2**64 - 1
# Beyond this a charge overflows in sums over edges, and has long since emptied the graph.
LARGEST_PENALTY = 1e12


@dataclass(slots=True)
class Options:
    method: str | Method = "storm"
    score: str | ScoreKind = "auto"
    penalty: float = 1.0
    sparsity: float = 1.0
    max_parents: int | None = None
    knowledge: Knowledge | FilePath | None = None
    categorical: Any = None
    exclude: Any = None
    keep: Any = None
    """These three are names of columns. They become lists, or stay None."""
    interventions: Hashable | None = None
    orient: bool = True
    certainty: float = CERTAINTY
    effort: float = 1.0
    time_limit: float | None = None
    seed: int = 0
    threads: int | None = None
    progress: bool | None = None

    def __post_init__(self) -> None:
        find_method(self.method)
        find_score(self.score)
        self.penalty = number("penalty", self.penalty, LARGEST_PENALTY)
        self.sparsity = number("sparsity", self.sparsity, LARGEST_PENALTY)
        self.effort = number("effort", self.effort)
        self.seed = whole("seed", self.seed, 0, LARGEST_SEED)
        self.certainty = number("certainty", self.certainty, 1)
        if self.certainty <= 0.5:
            raise ValueError(
                f"certainty must be above 0.5, not {self.certainty}: result.dag directs every edge"
            )
        self.orient = flag("orient", self.orient)
        self.categorical, self.exclude, self.keep = map(
            column_names, (self.categorical, self.exclude, self.keep)
        )
        if self.knowledge is not None and isinstance(self.knowledge, str | PathLike):
            # Read now: the file may change later, and other machines may not have it.
            self.knowledge = Knowledge.read(self.knowledge)
        if self.max_parents is not None:
            self.max_parents = whole("max_parents", self.max_parents, 0)
        if self.threads is not None:
            self.threads = whole("threads", self.threads, 1, MOST_THREADS)
        if self.progress is not None:
            self.progress = flag("progress", self.progress)
        if self.time_limit is not None:
            seconds = number("time_limit", self.time_limit)
            self.time_limit = seconds if seconds < math.inf else None
        if self.effort == math.inf and self.time_limit is None:
            raise ValueError("effort=inf searches until time_limit, so it needs a finite time_limit")

    @classmethod
    def named(cls, options: dict[str, Any]) -> "Options":
        """As the constructor, with a suggestion for a misspelt name."""
        if unknown := [name for name in options if name not in cls.__slots__]:
            raise TypeError(f"there is no option {with_suggestion(unknown[0], cls.__slots__)}")
        return cls(**options)

    def budget(self, progress: Callable[[float | None], None] | None = None) -> core.Budget:
        """Starts the clock."""
        return core.Budget(self.seed, self.threads, self.time_limit, progress)

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}
