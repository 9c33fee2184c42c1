"""Which columns of numbers are constants or counters, and which cells and rows deserve a note."""

import math

import numpy as np

from dagstorm.data.draft import FEW_VALUES, Draft, listed
from dagstorm.data.text import enter_labels, row_name
from dagstorm.errors import DataError
from dagstorm.native import Floats, Indices, core
from dagstorm.text import counted

_EPOCH_SECONDS = 1e9
_FEWEST_COUNTED = 20
_REPEATED_SHARE = 0.1
"""Of the different rows. Spikes, such as rows of zeros, repeat only a few."""
_CHANCE_REPEATS = 1e4
"""The columns must allow this many times more combinations than there are rows, since they are related."""


def usable_slots(draft: Draft, statistics: core.ColumnStatistics) -> list[int]:
    """Refuses infinities, and isolates constants and counters."""
    for slot in np.flatnonzero((statistics.least == -np.inf) | (statistics.most == np.inf)):
        row = int(np.isinf(draft.values[:, slot]).argmax())
        raise DataError(
            f"column {draft.names[draft.places[slot]]!r} is infinite in {row_name(row)}: "
            "correct the cell, or leave it empty if it is unknown"
        )
    varies = (statistics.distinct > 1) & (statistics.deviations > 0)
    for slot in np.flatnonzero(~varies):
        draft.isolate("constant", draft.places[slot])
    for counter in _counters(draft, statistics):
        if draft.places[counter] not in draft.kept:
            draft.isolate("identifier", draft.places[counter])
            varies[counter] = False
    slots: list[int] = np.flatnonzero(varies).tolist()
    return slots


def _counters(draft: Draft, statistics: core.ColumnStatistics) -> list[int]:
    if draft.rows < _FEWEST_COUNTED:
        return []
    spans = statistics.most - statistics.least
    slots = np.flatnonzero(statistics.is_whole & (statistics.missing == 0) & (spans >= draft.rows - 1))
    head = np.diff(draft.values[:_FEWEST_COUNTED, slots], axis=0)
    ordered = [slot for slot in slots[(head > 0).all(0)].tolist() if _counts_up(draft.values[:, slot])]
    shuffled = [
        slot
        for slot in slots[spans[slots] == draft.rows - 1].tolist()
        if slot not in ordered and len(np.unique(draft.values[:, slot])) == draft.rows
    ]
    # Several columns that each hold every number once are ranks.
    return ordered + shuffled if len(shuffled) <= 1 else []


def _counts_up(column: Floats) -> bool:
    """A counter rises by one, but for the rows that were deleted. A sorted amount that dense would repeat."""
    steps = np.diff(column)
    return bool(
        steps.min() > 0
        and (np.count_nonzero(steps == 1) >= _FEWEST_COUNTED - 1 or column[0] >= _EPOCH_SECONDS)
    )


def without_sentinels(
    draft: Draft,
    statistics: core.ColumnStatistics,
    slots: list[int],
    targets: Indices | None,
    budget: core.Budget,
) -> bool:
    """Empties the cells that hold a code such as -99, in a copy of the numbers. Tells whether any did."""
    slots = [slot for slot in slots if draft.places[slot] not in draft.kept]
    is_copied = False
    for slot, codes in zip(slots, statistics.sentinels(slots, budget), strict=True):
        if not codes:
            continue
        place, is_code = draft.places[slot], np.isin(draft.values[:, slot], codes)
        if targets is not None:
            is_code &= targets != place
        if is_code.any():
            draft.values, is_copied = draft.values if is_copied else draft.values.copy(order="K"), True
            draft.values[is_code, slot] = np.nan
            message = (
                f"Taken as a code for a missing cell in {draft.listed([place])}: "
                f"{listed([f'{code:.10g}' for code in codes])}, in {counted(int(is_code.sum()), 'row')} "
                f"from row {is_code.argmax() + 1} on. keep= takes the column as it is."
            )
            draft.note("sentinel", [place], message)
    return is_copied


def note_repeats(
    draft: Draft, statistics: core.ColumnStatistics, slots: list[int], budget: core.Budget
) -> None:
    """Notes rows that stand more than once although their values are too varied for that to be chance."""
    repeats = statistics.repeated_rows(slots, budget) if slots else None
    if repeats is None or repeats[1] < _REPEATED_SHARE * repeats[0]:
        return
    sample = draft.values[core.spread_rows(draft.rows, 1000)]
    counts = (np.unique(sample[:, slot], return_counts=True)[1] / len(sample) for slot in slots[:100])
    # Few-valued columns count for little, as they may all but determine each other.
    variety = sum(-math.log(shares @ shares) * (1 if len(shares) > FEW_VALUES else 0.5) for shares in counts)
    if variety > math.log(_CHANCE_REPEATS * repeats[0]):
        message = (
            f"Only {repeats[0]:,} of the {draft.rows:,} rows differ in their numbers. Copies of a row "
            "count as new evidence, and make false edges: drop them, unless they were observed apart."
        )
        draft.note("repeats", [], message)


def as_categories(draft: Draft, statistics: core.ColumnStatistics, slots: list[int]) -> None:
    """The columns have few values."""
    least, spans, is_whole = statistics.least, statistics.most - statistics.least, statistics.is_whole
    for slot in slots:
        column = draft.values[:, slot]
        is_missing = np.isnan(column)
        if is_whole[slot] and spans[slot] < np.iinfo(np.int8).max:
            labels, levels = column - least[slot], least[slot] + np.arange(spans[slot] + 1)
        else:
            levels = np.unique(column[~is_missing])
            labels = np.searchsorted(levels, column)
        labels[is_missing] = -1
        enter_labels(labels, levels, draft.places[slot], draft)


def ordered_as_numbers(draft: Draft, places: list[int]) -> None:
    """Turns categories of a declared order into their ranks."""
    if places:
        ranks = np.array([draft.labels.pop(place) for place in places], np.float64)
        ranks[ranks < 0] = np.nan
        draft.values = np.vstack([draft.values.T, ranks]).T
        draft.places += places
