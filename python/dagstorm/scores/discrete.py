"""The scores of categories."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dagstorm.checks import number
from dagstorm.data import Summary, require_rows
from dagstorm.errors import DataError
from dagstorm.native import core
from dagstorm.scores.model import Penalties, ScoreKind, Scoring

# Beyond this, the prior's own terms round away the evidence of the rows.
_LARGEST_SAMPLE_SIZE = 1e6


@dataclass(frozen=True)
class BDeu:
    """The BDeu score, whose prior spreads `sample_size` imaginary rows evenly over each family's table."""

    sample_size: float = 1.0

    def __post_init__(self) -> None:
        if number("BDeu's sample_size", self.sample_size, _LARGEST_SAMPLE_SIZE) == 0:
            raise ValueError("BDeu's sample_size must be above 0")

    def __call__(self, table: Summary, penalties: Penalties, budget: core.Budget, /) -> Scoring:
        return _scoring("bdeu", table, penalties, budget, float(self.sample_size))


def _scoring(
    criterion: str, table: Summary, penalties: Penalties, budget: core.Budget, sample_size: float = 1.0
) -> Scoring:
    if table.schema.numbers:
        column = table.names[min(table.schema.columns[: table.schema.numbers])]
        raise DataError(
            f"the {criterion} score is for categories, but column {column!r} holds numbers: "
            "list it in `categorical`, or leave the score on 'auto'"
        )
    table = require_rows(table, f"the {criterion} score")
    codes = np.asfortranarray(table.codes)
    native = core.discrete_score(
        codes,
        table.levels,
        table.targets,
        criterion,
        sample_size,
        (penalties.penalty, penalties.per_edge),
        budget,
    )
    return Scoring(criterion if sample_size == 1 else f"{criterion}({sample_size:g})", native)


discrete_bic: ScoreKind = partial(_scoring, "bic")

SCORES: dict[str, ScoreKind] = {
    "bd-growing": partial(_scoring, "bd-growing"),
    "bdeu": BDeu(),
    "k2": partial(_scoring, "k2"),
    "qnml": partial(_scoring, "qnml"),
}
