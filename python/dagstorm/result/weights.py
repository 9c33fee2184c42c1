"""How strong each edge is: the score that it earns and, where its mechanism is linear in it, its slope."""

from dataclasses import dataclass

import numpy as np

from dagstorm.data import Rows, Schema
from dagstorm.native import Floats, Indices, core


@dataclass(frozen=True)
class Weights:
    """NaN stands wherever a figure does not apply."""

    strength: Floats
    coefficient: Floats
    standard_error: Floats
    noise: Floats
    """For each node, the standard deviation that its parents leave unexplained."""


def weigh(arrows: Indices, schema: Schema, score: core.Score | None, source: core.Moments | Rows) -> Weights:
    strength, coefficient, error = np.full((3, len(arrows)), np.nan)
    noise = np.full(len(schema.names), np.nan)
    if score is not None:
        among, places = schema.to_variables(arrows)
        strength[places] = score.strengths(among)
        forms = score.forms(among).linearised(schema.numbers)
        data = source.native if isinstance(source, Rows) else source
        mechanisms = core.fit_mechanisms(forms, data, core.Budget(threads=1))
        slopes = [mechanisms[child].slope(parent) for parent, child in among.tolist()]
        coefficient[places], error[places] = np.reshape(slopes, (-1, 2)).T
        noise[schema.columns[: schema.numbers]] = [
            mechanism.noise for mechanism in mechanisms[: schema.numbers]
        ]
    return Weights(strength, coefficient, error, noise)
