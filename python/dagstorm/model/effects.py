"""From a question, a graph and some evidence to an `Effect`."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dagstorm.data import Rows, Schema
from dagstorm.errors import DataError
from dagstorm.graph.pattern import Pattern
from dagstorm.knowledge import Knowledge
from dagstorm.model.answer import Effect
from dagstorm.model.estimators import Found, Question, from_moments, from_rows
from dagstorm.native import core

_LINKS = {
    "Reversed": "The graph has {target} causing {source}. This estimate assumes that it does not.",
    "Open": "The graph cannot tell whether {source} causes {target} or the reverse. This estimate assumes "
    "that {target} is not the cause; if it is, there is no effect.",
    "Absent": "The graph has no path from {source} to {target}. A weak one may have been dropped, so the "
    "effect was estimated all the same.",
}


@dataclass(frozen=True)
class Evidence:
    schema: Schema
    data: Rows | core.Moments
    notes: tuple[str, ...] = ()
    is_implied: bool = False
    """Whether it comes from a model of the graph, which knows nothing of other edges or of sampling error."""


class Structure(NamedTuple):
    pattern: Pattern
    """Over the schema's names, with open edges as they lean."""
    knowledge: core.Knowledge
    """Over its variables."""
    is_class: bool
    """Whether open edges make no new collider."""
    unknown: frozenset[int] = frozenset()
    """The variables of which the graph says nothing."""


class _Doubt(NamedTuple):
    turned: list[list[int]]
    """For each set of a question, the variables that have another role than in the first."""
    later: Iterable[int] = ()
    """Those that may follow the source."""
    untried: Sequence[int] = ()
    """Neighbours of the source whose roles were too many to try."""


def knowledge_over(schema: Schema, knowledge: Knowledge | None) -> core.Knowledge:
    """Of a search that has been run, and so needs no checks."""
    names = [schema.name(variable) for variable in range(len(schema.columns))]
    # A file can only spell the column 3 as "3".
    numbers: dict[Hashable, int] = {str(name): variable for variable, name in enumerate(names)}
    numbers |= {name: variable for variable, name in enumerate(names)}
    return (knowledge or Knowledge()).numbered(numbers, names)


def check_ends(schema: Schema, source: Hashable, target: Hashable) -> tuple[int, int]:
    cause, effect = schema.variable(source), schema.variable(target)
    if cause == effect:
        raise ValueError(f"source and target are both {source!r}")
    if effect >= schema.numbers and (count := len(schema.variables[effect].levels)) > 2:
        raise DataError(
            f"the target {target!r} has {count} levels, and so no average: make a flag of one level"
        )
    return cause, effect


def effect_adjusted(evidence: Evidence, source: Hashable, target: Hashable, adjust: Iterable[int]) -> Effect:
    chosen = sorted(set(adjust))
    question = Question(
        evidence.schema, *check_ends(evidence.schema, source, target), [chosen], frozenset(chosen)
    )
    return _answer(question, _estimate(question, evidence), evidence, _Doubt([[]]), ())


def effect_in_graph(evidence: Evidence, structure: Structure, source: Hashable, target: Hashable) -> Effect:
    schema = evidence.schema
    ends = check_ends(schema, source, target)
    arrows, places = schema.to_variables(structure.pattern.arrows)
    pattern = Pattern(arrows, structure.pattern.marks[places], structure.pattern.reasons[places])
    graph = core.Pdag(len(schema.columns), pattern)
    link, siblings, sets, turned, has_all_sets = core.effect_roles(
        graph, structure.knowledge, ends, structure.is_class
    )
    if link == "RuledOut":
        note = f"The knowledge rules out that {source!r} causes {target!r}."
        return Effect(0.0, 0.0, 0.0, 0.0, (0.0, 0.0), source=source, target=target, notes=(note,))

    sets = [[variable for variable in one if variable not in structure.unknown] for one in sets]
    neighbours = frozenset(arrows[np.isin(arrows, ends).any(axis=1)].ravel().tolist())
    question = Question(schema, *ends, sets, neighbours)
    found = _estimate(question, evidence)
    notes = [_LINKS[link].format(source=repr(source), target=repr(target))] if link in _LINKS else []
    later = set(range(len(schema.columns))).difference(ends, sets[0], structure.unknown)
    effect = _answer(
        question, found, evidence, _Doubt(turned, later, () if has_all_sets else siblings), notes
    )
    if evidence.is_implied and core.Pdag(len(schema.columns), Pattern.of(arrows, True)).separated(
        *ends, sets[0]
    ):
        note = f"The model has no path from {source!r} to {target!r}; only rows can tell the effect's size."
        is_open = link != "Absent" and len(sets) > 1
        low, high = (effect.low, effect.high) if is_open else (math.nan, math.nan)
        return Effect(math.nan, low, high, source=source, target=target, notes=(note, *evidence.notes))
    return effect


def _estimate(question: Question, evidence: Evidence) -> Found:
    data = evidence.data
    return from_rows(question, data) if isinstance(data, Rows) else from_moments(question, data)


def _answer(
    question: Question, found: Found, evidence: Evidence, doubt: _Doubt, notes: Iterable[str]
) -> Effect:
    schema, target = question.schema, question.target
    step, levels = schema.step(target), schema.variables[target].levels
    is_event = len(levels) == 2 and abs(step) == 1

    def names(variables: Iterable[int]) -> tuple[Hashable, ...]:
        return tuple(schema.names[column] for column in sorted(schema.columns[v] for v in variables))

    effects = []
    for figures, change, shifts in zip(found.figures, found.changes, found.shifts.T, strict=True):
        factor = change.factor * step
        estimate, error, reach = (figures * [factor, abs(factor), abs(factor)]).tolist()
        span = np.array([math.nan]) if doubt.untried else estimate + factor * shifts
        decisive = doubt.untried or _decisive(doubt.turned, shifts.tolist(), figures[1])
        if evidence.is_implied:
            error = reach = math.nan
        effects.append(
            Effect(
                estimate,
                float(span.min()),
                float(span.max()),
                standard_error=error,
                interval=(estimate - reach, estimate + reach),
                adjusted_for=names(found.adjusted),
                left_out=names(doubt.later),
                source=schema.name(question.source),
                target=schema.name(target),
                levels=change.levels,
                event=levels[step > 0] if is_event else None,
                rows=0 if evidence.is_implied else found.rows,
                depends_on=names(decisive),
                notes=(*notes, *found.notes, *evidence.notes),
            )
        )
    return replace(effects[0], contrasts=tuple(effects)) if len(effects) > 1 else effects[0]


def _decisive(turned: list[list[int]], shifts: list[float], error: float) -> Iterable[int]:
    """The variables whose role moves the estimate by more than its error, or by an unknown amount."""
    shift_of = dict(zip(map(frozenset, turned), shifts, strict=True))
    alone = {
        variable
        for group, shift in shift_of.items()
        for variable in group
        if not abs(shift - shift_of.get(group - {variable}, shift)) <= error
    }
    # Some can only turn together, and small shifts can add up.
    together = (group for group, shift in shift_of.items() if not abs(shift) <= error)
    fewest: frozenset[int] = min(together, key=len, default=frozenset())
    return alone or fewest
