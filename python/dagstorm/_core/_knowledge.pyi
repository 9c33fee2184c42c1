from collections.abc import Sequence
from typing import final

from dagstorm.native import Indices

@final
class Knowledge:
    def __new__(
        cls,
        nodes: int,
        required: Sequence[tuple[int, int]] = ...,
        forbidden: Sequence[tuple[int, int]] = ...,
        tiers: Sequence[tuple[Sequence[int], bool, bool]] = ...,
        max_parents: int | None = None,
    ) -> Knowledge: ...
    def within(self, pairs: Sequence[tuple[int, int]]) -> Knowledge: ...
    def directs(self, arrows: Indices) -> list[bool]: ...
    def allows(self, parent: int, child: int) -> bool: ...
    @property
    def required(self) -> list[tuple[int, int]]: ...
    @property
    def max_parents(self) -> int | None: ...
