"""Keeps just enough of a table to weigh, check and model a graph later, whatever becomes of the table."""

from functools import partial

from dagstorm.data import Rows, Schema, Summary, Table
from dagstorm.diagnostics import Fit, check_covariance, check_rows
from dagstorm.model import Model
from dagstorm.model.effects import Evidence
from dagstorm.model.mechanisms import fit_mechanisms
from dagstorm.native import Indices, core
from dagstorm.result.lazy import Lazy
from dagstorm.result.weights import Weights, weigh
from dagstorm.scores import Scoring

MOST_BYTES = 200_000_000
"""A score and moments larger than this are used at once and let go."""
MOST_ROWS = 20_000
MOST_CELLS = 2_000_000
FEWEST_ROWS = 500
SECONDS_PER_CELL = 2e-8
"""A generous guess at what a regression takes for each number that it reads."""
COVARIANCE_NOTE = "Only the covariance was at hand, so the estimate assumes straight lines and even noise."


class RetainedStatistics:
    """It never refers to the table itself, which may hold the caller's array."""

    def __init__(self, table: Summary, scoring: Scoring | None, wants_rows: bool) -> None:
        self._schema, self._moments = table.schema, table.moments
        self._score = scoring.native if scoring else None
        self._is_linear = scoring is not None and scoring.is_linear
        self._moments_suffice = self._is_linear and table.moments_suffice
        self._is_heavy = _bytes_held(table, self._moments_suffice) > MOST_BYTES
        self._sample: Rows | None = None
        # A run that looked only at the covariance is checked against that alone, and copies nothing.
        needs_rows = wants_rows or self._is_heavy or not self._moments_suffice
        if needs_rows and table.variables and isinstance(table, Table):
            kept = min(MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // table.variables))
            self._sample = table.subset(core.spread_rows(table.rows, kept))

    def evidence(self, rows: int) -> Evidence:
        """For effects, in a table that had this many rows."""
        if self._sample is None:
            return Evidence(self._schema, self._moments, (COVARIANCE_NOTE,))
        if len(self._sample) == rows:
            return Evidence(self._schema, self._sample)
        note = f"A result keeps {len(self._sample):,} of the {rows:,} rows; dagstorm.effect can use more."
        return Evidence(self._schema, self._sample, (note,))

    def about(
        self, arrows: Indices, table: Summary, seconds_left: float
    ) -> tuple[Lazy[Weights], Lazy[Fit], Lazy[Model | None]]:
        """The weights, the fit and the model of a DAG over the table's names."""
        schema, sample, score = self._schema, self._sample, self._score
        source = self._moments if self._moments_suffice or sample is None else sample
        is_eager = self._is_heavy
        # Short of time, slopes rest on the sample, and their standard errors say so.
        lacks_rows = self._is_linear and isinstance(source, Rows) and len(source) < table.rows
        has_time = seconds_left > SECONDS_PER_CELL * table.rows * (len(arrows) + table.variables)
        if lacks_rows and has_time and isinstance(table, Table):
            source, is_eager = table, True
        weights = Lazy(partial(weigh, arrows, schema, score, source))
        forms = Lazy(partial(_forms, arrows, schema, score))
        if is_eager:
            weights.get()
            forms.get()
        checked = self._moments if sample is None else sample

        def check() -> Fit:
            names = [schema.names[column] for column in schema.columns]
            among = schema.to_variables(arrows)[0]
            if isinstance(checked, Rows):
                return check_rows(checked, forms.get(), among, names)
            return check_covariance(checked, among, names)

        def model() -> Model | None:
            if not forms.get():
                return None
            return Model(schema, fit_mechanisms(forms.get()[1], checked, core.Budget(threads=1)))

        return weights, Lazy(check), Lazy(model)


def _forms(arrows: Indices, schema: Schema, score: core.Score | None) -> list[core.Forms]:
    among = schema.to_variables(arrows)[0]
    return [] if score is None else [score.forms(among[:0]), score.forms(among)]


def _bytes_held(table: Summary, moments_suffice: bool) -> float:
    """Roughly: a score of rows keeps a form of every cell, and a Gram matrix of splines."""
    if moments_suffice:
        return 8 * table.variables**2
    return 8 * (6 * table.schema.numbers) ** 2 + 8 * table.rows * table.variables
