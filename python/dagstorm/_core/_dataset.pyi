from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

from dagstorm.native import Codes, Floats, Indices

from ._table import ColumnStatistics

@final
class Dataset:
    def __new__(
        cls,
        values: Floats,
        slots: Sequence[int],
        codes: Codes,
        levels: Sequence[int],
        imputed: NDArray[np.bool_],
        targets: Indices,
        statistics: ColumnStatistics | None,
    ) -> Dataset: ...
    def family_rows(
        self, children: Sequence[int], others: Sequence[int], most: int | None = None
    ) -> Indices: ...

def spread_rows(rows: int, most: int) -> Indices: ...
