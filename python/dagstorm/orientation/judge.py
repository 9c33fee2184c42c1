"""Answers questions about a table's variables from its rows, once each, while there is time."""

import math
from collections.abc import Collection, Sequence

from dagstorm.data import Table
from dagstorm.native import core
from dagstorm.orientation.columns import Column, Numbers
from dagstorm.orientation.entropy import negentropy
from dagstorm.orientation.neighbourhoods import accepted_parents, explains
from dagstorm.orientation.pairs import Inquiry, could_cause, glance, weigh
from dagstorm.orientation.sample import Sample
from dagstorm.orientation.verdict import Verdict

GLANCE_ROWS = 500
FIRST_ROWS = 4_000
MOST_ROWS = 32_000
ERROR_RATE = 0.02
"""The chance of any wrong arrow that the evidence is to allow, if the model holds."""
MOST_GIVEN = 12
OVERWHELMING = 3
"""In multiples of clear evidence."""
SLIGHT_LEAN = 1.0
SECONDS_PER_CELL = 3e-6
"""A generous guess at what one question takes, so that none is begun that cannot end in time."""


def clear_evidence(edges: int) -> float:
    """A wrong direction reaches a likelihood ratio of r with a chance of at most 1 / r."""
    return math.log(max(edges, 1) / ERROR_RATE)


class Judge:
    """Nodes numbered beyond the table's variables have no data, and nothing is found about them."""

    def __init__(self, table: Table, edges: int, budget: core.Budget) -> None:
        self.clear = clear_evidence(edges)
        self._inquiry = Inquiry(clear_evidence(1), OVERWHELMING * self.clear)
        self._table = table
        self._budget = budget
        self._glance = Sample(table, GLANCE_ROWS) if table.rows >= 3 * GLANCE_ROWS else None
        self._samples = [Sample(table, FIRST_ROWS)]
        if table.rows > FIRST_ROWS:
            self._samples.append(Sample(table, MOST_ROWS))
        self._verdicts: dict[tuple[int, ...], Verdict] = {}

    def verdict(self, cause: int, effect: int, parents: Sequence[set[int]]) -> Verdict:
        """Adjusts for both ends' other parents, so that the two directions imply the same independences.

        Categories are split only by the parents that they share: every split thins the counts.
        """
        if max(cause, effect) >= self._table.variables:
            return Verdict()
        if self._table.is_category(min(cause, effect)):
            return self._verdict(cause, effect, parents[cause] & parents[effect])
        return self._verdict(cause, effect, (parents[cause] | parents[effect]) - {cause, effect})

    def plain_evidence(self, cause: int, effect: int, parents: Sequence[set[int]]) -> float:
        """Zero unless the evidence is overwhelming and its model fits, given the shared parents alone.

        Those suffice for an open edge outside triangles, whichever way its neighbours point.
        """
        verdict = self._verdict(cause, effect, parents[cause] & parents[effect])
        return verdict.evidence if self._is_plain(verdict) else 0.0

    def leans_back(self, cause: int, effect: int, parents: Sequence[set[int]]) -> bool:
        """Whether, by a rough measure, lines leave less Gaussian noise when two numbers swap roles."""
        given = sorted((parents[cause] | parents[effect]) - {cause, effect})
        sample = self._samples[0]
        if not self._can_afford(sample, 1) or (ends := sample.residuals([cause, effect], given)) is None:
            return False
        forward, backward = (
            negentropy(one) + negentropy(other - one @ other / max(one @ one, 1e-300) * one)
            for one, other in (ends, ends[::-1])
        )
        return backward > forward + SLIGHT_LEAN

    def could_cause(self, cause: int, effect: int, parents: Sequence[set[int]]) -> bool:
        """Whether additive noise might fit two numbers this way round. It takes far less than a verdict."""
        given = sorted((parents[cause] | parents[effect]) - {cause, effect})
        match self._family(cause, [effect, *given]) if len(given) <= MOST_GIVEN else None:
            case [Numbers() as first, Numbers() as second, *others]:
                return could_cause(first, second, others, self._inquiry)
        return False

    def explains(self, node: int, parents: Collection[int]) -> bool:
        """False only if a number's noise is shown to depend on these parents."""
        columns = self._family(node, self._measured(parents))
        if not columns or len(columns) < 2 or not isinstance(columns[0], Numbers):
            return True
        return explains(columns[0], columns[1:], self._inquiry.fits)

    def accepted_parents(self, node: int, known: Collection[int], candidates: Collection[int]) -> set[int]:
        known, candidates = self._measured(known), self._measured(candidates)
        columns = self._family(node, [*known, *candidates])
        if not columns or not isinstance(columns[0], Numbers):
            return set()
        split = 1 + len(known)
        places = accepted_parents(
            columns[0],
            columns[1:split],
            columns[split:],
            lambda: self._can_afford(self._samples[0], len(columns)),
            self._inquiry.fits,
        )
        return {candidates[place] for place in places}

    def _verdict(self, cause: int, effect: int, given: Collection[int]) -> Verdict:
        if cause > effect:
            return -self._verdict(effect, cause, given)
        key = (cause, effect, *self._measured(given))
        if key not in self._verdicts:
            self._verdicts[key] = self._weigh(key) if len(key) <= 2 + MOST_GIVEN else Verdict()
        return self._verdicts[key]

    def _weigh(self, variables: Sequence[int]) -> Verdict:
        """More rows are read only where the first leave doubt. If no model fits, more only add bias."""
        if self._table.is_category(variables[0]):
            return self._weigh_on(self._samples[-1], variables, 0) or Verdict()
        few = self._glance
        if few and self._can_afford(few, len(variables)) and (columns := few.columns(variables)):
            glanced = glance(columns[0], columns[1], columns[2:], self._inquiry)
            if glanced.fits:
                return glanced
        verdict = Verdict()
        for sample in self._samples:
            verdict = self._weigh_on(sample, variables, len(variables)) or verdict
            if (verdict.evidence != 0 and not verdict.fits) or self._is_plain(verdict):
                break
        return verdict

    def _weigh_on(self, sample: Sample, variables: Sequence[int], regressed: int) -> Verdict | None:
        if self._can_afford(sample, regressed) and (columns := sample.columns(variables)):
            return weigh(columns[0], columns[1], columns[2:], self._inquiry)
        return None

    def _is_plain(self, verdict: Verdict) -> bool:
        return verdict.fits and abs(verdict.evidence) > self._inquiry.overwhelming

    def _family(self, node: int, others: Sequence[int]) -> list[Column] | None:
        sample = self._samples[0]
        if node >= len(self._table.slots) or not self._can_afford(sample, 1 + len(others)):
            return None
        return sample.columns([node, *others])

    def _measured(self, nodes: Collection[int]) -> list[int]:
        return sorted(node for node in nodes if node < self._table.variables)

    def _can_afford(self, sample: Sample, columns: int) -> bool:
        return self._budget.remaining > SECONDS_PER_CELL * sample.rows * columns
