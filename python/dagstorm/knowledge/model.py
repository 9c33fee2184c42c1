"""Knowledge in the user's names."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from dagstorm.checks import column_names
from dagstorm.errors import KnowledgeError
from dagstorm.files import FilePath
from dagstorm.knowledge.roles import with_roles
from dagstorm.knowledge.tetrad import read_knowledge
from dagstorm.knowledge.tier import Tier
from dagstorm.names import Pair, as_pairs, spell_cycle
from dagstorm.native import core


@dataclass(frozen=True, init=False)
class Knowledge:
    """What every result must obey. Contradictions raise `KnowledgeError` at once."""

    required: tuple[Pair, ...]
    """Arrows, as (cause, effect), that the graph must have."""
    forbidden: tuple[Pair, ...]
    """Arrows that it must not have. The reverse arrow stays possible."""
    nonadjacent: tuple[Pair, ...]
    """Pairs that no edge may join, in either direction."""
    tiers: tuple[Tier, ...]
    """Groups in order of time: no arrow runs to an earlier tier. A column in no tier is free."""
    roots: tuple[Hashable, ...] = ()
    """Columns that no other column causes, not even another root."""
    outcomes: tuple[Hashable, ...] = ()
    """Columns that cause no column but another outcome."""

    def __init__(
        self,
        *,
        required: Iterable[Pair] = (),
        forbidden: Iterable[Pair] = (),
        nonadjacent: Iterable[Pair] = (),
        tiers: Iterable[Iterable[Hashable] | Tier] = (),
        roots: Iterable[Hashable] = (),
        outcomes: Iterable[Hashable] = (),
    ) -> None:
        if isinstance(tiers, Mapping | set | frozenset) or not isinstance(tiers, Iterable):
            raise KnowledgeError(f"tiers must be a list of lists of names, earliest first, not {tiers!r}")
        vars(self).update(
            required=as_pairs(required, "required", KnowledgeError),
            forbidden=as_pairs(forbidden, "forbidden", KnowledgeError),
            nonadjacent=as_pairs(nonadjacent, "nonadjacent", KnowledgeError),
            tiers=tuple(tier if isinstance(tier, Tier) else Tier(tier) for tier in tiers),
            roots=_as_names(roots, "roots"),
            outcomes=_as_names(outcomes, "outcomes"),
        )
        self._check_roles()
        names = self.names
        # Without the roles, whose tiers and bans would get the blame for what the user's own rule out.
        self._numbered({name: number for number, name in enumerate(names)}, names, None, (), ())

    @staticmethod
    def read(path: FilePath) -> "Knowledge":
        """Reads a knowledge file in Tetrad's format."""
        return read_knowledge(path, Knowledge)

    @property
    def names(self) -> list[Hashable]:
        """Every name that is mentioned, once."""
        groups = chain((tier.names for tier in self.tiers), self.required, self.forbidden, self.nonadjacent)
        return list(dict.fromkeys(chain(*groups, self.roots, self.outcomes)))

    def numbered(
        self, numbers: Mapping[Hashable, int], nodes: Sequence[Hashable], max_parents: int | None = None
    ) -> core.Knowledge:
        """The part that concerns the names in `numbers`, which gives their places in `nodes`."""
        return self._numbered(numbers, nodes, max_parents, self.roots, self.outcomes)

    def _check_roles(self) -> None:
        roots, outcomes = set(self.roots), set(self.outcomes)
        if both := [name for name in self.roots if name in outcomes]:
            raise KnowledgeError(f"{both[0]!r} is both a root and an outcome")
        for cause, effect in self.required:
            clash = f"{cause!r} -> {effect!r} is required, but"
            if effect in roots:
                raise KnowledgeError(f"{clash} {effect!r} is a root, which no column causes")
            if cause in outcomes and effect not in outcomes:
                raise KnowledgeError(f"{clash} {cause!r} is an outcome, which causes only other outcomes")

    def _numbered(
        self,
        numbers: Mapping[Hashable, int],
        nodes: Sequence[Hashable],
        max_parents: int | None,
        roots: Iterable[Hashable],
        outcomes: Iterable[Hashable],
    ) -> core.Knowledge:
        def known(names: Iterable[Hashable]) -> list[int]:
            return [numbers[name] for name in names if name in numbers]

        def number(pairs: Iterable[Pair]) -> list[tuple[int, int]]:
            return [
                (numbers[one], numbers[other]) for one, other in pairs if one in numbers and other in numbers
            ]

        apart = number(self.nonadjacent)
        forbidden = number(self.forbidden) + apart + [(other, one) for one, other in apart]
        tiers = [(known(tier.names), tier.unlinked, tier.next_only) for tier in self.tiers]
        try:
            tiers, bans = with_roles(tiers, set(known(roots)), set(known(outcomes)), len(nodes))
            return core.Knowledge(len(nodes), number(self.required), forbidden + bans, tiers, max_parents)
        except core.Contradiction as error:
            kind, places = error.args
            raise KnowledgeError(_explain(kind, [nodes[place] for place in places], max_parents)) from None


def _as_names(names: Iterable[Hashable], what: str) -> tuple[Hashable, ...]:
    listed = column_names(names) or []
    if not all(isinstance(name, Hashable) for name in listed):
        raise KnowledgeError(f"{what} must be a list of names, as in ['a', 'b'], not {names!r}")
    return tuple(dict.fromkeys(listed))


def _explain(kind: str, names: list[Hashable], max_parents: int | None) -> str:
    arrow = " -> ".join(map(repr, names))
    match kind:
        case "cycle" if len(names) == 1:
            return f"{names[0]!r} is required to cause itself"
        case "cycle":
            return f"the required arrows form a cycle: {spell_cycle(names)}"
        case "forbidden":
            return f"{arrow} is both required and forbidden"
        case "against tiers":
            return f"{arrow} is required, but the tiers forbid it"
        case "two tiers":
            return f"{names[0]!r} is in two tiers"
        case _:
            parents = ", ".join(map(repr, names[1:]))
            return f"{names[0]!r} has more required parents ({parents}) than max_parents={max_parents}"
