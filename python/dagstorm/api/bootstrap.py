"""Confidence in each edge, from searches on random halves of the rows."""

import time
from dataclasses import replace
from typing import Any

from dagstorm.api.call import Call
from dagstorm.checks import whole
from dagstorm.data import Note, require_rows
from dagstorm.errors import DataError
from dagstorm.graph.pattern import Pattern
from dagstorm.options import Options
from dagstorm.pipeline import prepare_score
from dagstorm.resampling.job import Job
from dagstorm.resampling.workers import run_resamples
from dagstorm.result import Result
from dagstorm.result.confidence import Tally

WHOLE_TABLE_SHARE = 0.3
"""Of the time limit, the most that the search on all rows may take."""
FEWEST_ROWS = 20
MOST_RESAMPLES = 1_000_000


def bootstrap(data: Any, resamples: int = 100, **options: Any) -> Result:
    """Like `discover`, whose options it takes, with a confidence for every edge and direction.

    An edge's confidence is the share of resamples in which the search finds it. A resample is a random half
    of the rows: repeating rows, as the classical bootstrap does, would make noise look like dependence.
    Inside `joblib.parallel_config(backend="dask")` the resamples run on a cluster, with the same answer.
    """
    resamples = whole("resamples", resamples, 1, MOST_RESAMPLES)
    checked = Options.named(options)
    with Call(checked) as call:
        loaded, constraints = call.read(data)
        table = require_rows(loaded, "the bootstrap")
        if table.rows < FEWEST_ROWS:
            raise DataError(
                f"the bootstrap needs at least {FEWEST_ROWS} rows, and the table has {table.rows}"
            )
        scoring = prepare_score(table, checked, call.budget)
        best = call.find(table, scoring, constraints, call.budget.share(WHOLE_TABLE_SHARE))
        job = Job(table, checked, deadline=time.time() + call.budget.remaining)

        began = call.budget.elapsed
        patterns: dict[int, Pattern] = {}
        stopped = "interrupted"

        def keep(finished: dict[int, Pattern]) -> None:
            patterns.update(finished)
            call.progress.count(len(patterns), resamples)

        try:
            keep({})
            run_resamples(job, resamples, call.budget.threads, keep)
            stopped = best.stopped if len(patterns) == resamples else "time limit"
        finally:
            notes = best.notes
            if len(patterns) < resamples:
                notes += (
                    Note("resamples", (), f"Only {len(patterns)} of {resamples} resamples were finished."),
                )
            call.result = replace(
                best,
                stopped=stopped,
                seconds=call.budget.elapsed,
                phases={**best.phases, "resampling": call.budget.elapsed - began},
                notes=notes,
                settings={**best.settings, "resamples": resamples},
                _tally=Tally.of(best._pattern, [patterns[number] for number in sorted(patterns)]),
            )
        return call.result
