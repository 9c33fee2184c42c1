"""The fit check, on correlations alone or on rows of any kind.

On rows, one matrix product of the mechanisms' residuals screens all pairs, and the most suspect get the full
test. The correction counts every screened pair, so screening can only make the check quieter.
"""

import math
from collections.abc import Hashable, Iterator

import numpy as np
from numpy.typing import NDArray

from dagstorm.data import Rows
from dagstorm.diagnostics.fit import LEVEL, MOST_FINDINGS, Fit, Violation
from dagstorm.graph import Graph
from dagstorm.native import Floats, Indices, core

MOST_PAIRS = 40_000_000
MOST_CHILDREN = 2000
MOST_PRODUCTS = 4_000_000_000
"""Children times variables times rows."""
SUSPECTS = 3 * MOST_FINDINGS // 2
MOST_LEVELS = 6
"""Of a discrete variable, those with the largest residuals are screened."""


def check_covariance(moments: core.Moments, arrows: Indices, names: list[Hashable]) -> Fit:
    plan = _Plan(arrows, names, MOST_PAIRS // max(len(names), 1))
    return plan.conclude(moments, ((child, plan.partners(child).tolist()) for child in plan.children))


def check_rows(rows: Rows, forms: list[core.Forms], arrows: Indices, names: list[Hashable]) -> Fit:
    """`forms` are those of the empty graph and of the DAG."""
    plan = _Plan(arrows, names, min(MOST_CHILDREN, MOST_PRODUCTS // (len(names) * len(rows))))
    suspects: dict[int, list[int]] = {}
    for earlier, child in _suspects(rows, forms, plan):
        suspects.setdefault(child, []).append(earlier)
    return plan.conclude(rows.native, iter(suspects.items()))


class _Plan:
    """Which pairs are tested: each chosen child against all that come before it, except its parents."""

    def __init__(self, arrows: Indices, names: list[Hashable], most_children: int) -> None:
        self.names, count = names, len(names)
        self.parents: list[list[int]] = [[] for _ in names]
        for parent, child in sorted(arrows.tolist()):
            self.parents[child].append(parent)
        self._order = np.array(Graph.from_arrows(names, arrows).native.topological_order(), np.int64)
        self._place = np.argsort(self._order)
        chosen = np.linspace(count - 1, 0, min(count, most_children)).round().astype(int)
        self.children: list[int] = self._order[chosen].tolist()

    def partners(self, child: int) -> Indices:
        return np.delete(self._order[: self._place[child]], self._place[self.parents[child]])

    def conclude(self, data: core.Dataset | core.Moments, pairs: Iterator[tuple[int, list[int]]]) -> Fit:
        names, tested = self.names, self._pairs(self.children)
        failed: list[tuple[float, float, int, int]] = []
        for child, others in pairs:
            if others:
                dependence, log_p = core.test_independence(data, others, child, self.parents[child])
                worst = np.flatnonzero(log_p < math.log(LEVEL / tested))
                worst = worst[np.argsort(log_p[worst])[:MOST_FINDINGS]]
                failed += [(log_p[at], float(dependence[at]), others[at], child) for at in worst]
        findings = tuple(
            Violation(
                names[earlier],
                names[child],
                tuple(names[parent] for parent in self.parents[child]),
                size,
                math.exp(log) * tested,
            )
            for log, size, earlier, child in sorted(failed)[:MOST_FINDINGS]
        )
        implied = self._pairs(self._order.tolist())
        return Fit(implied, tested, LEVEL, isinstance(data, core.Moments), findings)

    def _pairs(self, children: list[int]) -> int:
        return sum(int(self._place[child]) - len(self.parents[child]) for child in children)


def _suspects(rows: Rows, forms: list[core.Forms], plan: _Plan) -> list[tuple[int, int]]:
    """The pairs in which a child's residual goes most with an earlier variable, or with its residual."""
    if len(plan.names) ** 2 <= 2 * SUSPECTS:
        return [(earlier, child) for child in plan.children for earlier in plan.partners(child).tolist()]
    alone, fitted = (core.fit_mechanisms(each, rows.native, core.Budget()) for each in forms)
    residuals = {child: _unit_features(rows, child, fitted[child]) for child in plan.children}
    blocks = [_unit_features(rows, variable, mechanism) for variable, mechanism in enumerate(alone)]
    for child in plan.children:
        if plan.parents[child]:
            blocks[child] = np.vstack([blocks[child], residuals[child]])
    starts = np.cumsum([0] + [len(block) for block in blocks[:-1]])
    features = np.vstack(blocks)

    scored: list[tuple[float, int, int]] = []
    for start in range(0, len(plan.children), 64):
        batch = plan.children[start : start + 64]
        correlations = np.abs(np.vstack([residuals[child] for child in batch]) @ features.T)
        ends = np.cumsum([len(residuals[child]) for child in batch[:-1]], dtype=int)
        for child, block in zip(batch, np.split(correlations, ends), strict=True):
            partners = plan.partners(child)
            largest = np.maximum.reduceat(block.max(axis=0), starts)[partners]
            floor = scored[-1][0] if len(scored) >= SUSPECTS else -1
            above = np.flatnonzero(largest > floor)
            scored += [
                (size, earlier, child)
                for size, earlier in zip(largest[above].tolist(), partners[above].tolist(), strict=True)
            ]
            scored = sorted(scored, reverse=True)[:SUSPECTS]
    return [(earlier, child) for _, earlier, child in scored]


def _unit_features(rows: Rows, variable: int, mechanism: core.Mechanism) -> NDArray[np.float32]:
    """A row for each feature of the residual, zero where unknown, with chance products all of one size."""
    counted = rows.native.family_rows([variable], mechanism.parents)
    if len(counted) < 2:
        return np.zeros((1, len(rows)), np.float32)
    left = mechanism.residuals(rows.native)[:, counted]
    if mechanism.values is None:
        left = np.vstack([left, np.abs(left)])
    else:
        left = left[np.argsort(-left.var(axis=1), kind="stable")[: 1 if len(left) == 2 else MOST_LEVELS]]
    whole = np.zeros((len(left), len(rows)), np.float32)
    # Clipping keeps chance meetings of two rare levels from crowding out the real suspects.
    whole[:, counted] = _standard(np.clip(_standard(left), -3, 3)) / math.sqrt(len(counted))
    return whole


def _standard(features: Floats) -> Floats:
    centred: Floats = features - features.mean(axis=1, keepdims=True)
    centred /= centred.std(axis=1, keepdims=True) + 1e-6
    return centred
