"""How sure an edge's direction is, and what it rests on, for the summary, the pictures and the report."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

LEAN = 0.15
"""An edge without an arrow leans if its probability exceeds that of the reverse by this much."""

REASONS = {
    "knowledge": "It follows from the background knowledge that was supplied.",
    "intervention": "Rows in which an experiment set a variable show it.",
    "collider": "Two causes meet in one effect: other directions explain less well how they are related.",
    "propagation": "It follows from other arrows: the reverse would make a cycle, or a collider that "
    "the data do not show.",
    "noise model": "What the cause leaves unexplained looks like independent noise in this direction only.",
    "usual pattern": "Real tables usually run this way; for example, causes are less entangled with the "
    "other columns than their effects. This is no proof.",
    "undecided": "The evidence is too weak for an arrow.",
}


def edge_kinds(edges: "pd.DataFrame", threshold: float | None = None) -> list[str]:
    """Each edge is an "arrow", "leaning" or "open". A `threshold` stands in for the run's `certainty`."""
    is_arrow, leans = edges["directed"].to_numpy(bool), np.zeros(len(edges), bool)
    if "probability" in edges:
        forward, back = edges["probability"].to_numpy(), edges["reverse_probability"].to_numpy()
        leans = (forward - back).round(9) >= LEAN
        if threshold is not None:
            is_arrow = forward >= threshold
    elif threshold is not None:
        raise ValueError(
            "threshold needs probabilities, and this result has none: "
            "it was found with orient=False, or saved by an earlier version"
        )
    kinds: list[str] = np.where(is_arrow, "arrow", np.where(leans, "leaning", "open")).tolist()
    return kinds
