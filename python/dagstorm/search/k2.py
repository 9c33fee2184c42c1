"""K2, and the searches of its order in Hong et al. (2018): K2-BSO, K2-Random and K2-GA."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from dataclasses import dataclass

from dagstorm.checks import number, whole
from dagstorm.data import Summary
from dagstorm.errors import KnowledgeError
from dagstorm.names import list_unknown
from dagstorm.native import core
from dagstorm.search.model import Method, Problem

_LARGEST_COUNT = 2**31 - 1
# K2-BSO keeps the distance between every two ideas.
_LARGEST_POPULATION = 5000


def _check_parent_limit(max_parents: int | None) -> None:
    if max_parents is not None:
        whole("max_parents", max_parents, 0, _LARGEST_COUNT)


@dataclass(frozen=True)
class K2(Method):
    """K2 for a known order: each column takes the best earlier column as a parent while its score rises."""

    name = "k2"
    by_neighbourhoods = True

    order: Sequence[Hashable]
    """Every column, causes first."""
    max_parents: int | None = 8

    def __post_init__(self) -> None:
        given: object = self.order
        if isinstance(given, str | Set) or not isinstance(given, Iterable):
            raise TypeError(f"order must be a list of the columns, causes first, not {given!r}")
        object.__setattr__(self, "order", tuple(given))
        repeated = [name for name, count in Counter(self.order).items() if count > 1]
        if repeated:
            raise KnowledgeError(f"the order lists column {repeated[0]!r} more than once")
        _check_parent_limit(self.max_parents)

    def search(self, problem: Problem) -> core.Found:
        table = problem.table
        order = self._variables(table)
        against = core.required_against(order, problem.knowledge)
        if against:
            parent, child = (table.schema.name(variable) for variable in against)
            raise KnowledgeError(f"{parent!r} -> {child!r} is required, but the order has {child!r} first")
        return core.k2_given(
            order, self.max_parents, problem.scoring.native, problem.knowledge, problem.budget
        )

    def _variables(self, table: Summary) -> list[int]:
        """Columns that were set aside may be listed or left out."""
        known, listed = set(table.names), set(self.order)
        unknown = [name for name in self.order if name not in known]
        if unknown:
            raise KnowledgeError(
                f"the order names {list_unknown(unknown, table.names)}, which the table lacks"
            )
        variables = {table.names[place]: variable for variable, place in enumerate(table.schema.columns)}
        missing = [name for name in table.names if name in variables and name not in listed]
        if missing:
            raise KnowledgeError(f"the order must list every column, but lacks {list_unknown(missing, ())}")
        return [variables[name] for name in self.order if name in variables]


@dataclass(frozen=True, kw_only=True)
class _OrderSearch(Method):
    by_neighbourhoods = True

    population: int = 100
    iterations: int = 200
    patience: int = 20
    """The search ends after so many iterations without gain."""
    max_parents: int | None = 8

    def __post_init__(self) -> None:
        whole("population", self.population, 2, _LARGEST_POPULATION)
        whole("iterations", self.iterations, 1, _LARGEST_COUNT)
        whole("patience", self.patience, 1, _LARGEST_COUNT)
        _check_parent_limit(self.max_parents)

    def search(self, problem: Problem) -> core.Found:
        return core.k2_search(self, problem.scoring.native, problem.knowledge, problem.effort, problem.budget)


@dataclass(frozen=True, kw_only=True)
class K2BSO(_OrderSearch):
    """Brain storm optimisation of K2's order: cluster the orders, then perturb and fuse them."""

    name = "k2-bso"

    clusters: int = 5
    replace_centre: float = 0.2
    """The chance, in each iteration, that a random order stands in for one cluster's centre."""
    one_cluster: float = 0.8
    """The chance that an idea comes from one cluster, rather than two."""
    one_centre: float = 0.4
    """The chance that it then comes from the centre, rather than a member."""
    two_centres: float = 0.5
    """The chance that an idea from two clusters comes from their centres."""

    def __post_init__(self) -> None:
        super().__post_init__()
        whole("clusters", self.clusters, 1, _LARGEST_POPULATION)
        for chance in ("replace_centre", "one_cluster", "one_centre", "two_centres"):
            number(chance, getattr(self, chance), 1)


@dataclass(frozen=True, kw_only=True)
class K2GA(_OrderSearch):
    """A genetic search of K2's order: tournaments, order crossover and reinsertion, with the best kept."""

    name = "k2-ga"

    tournament: int = 2
    """How many orders compete to be a parent."""
    crossover: float = 0.9
    mutation: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        whole("tournament", self.tournament, 1, _LARGEST_POPULATION)
        number("crossover", self.crossover, 1)
        number("mutation", self.mutation, 1)


@dataclass(frozen=True, kw_only=True)
class K2Random(_OrderSearch):
    """K2 on a fresh population of random orders in each iteration."""

    name = "k2-random"

    patience: int = 10


METHODS: dict[str, Method] = {method.name: method for method in (K2BSO(), K2GA(), K2Random())}
