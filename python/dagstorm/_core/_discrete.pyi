from collections.abc import Sequence

from dagstorm.native import Codes, Indices

from ._budget import Budget
from ._score import Score

def discrete_score(
    codes: Codes,
    levels: Sequence[int],
    targets: Indices | None,
    criterion: str,
    sample_size: float,
    penalties: tuple[float, float],
    budget: Budget,
) -> Score: ...
