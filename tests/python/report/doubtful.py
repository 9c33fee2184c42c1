"""Results with chosen probabilities, so that what shows them is tested apart from what finds them."""

from dataclasses import replace

import numpy as np
import pandas as pd

import dagstorm
from dagstorm.graph.pattern import Pattern, Reason

MIXED = [(0.86, 0.07, 0.99), (0.62, 0.21, 0.93), (0.55, 0.3, 0.9), (0.48, 0.46, 0.71)]
"""An arrow, two leanings and an open edge."""


def star(probabilities=MIXED, hub="hub", **options):
    """Edges from `hub` to a, b, c and d, strongest first, and arrows from a probability of 0.8."""
    centre, *noise = np.random.default_rng(0).normal(size=(5, 2000))
    spokes = {name: (1 - 0.2 * at) * centre + noise[at] for at, name in enumerate("abcd")}
    result = dagstorm.discover(pd.DataFrame({hub: centre, **spokes}), score="bic", certainty=0.8, **options)
    ends = result._pattern.arrows.max(axis=1)
    chances = np.array(probabilities)[ends - 1]
    is_directed = chances[:, 0] >= 0.8
    reasons = np.where(is_directed, Reason.USUAL_PATTERN, Reason.UNDECIDED)
    pattern = Pattern.of(np.column_stack([0 * ends, ends]), is_directed, reasons)
    return replace(result, _pattern=pattern, _probabilities=chances)
