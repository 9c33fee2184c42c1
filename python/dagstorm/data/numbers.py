"""Which columns of numbers are constants, counters or codes, and which of their cells are wild."""

import numpy as np

from dagstorm.data.draft import FEW_VALUES, Draft, listed
from dagstorm.data.text import enter_labels, row_name
from dagstorm.errors import DataError
from dagstorm.native import Floats, core

_EPOCH_SECONDS = 1e9
_FEWEST_COUNTED = 20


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
    """Sorted measurements rise too, but not evenly, nor so densely without a repeat."""
    steps = np.diff(column)
    is_dense = steps.mean() <= min(10, len(column) / 20)
    return bool(steps.min() > 0 and (is_dense or steps.min() == steps.max() or column[0] >= _EPOCH_SECONDS))


def without_wild_cells(
    draft: Draft, statistics: core.ColumnStatistics, slots: list[int], budget: core.Budget
) -> bool:
    """Empties the wild cells, in a copy of the numbers, and tells whether there were any."""
    far = statistics.far_cells(slots, budget)
    wild = [
        (slot, rows)
        for slot, rows, is_certain in far
        if is_certain or not _is_event(statistics, slots, slot, rows)
    ]
    if wild:
        draft.values = draft.values.copy(order="K")
    for slot, rows in wild:
        cells = listed([f"{draft.values[row, slot]:.10g} in row {row + 1}" for row in rows])
        place = draft.places[slot]
        draft.note(
            "wild", [place], f"Taken as missing, being far from the rest of {draft.listed([place])}: {cells}."
        )
        draft.values[rows, slot] = np.nan
    return bool(wild)


def _is_event(statistics: core.ColumnStatistics, slots: list[int], slot: int, rows: list[int]) -> bool:
    """Something that really happened shows in other columns of the same rows, too."""
    others = np.array([other for other in slots if other != slot], dtype=np.int64)
    sizes = (
        np.abs(statistics.values[np.ix_(np.array(rows), others)] - statistics.means[others])
        / statistics.deviations[others]
    )
    usual = np.sqrt(2 * np.log(len(others) + 1)) + 2
    return bool(((sizes > usual).mean(0) > 0.5).any())


def are_all_codes(statistics: core.ColumnStatistics, slots: list[int]) -> bool:
    return bool(
        ((statistics.distinct <= FEW_VALUES) & statistics.is_whole | (statistics.distinct == 2))[slots].all()
    )


def coded_slots(statistics: core.ColumnStatistics, slots: list[int]) -> list[int]:
    """The columns that are categories: all if all hold a few whole values, else the two-valued ones."""
    if are_all_codes(statistics, slots):
        return slots
    distinct = statistics.distinct
    return [slot for slot in slots if distinct[slot] == 2]


def relabel(draft: Draft, statistics: core.ColumnStatistics, slots: list[int]) -> None:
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
    if slots:
        places = [draft.places[slot] for slot in slots]
        message = f"Read as categories, for their few values: {draft.listed(places)}. categorical= overrides."
        draft.note("categories", places, message)
