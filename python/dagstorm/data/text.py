"""What a column of text or other objects really holds."""

import datetime
import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dagstorm.data.draft import FEW_VALUES, MOST_LEVELS, Draft
from dagstorm.data.numerals import NO_NUMBER, parse_either
from dagstorm.errors import DataError
from dagstorm.native import Floats, Indices

_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}"
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]M|Z|UTC|[-+]\d\d:?\d\d)?"
_MOMENT = re.compile(rf"({_DAY}|[A-Za-z]{{3,9}} \d\d?, \d{{4}})([T ]{_CLOCK})?|{_CLOCK}")
_SAMPLED_LEVELS = 200
_SENTENCE_WORDS = 5
_FEW_WORDS = 3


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
    # A few values such as 1:10 and 1:20 are as likely ratios as times of day.
    are_ratios = len(levels) <= FEW_VALUES and all(len(str(level)) <= len("00:00") for level in levels)
    if len(levels) > 1 and not are_ratios and _most(sample, _is_moment):
        draft.isolate("timestamp", place)
        return None
    if not hasattr(array.dtype, "categories") and _are_numbers(labels, levels, sample, draft.names[place]):
        if str in map(type, sample):
            draft.note("numbers", [place], f"Read as numbers, though text: {draft.listed([place])}.")
        return np.array([*map(_number, levels), np.nan])[labels]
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


def _are_numbers(labels: Indices, levels: NDArray[Any], sample: NDArray[Any], name: object) -> bool:
    """Raises if numbers were meant, and some cell is not plainly one."""
    units = Counter(numeral.unit for level in sample if (numeral := parse_either(str(level))))
    if units.total() <= len(sample) / 2 or len(units) > _FEW_WORDS:
        return False
    numbers = np.array([_number(level) for level in levels])
    unread = np.flatnonzero(np.isnan(numbers))
    words = [at for at in unread if str(levels[at]).strip().lower() not in NO_NUMBER]
    is_stray, is_few = np.isin(labels, words), len(levels) <= FEW_VALUES + 1
    others = sum(not parse_either(str(level)) for level in levels[words[:_SAMPLED_LEVELS]])
    if is_few and str in map(type, levels) and not (numbers[np.isfinite(numbers)] % 1).any():
        # Among a few codes, "5+" is a level like the others. Only a word that hardly occurs is a slip.
        if len(words) != 1 or is_stray.mean() > 0.01:
            return False
    elif is_stray.mean() > 0.2 and others > (0 if is_few else _FEW_WORDS):
        return False
    if words:
        usual = (units.most_common(1)[0][0], "")
        forms = ((at, parse_either(str(level))) for at, level in enumerate(levels))
        odd = (at for at, form in forms if (form[1:] != usual if form else at in words))
        row = int((labels == next(odd, words[0])).argmax())
        raise DataError(
            f"column {name!r} holds numbers, but {row_name(row)} has {levels[labels[row]]!r}: write plain "
            "numbers in one unit, give a file's decimal= or missing=, or name the column in categorical="
        )
    return True


def row_name(row: int) -> str:
    return f"row {row + 1} (position {row})"
