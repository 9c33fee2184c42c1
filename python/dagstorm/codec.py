"""Column names and settings as JSON values. What JSON lacks becomes `{tag: content}`."""

import datetime as dt
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from decimal import Decimal
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from dagstorm.errors import DataError
from dagstorm.knowledge import Knowledge, Tier
from dagstorm.scores.discrete import BDeu
from dagstorm.search.k2 import K2, K2BSO, K2GA, K2Random
from dagstorm.search.mcfhh import MCFHH

_SETTINGS: dict[str, type] = {
    kind.__name__: kind for kind in (Knowledge, Tier, BDeu, K2, K2BSO, K2GA, K2Random, MCFHH)
}
_Tags = dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]]


@cache
def _tags() -> _Tags:
    """Each tag's type, and the ways to and from its content. A subclass stands before its base."""
    import pandas as pd

    return {
        "float": (float, str, float),
        "tuple": (tuple, list, tuple),
        "range": (range, lambda span: [span.start, span.stop, span.step], lambda parts: range(*parts)),
        "frozenset": (frozenset, lambda items: sorted(items, key=repr), frozenset),
        "bytes": (bytes, bytes.hex, bytes.fromhex),
        "decimal": (Decimal, str, Decimal),
        "timestamp": (pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
        "datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
        "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
        "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
        "timedelta": (dt.timedelta, lambda span: str(pd.Timedelta(span)), pd.Timedelta),
        "period": (pd.Period, lambda span: [str(span), span.freqstr], lambda parts: pd.Period(*parts)),
        "interval": (
            pd.Interval,
            lambda span: [span.left, span.right, span.closed],
            lambda parts: pd.Interval(*parts),
        ),
    }


def encode(value: Any, *, or_describe: bool = False) -> Any:
    """A value of any other type raises, unless `or_describe` lets its `repr` stand for it."""
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        value = value.item()
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value.value if isinstance(value, Enum) else value
    if isinstance(value, list):
        return [encode(item, or_describe=or_describe) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_dataclass(value) and _SETTINGS.get(type(value).__name__) is type(value):
        content = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        return {
            type(value).__name__: {
                name: encode(item, or_describe=or_describe) for name, item in content.items()
            }
        }
    for tag, (kind, to_content, _) in _tags().items():
        if isinstance(value, kind):
            return {tag: encode(to_content(value), or_describe=or_describe)}
    if or_describe:
        return repr(value)
    raise DataError(f"the column name {value!r} has no form in JSON; rename the column, or pickle the result")


@contextmanager
def reading(what: object) -> Iterator[None]:
    """Turns whatever a damaged document makes its reader raise into one error."""
    try:
        yield
    except KeyError as error:
        raise DataError(f"{what} is damaged: {error} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError, RecursionError) as error:
        raise DataError(f"{what} is damaged: {error}") from None


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    [(tag, content)] = value.items()
    if kind := _SETTINGS.get(tag):
        return kind(**{name: decode(item) for name, item in content.items()})
    return _tags()[tag][2](decode(content))
