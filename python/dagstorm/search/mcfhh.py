"""The multi-population choice function hyper-heuristic of Dang et al. (2024)."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any, ClassVar

from dagstorm.checks import flag, number, whole
from dagstorm.data import Summary
from dagstorm.errors import KnowledgeError
from dagstorm.names import Pair, as_pairs, list_unknown, spell_cycle
from dagstorm.native import core
from dagstorm.search.model import Method, Problem
from dagstorm.search.screening import check_threshold, screen

_SCREENING_SHARE = 0.5
"""Of the time that is left, so that a short limit still leaves some for the search."""
_MOST_FAMILIES = 10**7
"""Each individual keeps two graphs; this many families in each take about 2.5 GB."""
_LARGEST_MU = 1e12


@dataclass(frozen=True, kw_only=True)
class MCFHH(Method):
    """SPPC narrows the search; then subgroups of graphs each pick among 13 heuristics by a choice function.

    The defaults are those of the paper's Table 2, but for `mu`, and with our `enhancements` of its search.
    """

    name = "mcfhh"
    HEURISTICS: ClassVar[tuple[str, ...]] = tuple(core.mcfhh_heuristics())
    ENHANCEMENTS: ClassVar[tuple[str, ...]] = tuple(core.mcfhh_enhancements())

    threshold: float = 0.01
    """k: SPPC links two columns if the Bayes factor for their independence is below this."""
    population: int = 50
    subgroups: int = 5
    max_stall: int | None = None
    """Lmax: iterations without gain before the switch, and again before the end. None: twice the columns."""
    max_iterations: int = 5000
    mu: float | None = None
    """What each edge is charged, in place of `sparsity` times ln(columns). The paper has ln(rows)."""
    scout_after: int = 20
    """lm: iterations without gain before an individual turns scout."""
    expert_share: float = 0.5
    """zj: the share of a subgroup that one call of "expert-knowledge" gives the prior arrows."""
    expert_arrows: Sequence[Pair] = ()
    """Soft knowledge: arrows, as (cause, effect), that guide the search and that the data may overrule."""
    switching: bool = True
    """Whether to go on in the complete search space. False is the paper's MCFHH1."""
    choice_function: bool = True
    """False draws each heuristic with equal chance."""
    migration: bool = True
    heuristics: Sequence[str] = HEURISTICS
    enhancements: Sequence[str] = ENHANCEMENTS
    """Our changes to the published search."""

    def __post_init__(self) -> None:
        check_threshold(self.threshold)
        whole("population", self.population, whole("subgroups", self.subgroups, 1))
        if self.max_stall is not None:
            whole("max_stall", self.max_stall, 1)
        whole("max_iterations", self.max_iterations, 1)
        if self.mu is not None:
            number("mu", self.mu, _LARGEST_MU)
        whole("scout_after", self.scout_after, 0)
        number("expert_share", self.expert_share, 1)
        for switch in ("switching", "choice_function", "migration"):
            flag(switch, getattr(self, switch))
        vars(self).update(
            expert_arrows=_acyclic(self.expert_arrows),
            heuristics=_chosen("heuristic", self.heuristics, self.HEURISTICS),
            enhancements=_chosen("enhancement", self.enhancements, self.ENHANCEMENTS),
        )
        if not self.heuristics:
            raise ValueError(f"heuristics must name at least one; choose from {', '.join(self.HEURISTICS)}")

    @classmethod
    def as_published(cls, **settings: Any) -> "MCFHH":
        """The paper's search, with none of our enhancements. `settings` are those of the constructor."""
        settings.setdefault("enhancements", ())
        return cls(**settings)

    @classmethod
    def bnc_pso(cls, population: int = 50) -> "MCFHH":
        """The paper's baseline: its first population as one swarm, with BNC-PSO's three heuristics."""
        swarm = ("mutation", "cognitive", "cooperative")
        return cls.as_published(population=population, subgroups=1, switching=False, heuristics=swarm)

    def edge_penalty(self, usual: float) -> float:
        return usual if self.mu is None else float(self.mu)

    def search(self, problem: Problem) -> core.Found:
        table, scoring, budget = problem.table, problem.scoring, problem.budget
        most = _MOST_FAMILIES // table.variables
        if self.population > most:
            raise ValueError(
                f"population must be at most {most} for {table.variables} columns, not {self.population}"
            )
        expert = _numbered(self.expert_arrows, table)
        spaces = screen(table, scoring, problem.per_edge, self.threshold, budget.share(_SCREENING_SHARE))
        # A score directs every edge only by assuming that all noises are alike, which gives nodes one unit.
        same_units = scoring.directs_all
        return core.mcfhh(
            self, scoring.native, problem.knowledge, spaces, expert, same_units, problem.effort, budget
        )

    def __repr__(self) -> str:
        changed = (f"{name}={value!r}" for name, value in vars(self).items() if value != getattr(MCFHH, name))
        return f"MCFHH({', '.join(changed)})"


def _chosen(kind: str, given: object, known: tuple[str, ...]) -> tuple[str, ...]:
    """In the order of `known`, so that equal choices make equal settings."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"{kind}s must be a list of names, not {given!r}")
    names = list(given)
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"there is no {kind} {unknown[0]!r}; choose from {', '.join(known)}")
    return tuple(name for name in known if name in names)


def _acyclic(given: Iterable[Pair]) -> tuple[Pair, ...]:
    arrows = tuple(dict.fromkeys(as_pairs(given, "expert_arrows", KnowledgeError)))
    sorter: TopologicalSorter[Hashable] = TopologicalSorter()
    for cause, effect in arrows:
        sorter.add(effect, cause)
    try:
        sorter.prepare()
    except CycleError as error:
        raise KnowledgeError(f"expert_arrows form a cycle: {spell_cycle(error.args[1][:-1])}") from None
    return arrows


def _numbered(arrows: Sequence[Pair], table: Summary) -> list[tuple[int, int]]:
    """An arrow at a column that was set aside has nothing to guide."""
    known = set(table.names)
    if unknown := [name for name in dict.fromkeys(chain.from_iterable(arrows)) if name not in known]:
        raise KnowledgeError(
            f"expert_arrows name {list_unknown(unknown, table.names)}, which the table lacks"
        )
    numbers = {table.schema.name(variable): variable for variable in range(table.variables)}
    return [
        (numbers[cause], numbers[effect]) for cause, effect in arrows if {cause, effect} <= numbers.keys()
    ]


METHODS: dict[str, Method] = {MCFHH.name: MCFHH()}
