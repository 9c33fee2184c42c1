from collections.abc import Sequence
from typing import final

from dagstorm.native import Indices
from dagstorm.search.mcfhh import MCFHH

from ._budget import Budget
from ._knowledge import Knowledge
from ._moments import Moments
from ._score import Score
from ._search import Found

@final
class Spaces:
    @staticmethod
    def by_correlations(moments: Moments, threshold: float, budget: Budget) -> Spaces: ...
    @staticmethod
    def by_score(score: Score, per_edge: float, threshold: float, budget: Budget) -> Spaces: ...
    @property
    def global_pairs(self) -> Indices: ...
    @property
    def local_pairs(self) -> Indices: ...
    @property
    def colliders(self) -> list[list[int]]: ...
    @property
    def finished(self) -> bool: ...

def mcfhh_heuristics() -> list[str]: ...
def mcfhh_enhancements() -> list[str]: ...
def mcfhh(
    settings: MCFHH,
    score: Score,
    knowledge: Knowledge,
    spaces: Spaces,
    expert_arrows: Sequence[tuple[int, int]],
    same_units: bool,
    effort: float,
    budget: Budget,
) -> Found: ...
