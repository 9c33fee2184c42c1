"""What every search method is given, and what it must offer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from dagstorm.data import Summary
from dagstorm.native import core
from dagstorm.scores import Scoring


@dataclass(frozen=True)
class Problem:
    table: Summary
    scoring: Scoring
    knowledge: core.Knowledge
    effort: float
    budget: core.Budget
    per_edge: float = 0.0
    """What the score penalties for each edge."""


class Method(ABC):
    """A search with its settings. Subclasses are frozen dataclasses, so their repr repeats a run."""

    name: ClassVar[str]
    by_neighbourhoods: ClassVar[bool] = False
    """Whether directions start from the tests of whole parent sets of Hong et al. (2018)."""

    def edge_penalty(self, usual: float) -> float:
        """What the score is to charge for each edge, given what `sparsity` asks for."""
        return usual

    @abstractmethod
    def search(self, problem: Problem) -> core.Found: ...
