"""SPPC (Dang et al. 2024): the pairs of columns that are worth searching, and the v-structures."""

from collections.abc import Hashable
from dataclasses import dataclass

from dagstorm.checks import number
from dagstorm.data import Note, Summary
from dagstorm.graph import Graph
from dagstorm.native import core
from dagstorm.scores import Scoring

Triple = tuple[Hashable, Hashable, Hashable]


@dataclass(frozen=True, repr=False)
class SearchSpaces:
    """What `sppc` finds."""

    global_space: Graph
    """Undirected: the pairs that depend on each other given all else. It estimates the moral graph."""
    local_space: Graph
    """Undirected: the same, less the pairs that only a common effect links. It estimates the skeleton."""
    v_structures: tuple[Triple, ...]
    """Each as (cause, common effect, cause)."""
    finished: bool
    """False if the time limit came first. The global space may then lack pairs, and the local keep more."""
    notes: tuple[Note, ...]
    """The columns that were set aside or reinterpreted, and why."""

    def __repr__(self) -> str:
        return (
            f"<SearchSpaces: {len(self.global_space.undirected)} global pairs, "
            f"{len(self.local_space.undirected)} local pairs, {len(self.v_structures)} v-structures"
            f"{'' if self.finished else ', cut short by the time limit'}>"
        )


def screen(
    table: Summary, scoring: Scoring, per_edge: float, threshold: float, budget: core.Budget
) -> core.Spaces:
    """`per_edge` is what the score penalties for an edge, which is no part of a Bayes factor."""
    if scoring.is_linear and table.moments_suffice:
        return core.Spaces.by_correlations(table.moments, threshold, budget)
    return core.Spaces.by_score(scoring.native, per_edge, threshold, budget)


def check_threshold(threshold: float) -> float:
    if not 0 < number("threshold", threshold) <= 1:
        raise ValueError(f"threshold must be above 0 and at most 1, not {threshold!r}")
    return float(threshold)
