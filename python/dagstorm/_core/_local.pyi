from dagstorm.native import Indices

from ._budget import Budget
from ._dataset import Dataset
from ._knowledge import Knowledge
from ._moments import Moments
from ._score import Score

def local_score(
    dataset: Dataset,
    moments: Moments,
    model: str,
    penalties: tuple[float, float],
    room: float,
    budget: Budget,
) -> tuple[Score, int | None]: ...
def guarded_edge_penalty(penalty: float, per_edge: float, rows: float, nodes: int) -> float: ...
def confirm(
    arrows: Indices,
    dataset: Dataset,
    score: Score,
    knowledge: Knowledge,
    penalties: tuple[float, float],
    budget: Budget,
) -> Indices: ...
