"""The column that says which variable was set in each row."""

from typing import Any

import numpy as np

from dagstorm.data.draft import Draft
from dagstorm.data.frames import suggestion
from dagstorm.data.text import as_labels, row_name
from dagstorm.errors import DataError
from dagstorm.native import Indices

_NOTHING_SET = {"0", "0.0", "none", "na", "-", "obs", "observational"}


def read_targets(frame: Any, place: int, draft: Draft) -> Indices:
    """For each row, the place of the column that was set, or -1."""
    column = frame[:, place] if isinstance(frame, np.ndarray) else frame.iloc[:, place].array
    labels, levels = as_labels(column)
    place_of: dict[Any, int] = {str(name): at for at, name in enumerate(draft.names)}
    place_of.update((name, at) for at, name in enumerate(draft.names))
    targets, numbered = [], []
    for label, level in enumerate(levels):
        text = str(level).strip()
        target = place_of.get(level, place_of.get(text))
        if target is None and not isinstance(level, str) and level in range(1, len(draft.names) + 1):
            target = int(level) - 1
            numbered.append(f"{target + 1} is {draft.names[target]!r}")
        if target == place or (target is None and text.lower() not in _NOTHING_SET):
            raise DataError(
                f"column {draft.names[place]!r} must hold the name of one other column, or nothing, but "
                f"{row_name(int((labels == label).argmax()))} has {level!r}{suggestion(level, draft.names)}"
            )
        targets.append(-1 if target is None else target)
    if numbered:
        message = f"Targets were read as column numbers, with 0 for none: {', '.join(numbered)}."
        draft.note("targets", [place], message)
    return np.array([*targets, -1], dtype=np.int64)[labels]
