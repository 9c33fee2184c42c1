"""The score under which each family takes the plainest model that describes it."""

import math

from dagstorm.data import Summary, Table, require_rows
from dagstorm.memory import free_memory, require_memory
from dagstorm.native import core
from dagstorm.scores.model import Penalties, Scoring
from dagstorm.text import counted

_NARROW = 100


def auto(table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    if not isinstance(table, Table):
        per_edge = core.guarded_edge_penalty(*penalties, table.rows, table.variables)
        native = core.linear_score(table.moments, False, penalties.penalty, per_edge)
        return Scoring("bic", native, "a covariance matrix shows only linear relations", is_linear=True)
    native, flexible = build("auto", table, penalties, budget)
    if flexible is None:
        return Scoring("bd-growing", native, "every column holds categories", is_tested=True)
    if not flexible:
        name = "mixed" if table.levels else "bic"
        return Scoring(
            name, native, "a test of linearity found no curve", is_linear=not table.levels, is_tested=True
        )
    reason = f"curves, products, levels or a robust scale are open to {counted(flexible, 'column')}"
    return Scoring(_name(table), native, reason, is_tested=True)


def additive(table: Summary, penalties: Penalties, budget: core.Budget) -> Scoring:
    """As `auto`, with BIC's own penalty in a short table too."""
    table = require_rows(table, "the additive score", "use score='bic'")
    return Scoring(_name(table), build("additive", table, penalties, budget)[0], is_tested=True)


def build(
    model: str, table: Table, penalties: Penalties, budget: core.Budget
) -> tuple[core.Score, int | None]:
    """The score, and how many columns need more than straight lines; None if all are nominal."""
    arguments = table.native, table.moments, model, penalties
    # Asking the system takes longer than scoring a narrow table.
    room = free_memory() if table.variables + sum(table.levels) > _NARROW else math.inf
    try:
        return core.local_score(*arguments, room, budget)
    except MemoryError as error:
        # This raises, unless memory has come free in the meantime.
        require_memory(error.args[0], "The score", "Use score='bic' or fewer columns")
        return core.local_score(*arguments, math.inf, budget)


def _name(table: Table) -> str:
    return "mixed" if table.levels else "additive"
