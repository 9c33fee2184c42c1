"""From evidence to the terms of the model. Each is a number for every edge, of about 1 where it is plain."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dagstorm.native import Floats, Indices, core
from dagstorm.orientation.evidence import Evidence, NoiseModel

Terms = dict[str, Floats]

CERTAIN = 1e3
"""The strength of knowledge, in log odds."""
_WEAK = 4.0
"""Edges up to this strength are counted, to tell how many of them are chance."""
_CLEAR = 10.0
_LOG_LEVEL = math.log(1e-3)
_PAIRS_AT_ONCE = 1 << 20
_MOST_COMPARED = 256


@dataclass(frozen=True)
class Proofs:
    """Evidence that would settle a direction if its assumptions held, and where it came from."""

    terms: Terms
    sources: Indices
    """For an arrow that follows from another, that one's place and the steps from it; otherwise -1."""


def damped(evidence: Floats) -> Floats:
    """A log-likelihood ratio as it is while it is small. A rough model inflates large ones."""
    return 2 * np.arcsinh(evidence / 2)


def chance_offset(evidence: Evidence) -> float:
    """Added to an edge's strength, this gives the log odds that it is no accident of sampling.

    The strengths of chance edges fall off as an exponential, and those of the weak true ones are about level.
    """
    nodes = len(evidence.gaps)
    expected = nodes * (nodes - 1) / 2 * math.erfc(math.sqrt(max(evidence.price, 0)))
    weak = np.count_nonzero(evidence.edges["strength"] < _WEAK)
    return math.log((max(weak - expected - math.sqrt(expected), 0) + 0.5) / _WEAK / max(expected, 1e-9))


def noise_evidence(evidence: Evidence) -> Floats:
    """The log-likelihood ratio of the noise models. Where neither direction's fits, it is only a hint."""
    ratio, holds = evidence.edges["noise"], expit(evidence.edges["log_p"] - _LOG_LEVEL)
    return holds * ratio + (1 - holds) * np.tanh(ratio / 10)


def proofs(evidence: Evidence, knowledge: core.Knowledge) -> Proofs:
    edges, offset = evidence.edges, chance_offset(evidence)
    weakest = np.minimum(edges["strength"], np.nan_to_num(edges["spouse"])) + offset
    turning = np.maximum(edges["turning"], 0)
    collider = edges["observed"] * np.clip(weakest, 0, turning)
    holds = expit(edges["log_p"] - _LOG_LEVEL)
    noise, claim = holds * edges["noise"], edges["neighbourhood"]
    noise = _beyond_chance(evidence, np.where(claim > np.maximum(noise, 0), claim, noise))
    is_model = edges["model"] == np.array(list(NoiseModel))[:, None]
    is_plain = is_model[NoiseModel.ADDITIVE] | is_model[NoiseModel.DISCRETE] | (edges["neighbourhood"] > 0)

    own = np.where(evidence.is_tested, turning, np.maximum(collider + noise * is_plain, 0))
    own[evidence.is_known] = CERTAIN
    _, strengths, sources = core.derive(evidence.arrows, own, turning, np.zeros(len(own), bool), knowledge)
    terms = {
        "collider": damped(collider),
        "linear collider": damped(np.minimum(collider, np.maximum(edges["linear_turning"], 0))),
        "propagation": damped(strengths * (sources[:, 0] >= 0)),
        "additive noise": damped(noise) * is_plain,
        "scaled noise": damped(noise) * (is_model[NoiseModel.SCALED] & ~is_plain),
        "mixture": damped(noise) * (is_model[NoiseModel.MIXED] & ~is_plain),
        "ill-fitting noise": damped((1 - holds) * edges["noise"] / 10)
        * is_model[NoiseModel.ADDITIVE : NoiseModel.MIXED].any(axis=0),
        "linear noise": np.tanh(20 * edges["by_lines"]),
    }
    return Proofs(terms, sources)


def _beyond_chance(evidence: Evidence, ratios: Floats) -> Floats:
    """Where few of a component's noises tell a direction, they must be more than the luckiest of many."""
    own = evidence.nodes["component"].astype(np.int64)[evidence.arrows[:, 0]]
    chance = 2 * np.log(np.bincount(own)[own] / (np.bincount(own, np.abs(ratios) > _CLEAR)[own] + 1))
    beyond: Floats = np.sign(ratios) * np.maximum(np.abs(ratios) - np.maximum(chance, 0), 0)
    return beyond


def patterns(evidence: Evidence, wanted: Indices) -> Terms:
    """How much more the child looks like an effect than the parent. Only `wanted` edges read correlations."""
    nodes, (parents, children) = evidence.nodes, evidence.arrows.T
    is_measured = nodes["is_few_valued"] == 0
    of_nodes = {
        "fine values": is_measured * nodes["values"] / np.maximum(nodes["rows"], 1),
        "many values": np.log(np.maximum(nodes["values"], 1)) / 4,
        "common value": nodes["mode"] * (nodes["is_nominal"] == 0),
        "unbalanced": nodes["mode"] * nodes["is_nominal"],
        "nominal": nodes["is_nominal"],
        "long tails": np.log(np.clip(nodes["kurtosis"] - nodes["skewness"] ** 2, 1, 9) / 3) * is_measured,
        "skew": np.log1p(np.minimum(nodes["skewness"], 4)) * (nodes["is_nominal"] == 0),
        "gaps": np.cbrt(evidence.gaps),
        "few children": -np.log1p(np.bincount(parents, minlength=len(is_measured))),
        "few neighbours": -np.log1p(np.bincount(evidence.arrows.ravel(), minlength=len(is_measured))),
    }
    terms = {name: values[children] - values[parents] for name, values in of_nodes.items()}
    entangled = np.zeros((3, len(parents)))
    if evidence.correlation is not None:
        step = max(1, _PAIRS_AT_ONCE // len(is_measured))
        for start in range(0, len(wanted), step):
            entangled[:, wanted[start : start + step]] = _entanglement(evidence, wanted[start : start + step])
    return terms | dict(zip(("correlations", "dependences", "closest tie"), entangled, strict=True))


def _entanglement(evidence: Evidence, places: Indices) -> Floats:
    """An effect goes with whatever its cause goes with, and with its other causes too."""
    assert evidence.correlation is not None
    ends, component = evidence.arrows[places].T, evidence.nodes["component"]
    # Unrelated columns must not dilute the means.
    is_other = component == component[ends[0], None]
    is_other[np.arange(len(places)), ends] = False
    sizes = np.abs(evidence.correlation[ends]) * is_other
    is_dependent = expit(min(evidence.rows, evidence.nodes["rows"].max() or math.inf) * sizes**2 / 2 - 2.5)
    others = is_other.sum(axis=1) + 1
    by_end = 10 * sizes.sum(axis=2) / others, 3 * is_dependent.sum(axis=2) / others, 3 * sizes.max(axis=2)
    leads: Floats = np.tanh(np.array([child - parent for parent, child in by_end]) / 2) * 2
    return leads


def context(evidence: Evidence) -> Terms:
    """How far each edge's connected component is from a sparse model whose noises are independent."""
    nodes, edges, component = evidence.nodes, evidence.edges, evidence.nodes["component"].astype(np.int64)
    own = component[evidence.arrows[:, 0]]
    sizes, counts = np.bincount(component)[own], np.bincount(own)[own]

    def over_nodes(values: ArrayLike) -> Floats:
        return np.bincount(component, values)[own] / sizes

    def over_edges(values: ArrayLike) -> Floats:
        return np.bincount(own, values)[own] / counts

    gain, rows = np.nan_to_num(nodes["gain"]), np.maximum(nodes["rows"], 1)
    is_ordered, has_no_density = (
        nodes["is_few_valued"] * (1 - nodes["is_nominal"]),
        np.isnan(nodes["gain"]) * (nodes["rows"] > 0),
    )
    nominal, misfit = over_nodes(nodes["is_nominal"]), -np.nan_to_num(nodes["log_p"])
    is_rounded = (nodes["is_few_valued"] == 0) * (3 * nodes["values"] < nodes["rows"])
    return {
        "constant": np.ones(len(own)),
        "few columns": 3 / sizes,
        "columns": np.log(np.minimum(sizes, 60) / 10),
        "rows": np.full(len(own), math.log(min(evidence.rows, 5000) / 500)),
        "density": np.minimum(counts / sizes, 3) - 1,
        "triangles": over_edges(np.minimum(edges["triangles"], 1)),
        "weak edges": over_edges(edges["strength"] < 0.03 * evidence.rows),
        "separable edges": over_edges((edges["separated"] < 2) & (edges["linear_strength"] > 0)),
        "dependent noise": over_nodes(misfit > -_LOG_LEVEL),
        "misfit": np.sqrt(over_nodes(np.minimum(50 * np.maximum(misfit - 3, 0) / rows, 1))),
        "not normal": over_nodes(gain > 0),
        "fitting noise": over_edges((np.abs(edges["noise"]) > 5) & (edges["log_p"] > _LOG_LEVEL)),
        "nominal": nominal,
        "all nominal": (nominal == 1) * 1.0,
        "ordered": np.sqrt(over_nodes(is_ordered)),
        "spikes": np.sqrt(over_nodes(has_no_density * (1 - nodes["is_few_valued"]))),
        "rounded": np.sqrt(over_nodes(is_rounded)),
        "plain columns": over_nodes(nodes["gain"] == 0) ** 4 * np.log(np.minimum(sizes, 200)),
        "serial": over_edges(np.maximum(nodes["serial"][evidence.arrows].min(axis=1) - 0.2, 0)),
        "close ties": over_edges(-np.expm1(-2 * np.maximum(edges["marginal"], 0) / evidence.rows)),
        "related pairs": over_nodes(_related_share(evidence)),
        "flat columns": over_nodes((nodes["kurtosis"] < 2.2) * (nodes["is_few_valued"] == 0)),
        "long tails": over_nodes((nodes["kurtosis"] > 5) * (nodes["is_few_valued"] == 0)),
    }


def _related_share(evidence: Evidence) -> Floats:
    """For each variable, the share of its component with which it is plainly correlated."""
    component = evidence.nodes["component"]
    if evidence.correlation is None:
        return np.zeros(len(component))
    step = math.ceil(len(component) / _MOST_COMPARED)
    is_own = component[:, None] == component[::step]
    is_related = (np.abs(evidence.correlation[::step].T) > max(0.1, 3 / math.sqrt(evidence.rows))) & is_own
    share: Floats = is_related.sum(axis=1) / np.maximum(is_own.sum(axis=1), 1)
    return share


def existence(evidence: Evidence) -> Terms:
    """What speaks for a direct relation between an edge's two ends."""
    edges, price = evidence.edges, evidence.price
    strength, linear = np.maximum(edges["strength"], 0), np.maximum(edges["linear_strength"] + price, 0)
    # Correlations can speak only of the part of an edge that is straight.
    straight = np.minimum(
        linear / (strength + price + 1e-9) * evidence.rows / (evidence.nodes["rows"].max() or evidence.rows),
        1,
    )
    separated, degrees = (
        np.maximum(edges["separated"], 0),
        np.bincount(evidence.arrows.ravel())[evidence.arrows],
    )
    closeness, sureness = (_share_of_best(evidence, gain) for gain in (edges["marginal"], edges["separated"]))
    return {
        "constant": np.ones(len(strength)),
        "no accident": np.clip(strength + chance_offset(evidence), -4, 8) / 4,
        "size": np.log((strength + price + 1) / evidence.rows / 0.05).clip(-3, 3) / 2,
        "separable": straight * expit(3 - separated),
        "explained away": straight
        * np.log((np.maximum(edges["marginal"], linear) + 1) / (separated + 1)).clip(0, 6)
        / 3,
        "closest for either": closeness.max(axis=1),
        "closest for both": closeness.min(axis=1),
        "surest for either": sureness.max(axis=1),
        "surest for both": sureness.min(axis=1),
        "triangles": np.log1p(edges["triangles"]),
        "neighbours": np.log(degrees.min(axis=1)),
    }


def _share_of_best(evidence: Evidence, gains: Floats) -> Floats:
    """Each edge's gain against the best at each of its ends. An indirect tie is weaker than its links."""
    gains, best = np.maximum(gains, 0)[:, None] + 1, np.zeros(len(evidence.gaps))
    np.maximum.at(best, evidence.arrows, gains)
    shares: Floats = gains / best[evidence.arrows]
    return shares


def expit(log_odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
