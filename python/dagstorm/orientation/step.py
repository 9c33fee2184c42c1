"""From the evidence on each edge to one DAG, with a probability and a reason for each arrow."""

from typing import NamedTuple

import numpy as np

from dagstorm.graph.pattern import Pattern, Reason
from dagstorm.native import Floats, core
from dagstorm.orientation import cues
from dagstorm.orientation.evidence import Evidence
from dagstorm.orientation.model import Weights, shipped

_REASONS = {
    **dict.fromkeys(["collider", "linear collider"], Reason.COLLIDER),
    "propagation": Reason.PROPAGATION,
    **dict.fromkeys(
        ["additive noise", "scaled noise", "mixture", "ill-fitting noise", "linear noise"], Reason.NOISE_MODEL
    ),
}
"""Every other cue is a usual pattern."""
_NEGLIGIBLE = 0.02
"""A regime less likely than this can move no probability by more than half of it, and is left out."""
_STEP = 0.997
"""The chance that one step of propagation is sound: about the share of true edges in a textbook graph."""


class Oriented(NamedTuple):
    pattern: Pattern
    probabilities: Floats
    """For each edge: that it points as listed, that it points back, and that it exists."""


def decide(
    evidence: Evidence,
    knowledge: core.Knowledge,
    certainty: float,
    tested_by: Reason,
    weights: Weights | None = None,
) -> Oriented:
    """`tested_by` is the reason for the edges whose directions the score itself tells apart."""
    weights = weights or shipped()
    regimes = weights.regimes(cues.context(evidence))
    regimes[regimes[:, 0] > 1 - _NEGLIGIBLE] = np.eye(regimes.shape[1])[0]
    proofs = cues.proofs(evidence, knowledge)
    terms = proofs.terms | cues.patterns(evidence, np.flatnonzero(regimes[:, 0] < 1))
    log_odds, parts = weights.directions(regimes, terms)
    kinds = np.array([_REASONS.get(name, Reason.USUAL_PATTERN) for name in terms])
    by_reason = (kinds == np.arange(len(Reason))[:, None]) @ (parts * np.sign(log_odds))
    reasons = by_reason.argmax(axis=0)

    log_odds = np.where(evidence.is_tested, cues.damped(evidence.edges["turning"]) + log_odds / 2, log_odds)
    reasons[evidence.is_tested] = tested_by
    log_odds[evidence.is_known], reasons[evidence.is_known] = cues.CERTAIN, Reason.KNOWLEDGE
    # An arrow that follows from another is no surer than that.
    follows = np.flatnonzero(reasons == Reason.PROPAGATION)
    source, steps = proofs.sources[follows].T
    bound = 0.5 + np.maximum(cues.expit(log_odds[source]) - 0.5, 0) * _STEP**steps
    log_odds[follows] = np.minimum(log_odds[follows], np.log(bound / (1 - bound)))

    # Where the textbook holds, leanings must not add up to a collider that the data do not show.
    is_bound = (regimes[:, 0] > 0.5) & np.isnan(evidence.edges["spouse"]) & (np.abs(log_odds) < 1)
    arrows, _, sources = core.derive(
        evidence.arrows, log_odds.round(9), np.where(is_bound, cues.CERTAIN, 0.0), is_bound, knowledge
    )
    log_odds *= np.where(arrows[:, 0] == evidence.arrows[:, 0], 1, -1)
    log_odds[(log_odds < 0) & (sources[:, 0] >= 0)] = 0

    causal, direct = weights.relations(regimes, relation_terms(evidence, log_odds))
    causal[evidence.is_known] = 1
    if required := set(knowledge.required):
        direct[[(parent, child) in required for parent, child in arrows.tolist()]] = 1
    forward = causal * cues.expit(log_odds)
    forward[follows] = np.minimum(forward[follows], np.maximum(forward[source], causal[follows] / 2))
    backward = np.minimum(causal * cues.expit(-log_odds), np.where(log_odds >= 0, forward, 1))
    is_directed = forward >= certainty
    return Oriented(
        Pattern.of(arrows, is_directed, reasons * is_directed), np.column_stack([forward, backward, direct])
    )


def relation_terms(evidence: Evidence, log_odds: Floats) -> cues.Terms:
    """A clear direction speaks against a hidden common cause, which would treat both ends alike."""
    return cues.existence(evidence) | {"clear direction": np.minimum(np.abs(log_odds), 4) / 2}
