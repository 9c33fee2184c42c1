"""An effect given what to adjust for: from rows, or from their covariance alone."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dagstorm.data import Rows, Schema
from dagstorm.data.draft import FEW_VALUES, listed
from dagstorm.data.frames import FEWEST_ROWS
from dagstorm.errors import DataError
from dagstorm.native import Floats, Indices, core

# These bound the work and the memory: each adjusted column takes about fifteen columns of curves.
MOST_CELLS = 2_000_000
AMPLE_ROWS = 20_000
MOST_OPTIONAL = 100
APART_SHARE = 0.1
"""A note is due when more of the rows than this have hardly a counterpart."""
DETERMINED_SHARE = 0.9
"""Or when the adjustment explains more than this of a number: the customary variance inflation of 10."""


class Change(NamedTuple):
    """What a coefficient is multiplied by, and what it then stands for."""

    factor: float
    levels: tuple[Hashable, Hashable] | None = None


@dataclass
class Found:
    figures: Floats
    """For each change: the estimate, its standard error and half of its interval."""
    changes: list[Change]
    adjusted: list[int]
    rows: int
    shifts: Floats
    """For each set and each change, how far its estimate lies from that of the first set."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Question:
    schema: Schema
    source: int
    target: int
    sets: list[list[int]]
    """What to adjust for, and then what other directions of the open edges would have."""
    needed: frozenset[int]
    """Those that must not be left out of a set to save rows or terms."""

    def split(self, variables: Sequence[int]) -> tuple[list[int], list[int]]:
        return [v for v in variables if v in self.needed], [v for v in variables if v not in self.needed]

    def listed(self, variables: Sequence[int]) -> str:
        return listed(
            [repr(self.schema.name(v)) for v in sorted(variables, key=self.schema.columns.__getitem__)]
        )

    def refusal(self) -> DataError:
        return DataError(
            f"the effect of {self.listed([self.source])} cannot be told from that of "
            f"{self.listed(self.sets[0])}: they determine it, or the rows are too few. "
            "Choose fewer with adjust="
        )


def from_rows(question: Question, data: Rows) -> Found:
    source, target = question.source, question.target
    needed, optional = question.split(question.sets[0])
    rows, optional, notes = _usable_rows(question, data, needed, optional)
    arms, changes, notes = _arms(question, data, rows, notes)
    rows = _in_arms(data, source, arms, rows)
    if np.ptp(data.column(target)[rows]) == 0:
        raise DataError(f"column {question.listed([target])} is constant in the rows that can be used")
    if (answer := core.estimate_effect(data.native, (rows, source, target, arms), needed, optional)) is None:
        raise question.refusal()
    figures, adjusted, separation, is_curved = answer
    name = question.listed([source])
    if arms and separation > APART_SHARE:
        notes.append(
            f"The groups of {name} hardly overlap: {separation:.0%} of the rows have almost no counterpart, "
            "so the estimate extrapolates, and may be further off than its interval says."
        )
    elif not arms and separation > DETERMINED_SHARE:
        notes.append(
            f"The adjusted columns explain {separation:.0%} of {name}, so it hardly varies on its own."
        )
    if is_curved:
        notes.append(
            f"The effect is curved: this is its average slope, and it differs with the value of {name}."
        )

    shifts = np.zeros((len(question.sets), len(changes)))
    if len(question.sets) > 1:
        needed, optional = question.split(sorted(set().union(*question.sets)))
        shared, optional, _ = _usable_rows(question, data, needed, optional)
        shared = _in_arms(data, source, arms, shared)
        shifts[1:] = np.nan
        if len(shared) >= FEWEST_ROWS:
            slopes = np.array(
                core.effect_slopes(
                    data.native, (shared, source, target, arms), needed, optional, question.sets
                )
            )
            shifts[1:] = slopes[1:] - slopes[0]
    return Found(np.array(figures), changes, adjusted, len(rows), shifts, notes)


def from_moments(question: Question, moments: core.Moments) -> Found:
    source, target = question.source, question.target
    optional = question.split(sorted(set().union(*question.sets)))[1]
    closeness = np.abs(moments.correlation[np.ix_([source, target], optional)]).max(axis=0)
    # As on rows, a tenth of them may go to columns that the graph does not call for.
    nearest = np.argsort(-closeness, kind="stable")[: min(MOST_OPTIONAL, int(moments.rows) // 10)]
    kept = question.needed.union(optional[place] for place in nearest)
    sets = [[variable for variable in one if variable in kept] for one in question.sets]
    figures = np.array([core.straight_effect(moments, source, target, one) for one in sets])
    if not np.isfinite(figures[0]).all():
        raise question.refusal()
    return Found(figures[:1], [Change(1.0)], sets[0], int(moments.rows), figures[:, :1] - figures[0, 0])


def _usable_rows(
    question: Question, data: Rows, needed: list[int], optional: list[int]
) -> tuple[Indices, list[int], list[str]]:
    """The rows in which all that is used was observed, and no experiment cut the way to the target."""
    rows, notes = data.native.family_rows([], [question.source, question.target, *needed]), []
    if data.imputed is not None:
        # Optional columns may cost half of the rows, which widens the interval by the root of two.
        least, imputed, dropped = len(rows) / 2, data.imputed, []
        for variable in sorted(optional, key=imputed[rows].sum(axis=0).__getitem__):
            if len(fewer := rows[~imputed[rows, variable]]) >= least:
                rows = fewer
            else:
                dropped.append(variable)
        if dropped:
            notes.append(f"Not adjusted for, as too often missing: {question.listed(dropped)}.")
        optional = sorted(set(optional) - set(dropped))
        if len(rows) < len(data):
            notes.append(
                f"Left out {len(data) - len(rows):,} rows with a gap. The estimate is for the others, "
                f"and is biased if the gaps depend on {question.listed([question.target])} itself."
            )
    if data.targets is not None:
        is_whole = np.isin(data.targets[rows], [-1, question.source, *question.sets[0]])
        if not is_whole.all():
            notes.append(
                f"Left out {np.count_nonzero(~is_whole):,} rows in which an experiment set the target, "
                "or a column that may lie on the way to it."
            )
        rows = rows[is_whole]
    if len(rows) > (most := max(AMPLE_ROWS, MOST_CELLS // (2 + len(needed) + len(optional)))):
        notes.append(f"A sample of the {len(rows):,} rows was used.")
        rows = rows[core.spread_rows(len(rows), most)]
    return rows, optional, notes


def _arms(
    question: Question, data: Rows, rows: Indices, notes: list[str]
) -> tuple[list[float], list[Change], list[str]]:
    """The source's values that are compared, from the baseline on; none for a slope."""
    source, name = question.source, question.listed([question.source])
    values, counts = np.unique(data.column(source)[rows], return_counts=True)
    if len(rows) < FEWEST_ROWS or len(values) < 2:
        used = [source, question.target, *question.split(question.sets[0])[0]]
        raise DataError(
            f"column {name} has too few usable rows, or one value in them all: {len(rows):,} rows are left "
            f"without gaps in {question.listed(used)}"
        )
    if not data.is_category(source) and len(values) > 2:
        return [], [Change(1.0)], notes
    commonest = np.argsort(-counts, kind="stable")[:FEW_VALUES]
    arms = values[commonest[counts[commonest] >= FEWEST_ROWS]].tolist()
    if len(arms) < 2:
        raise DataError(f"column {name} needs two values with at least {FEWEST_ROWS} usable rows each")
    if len(arms) < len(values):
        notes = [
            *notes,
            f"Only the {len(arms)} commonest of the {len(values)} levels of {name} are compared.",
        ]
    levels = question.schema.variables[source].levels
    if data.is_category(source) and len(levels) > 2:
        return arms, [Change(1.0, (levels[int(arms[0])], levels[int(arm)])) for arm in arms[1:]], notes
    step = question.schema.step(source)
    arms.sort(reverse=step < 0)
    if abs(gap := (arms[1] - arms[0]) * step) != 1:
        return arms, [Change(1 / gap)], notes
    first, second = (levels[int(arm)] if levels else _plain(arm) for arm in arms)
    return arms, [Change(1.0, (first, second))], notes


def _in_arms(data: Rows, source: int, arms: list[float], rows: Indices) -> Indices:
    return rows[np.isin(data.column(source)[rows], arms)] if arms else rows


def _plain(value: float) -> float:
    return int(value) if value == int(value) else value
