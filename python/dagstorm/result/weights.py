"""How strong each edge is: the score that it earns, its mean slope, and its curve."""

from dataclasses import dataclass

import numpy as np

from dagstorm.data import Rows, Schema
from dagstorm.native import Floats, Indices, core

Curve = list[list[float]]
"""Values of a source, each with the typical value of its target. Empty if there is none."""


@dataclass(frozen=True)
class Weights:
    """NaN stands wherever a figure does not apply."""

    strength: Floats
    coefficient: Floats
    standard_error: Floats
    noise: Floats
    """For each node, the standard deviation that its parents leave unexplained."""
    curves: list[Curve]


def weigh(arrows: Indices, schema: Schema, score: core.Score | None, source: core.Moments | Rows) -> Weights:
    strength, coefficient, error = np.full((3, len(arrows)), np.nan)
    noise = np.full(len(schema.names), np.nan)
    curves: list[Curve] = [[]] * len(arrows)
    if score is None:
        return Weights(strength, coefficient, error, noise, curves)
    among, places = schema.to_variables(arrows)
    strength[places] = score.strengths(among)
    data = source.native if isinstance(source, Rows) else source
    order = np.lexsort(among.T)
    slopes, found, noise[schema.columns] = core.edge_trends(score.forms(among), data, core.Budget(threads=1))
    coefficient[places[order]], error[places[order]] = slopes
    for place, (parent, child), curve in zip(
        places[order].tolist(), among[order].tolist(), found, strict=True
    ):
        if curve and max(parent, child) >= schema.numbers:
            # Codes follow the order of the rows, and a sign must follow that of the labels.
            run, rise = schema.step(parent), schema.step(child)
            coefficient[place] *= rise / run
            error[place] *= abs(rise / run)
            left, bottom = schema.origin(parent), schema.origin(child)
            curve = sorted([left + x * run, bottom + y * rise] for x, y in curve)
        curves[place] = curve
    return Weights(strength, coefficient, error, noise, curves)
