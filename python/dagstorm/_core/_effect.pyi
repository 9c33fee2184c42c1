from collections.abc import Sequence
from typing import TypeAlias

from dagstorm.native import Floats, Indices

from ._budget import Budget
from ._dataset import Dataset
from ._graph import Pdag
from ._knowledge import Knowledge
from ._model import Forms
from ._moments import Moments

_Question: TypeAlias = tuple[Indices, int, int, Sequence[float]]
_Figures: TypeAlias = tuple[float, float, float]

def effect_roles(
    graph: Pdag, knowledge: Knowledge, ends: tuple[int, int], is_class: bool
) -> tuple[str, list[int], list[list[int]], list[list[int]], bool]: ...
def estimate_effect(
    dataset: Dataset, question: _Question, needed: Sequence[int], optional: Sequence[int]
) -> tuple[list[_Figures], list[int], float, bool] | None: ...
def effect_slopes(
    dataset: Dataset,
    question: _Question,
    needed: Sequence[int],
    optional: Sequence[int],
    sets: Sequence[Sequence[int]],
) -> list[list[float]]: ...
def straight_effect(moments: Moments, source: int, target: int, adjusted: Sequence[int]) -> _Figures: ...
def edge_trends(
    forms: Forms, data: Dataset | Moments, budget: Budget
) -> tuple[Floats, list[list[list[float]]], list[float]]: ...
