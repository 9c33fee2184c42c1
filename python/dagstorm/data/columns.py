"""Sorts a frame's columns into numbers, categories and those that stay out of the search."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dagstorm.data.categories import Categories, encode_categories
from dagstorm.data.draft import Draft
from dagstorm.data.experiments import read_targets
from dagstorm.data.frames import column_names, places_of, split_columns
from dagstorm.data.numbers import are_all_codes, coded_slots, relabel, usable_slots, without_wild_cells
from dagstorm.data.relations import Columns, observed_cells, set_aside_determined, without_baselines
from dagstorm.data.rows import Rows
from dagstorm.data.schema import Schema
from dagstorm.data.table import Table
from dagstorm.memory import require_memory
from dagstorm.native import Indices, core

_MOST_WITH_FLAGS = 2000
"""Wider tables cannot afford the second Gram matrix that finds two-valued parts of totals."""
_BYTES_PER_PAIR = 10
"""For a pair of variables: its correlation, and its part in the search."""


@dataclass(frozen=True)
class TypedColumns:
    """Cells may still be missing, and some numbers may still determine others."""

    draft: Draft
    statistics: core.ColumnStatistics
    slots: list[int]
    """The numbers, in canonical order."""
    flags: list[int]
    """The slots of complete columns that became categories."""
    categories: Categories
    targets: Indices | None
    """For each row, the place of the column that an experiment set, or -1."""

    @property
    def has_gaps(self) -> bool:
        return self.categories.has_gaps or bool(self.statistics.missing[self.slots].any())

    def table(self, slots: list[int], moments: core.Moments, cells: Rows) -> Table:
        """Of the numbers in `slots` and all the categories, which `cells` hold."""
        draft = self.draft
        columns = [draft.places[slot] for slot in slots] + self.categories.places
        fields = vars(cells)
        if self.targets is not None:
            variable_at = np.full(len(draft.names) + 1, -1)
            variable_at[columns] = np.arange(len(columns))
            fields = fields | {"targets": variable_at[self.targets]}
        schema = Schema(draft.names, columns, len(slots), self.categories.labels)
        joined, notes = tuple(draft.joined), draft.all_notes()
        return Table(schema=schema, rows=draft.rows, moments=moments, joined=joined, notes=notes, **fields)

    def candidates(
        self, slots: list[int], flags: list[int], moments: core.Moments, budget: core.Budget
    ) -> Columns:
        """The columns among which exact relations are sought."""
        both, draft = slots + flags, self.draft
        places, rounding = [draft.places[slot] for slot in both], self.statistics.rounding(both, budget)
        return Columns(places, len(slots), moments, rounding, observed_cells(draft.values, both))


def type_columns(
    frame: Any, budget: core.Budget, categorical: Iterable[Hashable] | None, interventions: Hashable | None
) -> TypedColumns:
    names = column_names(frame)
    chosen = None if categorical is None else set(places_of(categorical, names, "categorical"))
    record = None if interventions is None else places_of([interventions], names, "interventions")[0]
    require_memory(
        _BYTES_PER_PAIR * len(names) ** 2, f"A table of {len(names):,} columns", "Use fewer columns"
    )
    draft = split_columns(frame, names, chosen, record)
    statistics = core.ColumnStatistics(draft.values, budget)
    slots, flags = list(range(len(draft.places))), list[int]()
    if not statistics.is_plain:
        statistics, slots, flags = _screen_numbers(draft, statistics, chosen is None, budget)
    slots = _in_canonical_order(slots, statistics.keys, draft)
    categories = encode_categories(draft, chosen or set())
    targets = None if record is None else read_targets(frame, record, draft)
    return TypedColumns(draft, statistics, slots, flags, categories, targets)


def complete_table(typed: TypedColumns, budget: core.Budget) -> Table:
    """From columns without gaps, leaving out the numbers that others determine."""
    slots, statistics, categories = typed.slots, typed.statistics, typed.categories
    flags = typed.flags if slots and len(slots) + len(typed.flags) <= _MOST_WITH_FLAGS else []
    while True:
        moments = statistics.moments(slots + flags, budget)
        if not (
            gone := set_aside_determined(typed.draft, typed.candidates(slots, flags, moments, budget), budget)
        ):
            break
        slots = [slot for column, slot in enumerate(slots) if column not in gone]
        del moments
    cells = Rows(values=typed.draft.values, slots=slots, codes=categories.codes, levels=categories.levels)
    return typed.table(slots, statistics.moments(slots, budget) if flags else moments, cells)


def _screen_numbers(
    draft: Draft, statistics: core.ColumnStatistics, infers: bool, budget: core.Budget
) -> tuple[core.ColumnStatistics, list[int], list[int]]:
    """The slots that stay numbers, and the complete ones that became categories beside them."""
    slots = usable_slots(draft, statistics)
    if not (infers and are_all_codes(statistics, slots)) and without_wild_cells(
        draft, statistics, slots, budget
    ):
        statistics = core.ColumnStatistics(draft.values, budget)
    # Among categories, a pair of opposite flags is a copy like any other.
    smallest_block = 3 if infers and are_all_codes(statistics, slots) else 2
    slots = without_baselines(draft, statistics, slots, smallest_block, budget)
    coded = coded_slots(statistics, slots) if infers else []
    relabel(draft, statistics, coded)
    missing = statistics.missing
    flags = _in_canonical_order([slot for slot in coded if not missing[slot]], statistics.keys, draft)
    return statistics, sorted(set(slots) - set(coded)), flags


def _in_canonical_order(slots: list[int], keys: list[float], draft: Draft) -> list[int]:
    if len(set(keys)) < len(keys):
        slots = sorted(slots, key=lambda slot: draft.name_key(draft.places[slot]))
    return sorted(slots, key=keys.__getitem__)
