"""Sorts a frame's columns into numbers, categories and those that stay out of the search."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from dagstorm.data import numbers
from dagstorm.data.categories import Categories, encode_categories
from dagstorm.data.draft import FEW_VALUES, Draft
from dagstorm.data.experiments import read_targets
from dagstorm.data.frames import column_names, places_of, split_columns
from dagstorm.data.relations import Columns, observed_cells, set_aside_determined, without_baselines
from dagstorm.data.rows import Rows
from dagstorm.data.schema import Labels, Schema
from dagstorm.data.table import Table
from dagstorm.memory import require_memory
from dagstorm.native import Indices, core

_BYTES_PER_PAIR = 10
"""For a pair of variables: its correlation, and its part in the search."""


class FewValues(Enum):
    """What a score makes of numbers and ordered levels that have few values."""

    ORDERED = auto()
    CATEGORIES = auto()
    CATEGORIES_IF_ALL = auto()


@dataclass(frozen=True)
class Roles:
    """What the user said of the columns."""

    categorical: Iterable[Hashable] = ()
    keep: Iterable[Hashable] = ()
    interventions: Hashable | None = None
    few_values: FewValues = FewValues.ORDERED


@dataclass(frozen=True)
class TypedColumns:
    """Cells may still be missing, and some numbers may still determine others."""

    draft: Draft
    statistics: core.ColumnStatistics
    slots: list[int]
    """The numbers, in canonical order."""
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
        fields = vars(replace(cells, targets=self.targets_among(columns)))
        ranked = draft.ordered.intersection(draft.places)
        labels = {place: Labels(draft.levels[place], range(len(draft.levels[place]))) for place in ranked}
        schema = Schema(draft.names, columns, len(slots), labels | self.categories.labels)
        joined, notes = tuple(draft.joined), draft.all_notes()
        return Table(schema=schema, rows=draft.rows, moments=moments, joined=joined, notes=notes, **fields)

    def targets_among(self, columns: list[int]) -> Indices | None:
        if self.targets is None:
            return None
        variable_at = np.full(len(self.draft.names) + 1, -1)
        variable_at[columns] = np.arange(len(columns))
        return variable_at[self.targets]

    def candidates(self, slots: list[int], moments: core.Moments, budget: core.Budget) -> Columns:
        """The columns among which exact relations are sought."""
        places, rounding = (
            [self.draft.places[slot] for slot in slots],
            self.statistics.rounding(slots, budget),
        )
        return Columns(places, moments, rounding, observed_cells(self.draft.values, slots))


def type_columns(frame: Any, roles: Roles, budget: core.Budget) -> TypedColumns:
    names = column_names(frame)
    chosen = set(places_of(roles.categorical, names, "categorical") if roles.categorical else ())
    record = (
        None if roles.interventions is None else places_of([roles.interventions], names, "interventions")[0]
    )
    require_memory(
        _BYTES_PER_PAIR * len(names) ** 2, f"A table of {len(names):,} columns", "Use fewer columns"
    )
    draft = split_columns(frame, names, chosen, record)
    draft.kept = chosen.union(places_of(roles.keep, names, "keep") if roles.keep else ())
    targets = None if record is None else read_targets(frame, record, draft)
    if roles.few_values is FewValues.ORDERED:
        numbers.ordered_as_numbers(draft, sorted(draft.ordered - chosen))
    statistics = core.ColumnStatistics(draft.values, budget)
    slots = list(range(len(draft.places)))
    if not statistics.is_plain:
        slots = numbers.usable_slots(draft, statistics)
        if numbers.without_sentinels(draft, statistics, slots, targets, budget):
            statistics = core.ColumnStatistics(draft.values, budget)
        slots = _without_categories(draft, statistics, slots, roles.few_values, budget)
    slots = _in_canonical_order(slots, statistics.keys, draft)
    numbers.note_repeats(draft, statistics, slots, budget)
    return TypedColumns(draft, statistics, slots, encode_categories(draft), targets)


def complete_table(typed: TypedColumns, budget: core.Budget) -> Table:
    """From columns without gaps, leaving out the numbers that others determine."""
    slots, statistics, categories = typed.slots, typed.statistics, typed.categories
    while True:
        moments = statistics.moments(slots, budget)
        if not (gone := set_aside_determined(typed.draft, typed.candidates(slots, moments, budget), budget)):
            break
        slots = [slot for column, slot in enumerate(slots) if column not in gone]
        del moments
    cells = Rows(
        values=typed.draft.values,
        slots=slots,
        codes=categories.codes,
        levels=categories.levels,
        statistics=statistics,
    )
    return typed.table(slots, moments, cells)


def _without_categories(
    draft: Draft,
    statistics: core.ColumnStatistics,
    slots: list[int],
    few_values: FewValues,
    budget: core.Budget,
) -> list[int]:
    """The slots that stay numbers."""
    is_flag = statistics.distinct == 2
    is_few = is_flag | ((statistics.distinct <= FEW_VALUES) & statistics.is_whole)
    if few_values is FewValues.CATEGORIES or (
        few_values is FewValues.CATEGORIES_IF_ALL and is_few[slots].all()
    ):
        # Among categories, a pair of opposite flags is a copy like any other.
        slots, is_coded = without_baselines(draft, statistics, slots, 3, budget), is_few
    else:
        # Every score treats a flag alike in either form, but its gaps are better drawn as a category's.
        slots, is_coded = (
            without_baselines(draft, statistics, slots, 2, budget),
            is_flag & (statistics.missing > 0),
        )
    numbers.as_categories(draft, statistics, [slot for slot in slots if is_coded[slot]])
    return [slot for slot in slots if not is_coded[slot]]


def _in_canonical_order(slots: list[int], keys: list[float], draft: Draft) -> list[int]:
    if len(set(keys)) < len(keys):
        slots = sorted(slots, key=lambda slot: draft.name_key(draft.places[slot]))
    return sorted(slots, key=keys.__getitem__)
