"""The scores of linear models."""

from dagstorm.data import Summary, require_rows
from dagstorm.errors import DataError
from dagstorm.native import core
from dagstorm.scores import local
from dagstorm.scores.model import Penalties, Scoring


def gaussian_bic(table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    return Scoring("bic", _native("bic", table, penalties, budget), is_linear=True)


def least_squares(table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    if table.schema.numbers < table.variables:
        column = table.names[min(table.schema.columns[table.schema.numbers :])]
        raise DataError(
            f"the least-squares score is for numbers, but column {column!r} holds categories: "
            "leave the score on 'auto'"
        )
    native = _native("least-squares", table, penalties, budget)
    return Scoring("least-squares", native, is_linear=True, directs_all=True)


def _native(name: str, table: Summary, penalties: Penalties, budget: core.Budget) -> core.Score:
    if not table.moments_suffice:
        # One correlation matrix cannot serve children that each count other rows.
        return local.build(name, require_rows(table, name), penalties, budget)[0]
    return core.linear_score(table.moments, name == "least-squares", penalties.penalty, penalties.per_edge)
