"""From labels to the categorical variables."""

from typing import NamedTuple

import numpy as np

from dagstorm.data.draft import FEW_VALUES, Draft
from dagstorm.data.schema import Labels
from dagstorm.native import Codes, core


class Categories(NamedTuple):
    """In canonical order."""

    places: list[int]
    codes: Codes
    levels: list[int]
    labels: dict[int, Labels]
    has_gaps: bool


def encode_categories(draft: Draft) -> Categories:
    if not draft.labels:
        return Categories([], np.empty((draft.rows, 0), np.int16), [], {}, False)
    places = sorted(draft.labels, key=draft.name_key)
    codes, orders, has_gaps = core.renumber_levels([draft.labels[place] for place in places], draft.rows)
    levels, kept = list(map(len, orders)), []
    for index, (place, count) in enumerate(zip(places, levels, strict=True)):
        if count < 2:
            draft.isolate("constant", place)
        elif place not in draft.kept and _is_identifier(codes[index], count):
            draft.isolate("identifier", place)
        else:
            kept.append(index)
    kept.sort(key=lambda index: codes[index].tobytes())
    codes = codes[kept]
    has_gaps = has_gaps and bool((codes < 0).any())
    labels = {places[index]: Labels(draft.levels[places[index]], orders[index]) for index in kept}
    return Categories(list(labels), codes.T, [levels[index] for index in kept], labels, has_gaps)


def _is_identifier(codes: Codes, levels: int) -> bool:
    """Whether the levels are too many for most of them to be seen twice."""
    if levels <= FEW_VALUES:
        return levels == len(codes)
    return bool(levels > np.count_nonzero(codes >= 0) / 2)
