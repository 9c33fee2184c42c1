"""Missing cells are imputed by draws from a sparse model. Edges are later tested on observed cells alone."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagstorm.data import Rows, Table
from dagstorm.data.columns import TypedColumns
from dagstorm.data.draft import Draft
from dagstorm.data.relations import set_aside_determined
from dagstorm.memory import require_memory
from dagstorm.native import Codes, Floats, Indices, core

_IMPUTED_SLACK = 1e-10
"""Imputed cells keep to an exact relation only this closely."""
_NO_ARROWS: Indices = np.empty((0, 2), np.int64)
_FIRST_SEARCH_EFFORT = 0.0
_TIME_SHARE = 0.3
_SEARCHES_PER_SHARE = 8
"""The more is missing, the more often the graph and the filling must correct each other."""
_EMPTIER = 0.15
"""A category whose share of gaps is this far above the median gets a search of its own."""
_MOST_EMPTY = 12


def impute(typed: TypedColumns, budget: core.Budget) -> Table:
    """The table without gaps, and without the numbers that others determine."""
    draft, slots, categories = typed.draft, typed.slots, typed.categories
    statistics, labels = _with_settings_drawn(typed, budget)
    while True:
        values, codes, moments = _draw(statistics, slots, labels, categories.levels, budget)
        among = replace(typed.candidates(slots, moments, budget), least_slack=_IMPUTED_SLACK)
        if not (gone := set_aside_determined(draft, among, budget)):
            break
        slots = [slot for column, slot in enumerate(slots) if column not in gone]
        del values, moments, among
    imputed = np.asfortranarray(np.hstack([np.isnan(draft.values)[:, slots], categories.codes < 0]))
    if imputed.any():
        _note_missing(draft, [draft.places[slot] for slot in slots] + categories.places, imputed)
    cells = Rows(
        values=values,
        slots=list(range(len(slots))),
        codes=codes,
        levels=categories.levels,
        imputed=imputed if imputed.any() else None,
    )
    return typed.table(slots, moments, cells)


def _with_settings_drawn(typed: TypedColumns, budget: core.Budget) -> tuple[core.ColumnStatistics, Codes]:
    """A cell that an experiment set owes nothing to its causes, so it is drawn from the other settings."""
    if typed.targets is None:
        return typed.statistics, typed.categories.codes
    values, codes = typed.draft.values.copy(order="F"), typed.categories.codes.copy(order="F")
    columns: list[tuple[NDArray[Any], int]] = [
        (values[:, slot], typed.draft.places[slot]) for slot in typed.slots
    ]
    for column, place in [*columns, *zip(codes.T, typed.categories.places, strict=True)]:
        is_gap, is_set = np.isnan(column) if column.dtype.kind == "f" else column < 0, typed.targets == place
        if (is_gap & is_set).any():
            donors = column[~is_gap & is_set] if (~is_gap & is_set).any() else column[~is_gap]
            column[is_gap & is_set] = np.random.default_rng(budget.seed).choice(
                donors, (is_gap & is_set).sum()
            )
    return core.ColumnStatistics(values, budget), codes


def _draw(
    statistics: core.ColumnStatistics, slots: list[int], codes: Codes, levels: list[int], budget: core.Budget
) -> tuple[Floats, Codes, core.Moments]:
    """The numbers in the order of `slots` and the categories, both complete, and the numbers' moments."""
    rows = len(codes)
    terms = len(slots) + sum(levels) if slots else 0
    require_memory(10 * rows * len(slots) + 8 * codes.size + 8 * terms**2, "Imputing the missing cells")
    codes = np.ascontiguousarray(codes.T)
    has_graph = len(levels) > 1 and (codes < 0).any()
    arrows = (
        _category_graph(statistics, codes, levels, budget.share(_TIME_SHARE)) if has_graph else _NO_ARROWS
    )
    values, codes, moments = statistics.impute(slots, codes, levels, arrows, budget.share(_TIME_SHARE))
    return values, codes.T, moments


def _category_graph(
    statistics: core.ColumnStatistics, codes: Codes, levels: list[int], budget: core.Budget
) -> Indices:
    """The graph by which to fill the categories, which are the rows of `codes`."""

    def imputed_by(arrows: Indices) -> Codes:
        return statistics.impute([], codes, levels, arrows, budget)[1].T

    shares = np.mean(codes < 0, axis=1)
    rough = imputed_by(_NO_ARROWS)
    arrows = _rough_graph(rough, levels, budget)
    # A search passes over a column that is mostly noise. Its neighbours show where it is observed.
    emptiest = np.argsort(-shares, kind="stable")[:_MOST_EMPTY]
    emptiest = emptiest[shares[emptiest] > np.median(shares) + _EMPTIER]
    for column in emptiest[::-1]:
        own = _rough_graph(np.asfortranarray(rough[codes[column] >= 0]), levels, budget)
        families = own[np.isin(own[:, 1], [column, *own[own[:, 0] == column, 1]])]
        neighbours = np.setdiff1d(families, [column])
        arrows = np.vstack(
            [
                arrows[(arrows != column).all(axis=1)],
                np.column_stack([neighbours, np.full_like(neighbours, column)]),
            ]
        )
    for _ in range(round(_SEARCHES_PER_SHARE * shares.mean()) + bool(len(emptiest))):
        arrows = _rough_graph(imputed_by(arrows), levels, budget)
    return arrows


def _rough_graph(codes: Codes, levels: list[int], budget: core.Budget) -> Indices:
    """Roughly filled cells blur each category, so this graph has too many edges, which is safe."""
    penalties = (1.0, float(np.log(len(levels))) / 2)
    score = core.discrete_score(codes, levels, None, "bdeu", 1.0, penalties, budget)
    found = core.storm(score, core.Knowledge(len(levels)), _FIRST_SEARCH_EFFORT, budget)
    if found.stopped == "interrupted":
        raise KeyboardInterrupt
    return found.arrows


def _note_missing(draft: Draft, positions: list[int], is_missing: NDArray[np.bool_]) -> None:
    counts = is_missing.sum(axis=0)
    places = sorted(positions[variable] for variable in np.flatnonzero(counts))
    message = (
        f"Imputed {counts.sum():,} of {is_missing.size:,} cells from the rest of their rows, "
        f"in {draft.listed(places)}. All {draft.rows:,} rows were used, "
        "and each edge was tested on observed cells."
    )
    draft.note("missing", places, message)
