"""Arrows that rest on filled cells must also hold on the rows in which their family was observed.

A filled cell is a blurred one, and a blurred cause does not quite screen off its effects from each other.
"""

import numpy as np

from dagstorm.data import Table
from dagstorm.native import Indices, core
from dagstorm.scores import SCORES, Penalties, Scoring

_TRUSTED_SHARE = 0.2
"""The filling is linear, so under a linear score it takes more gaps than this to invent an edge."""
_FEWEST_ROWS = 30
_PENALTIES = Penalties(penalty=1.0, per_edge=0.0)
"""The search has already charged each arrow for being one of many candidates."""


def confirm_arrows(
    arrows: Indices, table: Table, scoring: Scoring, knowledge: core.Knowledge, budget: core.Budget
) -> Indices:
    """The arrows without those that the observed rows reject. The same array if there are none."""
    # Categories alone are filled from a graph like the search's own, which leaves nothing to reject.
    if table.imputed is None or not table.slots or scoring.name not in SCORES:
        return arrows
    is_doubtful = table.imputed.mean(axis=0) > (_TRUSTED_SHARE if scoring.is_linear else 0)
    required = set(knowledge.required)
    is_kept = np.ones(len(arrows), bool)
    for child in np.unique(arrows[is_doubtful[arrows].any(axis=1), 1]).tolist():
        while budget.remaining and len(own := np.flatnonzero(is_kept & (arrows[:, 1] == child))):
            parents = arrows[own, 0].tolist()
            members = sorted([child, *parents])
            rows = table.native.family_rows([], members)
            if len(rows) < _FEWEST_ROWS or not is_doubtful[members].any():
                break
            score = SCORES[scoring.name](table.take(rows, members), _PENALTIES, budget).native
            strengths = score.strengths(np.searchsorted(members, arrows[own]))
            strengths[[(parent, child) in required for parent in parents]] = np.inf
            if strengths.min() >= 0:
                break
            is_kept[own[strengths.argmin()]] = False
    return arrows if is_kept.all() else arrows[is_kept]
