"""One call that ends in a result."""

from typing import Any

from dagstorm.data import Summary
from dagstorm.knowledge import Constraints, resolve_knowledge
from dagstorm.native import core
from dagstorm.options import Options
from dagstorm.pipeline import learn, load
from dagstorm.progress import Progress
from dagstorm.result import Interrupted, Result
from dagstorm.result.retained import RetainedStatistics
from dagstorm.scores import Scoring
from dagstorm.search import find_method


class Call:
    """One call's clock and progress line, and the best result to hand over should Ctrl-C end it."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.progress = Progress(options.progress, options.time_limit)
        self.budget = options.budget(self.progress)
        self.result: Result | None = None

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            self.progress.close("interrupted")
            raise Interrupted(self.result) from None
        if error is not None or self.result is None:
            self.progress.abandon()
        else:
            self.progress(self.result.score)
            self.progress.close(self.result.stopped)

    def read(self, data: Any) -> tuple[Summary, Constraints]:
        options = self.options
        table = load(data, options, self.budget)
        return table, resolve_knowledge(options.knowledge, table, options.max_parents)

    def find(
        self, table: Summary, scoring: Scoring | None, constraints: Constraints, budget: core.Budget
    ) -> Result:
        options = self.options
        # Rows are copied before the search, so that the time limit covers the copying.
        retained = RetainedStatistics(table, scoring, wants_rows=options.orient)
        learned = learn(table, scoring, constraints, options, budget, self.progress)
        weights, fit, model = retained.about(learned.pattern.arrows, table, budget.remaining)
        self.result = Result(
            score=learned.score,
            stopped=learned.stopped,
            seconds=budget.elapsed,
            rows=table.rows,
            score_name=scoring.name if scoring else "none",
            score_reason=scoring.reason if scoring else "every column was set aside",
            method_name=find_method(options.method).name,
            phases=learned.phases,
            notes=table.notes,
            settings=options.as_dict(),
            _names=table.names,
            _pattern=learned.pattern,
            _probabilities=learned.probabilities,
            _trace=learned.trace,
            _heuristics=learned.heuristics,
            _weights=weights,
            _fit=fit,
            _model=model,
            _evidence=retained.evidence(table.rows),
        )
        if learned.stopped == "interrupted":
            raise KeyboardInterrupt
        return self.result
