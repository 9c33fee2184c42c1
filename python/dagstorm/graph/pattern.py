"""A DAG together with what is known of each arrow's direction."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dagstorm.native import Indices, core


class Mark(IntEnum):
    """One end of an edge, numbered as in pcalg."""

    CIRCLE = 1
    ARROW = 2
    TAIL = 3


class Reason(IntEnum):
    """Why an edge points as it does."""

    UNDECIDED = 0
    COLLIDER = 1
    PROPAGATION = 2
    KNOWLEDGE = 3
    INTERVENTION = 4
    NOISE_MODEL = 5
    USUAL_PATTERN = 6

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


class Pattern(NamedTuple):
    arrows: Indices
    """A row of (parent, child) for each edge; together a DAG that obeys the knowledge."""
    marks: NDArray[np.uint8]
    """The `Mark` at each of those ends. With two tails, a row's direction is just one of those that fit."""
    reasons: NDArray[np.uint8]

    @classmethod
    def of(cls, arrows: Indices, is_directed: ArrayLike, reasons: ArrayLike = Reason.UNDECIDED) -> "Pattern":
        marks = np.full((len(arrows), 2), Mark.TAIL, np.uint8)
        marks[:, 1] -= np.asarray(is_directed, np.uint8)
        return cls(arrows, marks, np.full(len(arrows), reasons, np.uint8))

    @property
    def is_directed(self) -> NDArray[np.bool_]:
        is_directed: NDArray[np.bool_] = self.marks[:, 1] == Mark.ARROW
        return is_directed


def identify(arrows: Indices, intervened: list[int], knowledge: core.Knowledge, directs_all: bool) -> Pattern:
    """The arrows that a DAG shares with every other that fits the table as well and obeys the knowledge.

    `directs_all` says that the score tells equivalent DAGs apart, by its model of the noise.
    """
    pattern = Pattern(*core.identify(arrows, knowledge, intervened))
    if not directs_all:
        return pattern
    return Pattern.of(
        pattern.arrows, True, np.where(pattern.is_directed, pattern.reasons, Reason.NOISE_MODEL)
    )
