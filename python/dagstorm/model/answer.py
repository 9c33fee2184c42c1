"""The answer to "what happens if I change this?"."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

from dagstorm.text import printable

_MOST_LISTED = 20


@dataclass(frozen=True, repr=False)
class Effect:
    """How far the target, or a flag's probability, moves on average when the source is changed."""

    estimate: float
    """With the open edges directed as in `dag`."""
    low: float
    """The least over all ways to direct the open edges. It is no confidence bound. NaN if it is unknown."""
    high: float
    standard_error: float = math.nan
    interval: tuple[float, float] = (math.nan, math.nan)
    """The 95% confidence interval of `estimate`, if the adjustment is right."""
    adjusted_for: tuple[Hashable, ...] = ()
    left_out: tuple[Hashable, ...] = ()
    """The columns that were not adjusted for because they may follow the source."""
    source: Hashable = None
    target: Hashable = None
    levels: tuple[Hashable, Hashable] | None = None
    """The source changes from the first to the second. None if it rises by one unit."""
    event: Hashable = None
    """If the target has two labels, the one whose probability is meant."""
    rows: int = 0
    """How many the estimate rests on."""
    depends_on: tuple[Hashable, ...] = ()
    """The columns that may come before or after the source, and move the estimate by more than its error."""
    notes: tuple[str, ...] = ()
    contrasts: tuple["Effect", ...] = ()
    """For a source of more than two levels, every level against the commonest. The first is this effect."""

    def __str__(self) -> str:
        lines = [self._figures(), *(other._figures() for other in self.contrasts[1:])]
        if self.rows:
            lines.append(f"Adjusted for {_listed(self.adjusted_for) or 'nothing'}, on {self.rows:,} rows.")
        if self.left_out:
            lines.append(f"Not adjusted for what may follow {self.source}: {_listed(self.left_out)}.")
        if math.isnan(self.low) and self.depends_on:
            lines.append("Open directions: their range is unknown.")
        elif f"{self.low:.4g}" != f"{self.high:.4g}":
            lines.append(
                f"Open directions: between {self.low:.4g} and {self.high:.4g}. "
                "The interval leaves this doubt out."
            )
        if self.depends_on:
            lines.append(
                f"To settle it, say what comes before {self.source} and what after: "
                f"{_listed(self.depends_on)}."
            )
        return "\n  ".join(map(printable, [*lines, *(f"Note: {note}" for note in self.notes)]))

    def __repr__(self) -> str:
        return f"Effect of {printable(self.source)} on {printable(self.target)}: {self}"

    def __float__(self) -> float:
        return self.estimate

    def _figures(self) -> str:
        if math.isnan(self.estimate):
            return "unknown"
        change = f"for {self.levels[1]} against {self.levels[0]}" if self.levels else "per unit"
        event = "" if self.event is None else f" in the probability of {self.event}"
        low, high = self.interval
        doubt = f" (95% interval {low:.4g} to {high:.4g})" if low < high else ""
        return f"{self.estimate:.4g}{event} {change}{doubt}"


def _listed(names: tuple[Hashable, ...]) -> str:
    rest = len(names) - _MOST_LISTED
    return ", ".join(map(str, names[:_MOST_LISTED])) + (f" and {rest:,} more" if rest > 0 else "")
