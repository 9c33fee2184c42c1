"""Columns that others determine. One of each group leaves the search, and stays joined to the rest."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dagstorm.data.draft import Draft
from dagstorm.native import Floats, core

ARITHMETIC_SLACK = 1e-13
"""The share of variance that is lost in forming correlations. Below it, only the cells can tell."""
_EXACT = 1e-22
_ROUNDING_MARGIN = 2.0
_MOST_SLACK = 1e-3
"""However coarsely columns are rounded, a looser relation is left to the search."""
_TIGHTER_SLACKS = (1e-12, 1e-9, 1e-6)
_CHANCE = 1e-4
_CHECKED_ROWS = 4000
_MOST_COMPARED = 8
_NEIGHBOURS = 24

Cells = Callable[[list[int]], tuple[Floats, float]]
"""For some columns, a matrix whose cross-product is their correlation matrix, and the rows behind it."""


@dataclass(frozen=True)
class Relation:
    columns: list[int]
    weights: Floats
    """In standard units. The weighted sum is constant."""


@dataclass(frozen=True)
class Columns:
    """The columns among which relations are sought."""

    places: list[int]
    moments: core.Moments
    rounding: list[float]
    cells: Cells
    least_slack: float = ARITHMETIC_SLACK


def observed_cells(values: Floats, slots: list[int]) -> Cells:
    def cells(columns: list[int]) -> tuple[Floats, float]:
        block = values[:: max(1, len(values) // _CHECKED_ROWS), [slots[column] for column in columns]]
        block = block[~np.isnan(block).any(axis=1)]
        block -= block[:1]
        if not len(block) or not block.any(axis=0).all():
            return block, 0
        # Rare values can meet by chance, so rows of nothing but usual values count as one.
        rows = min(len(block), 1 + int((block != np.median(block, axis=0)).any(axis=1).sum()))
        block /= np.abs(block).max(axis=0)
        block -= block.mean(axis=0)
        return np.asarray(np.linalg.qr(block / np.linalg.norm(block, axis=0), mode="r")), float(rows)

    return cells


def set_aside_determined(draft: Draft, among: Columns, budget: core.Budget) -> set[int]:
    """The columns that leave. Groups may overlap, so the rest must be looked at again if there are any."""
    rounding = [_ROUNDING_MARGIN * share for share in among.rounding]

    def groups_within(most: float) -> list[list[int]]:
        slack = [min(share, most) + among.least_slack for share in rounding]
        return core.linear_relations(among.moments, slack, budget)

    if not (loosest := groups_within(_MOST_SLACK)):
        return set()
    # The tightest first: a small part of an exact total would otherwise pass for the rounding of a large one.
    for most in (*_TIGHTER_SLACKS, _MOST_SLACK):
        groups = loosest if most == _MOST_SLACK else groups_within(most)
        allowed = np.minimum(np.array(rounding), most) + _EXACT
        if gone := _set_aside(draft, among, groups, allowed, budget):
            return gone
    return set()


def _set_aside(
    draft: Draft, among: Columns, groups: list[list[int]], allowed: Floats, budget: core.Budget
) -> set[int]:
    suspects = {column for group in groups for column in group}
    gone: set[int] = set()
    for group in sorted({tuple(sorted(group)): group for group in groups}.values(), key=len):
        if not budget.remaining:
            break
        relation = _confirmed(group, among, allowed) if gone.isdisjoint(group) else None
        if relation and not draft.kept.issuperset(among.places[column] for column in relation.columns):
            column = _derived(relation, among, suspects, draft)
            gone.add(column)
            sources = sorted(among.places[other] for other in relation.columns if other != column)
            is_copy = len(sources) == 1
            phrase = "a copy, perhaps in other units, of" if is_copy else "a total or other weighted sum of"
            _join(draft, "copy" if is_copy else "total", among.places[column], sources, phrase)
    return gone


def _confirmed(group: list[int], among: Columns, allowed: Floats) -> Relation | None:
    """The fewest of the group whose cells keep to a relation within their rounding, if any do."""
    root, rows = among.cells(group)
    if rows < len(group) + 2:
        return None
    kept, relation, share = list(range(len(group))), None, 1.0
    while len(kept) > 1:
        inverse = np.linalg.pinv(root[:, kept[1:]], rcond=1e-14)
        weights = np.append(-1.0, inverse @ root[:, kept[0]])
        columns = [group[index] for index in kept]
        residual = np.square(root[:, kept] @ weights).sum() * rows / (rows - len(kept))
        if residual > np.square(weights) @ allowed[columns]:
            break
        relation, share = Relation(columns, weights), max(residual, _EXACT)
        del kept[1 + int(np.argmin(np.square(weights[1:]) / np.square(inverse).sum(axis=1)))]
    if relation is None:
        return None
    # Among many columns of few rows, some group fits by luck.
    size = len(relation.columns)
    log_chance = size * np.log(len(among.places)) + (rows - size) / 2 * np.log(share)
    return relation if log_chance < np.log(_CHANCE) else None


def _derived(relation: Relation, among: Columns, suspects: set[int], draft: Draft) -> int:
    """The member that was most likely computed from the others."""
    columns = relation.columns
    members = [column for column in columns if among.places[column] not in draft.kept]
    members.sort(key=lambda column: draft.name_key(among.places[column]), reverse=True)
    if len(columns) == 2:
        return members[0]
    # A total stands alone on its side of the equation.
    signs = dict(zip(columns, np.sign(relation.weights), strict=True))
    members.sort(key=lambda column: list(signs.values()).count(signs[column]))
    if len(columns) > _MOST_COMPARED:
        return members[0]
    # But so does the revenue in profit = revenue - cost. Without the derived column, the rest is sparsest.
    correlation = among.moments.correlation
    closeness = np.abs(correlation[columns]).max(axis=0)
    closeness[list(suspects)] = -1
    count = min(_NEIGHBOURS, int(among.moments.rows / 5), int((closeness >= 0).sum()))
    near = np.argsort(-closeness, kind="stable")[:count].tolist()
    links = [_links(among.moments, [c for c in columns if c != member] + near) for member in members]
    return members[int(np.argmin(links))] if min(links) < links[0] - 0.5 else members[0]


def _links(moments: core.Moments, columns: list[int]) -> float:
    """How many pairs are dependent both alone and given all the rest, counting doubtful ones in part."""
    correlation = moments.correlation[np.ix_(columns, columns)]
    precision = np.linalg.inv(correlation + 1e-10 * np.eye(len(columns)))
    partial = np.square(precision) / np.outer(precision.diagonal(), precision.diagonal())
    evidence = moments.rows * np.minimum(partial, np.square(correlation))
    return float(np.triu(np.clip(evidence / np.log(moments.rows) / 2 - 0.5, 0, 1), 1).sum())


def without_baselines(
    draft: Draft, statistics: core.ColumnStatistics, slots: list[int], smallest: int, budget: core.Budget
) -> list[int]:
    """Sets aside the commonest column of each full one-hot block of at least the `smallest` size."""
    is_flag = (statistics.distinct == 2) & (statistics.least == 0) & (statistics.most == 1)
    flags = sorted(
        (slot for slot in slots if is_flag[slot] and draft.places[slot] not in draft.kept),
        key=lambda slot: draft.name_key(draft.places[slot]),
    )
    gone = set()
    for baseline, *others in statistics.one_hot_blocks(flags, budget):
        block = [flags[member] for member in (baseline, *others)]
        if len(block) >= smallest and _is_no_accident(draft.values[:, block], len(flags)):
            gone.add(flags[baseline])
            sources = sorted(draft.places[flags[other]] for other in others)
            phrase = "the rest of a one-hot block (better given as one categorical column) with"
            _join(draft, "one-hot", draft.places[flags[baseline]], sources, phrase)
    return [slot for slot in slots if slot not in gone]


def _is_no_accident(block: Floats, flags: int) -> bool:
    """Whether independent flags would hardly have exactly one 1 in each of these complete rows."""
    block = block[~np.isnan(block).any(axis=1)]
    shares = (block.sum(axis=0) + 0.5) / (len(block) + 1)
    in_one_row = np.prod(1 - shares) * np.sum(shares / (1 - shares))
    log_blocks = math.log(math.comb(flags, len(shares)))
    return bool(log_blocks + len(block) * math.log(in_one_row) < math.log(_CHANCE))


def _join(draft: Draft, kind: str, place: int, sources: list[int], phrase: str) -> None:
    draft.joined += [(source, place) for source in sources]
    message = (
        f"{draft.listed([place])} is {phrase} {draft.listed(sources)}: joined, and left out of the search."
    )
    draft.note(kind, [place, *sources], message)
