"""The steps in order, for every entry point: read, type, impute, score, search, confirm and orient."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dagstorm.data import Covariance, Summary, Table
from dagstorm.data.columns import Roles, complete_table, type_columns
from dagstorm.data.covariance import covariance_table
from dagstorm.data.frames import as_frame, places_of
from dagstorm.data.selection import select_columns
from dagstorm.errors import DataError
from dagstorm.graph.pattern import Pattern, Reason, identify
from dagstorm.imputation import impute
from dagstorm.io.tables import file_notes, read_source
from dagstorm.knowledge import Constraints
from dagstorm.native import Floats, Indices, core
from dagstorm.options import Options
from dagstorm.orientation import Oriented, decide, gather
from dagstorm.progress import Progress
from dagstorm.scores import Penalties, Scoring, build_score, few_values_under
from dagstorm.search import Problem, find_method

SEARCH_SHARE = 0.85
"""Of the time that is left, when later steps need some."""


@dataclass(slots=True)
class Learned:
    pattern: Pattern
    """Over the table's names."""
    score: float
    stopped: str
    trace: Floats
    heuristics: list[tuple[str, int, float]] = field(default_factory=list)
    phases: dict[str, float] = field(default_factory=dict)
    probabilities: Floats | None = None
    """For each edge: that it points as listed, that it points back, and that it exists."""


def load(data: Any, options: Options, budget: core.Budget) -> Summary:
    """A `Table`, unless only a covariance is at hand."""
    source = read_source(data)
    if not isinstance(source, Covariance):
        frame = as_frame(source)
        selected = select_columns(frame, options.exclude or (), options.keep or ())
        few_values = few_values_under(options.score, options.categorical == [])
        roles = Roles(options.categorical or (), options.keep or (), options.interventions, few_values)
        typed = type_columns(selected, roles, budget)
        table: Summary = impute(typed, budget) if typed.has_gaps else complete_table(typed, budget)
        notes = file_notes(frame)
    elif options.categorical or options.interventions is not None:
        raise DataError("categorical= and interventions= need the rows, and only their covariance is at hand")
    else:
        table, notes = (
            covariance_table(_without(source, options.exclude), budget),
            file_notes(source),
        )
    return replace(table, notes=notes + table.notes) if notes else table


def _without(covariance: Covariance, exclude: Sequence[Hashable] | None) -> Covariance:
    if not exclude:
        return covariance
    kept = np.delete(np.arange(len(covariance.names)), places_of(exclude, covariance.names, "exclude"))
    names = [covariance.names[place] for place in kept]
    return Covariance(covariance.matrix[np.ix_(kept, kept)], covariance.rows, names=names)


def prepare_score(table: Summary, options: Options, budget: core.Budget) -> Scoring | None:
    """None if every column was set aside."""
    if table.variables == 0:
        return None
    return build_score(
        options.score, table, Penalties(options.penalty, _edge_penalty(table, options)), budget
    )


def _edge_penalty(table: Summary, options: Options) -> float:
    return find_method(options.method).edge_penalty(options.sparsity * math.log(table.variables))


def learn(
    table: Summary,
    scoring: Scoring | None,
    constraints: Constraints,
    options: Options,
    budget: core.Budget,
    progress: Progress,
) -> Learned:
    """Ctrl-C ends it early with the best pattern so far, stopped as "interrupted"."""
    if scoring is None or table.variables == 1:
        empty = Pattern.of(np.zeros((0, 2), np.int64), False)
        score = scoring.native.total(empty.arrows) if scoring else 0.0
        pattern, probabilities = _lift(Oriented(empty, np.zeros((0, 3))), table, constraints)
        trace = np.array([[budget.elapsed, score]])
        return Learned(
            pattern, score, "converged", trace, probabilities=probabilities if options.orient else None
        )

    progress.step = "searching"
    knowledge = constraints.native
    is_tested = isinstance(table, Table) and (scoring.is_tested or table.imputed is not None)
    share = budget.share(SEARCH_SHARE) if options.orient or is_tested else budget
    began = budget.elapsed
    problem = Problem(table, scoring, knowledge, options.effort, share, _edge_penalty(table, options))
    found = find_method(options.method).search(problem)
    phases = {"preparation": began, **(dict(found.phases) or {"search": budget.elapsed - began})}
    arrows, score, stopped = found.arrows, found.score, found.stopped
    if isinstance(table, Table) and is_tested and stopped != "interrupted":
        began, penalties = budget.elapsed, (options.penalty, problem.per_edge)
        try:
            arrows = core.confirm(arrows, table.native, scoring.native, knowledge, penalties, budget)
        except KeyboardInterrupt:
            stopped = "interrupted"
        score = scoring.native.total(arrows)
        phases["confirmation"] = budget.elapsed - began
    oriented = None
    if options.orient and stopped != "interrupted":
        progress.step, began = "orienting", budget.elapsed
        try:
            by_neighbourhoods = find_method(options.method).by_neighbourhoods
            oriented = orient(arrows, table, scoring, knowledge, options.certainty, budget, by_neighbourhoods)
            if not np.array_equal(oriented.pattern.arrows, arrows):
                score = scoring.native.total(oriented.pattern.arrows)
        except KeyboardInterrupt:
            stopped = "interrupted"
        if stopped != "interrupted" and budget.remaining == 0:
            stopped = "time limit"
        phases["orientation"] = budget.elapsed - began
    if oriented is None:
        pattern = constraints.lift(identify(arrows, table.intervened, knowledge, scoring.directs_all), table)
        return Learned(pattern, score, stopped, found.trace, found.heuristics, phases)
    pattern, probabilities = _lift(oriented, table, constraints)
    return Learned(pattern, score, stopped, found.trace, found.heuristics, phases, probabilities)


def orient(
    arrows: Indices,
    table: Summary,
    scoring: Scoring,
    knowledge: core.Knowledge,
    certainty: float,
    budget: core.Budget,
    by_neighbourhoods: bool,
) -> Oriented:
    if not len(arrows):
        return Oriented(Pattern.of(arrows, False), np.zeros((0, 3)))
    evidence = gather(arrows, table, scoring, knowledge, budget, by_neighbourhoods=by_neighbourhoods)
    return decide(
        evidence, knowledge, certainty, Reason.NOISE_MODEL if scoring.directs_all else Reason.INTERVENTION
    )


def _lift(oriented: Oriented, table: Summary, constraints: Constraints) -> tuple[Pattern, Floats]:
    """Over all the columns. One that was set aside is surely related, and only knowledge says which way."""
    pattern = constraints.lift(oriented.pattern, table)
    if constraints.on_columns is None:
        return pattern, oriented.probabilities
    searched = table.schema.to_columns(oriented.pattern.arrows).tolist()
    known = dict(zip(map(tuple, searched), oriented.probabilities.tolist(), strict=True))
    probabilities = np.array(
        [known.get(tuple(arrow), [0.5, 0.5, 1]) for arrow in pattern.arrows.tolist()], float
    ).reshape(-1, 3)
    probabilities[pattern.reasons == Reason.KNOWLEDGE, :2] = 1, 0
    return pattern, probabilities
