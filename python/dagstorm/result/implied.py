"""What stands in for the rows of a result that was saved or pickled."""

from collections.abc import Hashable

import numpy as np

from dagstorm.data import Rows, Schema
from dagstorm.errors import DataError
from dagstorm.graph import Graph
from dagstorm.model import Model
from dagstorm.model.effects import Evidence
from dagstorm.model.estimators import AMPLE_ROWS
from dagstorm.model.mechanisms import side_by_side
from dagstorm.native import Indices, core
from dagstorm.result.weights import Weights

_NOTES = (
    "This result has no rows, so the answer comes from its model: it has no interval, and overlooks what the "
    "graph dropped. dagstorm.effect on the table gives both.",
)


def from_model(model: Model, arrows: Indices, weights: Weights, rows: int) -> Evidence:
    schema = model.schema
    if all(mechanism.is_straight for mechanism in model.mechanisms):
        return _straight(schema, arrows, weights, rows)
    columns, numbers = model.draw(AMPLE_ROWS, {}, 0), schema.numbers
    drawn = Rows(
        values=side_by_side(columns[:numbers], AMPLE_ROWS),
        slots=list(range(numbers)),
        codes=side_by_side(columns[numbers:], AMPLE_ROWS).astype(np.int16),
        levels=[len(variable.levels) for variable in schema.variables[numbers:]],
    )
    return Evidence(schema, drawn, _NOTES, is_implied=True)


def from_slopes(
    names: tuple[Hashable, ...], arrows: Indices, weights: Weights, rows: int, ends: tuple[Hashable, Hashable]
) -> Evidence:
    """A file of version 1 has no model, but has the slopes of its straight edges."""
    has_slope = ~np.isnan(weights.coefficient)
    columns = np.union1d(np.flatnonzero(~np.isnan(weights.noise)), arrows[has_slope]).tolist()
    schema, dag = Schema(names, columns, len(columns)), Graph.from_arrows(names, arrows)
    source, target = ends
    below, above = {source, *dag.descendants(source)}, {target, *dag.ancestors(target)}
    is_cut = any(names[a] in below and names[b] in above for a, b in arrows[~has_slope].tolist())
    if is_cut or names.index(source) not in columns or names.index(target) not in columns:
        raise DataError(
            f"the effect of {source!r} on {target!r} involves a category, a curve or a column set aside, "
            "and a file of version 1 holds only slopes: use dagstorm.effect on the table"
        )
    return _straight(schema, arrows, weights, rows)


def _straight(schema: Schema, arrows: Indices, weights: Weights, rows: int) -> Evidence:
    """The covariance that slopes and noises imply."""
    among, places = schema.to_variables(arrows)
    slopes, count = np.nan_to_num(weights.coefficient[places]), len(schema.columns)
    noise = np.nan_to_num(weights.noise[schema.columns], nan=1.0)
    loadings = np.diag(noise)
    for child in Graph.from_arrows(range(count), among).native.topological_order():
        is_own = among[:, 1] == child
        loadings[child] += slopes[is_own] @ loadings[among[is_own, 0]]
    deviations = np.hypot.reduce(loadings, axis=1)
    loadings /= np.where(deviations > 0, deviations, 1)[:, None]
    moments = core.moments_from_parts(rows, [0.0] * count, deviations.tolist(), loadings @ loadings.T)
    return Evidence(schema, moments, _NOTES, is_implied=True)
