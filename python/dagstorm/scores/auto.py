"""Choosing a score by a cheap look at the table."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from dagstorm.data import Summary, Table
from dagstorm.memory import fits
from dagstorm.native import core
from dagstorm.scores import block, discrete, linear
from dagstorm.scores.extent import NARROWEST_CURVE, ample_rows
from dagstorm.scores.model import Penalties, ScoreKind, Scoring

# With fewer rows, BIC's penalty lets chance correlations through.
_AMPLE_ROWS = 200
# The rows that a typical regression uses up, by Bartlett's correction of the likelihood ratio.
_SPENT_ROWS = 4.5
# With many rows, every flaw of a rough model is significant, and would be patched with small false edges.
_LEAST_SHARE = 0.03
# A curve that explains less than this share of what a line leaves does not repay a model of curves.
_SLIGHT_BEND = 0.1
# The skewness of the exponential distribution.
_HEAVY_SKEW = 2.0
_SAMPLED_ROWS = 2000


def choose(table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    if not table.schema.numbers:
        return replace(
            discrete.default_score(table, penalties, budget), reason="every column holds categories"
        )
    kind, reason, is_rough = _look(table)
    rows = table.moments.rows
    if rows < _AMPLE_ROWS:
        penalties = _for_few_rows(penalties, rows)
        reason += "; with so few rows, each edge needs more evidence"
    least = -rows / 2 * math.log1p(-_LEAST_SHARE) - math.log(rows) / 2
    if is_rough and 0 < penalties.per_edge < least:
        penalties = Penalties(penalties.penalty, least)
        reason += f"; as the model is only approximate, an edge must explain {_LEAST_SHARE:.0%} of the noise"
    return replace(kind(table, penalties, budget), reason=reason)


def _look(table: Summary) -> tuple[ScoreKind, str, bool]:
    """The score, why, and whether its model is seen to fit only roughly."""
    if not isinstance(table, Table):
        return linear.gaussian_bic, "a covariance matrix shows only linear relations", False
    if table.levels:
        rows, reason = ample_rows(table), "the table has both numbers and categories"
        if rows < table.rows:
            reason += f"; up to {rows:,} of its rows are scored, where score='mixed' takes all"
        return partial(block.additive, rows=rows), reason, False
    bend = core.find_bend(table.values, table.slots, table.moments, table.targets)
    if bend is None:
        return linear.gaussian_bic, "the columns are numbers, and a test of linearity found no curve", False
    cause, effect = (table.schema.name(variable) for variable in bend[:2])
    if bend[2] < _SLIGHT_BEND:
        return linear.gaussian_bic, f"the clearest curve, of {effect!r} in {cause!r}, is slight", True
    curved = f"{effect!r} follows a curve in {cause!r} that no linear model explains"
    if not fits(8 * (NARROWEST_CURVE * table.variables) ** 2):
        return linear.gaussian_bic, f"{curved}, but curves for so many columns would not fit in memory", True
    if _is_heavily_skewed(table):
        return block.additive, f"{curved}, and most columns are heavily skewed", True
    return block.additive, curved, False


def _is_heavily_skewed(table: Table) -> bool:
    sample = table.values[:: max(1, table.rows // _SAMPLED_ROWS)][:, table.slots]
    scores = (sample - sample.mean(axis=0)) / table.moments.deviations
    return bool(np.median(np.abs((scores * scores * scores).mean(axis=0))) > _HEAVY_SKEW)


def _for_few_rows(penalties: Penalties, rows: float) -> Penalties:
    """Makes a false edge as unlikely as it is with ample rows."""
    inflation = rows / max(1, rows - _SPENT_ROWS) * (_AMPLE_ROWS - _SPENT_ROWS) / _AMPLE_ROWS
    price = inflation * (penalties.per_edge + penalties.penalty * math.log(_AMPLE_ROWS) / 2)
    return Penalties(penalties.penalty, price - penalties.penalty * math.log(rows) / 2)
