from collections.abc import Sequence

from dagstorm.native import Floats

from ._dataset import Dataset
from ._moments import Moments

def test_independence(
    data: Dataset | Moments, others: Sequence[int], child: int, given: Sequence[int]
) -> Floats: ...
