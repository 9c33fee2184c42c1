"""What a column of text or other objects really holds."""

import datetime
import re
import unicodedata
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagstorm.data.draft import FEW_VALUES, MOST_LEVELS, Draft
from dagstorm.errors import DataError
from dagstorm.native import Floats, Indices

MISSING_MARKERS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?", "*", ".")
NO_NUMBER = {marker.lower() for marker in MISSING_MARKERS} | {
    "none",
    "-",
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
}
"""Among numbers these too mean that there is none, though among words they may be levels."""

_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]M|Z|UTC|[-+]\d\d:?\d\d)?"
_MOMENT = re.compile(rf"({_DAY}|[A-Za-z]{{3,9}} \d\d?, \d{{4}})([T ]{_CLOCK})?|{_CLOCK}")
_DRESSED_NUMBER = re.compile(r"[-+\N{MINUS SIGN}(]?[$€£¥]? ?-?\d[\d.,' \xa0\u202f]*[-%$€£¥)]?")
_SAMPLED_LEVELS = 200
_SENTENCE_WORDS = 5


def as_labels(array: Any) -> tuple[Indices, NDArray[np.object_]]:
    """Each cell's level, or -1 if it is missing or blank, and the levels as they first appear."""
    import pandas as pd

    try:
        labels, found = pd.factorize(array)
    except (TypeError, NotImplementedError):  # Lists and the like have no hash.
        labels, found = pd.factorize(np.array([str(cell) for cell in array], dtype=object))
    levels = np.asarray(found, dtype=object)
    if len(levels) <= MOST_LEVELS:
        is_blank = np.array([isinstance(level, str) and not level.strip() for level in levels], dtype=bool)
        if is_blank.any():
            labels = np.append(np.where(is_blank, -1, np.cumsum(~is_blank) - 1), -1)[labels]
            levels = levels[~is_blank]
    return labels, levels


def enter_labels(labels: Indices, levels: NDArray[Any], place: int, draft: Draft) -> None:
    if len(levels) > MOST_LEVELS:
        raise DataError(
            f"column {draft.names[place]!r} has {len(levels):,} levels; a category may have {MOST_LEVELS:,}"
        )
    draft.labels[place] = labels.astype(np.int8 if len(levels) <= np.iinfo(np.int8).max else np.int16)
    draft.levels[place] = levels


def read_objects(array: Any, place: int, draft: Draft) -> Floats | None:
    """Returns the column if it holds numbers, and otherwise enters it in the draft."""
    labels, levels = as_labels(array)
    sample = levels[:: max(1, len(levels) // _SAMPLED_LEVELS)]
    if len(levels) > 1 and _most(sample, _is_moment):
        draft.isolate("timestamp", place)
        return None
    if not hasattr(array.dtype, "categories"):
        numbers = _as_numbers(labels, levels, sample, draft.names[place])
        if numbers is not None:
            if any(isinstance(level, str) for level in sample):
                draft.note("numbers", [place], f"Read as numbers, though text: {draft.listed([place])}.")
            return numbers
    is_prose = len(levels) > 5 * FEW_VALUES and _most(sample, _is_sentence)
    if is_prose or len(levels) > MOST_LEVELS:
        draft.isolate("identifier", place)
    else:
        enter_labels(labels, levels, place, draft)
        _note_lookalikes(levels, place, draft)
    return None


def _note_lookalikes(levels: NDArray[np.object_], place: int, draft: Draft) -> None:
    """They may be slips, or differ on purpose as the genotypes Aa and aa do."""
    seen: dict[str, str] = {}
    for level in (level for level in levels if isinstance(level, str)):
        first = seen.setdefault(unicodedata.normalize("NFKC", level).casefold().strip(" ."), level)
        if first != level:
            message = f"In {draft.listed([place])}, {first!r} and {level!r} count as different levels."
            return draft.note("levels", [place], message)
    return None


def _most(sample: NDArray[np.object_], test: Any) -> bool:
    return sum(map(test, sample)) > 0.8 * len(sample)


def _is_moment(level: object) -> bool:
    if isinstance(level, str):
        return _MOMENT.fullmatch(level.strip()) is not None
    return isinstance(level, datetime.date | datetime.time) or hasattr(level, "to_timestamp")


def _is_sentence(level: object) -> bool:
    return isinstance(level, str) and len(level.split()) >= _SENTENCE_WORDS


def _number(level: Any) -> float:
    try:
        return np.nan if isinstance(level, str) and "_" in level else float(level)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _is_dressed_number(level: object) -> bool:
    return isinstance(level, str) and _DRESSED_NUMBER.fullmatch(level.strip()) is not None


def _as_numbers(
    labels: Indices, levels: NDArray[np.object_], sample: NDArray[np.object_], name: Hashable
) -> Floats | None:
    """None for a column of words. Whole numbers of a few values, written as text, count as words."""
    if sum(not np.isnan(_number(level)) or _is_dressed_number(level) for level in sample) <= len(sample) / 2:
        return None
    numbers = np.array([_number(level) for level in levels])
    unread = np.flatnonzero(np.isnan(numbers))
    words = [level for level in unread if str(levels[level]).strip().lower() not in NO_NUMBER]
    is_stray = np.isin(labels, words)
    is_few = len(levels) <= FEW_VALUES + 1 and not (np.nan_to_num(numbers, posinf=0, neginf=0) % 1).any()
    if is_few and any(isinstance(level, str) for level in levels):
        # Among a few codes, "5+" is a level like the others. Only a word that hardly occurs is a slip.
        if not words or is_stray.mean() > 0.01 or len(words) > 1:
            return None
    elif is_stray.mean() > 0.2 and not _most(levels[words[:_SAMPLED_LEVELS]], _is_dressed_number):
        return None
    if words:
        row = int(is_stray.argmax())
        cell = levels[labels[row]]
        fix = (
            "write plain numbers, or give the file's decimal= and thousands= marks"
            if _is_dressed_number(cell)
            else "correct or empty the cell, or name the column in categorical="
        )
        raise DataError(f"column {name!r} holds numbers, but {row_name(row)} has {cell!r}: {fix}")
    return np.append(numbers, np.nan)[labels]


def row_name(row: int) -> str:
    return f"row {row + 1} (position {row})"
