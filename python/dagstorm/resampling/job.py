"""One resample, which depends on the seed and its own number alone, wherever it runs."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from dagstorm.data import Table
from dagstorm.graph.pattern import Pattern
from dagstorm.knowledge import resolve_knowledge
from dagstorm.native import Indices, core
from dagstorm.options import LARGEST_SEED, Options
from dagstorm.pipeline import learn, prepare_score
from dagstorm.progress import Progress
from dagstorm.resampling.stop import Stop

EFFORT_SHARE = 0.25
"""A resample's rare slip costs an edge one vote, so the last long stretch of a search is not worth it."""


@dataclass(frozen=True)
class Job:
    """All that a worker needs."""

    table: Table
    options: Options
    deadline: float
    """By the wall clock, the only one that machines share."""

    def run(self, numbers: range, rounds: int, stop: Stop | None) -> dict[int, Pattern]:
        """The resamples that finish in time. Each worker has `rounds` more to do, these included."""
        stop = stop or Stop(1)
        patterns = {}
        for done, number in enumerate(numbers):
            remaining = self.deadline - time.time()
            if remaining <= 0:
                break
            # An endless search gets an even slice. Any other counts only if it ends by itself.
            is_endless = self.options.effort == math.inf
            seconds = remaining / (rounds - done + 1) if is_endless else remaining
            with stop:
                pattern, stopped = self._resample(number, seconds, stop)
            if stopped == "interrupted":
                raise KeyboardInterrupt
            if is_endless or stopped != "time limit":
                patterns[number] = pattern
        return patterns

    def _resample(self, number: int, seconds: float, stop: Stop) -> tuple[Pattern, str]:
        stop.check()
        options = replace(self.options, effort=self.options.effort * EFFORT_SHARE)
        budget = core.Budget((options.seed + number + 1) & LARGEST_SEED, 1, seconds, stop.check)
        table = self.table.take(half(self.table.rows, options.seed, number))
        constraints = resolve_knowledge(options.knowledge, table, options.max_parents)
        scoring = prepare_score(table, options, budget)
        learned = learn(table, scoring, constraints, options, budget, Progress(False, None))
        return learned.pattern, learned.stopped


def half(rows: int, seed: int, number: int) -> Indices:
    """Resamples come in pairs that split the rows between them, so that every row counts equally often."""
    shuffled = np.random.default_rng([seed, number // 2]).permutation(rows)
    return np.sort(shuffled[number % 2 :: 2])
