"""The outcome of the fit check."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dagstorm.text import counted, printable

if TYPE_CHECKING:
    import pandas as pd

LEVEL = 0.01
MOST_FINDINGS = 100


@dataclass(frozen=True)
class Violation:
    """Two columns that the graph calls independent given some others, and that are not."""

    first: Hashable
    second: Hashable
    given: tuple[Hashable, ...]
    dependence: float
    """The size of the correlation that is left, from 0 to 1."""
    p_value: float
    """Already multiplied by the number of tests."""


@dataclass(frozen=True, repr=False)
class Fit:
    implied: int
    """How many independences define the graph."""
    tested: int
    """Fewer than `implied` for graphs of thousands of nodes."""
    level: float
    """At most this chance of any finding, if the graph is right."""
    linear_only: bool
    """Whether only the covariance was at hand, which hides curves and changes in spread."""
    findings: tuple[Violation, ...]
    """The worst hundred at most, worst first."""

    @property
    def ok(self) -> bool:
        return not self.findings

    @property
    def violations(self) -> "pd.DataFrame":
        import pandas as pd

        kinds = {"first": object, "second": object, "given": object, "dependence": float, "p_value": float}
        return pd.DataFrame(
            {
                name: pd.Series([getattr(finding, name) for finding in self.findings], dtype=kind)
                for name, kind in kinds.items()
            }
        )

    @property
    def verdict(self) -> str:
        if self.implied == 0:
            return "The graph implies no independence, so there is nothing to test."
        tests = f"{counted(self.tested, 'implied independence')} tested"
        if self.linear_only:
            tests += " for linear dependence"
        if self.ok:
            return f"The data contradict none of the {tests}."
        count = f"{'at least ' * (len(self.findings) == MOST_FINDINGS)}{len(self.findings)}"
        return (
            f"The data contradict {count} of the {tests}, "
            "which hints at a hidden cause, a missing edge or the wrong kind of model."
        )

    def __repr__(self) -> str:
        lines = [self.verdict]
        for finding in self.findings[:5]:
            given = f" given {', '.join(map(str, finding.given))}" if finding.given else ""
            lines.append(
                f"  {finding.first} and {finding.second}{given}: "
                f"dependence {finding.dependence:.2f}, p = {finding.p_value:.1g}"
            )
        return "\n".join(map(printable, lines))
