"""Values that most callers never ask for."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Lazy(Generic[T]):
    """Computes its value once, on first use, and then lets go of what that took. Pickles as the value."""

    __slots__ = ("_compute",)

    def __init__(self, compute: Callable[[], T]) -> None:
        self._compute = compute

    def get(self) -> T:
        value = self._compute()
        self._compute = lambda: value
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return known, (self.get(),)


def known(value: T) -> Lazy[T]:
    return Lazy(lambda: value)
