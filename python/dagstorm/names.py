"""Between users' names and node numbers, and names in messages."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

Pair = tuple[Hashable, Hashable]


def as_pairs(items: Iterable[Any], what: str, error: type[ValueError]) -> tuple[Pair, ...]:
    """Checks that every item is two names. A string of two letters is not."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise error(f"{what} must be a list of pairs such as [('a', 'b')], not {items!r}")
    pairs = []
    for item in items:
        pair = (
            () if isinstance(item, str | set | frozenset) or not isinstance(item, Iterable) else tuple(item)
        )
        if len(pair) != 2 or not all(isinstance(name, Hashable) for name in pair):
            raise error(f"{what} must be a list of pairs such as [('a', 'b')], but holds {item!r}")
        pairs.append((pair[0], pair[1]))
    return tuple(pairs)


def with_suggestion(name: Hashable, known: Iterable[Hashable]) -> str:
    """An unknown name, followed by the nearest known one if any is near."""
    import difflib

    spellings = {str(other).casefold(): other for other in known}
    spelling = str(name).casefold()
    nearest = difflib.get_close_matches(spelling, spellings, 1)
    nearest = nearest or [other for other in spellings if len(spelling) > 2 and other.startswith(spelling)]
    return f"{name!r} (did you mean {spellings[nearest[0]]!r}?)" if nearest else repr(name)


def list_unknown(names: Sequence[Hashable], known: Sequence[Hashable], most: int = 8) -> str:
    listed = ", ".join(with_suggestion(name, known) for name in names[:most])
    return listed if len(names) <= most else f"{listed} and {len(names) - most} more"


def spell_cycle(names: Sequence[Hashable]) -> str:
    return " -> ".join(map(repr, [*names, names[0]]))
