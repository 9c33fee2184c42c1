"""What knowledge would direct the most edges, and how to give it."""

import re
import shlex
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from dagstorm.report.subject import Reported
from dagstorm.text import counted

_FEW_DIRECTED = 0.5
_MOST_NAMED = 3


class Way(NamedTuple):
    condition: str
    python: str
    command: str


_BY_TIME = Way(
    "If you know which columns come earlier and which later",
    "knowledge=dagstorm.Knowledge(tiers=[earlier, later])",
    "--knowledge FILE",
)


class Advice(NamedTuple):
    lead: str
    ways: list[Way]


def advise(result: Reported) -> Advice | None:
    """None unless fewer than half of the edges are directed."""
    edges = result.edges
    undirected = edges[~edges["directed"]]
    if len(edges) - len(undirected) >= _FEW_DIRECTED * len(edges):
        return None
    pairs = list(zip(undirected["source"], undirected["target"], strict=True))
    # Edges among outcomes stay open although their roles are known.
    named = _busiest(pairs, set(getattr(result.settings.get("knowledge"), "outcomes", ())))
    if not named:
        return None
    (name, settled), *others = named
    further = "".join(f", that of {other!r} {count:,} more" for other, count in others)
    share = f"{settled:,} of the {counted(len(pairs), 'edge')}" if len(pairs) > 1 else "the edge"
    lead = (
        f"What you know can direct more edges. The role of {name!r} would settle {share} "
        f"without an arrow{further}."
    )
    conditions = {"roots": f"If no other column causes {name!r}", "outcomes": "If it causes no other column"}
    ways = [
        Way(condition, f"knowledge=dagstorm.Knowledge({role}=[{name!r}])", _flag(role, str(name)))
        for role, condition in conditions.items()
    ]
    return Advice(lead, [*ways, _BY_TIME])


def _busiest(pairs: list[tuple[Hashable, Hashable]], known: set[Hashable]) -> list[tuple[Hashable, int]]:
    """Columns in turn, each with the most of the pairs that those before it leave, and how many."""
    named: list[tuple[Hashable, int]] = []
    while len(named) < _MOST_NAMED:
        counts = Counter(name for pair in pairs for name in pair if name not in known)
        if not counts:
            break
        [(name, count)] = counts.most_common(1)
        named.append((name.item() if isinstance(name, np.generic) else name, count))
        pairs = [pair for pair in pairs if name not in pair]
    return named


def _flag(role: str, name: str) -> str:
    """Quoted for the command, which parts names at commas, and then for the shell."""
    if re.search('[,"]', name):
        name = '"' + name.replace('"', '""') + '"'
    return f"--{role}{'=' if name.startswith('-') else ' '}{shlex.quote(name)}"
