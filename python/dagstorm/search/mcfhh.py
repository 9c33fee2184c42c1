"""The multi-population choice function hyper-heuristic of Dang et al. (2024)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from dagstorm.checks import flag, number, whole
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

    The defaults are those of the paper's Table 2, but for `mu`.
    """

    name = "mcfhh"
    HEURISTICS: ClassVar[tuple[str, ...]] = tuple(core.mcfhh_heuristics())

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
    """zj: the share of a subgroup that one call of "expert-knowledge" gives the v-structures."""
    switching: bool = True
    """Whether to go on in the complete search space. False is the paper's MCFHH1."""
    heuristics: Sequence[str] = HEURISTICS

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
        flag("switching", self.switching)
        object.__setattr__(self, "heuristics", _known_heuristics(self.heuristics))

    @classmethod
    def bnc_pso(cls, population: int = 50) -> "MCFHH":
        """The paper's baseline: one swarm with BNC-PSO's three heuristics, within the global space."""
        swarm = ("mutation", "cognitive", "cooperative")
        return cls(population=population, subgroups=1, switching=False, heuristics=swarm)

    def edge_penalty(self, usual: float) -> float:
        return usual if self.mu is None else float(self.mu)

    def search(self, problem: Problem) -> core.Found:
        table, scoring, budget = problem.table, problem.scoring, problem.budget
        most = _MOST_FAMILIES // table.variables
        if self.population > most:
            raise ValueError(
                f"population must be at most {most} for {table.variables} columns, not {self.population}"
            )
        spaces = screen(table, scoring, problem.per_edge, self.threshold, budget.share(_SCREENING_SHARE))
        # A score directs every edge only by assuming that all noises are alike, which gives nodes one unit.
        same_units = scoring.directs_all
        return core.mcfhh(self, scoring.native, problem.knowledge, spaces, same_units, problem.effort, budget)

    def __repr__(self) -> str:
        changed = (f"{name}={value!r}" for name, value in vars(self).items() if value != getattr(MCFHH, name))
        return f"MCFHH({', '.join(changed)})"


def _known_heuristics(given: object) -> tuple[str, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"heuristics must be a list of names, not {given!r}")
    names = list(given)
    unknown = [name for name in names if name not in MCFHH.HEURISTICS]
    if unknown or not names:
        problem = f"there is no heuristic {unknown[0]!r}" if unknown else "heuristics must name at least one"
        raise ValueError(f"{problem}; choose from {', '.join(MCFHH.HEURISTICS)}")
    return tuple(name for name in MCFHH.HEURISTICS if name in names)


METHODS: dict[str, Method] = {MCFHH.name: MCFHH()}
