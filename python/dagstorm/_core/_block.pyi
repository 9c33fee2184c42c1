from collections.abc import Sequence

from dagstorm.native import Floats, Indices

from ._budget import Budget
from ._dataset import Dataset
from ._moments import Moments
from ._score import Score

def block_score(
    dataset: Dataset,
    rows: float,
    width: int | None,
    unit_noise: bool,
    penalty: float,
    per_edge: float,
    room: float,
    budget: Budget,
) -> tuple[Score | None, int]: ...
def curve_width(rows: int) -> int: ...
def find_bend(
    values: Floats, slots: Sequence[int], moments: Moments, targets: Indices | None
) -> tuple[int, int, float] | None: ...
