"""The scores that regress on blocks of columns: curves for numbers, indicators for categories."""

from dagstorm.data import Summary, Table, require_rows
from dagstorm.memory import free_memory, require_memory
from dagstorm.native import core
from dagstorm.scores.extent import Extent
from dagstorm.scores.model import Penalties, Scoring


def additive(table: Summary, penalties: Penalties, budget: core.Budget, rows: int | None = None) -> Scoring:
    """Each number is a sum of one curve for each numeric parent, and one shift for each categorical one.

    With `rows`, it is the score of a sample of that many.
    """
    table = require_rows(table, "the additive score", "use score='bic'")
    name = "mixed" if table.levels else "additive"
    wanted = Extent.of(table, rows or table.rows)
    extent = wanted.within(table, budget)
    native = regression(name, extent.sample(table), penalties, budget, extent.width)
    if extent == wanted:
        return Scoring(name, native)
    cut = f"{extent.rows:,} rows" if extent.rows < wanted.rows else "plain curves"
    return Scoring(name, native, shortfall=f"the time limit allowed only {cut}")


def regression(
    name: str, table: Table, penalties: Penalties, budget: core.Budget, width: int | None = None
) -> core.Score:
    """Curves take up to `width` columns. Without a width this is the linear score of that name."""
    rows = table.moments.rows if table.slots else table.rows
    model = (width, name == "least-squares", penalties.penalty, penalties.per_edge)
    while True:
        native, needed = core.block_score(table.native, rows, *model, free_memory(), budget)
        if native is not None:
            return native
        # This raises, unless memory has come free in the meantime.
        advice = "Use score='bic' or fewer columns" if name == "additive" else "Use fewer columns"
        require_memory(needed, f"The {name} score", advice)
