"""The last step of a search: directs open edges, and corrects arrows that are plainly wrong."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from dagstorm.data import Table
from dagstorm.graph.pattern import Pattern, Reason, settle
from dagstorm.native import core
from dagstorm.orientation.entropy import negentropy
from dagstorm.orientation.judge import FIRST_ROWS, Judge, clear_evidence
from dagstorm.orientation.sample import FEWEST_ROWS, Sample
from dagstorm.orientation.sketch import Arrow, Sketch, strongest_first
from dagstorm.orientation.threads import single_threaded_blas
from dagstorm.scores import Scoring

Item = TypeVar("Item")

FALSE_ALARM = 1e-3
"""How often a linear Gaussian table may get past the first look."""
MOST_ENDS = 400
WITNESSES = 12
WIDESPREAD = 0.1
FIRST_BATCH = 4
PRESUMPTION = 2.0
"""The log odds in favour of an arrow that the search has drawn."""


def orient_pattern(
    pattern: Pattern, table: Table, scoring: Scoring, knowledge: core.Knowledge, budget: core.Budget
) -> Pattern:
    has_rows = table.rows >= FEWEST_ROWS
    if not has_rows or scoring.directs_all or not len(pattern.arrows) or budget.remaining == 0:
        return pattern
    telling = set(range(table.variables))
    is_linear = scoring.is_linear and not table.levels
    if is_linear:
        telling = _non_gaussian(pattern, table, budget)
        if not telling:
            return pattern
    with single_threaded_blas():
        return _direct(pattern, table, telling, is_linear, knowledge, budget)


def _direct(
    pattern: Pattern,
    table: Table,
    telling: set[int],
    is_linear: bool,
    knowledge: core.Knowledge,
    budget: core.Budget,
) -> Pattern:
    """Weighs the open edges that touch a `telling` node, and checks the arrows between two."""
    edges = [edge for edge in _with_basis(pattern, Reason.UNDECIDED) if not telling.isdisjoint(edge)]
    judge = Judge(table, len(edges), budget)
    plain, draft = _settle_plain(pattern, edges, table.variables, judge, knowledge)
    sketch = Sketch(table.variables, draft.arrows.tolist())
    evidence = sketch.improve(_still_open(edges, draft), judge, judge.clear)

    # A categorical parent can change slopes and noise alike, which the score allows for better than we do.
    numbers = {node for node in telling if not any(map(table.is_category, {node, *sketch.parents[node]}))}
    # Plain arrows are checked too, now given all parents: the search may have missed a common cause's edge.
    inferred = _with_basis(draft, Reason.COLLIDER, Reason.PROPAGATION, Reason.NOISE_MODEL)
    inferred = [arrow for arrow in inferred if numbers.issuperset(arrow) and knowledge.allows(*arrow[::-1])]
    doubted = _doubted(inferred, sketch, judge, is_linear)
    corrections = _correct(doubted, sketch, judge, clear_evidence(len(pattern.arrows)) + PRESUMPTION)
    clear = {
        arrow: value
        for arrow, value in (plain | evidence).items()
        if value > judge.clear and arrow[::-1] not in corrections
    }
    decisions = strongest_first(clear | corrections, 0)
    is_overturned = any(arrow[::-1] in corrections for arrow in plain)
    settled = settle(pattern if is_overturned else draft, table.variables, decisions, knowledge)
    if not corrections:
        return settled
    # What rested on a corrected arrow is open again.
    sketch = Sketch(table.variables, settled.arrows.tolist())
    evidence = sketch.improve(_with_basis(settled, Reason.UNDECIDED), judge, judge.clear)
    return settle(settled, table.variables, strongest_first(evidence, judge.clear), knowledge)


def _settle_plain(
    pattern: Pattern, edges: list[Arrow], nodes: int, judge: Judge, knowledge: core.Knowledge
) -> tuple[dict[Arrow, float], Pattern]:
    """Directs plain edges in growing batches, so that those which follow from them are never weighed.

    Returns the arrows with their evidence, and the pattern that they lead to.
    """
    plain: dict[Arrow, float] = {}
    passed, size = _in_triangles(pattern), FIRST_BATCH
    while batch := _some([edge for edge in _still_open(edges, pattern) if edge not in passed], size):
        passed.update(batch)
        parents = Sketch(nodes, pattern.arrows.tolist()).parents
        found = {}
        for one, other in batch:
            if evidence := judge.plain_evidence(one, other, parents):
                found[(one, other) if evidence > 0 else (other, one)] = abs(evidence)
        if not found:
            break
        plain |= found
        pattern = settle(pattern, nodes, strongest_first(found, 0), knowledge)
        size *= 2
    return plain, pattern


def _still_open(edges: list[Arrow], pattern: Pattern) -> list[Arrow]:
    undecided = set(_with_basis(pattern, Reason.UNDECIDED))
    return [edge for edge in edges if edge in undecided or edge[::-1] in undecided]


def _in_triangles(pattern: Pattern) -> set[Arrow]:
    """The open edges beside which another open edge leads to a neighbour of both ends.

    That neighbour may be a common cause, and a model that leaves it out can fit well the wrong way round.
    """
    edges = _with_basis(pattern, Reason.UNDECIDED)
    near, open_to = _neighbours(pattern.arrows.tolist()), _neighbours(edges)
    return {(a, b) for a, b in edges if open_to[a] & near[b] or open_to[b] & near[a]}


def _neighbours(edges: Iterable[Sequence[int]]) -> dict[int, set[int]]:
    neighbours = defaultdict(set)
    for one, other in edges:
        neighbours[one].add(other)
        neighbours[other].add(one)
    return neighbours


def _with_basis(pattern: Pattern, *bases: Reason) -> list[Arrow]:
    is_chosen = np.equal.outer(bases, pattern.reasons).any(0)
    return sorted(map(tuple, pattern.arrows[is_chosen].tolist()))


def _non_gaussian(pattern: Pattern, table: Table, budget: core.Budget) -> set[int]:
    """The nodes worth a closer look: none in a linear Gaussian table, and all if many stand out.

    The ends of the open edges are looked at, and a few other nodes to speak for the rest.
    """
    sample = Sample(table, FIRST_ROWS)
    sketch = Sketch(table.variables, pattern.arrows.tolist())
    ends = sorted({node for edge in _with_basis(pattern, Reason.UNDECIDED) for node in edge})
    nodes = {*_some(ends, MOST_ENDS), *_some(range(table.variables), WITNESSES)}
    limit = math.log(len(nodes) / FALSE_ALARM)
    found = set()
    for node in sorted(nodes):
        noise = sample.residuals([node], sorted(sketch.parents[node])) if budget.remaining > 0 else None
        if noise is not None and negentropy(noise[0]) > limit:
            found.add(node)
        if len(found) > WIDESPREAD * len(nodes):
            return set(range(table.variables))
    return found


def _some(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: 1 + max(len(items) - 1, 0) // most]


def _doubted(arrows: list[Arrow], sketch: Sketch, judge: Judge, is_linear: bool) -> list[Arrow]:
    """The arrows that a quick check speaks against: the entropies of lines, or the kernel test both ways."""
    if is_linear:
        leaning = [arrow for arrow in arrows if judge.leans_back(*arrow, sketch.parents)]
        return [
            (parent, child) for parent, child in leaning if judge.could_cause(child, parent, sketch.parents)
        ]
    children = sorted({child for _, child in arrows})
    unexplained = {child for child in children if not judge.explains(child, sketch.parents[child])}
    return [
        (parent, child)
        for parent, child in arrows
        if child in unexplained
        and not sketch.has_detour(parent, child)
        and judge.explains(parent, sketch.parents[parent] | {child})
    ]


def _correct(arrows: list[Arrow], sketch: Sketch, judge: Judge, least: float) -> dict[Arrow, float]:
    """Turns each arrow whose reverse both fits and is far likelier.

    Where one arrow is refuted the search has gone astray, so those beside it need only be clearly wrong.
    Turning them often makes way for a turn that would have closed a cycle.
    """
    corrections: dict[Arrow, float] = {}
    astray: set[int] = set()
    while True:
        before = len(corrections) + len(astray)
        for parent, child in arrows:
            if (child, parent) in corrections:
                continue
            verdict = judge.verdict(child, parent, sketch.parents)
            if verdict.fits and verdict.evidence > least:
                astray |= {parent, child}
            is_wrong = verdict.fits and verdict.evidence > clear_evidence(1) and astray & {parent, child}
            if is_wrong and not sketch.has_detour(parent, child):
                sketch.turn(parent, child)
                corrections[child, parent] = verdict.evidence
        if len(corrections) + len(astray) == before:
            return corrections
