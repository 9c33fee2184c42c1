"""Knowledge numbered for one table, and the way back from its variables to all its columns."""

from collections.abc import Hashable
from dataclasses import dataclass
from os import PathLike

from dagstorm.data import Summary
from dagstorm.errors import KnowledgeError
from dagstorm.files import FilePath
from dagstorm.graph.pattern import Pattern
from dagstorm.knowledge.model import Knowledge
from dagstorm.names import list_unknown
from dagstorm.native import core


@dataclass(frozen=True)
class Constraints:
    native: core.Knowledge
    """On the table's variables."""
    on_columns: core.Knowledge | None = None
    """On all its columns, where some that were set aside need edges."""

    def lift(self, pattern: Pattern, table: Summary) -> Pattern:
        """From variables to places in `table.names`, adding the edges of the columns that were set aside.

        Where edges are added, the rows come in a new order.
        """
        arrows = table.schema.to_columns(pattern.arrows)
        if self.on_columns is None:
            return pattern._replace(arrows=arrows)
        return Pattern(*core.graft(pattern._replace(arrows=arrows), table.joined, self.on_columns))


def resolve_knowledge(
    knowledge: Knowledge | FilePath | None, table: Summary, max_parents: int | None = None
) -> Constraints:
    """Checks the knowledge against the table's columns and the limit on parents."""
    if max_parents is not None:
        max_parents = min(max_parents, len(table.names))
    if knowledge is None:
        on_columns = core.Knowledge(len(table.names), max_parents=max_parents) if table.joined else None
        return Constraints(core.Knowledge(table.variables, max_parents=max_parents), on_columns)
    if isinstance(knowledge, str | PathLike):
        knowledge = Knowledge.read(knowledge)
    if not isinstance(knowledge, Knowledge):
        raise KnowledgeError(
            f"knowledge must be a dagstorm.Knowledge or a path, not {type(knowledge).__name__}"
        )

    places = _places(knowledge, table)
    _require_effect(knowledge, len(table.names))
    on_columns = knowledge.numbered(places, table.names, max_parents)
    variable_at = {place: variable for variable, place in enumerate(table.schema.columns)}
    variables = {name: variable_at[place] for name, place in places.items() if place in variable_at}
    native = knowledge.numbered(
        variables, [table.names[place] for place in table.schema.columns], max_parents
    )
    adds_edges = table.joined or len(on_columns.required) > len(native.required)
    return Constraints(native, on_columns if adds_edges else None)


def _require_effect(knowledge: Knowledge, columns: int) -> None:
    """Checked on use, not on construction: saved results and parts of files may hold such knowledge."""
    tiers = [tier for tier in knowledge.tiers if tier.names]
    has_effect = (
        knowledge.required
        or knowledge.roots
        or 0 < len(knowledge.outcomes) < columns
        or any(one != other for one, other in (*knowledge.forbidden, *knowledge.nonadjacent))
        or len(tiers) > 1
        or any(tier.unlinked and len(set(tier.names)) > 1 for tier in tiers)
    )
    if has_effect or not knowledge.names:
        return
    if tiers:
        why = "one tier orders nothing, since a column in no tier is free"
    elif knowledge.outcomes:
        why = "every column is an outcome, and outcomes may cause each other"
    else:
        why = "it only bans arrows from a column to itself"
    raise KnowledgeError(
        f"the knowledge can have no effect: {why}. Name the columns that no other causes with "
        "Knowledge(roots=[...]) or --roots, and those that cause no other with outcomes=[...] or --outcomes"
    )


def _places(knowledge: Knowledge, table: Summary) -> dict[Hashable, int]:
    # A file can only spell the column 3 as "3".
    columns: dict[Hashable, int] = {str(name): place for place, name in enumerate(table.names)}
    columns |= {name: place for place, name in enumerate(table.names)}
    names = knowledge.names
    if unknown := [name for name in names if name not in columns]:
        raise KnowledgeError(
            f"the knowledge names columns that the table lacks: {list_unknown(unknown, table.names)}"
        )
    return {name: columns[name] for name in names}
