import numpy as np
from numpy.typing import NDArray

from dagstorm.native import Floats, Indices

from ._budget import Budget
from ._dataset import Dataset
from ._knowledge import Knowledge
from ._moments import Moments
from ._score import Score

def gather_evidence(
    arrows: Indices,
    dataset: Dataset | None,
    score: Score,
    knowledge: Knowledge,
    most_rows: int,
    by_neighbourhoods: bool,
    budget: Budget,
) -> tuple[Indices, dict[str, Floats], dict[str, Floats], Moments | None]: ...
def derive(
    arrows: Indices, strengths: Floats, most: Floats, may_turn: NDArray[np.bool_], knowledge: Knowledge
) -> tuple[Indices, Floats, Indices]: ...
