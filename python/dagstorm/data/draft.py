"""A table while it is being checked."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from dagstorm.data.table import Note
from dagstorm.native import Floats

FEW_VALUES = 10
"""Whole numbers with no more values than this may be codes of categories."""
MOST_LEVELS = 32_767
_MOST_LISTED = 8

_REASONS = {
    "constant": "constant or empty",
    "identifier": "identifiers or free text",
    "timestamp": "dates or times",
    "interventions": "the record of the interventions",
}


@dataclass
class Draft:
    """A *place* is a column's position in the user's table, and a *slot* its position in `values`."""

    names: tuple[Hashable, ...]
    values: Floats
    """The columns of numbers. It may be the user's own matrix, and is never written to."""
    places: list[int]
    """Of each slot."""
    labels: dict[int, NDArray[Any]] = field(default_factory=dict)
    """By place, each column of categories as small integers, with -1 for a missing cell."""
    levels: dict[int, Any] = field(default_factory=dict)
    """By place, what those integers stand for."""
    ordered: set[int] = field(default_factory=set)
    """The places of the categories whose integers follow an order that the user declared."""
    kept: set[int] = field(default_factory=set)
    """The places that the user wants in the search as they are."""
    isolated: dict[str, list[int]] = field(default_factory=dict)
    """The places that stay without edges, by the kind of reason."""
    joined: list[tuple[int, int]] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return len(self.values)

    def isolate(self, kind: str, place: int) -> None:
        self.isolated.setdefault(kind, []).append(place)

    def note(self, kind: str, places: Iterable[int], message: str) -> None:
        self.notes.append(Note(kind, tuple(self.names[place] for place in places), message))

    def all_notes(self) -> tuple[Note, ...]:
        isolated = [
            Note(
                kind,
                tuple(self.names[place] for place in sorted(places)),
                f"Left without edges, as {_REASONS[kind]}: {self.listed(sorted(places))}."
                + " keep= overrides." * (kind == "identifier"),
            )
            for kind, places in self.isolated.items()
        ]
        return (*isolated, *self.notes)

    def listed(self, places: Iterable[int]) -> str:
        return listed([repr(self.names[place]) for place in places])

    def name_key(self, place: int) -> tuple[int, str]:
        """The last tie-break. Shorter names come first, since a derived column tends to have the longer."""
        name = str(self.names[place])
        return len(name), name


def listed(words: list[str]) -> str:
    rest = len(words) - _MOST_LISTED
    return ", ".join(words[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
