"""The fitted model: a few regimes, each with its own weights for the cues. `benches/real/fit.py` refits it.

A table's context says how likely each regime is. In the first, the textbook's, only proofs count.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from dagstorm.native import Floats
from dagstorm.orientation.cues import Terms, expit

WEIGHTS = Path(__file__).with_name("weights.json")
REGIMES = ("textbook", "few columns", "apparatus", "rough", "regulation", "monitoring", "study")
_MOST_LOG_ODDS = 12.0


@dataclass(frozen=True)
class Weights:
    """By the name of a term, its weight in each regime."""

    regime: dict[str, list[float]]
    direction: dict[str, list[float]]
    causal: dict[str, list[float]]
    """For the log odds that one end causes the other."""
    direct: dict[str, list[float]]
    """For the log odds that the two are directly related."""

    def regimes(self, context: Terms) -> Floats:
        """Edges by regimes."""
        scores = _weighted(context, self.regime).sum(axis=0)
        odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def directions(self, regimes: Floats, cues: Terms) -> tuple[Floats, Floats]:
        """The log odds of the listed direction, given that one end causes the other, and each cue's part."""
        parts = _weighted(cues, self.direction)
        chances = (regimes * expit(parts.sum(axis=0).clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS))).sum(axis=1)
        return np.log(chances / (1 - chances)), (parts * regimes).sum(axis=2)

    def relations(self, regimes: Floats, terms: Terms) -> tuple[Floats, Floats]:
        """The probabilities that one end causes the other, and that the two are directly related."""
        causal, direct = (
            (regimes * expit(_weighted(terms, weights).sum(axis=0))).sum(axis=1)
            for weights in (self.causal, self.direct)
        )
        return np.maximum(causal, direct), direct


@cache
def shipped() -> Weights:
    return Weights(**json.loads(WEIGHTS.read_text(encoding="utf-8")))


def _weighted(terms: Terms, weights: dict[str, list[float]]) -> Floats:
    """Terms by edges by regimes."""
    weighted: Floats = (
        np.array(list(terms.values()))[:, :, None] * np.array([weights[name] for name in terms])[:, None]
    )
    return weighted
