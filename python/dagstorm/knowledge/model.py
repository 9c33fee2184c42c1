"""Knowledge in the user's names."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from dagstorm.errors import KnowledgeError
from dagstorm.files import FilePath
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

    def __init__(
        self,
        *,
        required: Iterable[Pair] = (),
        forbidden: Iterable[Pair] = (),
        nonadjacent: Iterable[Pair] = (),
        tiers: Iterable[Iterable[Hashable] | Tier] = (),
    ) -> None:
        if isinstance(tiers, Mapping | set | frozenset) or not isinstance(tiers, Iterable):
            raise KnowledgeError(f"tiers must be a list of lists of names, earliest first, not {tiers!r}")
        vars(self).update(
            required=as_pairs(required, "required", KnowledgeError),
            forbidden=as_pairs(forbidden, "forbidden", KnowledgeError),
            nonadjacent=as_pairs(nonadjacent, "nonadjacent", KnowledgeError),
            tiers=tuple(tier if isinstance(tier, Tier) else Tier(tier) for tier in tiers),
        )
        names = self.names
        self.numbered({name: number for number, name in enumerate(names)}, names)

    @staticmethod
    def read(path: FilePath) -> "Knowledge":
        """Reads a knowledge file in Tetrad's format."""
        return read_knowledge(path, Knowledge)

    @property
    def names(self) -> list[Hashable]:
        """Every name that is mentioned, once."""
        groups = chain((tier.names for tier in self.tiers), self.required, self.forbidden, self.nonadjacent)
        return list(dict.fromkeys(chain.from_iterable(groups)))

    def numbered(
        self, numbers: Mapping[Hashable, int], nodes: Sequence[Hashable], max_parents: int | None = None
    ) -> core.Knowledge:
        """The part that concerns the names in `numbers`, which gives their places in `nodes`."""

        def number(pairs: Iterable[Pair]) -> list[tuple[int, int]]:
            return [
                (numbers[one], numbers[other]) for one, other in pairs if one in numbers and other in numbers
            ]

        apart = number(self.nonadjacent)
        forbidden = number(self.forbidden) + apart + [(other, one) for one, other in apart]
        tiers = [
            ([numbers[name] for name in tier.names if name in numbers], tier.unlinked, tier.next_only)
            for tier in self.tiers
        ]
        try:
            return core.Knowledge(len(nodes), number(self.required), forbidden, tiers, max_parents)
        except core.Contradiction as error:
            kind, places = error.args
            raise KnowledgeError(_explain(kind, [nodes[place] for place in places], max_parents)) from None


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
