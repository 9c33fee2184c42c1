from collections.abc import Sequence
from typing import final

from dagstorm.native import Floats

from ._budget import Budget

@final
class Moments:
    @staticmethod
    def of(
        values: Floats, columns: Sequence[int], centres: Floats, scales: Floats, budget: Budget
    ) -> Moments: ...
    @staticmethod
    def from_covariance(matrix: Floats, rows: float) -> Moments: ...
    @property
    def rows(self) -> float: ...
    @property
    def means(self) -> Floats: ...
    @property
    def deviations(self) -> Floats: ...
    @property
    def correlation(self) -> Floats: ...
