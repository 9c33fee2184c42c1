"""From a score's name and a table to a score that a search can use."""

from dataclasses import replace

from dagstorm.data import Summary
from dagstorm.native import core
from dagstorm.scores import auto, block, discrete, linear
from dagstorm.scores.model import Penalties, ScoreKind, Scoring

__all__ = ["Penalties", "ScoreKind", "Scoring", "build_score", "find_score"]


def _bic(table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    if table.schema.numbers == table.variables:
        return linear.gaussian_bic(table, penalties, budget)
    return (block.additive if table.schema.numbers else discrete.discrete_bic)(table, penalties, budget)


SCORES: dict[str, ScoreKind] = {
    "auto": auto.choose,
    "bic": _bic,
    "least-squares": linear.least_squares,
    "additive": block.additive,
    "mixed": block.additive,
    **discrete.SCORES,
}


def find_score(score: str | ScoreKind) -> ScoreKind:
    """Also serves to catch a misspelt name before a large file has been read."""
    kind = SCORES.get(score) if isinstance(score, str) else score
    if not callable(kind):
        raise ValueError(f"score must be one of {', '.join(SCORES)} or a configured object, not {score!r}")
    return kind


def build_score(score: str | ScoreKind, table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    scoring = find_score(score)(table, penalties, budget)
    return replace(scoring, reason=f"{scoring.reason}; {scoring.shortfall}") if scoring.shortfall else scoring
