"""From a score's name and a table to a score that a search can use."""

from dagstorm.data import Summary
from dagstorm.data.columns import FewValues
from dagstorm.native import core
from dagstorm.scores import discrete, linear, local
from dagstorm.scores.model import Penalties, ScoreKind, Scoring

__all__ = ["Penalties", "ScoreKind", "Scoring", "build_score", "few_values_under", "find_score"]


def _bic(table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    if table.schema.numbers == table.variables:
        return linear.gaussian_bic(table, penalties, budget)
    return (local.additive if table.schema.numbers else discrete.discrete_bic)(table, penalties, budget)


SCORES: dict[str, ScoreKind] = {
    "auto": local.auto,
    "bic": _bic,
    "least-squares": linear.least_squares,
    "additive": local.additive,
    "mixed": local.additive,
    **discrete.SCORES,
}


def find_score(score: str | ScoreKind) -> ScoreKind:
    """Also serves to catch a misspelt name before a large file has been read."""
    kind = SCORES.get(score) if isinstance(score, str) else score
    if not callable(kind):
        raise ValueError(f"score must be one of {', '.join(SCORES)} or a configured object, not {score!r}")
    return kind


def build_score(score: str | ScoreKind, table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    return find_score(score)(table, penalties, budget)


def few_values_under(score: str | ScoreKind, says_none_is_categorical: bool) -> FewValues:
    if isinstance(score, discrete.BDeu) or score in discrete.SCORES:
        return FewValues.CATEGORIES
    # BIC has a textbook form for either kind of table.
    return (
        FewValues.CATEGORIES_IF_ALL if score == "bic" and not says_none_is_categorical else FewValues.ORDERED
    )
