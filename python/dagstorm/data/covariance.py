"""A covariance matrix in place of the rows."""

from bisect import bisect
from collections.abc import Hashable, Iterable
from numbers import Real
from typing import Any

import numpy as np

from dagstorm.data.draft import Draft
from dagstorm.data.frames import FEWEST_ROWS, as_frame, column_names, distinct_names
from dagstorm.data.relations import ARITHMETIC_SLACK, Columns, set_aside_determined
from dagstorm.data.schema import Schema
from dagstorm.data.table import Note, Summary
from dagstorm.errors import DataError
from dagstorm.memory import require_memory
from dagstorm.native import Floats, core

_TOLERANCE = 1e-6


class Covariance:
    """A covariance or correlation matrix of `rows` observations, which is all that the linear scores need.

    The names are those of a frame's columns unless `names` gives them. Covariances are taken to have the
    divisor `rows - 1`, as in numpy and pandas.
    """

    notes: tuple[Note, ...] = ()
    """How it came about, if it was made from a file or a stream."""

    def __init__(self, matrix: Any, rows: int, *, names: Iterable[Hashable] | None = None) -> None:
        frame = as_frame(matrix)
        self.names = column_names(frame) if names is None else distinct_names(list(names))
        size = len(self.names)
        if not size or frame.shape != (size, size):
            raise DataError(
                f"a covariance matrix must be square, with a name for each column; this one is "
                f"{frame.shape[0]} by {frame.shape[1]}, with {size} names"
            )
        count: object = rows
        if not (isinstance(count, Real) and FEWEST_ROWS <= float(count) < np.inf):
            raise DataError(f"rows must be the number of observations, at least {FEWEST_ROWS}, not {rows!r}")
        if hasattr(frame, "loc") and set(frame.index) == set(frame.columns):
            frame = frame.loc[frame.columns]
        try:
            self.matrix: Floats = np.array(frame, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise DataError(f"a covariance matrix must hold only numbers: {error}") from None
        self.rows = int(rows)

    def __repr__(self) -> str:
        return f"<Covariance of {len(self.names):,} columns and {self.rows:,} rows>"


def covariance_table(covariance: Covariance, budget: core.Budget) -> Summary:
    require_memory(
        4 * covariance.matrix.nbytes, f"A covariance of {len(covariance.names):,} columns", "Use fewer"
    )
    rows = covariance.rows
    draft = Draft(covariance.names, np.empty((rows, 0)), [])
    correlation, deviations = _correlation(covariance)
    for place in np.flatnonzero(deviations == 0).tolist():
        draft.isolate("constant", place)
    keys = np.einsum("ij,ij->i", correlation, correlation).round(9)
    places = sorted(
        np.flatnonzero(deviations).tolist(), key=lambda place: (keys[place], draft.name_key(place))
    )
    deviations *= np.sqrt((rows - 1) / rows)

    def cells(columns: list[int]) -> tuple[Floats, float]:
        variances, directions = np.linalg.eigh(moments.correlation[np.ix_(columns, columns)])
        return (directions * np.sqrt(variances.clip(0))).T, rows

    while True:
        moments = core.moments_from_parts(
            rows, [0.0] * len(places), deviations[places].tolist(), correlation[np.ix_(places, places)]
        )
        among = Columns(places, moments, [ARITHMETIC_SLACK / 10] * len(places), cells)
        if not (gone := set_aside_determined(draft, among, budget)):
            break
        places = [place for column, place in enumerate(places) if column not in gone]
    schema = Schema(draft.names, places, len(places))
    return Summary(
        schema=schema, rows=rows, moments=moments, joined=tuple(draft.joined), notes=draft.all_notes()
    )


def _correlation(covariance: Covariance) -> tuple[Floats, Floats]:
    def refuse(is_wrong: Any, fault: str) -> None:
        if is_wrong.any():
            row, column = (covariance.names[place] for place in np.argwhere(is_wrong)[0])
            raise DataError(f"the covariance of {row!r} and {column!r} {fault}")

    matrix = covariance.matrix
    refuse(~np.isfinite(matrix), "is missing or infinite")
    refuse(np.diag(matrix.diagonal() < 0), "is a variance, and cannot be negative")
    deviations = np.sqrt(matrix.diagonal())
    scales = np.where(deviations > 0, deviations, 1)
    correlation = matrix / scales / scales[:, None]
    refuse(np.abs(correlation - correlation.T) > _TOLERANCE, "differs on the two sides of the diagonal")
    refuse(np.abs(correlation) > 1 + _TOLERANCE, "is larger than their variances allow")
    correlation = (correlation + correlation.T) / 2
    np.fill_diagonal(correlation, 1 + _TOLERANCE)
    if _is_impossible(correlation):
        failed = bisect(range(len(matrix)), False, key=lambda size: _is_impossible(correlation[:size, :size]))
        raise DataError(
            f"no table has this covariance matrix: column {covariance.names[failed - 1]!r} would have a "
            "negative variance given those before it. If the matrix was rounded, give more digits"
        )
    np.fill_diagonal(correlation, 1)
    return correlation, deviations


def _is_impossible(correlation: Floats) -> bool:
    try:
        np.linalg.cholesky(correlation)
    except np.linalg.LinAlgError:
        return True
    return False
