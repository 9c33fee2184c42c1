"""One layer of an order in time."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from dagstorm.errors import KnowledgeError


@dataclass(frozen=True, init=False)
class Tier:
    """A tier with further rules. A plain list of names serves where there are none."""

    names: tuple[Hashable, ...]
    unlinked: bool
    """No edge joins two columns of this tier."""
    next_only: bool
    """Of the later tiers, this one causes only the next."""

    def __init__(self, names: Iterable[Hashable], *, unlinked: bool = False, next_only: bool = False) -> None:
        listed = None if isinstance(names, str) or not isinstance(names, Iterable) else tuple(names)
        if listed is None or not all(isinstance(name, Hashable) for name in listed):
            raise KnowledgeError(
                f"each tier must be a list of names, as in [['a', 'b'], ['c']], not {names!r}"
            )
        vars(self).update(names=listed, unlinked=bool(unlinked), next_only=bool(next_only))
