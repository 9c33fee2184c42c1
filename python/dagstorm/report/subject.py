"""What pictures and the report read from a graph and from a result."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from dagstorm.data import Note
from dagstorm.names import Pair
from dagstorm.native import Floats

if TYPE_CHECKING:
    import pandas as pd


@runtime_checkable
class Drawn(Protocol):
    @property
    def nodes(self) -> tuple[Hashable, ...]: ...
    @property
    def directed(self) -> tuple[Pair, ...]: ...
    @property
    def undirected(self) -> tuple[Pair, ...]: ...


class Reported(Protocol):
    score: float
    stopped: str
    seconds: float
    rows: int
    score_name: str
    score_reason: str
    method_name: str
    notes: tuple[Note, ...]
    phases: dict[str, float]
    settings: dict[str, Any]

    @property
    def graph(self) -> Drawn: ...
    @property
    def edges(self) -> "pd.DataFrame": ...
    @property
    def candidates(self) -> "pd.DataFrame | None": ...
    @property
    def trace(self) -> "pd.DataFrame": ...
    @property
    def heuristics(self) -> "pd.DataFrame": ...
    @property
    def resamples(self) -> int: ...
    @property
    def effects(self) -> tuple[object, ...]: ...
    @property
    def curves(self) -> Mapping[Pair, Floats]: ...
    def fit(self) -> object: ...
