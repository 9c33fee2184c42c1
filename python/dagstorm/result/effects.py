"""The total effect of one variable on another in a linear model, and its range over the open edges.

Only the parents of the cause matter, so it is enough to try each way of directing the cause's own open edges
(Maathuis, Kalisch and Bühlmann 2009; with knowledge, Fang and He 2020). All DAGs of a class imply the same
covariance, so that of the fitted DAG serves for each of them.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dagstorm.graph.pattern import Pattern
from dagstorm.native import Floats, core
from dagstorm.result.weights import Weights

MOST_PARENT_SETS = 2**16


@dataclass(frozen=True)
class Effect:
    """How much the target moves when the source is raised by one of its own units."""

    estimate: float
    """In the result's `dag`."""
    low: float
    """The least over all ways to direct the open edges. It is no confidence bound. NaN if it is unknown."""
    high: float

    def __str__(self) -> str:
        estimate, low, high = (f"{value:.4g}" for value in (self.estimate, self.low, self.high))
        if math.isnan(self.low):
            return f"{estimate} in one DAG that fits; open edges leave the range unknown"
        return estimate if low == high else f"between {low} and {high}, depending on the open edges"

    def __float__(self) -> float:
        return self.estimate


def total_effect(pattern: Pattern, weights: Weights, source: int, target: int) -> Effect | None:
    """None if the effect passes through something that has no slope."""
    arrows = pattern.arrows
    is_open = ~pattern.is_directed & (arrows == source).any(axis=1)
    has_slope = ~np.isnan(weights.coefficient)
    parents = arrows[~is_open & has_slope & (arrows[:, 1] == source), 0].tolist()
    siblings = (arrows[is_open & has_slope].sum(axis=1) - source).tolist()
    nodes = list(dict.fromkeys([source, target, *parents, *siblings]))
    influence, unknown = _influence(pattern, weights, nodes)
    if unknown[source] or np.isnan(weights.noise[[source, target]]).any():
        return None
    estimate = float(influence[source, 1])

    # An open edge to a category could carry an effect of unknown size, unless it is a dead end.
    to_category = is_open & ~has_slope & ~np.isnan(weights.strength)
    degrees = np.bincount(arrows.ravel(), minlength=len(weights.noise))
    if (degrees[arrows[to_category].sum(axis=1) - source] > 1).any():
        return Effect(estimate, math.nan, math.nan)
    if not siblings:
        return Effect(estimate, estimate, estimate)

    choices = core.Pdag(len(weights.noise), pattern).possible_parents(siblings, MOST_PARENT_SETS)
    if choices is None:
        return Effect(estimate, math.nan, math.nan)
    loadings = influence * np.nan_to_num(weights.noise)[:, None]
    scales = np.abs(loadings).max(axis=0)
    covariance = (loadings / scales).T @ (loadings / scales)
    place = {node: index for index, node in enumerate(nodes)}
    effects = [estimate]
    for chosen in choices:
        adjusted = [0, *(place[node] for node in (*parents, *chosen))]
        slope = np.linalg.lstsq(covariance[np.ix_(adjusted, adjusted)], covariance[adjusted, 1], rcond=None)[
            0
        ][0]
        # Rounding would turn "no effect" into a tiny one of either sign.
        is_none = 1 in adjusted or abs(slope) < 1e-11
        effects.append(0.0 if is_none else float(slope * scales[1] / scales[0]))
    return Effect(estimate, min(effects), max(effects))


def _influence(pattern: Pattern, weights: Weights, targets: list[int]) -> tuple[Floats, NDArray[np.bool_]]:
    """Every node's effect on each target, and whether a path from it to the second target lacks a slope."""
    nodes = len(weights.noise)
    slopes = dict(zip(map(tuple, pattern.arrows.tolist()), weights.coefficient.tolist(), strict=True))
    influence = np.zeros((nodes, len(targets)))
    influence[targets, range(len(targets))] = 1
    reaches, unknown = np.zeros((2, nodes), bool)
    reaches[targets[1]] = True
    order = core.Pdag(nodes, Pattern.of(pattern.arrows, True)).topological_order()
    rank = {node: place for place, node in enumerate(order)}
    for (parent, child), slope in sorted(slopes.items(), key=lambda edge: -rank[edge[0][1]]):
        reaches[parent] |= reaches[child]
        unknown[parent] |= reaches[child] if math.isnan(slope) else unknown[child]
        if not math.isnan(slope):
            influence[parent] += slope * influence[child]
    return influence, unknown
