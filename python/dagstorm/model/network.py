"""The model that users hold."""

import gzip
import json
import math
from collections.abc import Hashable, Mapping
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dagstorm.checks import whole
from dagstorm.codec import decode, encode, reading
from dagstorm.data import Covariance, Schema, Table
from dagstorm.data.frames import as_frame, column_names
from dagstorm.errors import DataError
from dagstorm.files import FilePath, write_atomically
from dagstorm.graph import Graph, as_graph
from dagstorm.io.graphs import format_of, parse_file
from dagstorm.io.graphs.bif import parse_network
from dagstorm.io.tables import read_source
from dagstorm.model import prediction, saving
from dagstorm.model.mechanisms import Column, Mechanism, fit_mechanisms
from dagstorm.native import Floats
from dagstorm.options import LARGEST_SEED, Options
from dagstorm.pipeline import load, prepare_score
from dagstorm.text import counted

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "dagstorm model"
VERSION = 2


class Model:
    """A DAG with a mechanism for each column, in the table's own labels and units.

    It comes from `result.model`, `Model.fit`, `Model.read` or `dagstorm.network`.
    """

    def __init__(self, schema: Schema, mechanisms: list[Mechanism]) -> None:
        self.schema, self.mechanisms = schema, mechanisms
        arrows = [(parent, child) for child, own in enumerate(mechanisms) for parent in own.parents]
        names = [schema.name(variable) for variable in range(len(mechanisms))]
        # Also refuses a cycle.
        self._dag = Graph(names, [(names[parent], names[child]) for parent, child in arrows])

    @staticmethod
    def fit(data: Any, graph: Any, **options: Any) -> "Model":
        """Fits each column to its parents, by the plainest mechanism that describes it.

        `graph` is a `Graph`, a result, a networkx graph or a file. Open edges take directions that agree with
        the rest. `options` are those of `discover`, of which the ones about columns and the score matter.
        """
        checked = Options.named(options)
        dag = as_graph(getattr(graph, "dag", graph)).to_dag()
        budget = checked.budget()
        table = load(data, checked, budget)
        arrows = dag.over(table.names).numbered()[0]
        among, places = table.schema.to_variables(arrows)
        if len(places) < len(arrows) and not hasattr(graph, "dag"):
            # A result knows that these edges only mark a copy or a total. Anyone else's would be lost.
            table.schema.variable(table.names[min(set(arrows.ravel().tolist()) - set(table.schema.columns))])
        if (scoring := prepare_score(table, checked, budget)) is None:
            raise DataError("there is nothing to model: every column was set aside")
        source = table if isinstance(table, Table) else table.moments
        return Model(table.schema, fit_mechanisms(scoring.native.forms(among), source, budget))

    @staticmethod
    def read(path: FilePath) -> "Model":
        """Reads a BIF file, or the JSON that `write` wrote."""
        return parse_file(path, _from_bif if format_of(path) == "bif" else _from_json)

    @cached_property
    def graph(self) -> Graph:
        """The DAG, without the columns that were set aside."""
        return self._dag.over(self.schema.names[column] for column in sorted(self.schema.columns))

    def sample(self, rows: int, do: Mapping[Hashable, Any] | None = None, seed: int = 0) -> "pd.DataFrame":
        """Draws a table. `do` sets columns to values, whatever their causes."""
        rows, seed = whole("rows", rows, 1), whole("seed", seed, 0, LARGEST_SEED)
        if do is not None and not isinstance(do, Mapping):
            raise TypeError(f"do must map columns to values, as in {{'dose': 2}}, not {do!r}")
        fixed = dict(self._setting(name, value) for name, value in (do or {}).items())
        return self.schema.decode(self.draw(rows, fixed, seed))

    def draw(self, rows: int, fixed: Mapping[int, float], seed: int) -> list[Column]:
        """As `sample`, by variable number and code."""
        rng, columns = np.random.default_rng(seed), dict[int, Column]()
        for variable in self._dag.native.topological_order():
            mechanism, levels = self.mechanisms[variable], self.schema.variables[variable].levels
            # A set column is drawn too, so that one seed gives the same noise under any setting.
            column = mechanism.draw([columns[parent] for parent in mechanism.parents], rows, rng)
            if levels and mechanism.values is None:
                column = column.round().clip(0, len(levels) - 1)
            columns[variable] = np.full(rows, fixed[variable]) if variable in fixed else column
        return [columns[variable] for variable in range(len(columns))]

    def predict(self, data: Any, column: Hashable) -> "pd.Series[Any]":
        """The mean of a number or the likeliest label, given the rest of each row. This is no intervention.

        The column's parents must be present, and a row that lacks one gets no prediction. Its children and
        their parents are used where they are.
        """
        variable, frame = self.schema.variable(column), _frame(data)
        needed = self.mechanisms[variable].parents
        children = [child for child, own in enumerate(self.mechanisms) if variable in own.parents]
        related = {other for child in children for other in (child, *self.mechanisms[child].parents)}
        used = sorted(
            {*needed, *(other for other in related - {variable} if self.schema.name(other) in frame)}
        )
        cells = np.full((len(frame), len(self.mechanisms)), np.nan, order="F")
        cells[:, used] = self.schema.select(used).encode(frame)
        levels = self.schema.variables[variable].levels
        is_label = bool(levels) and self.mechanisms[variable].values is not None
        predicted = prediction.predict(self.mechanisms, cells, variable, is_label)
        predicted = predicted.clip(0, len(levels) - 1) if levels else predicted
        return self.schema.select([variable]).decode([predicted]).iloc[:, 0].set_axis(frame.index)

    def log_likelihood(self, data: Any, *, by_row: bool = False) -> float | Floats:
        """Of all the rows, which must be complete, or `by_row`, with NaN for a row that has a gap."""
        cells = self.schema.encode(_frame(data))
        is_whole = ~np.isnan(cells).any(axis=1)
        if not by_row and not is_whole.all():
            row, variable = np.argwhere(np.isnan(cells))[0]
            raise DataError(
                f"column {self.schema.name(variable)!r} has a gap in row {row + 1}: "
                "drop such rows, or pass by_row=True"
            )
        logs, cells = np.where(is_whole, 0.0, np.nan), cells[is_whole]
        for child, mechanism in enumerate(self.mechanisms):
            logs[is_whole] += mechanism.log_density(cells[:, [*mechanism.parents, child]])
        return logs if by_row else float(logs.sum())

    def write(self, path: FilePath) -> None:
        """Writes .json or, if every column has few values, .bif. Either may end in .gz."""
        if format_of(path) == "bif":
            text = saving.to_bif(self.schema, self.mechanisms)
        elif format_of(path) == "json":
            nodes, variables = encode(list(self.schema.names)), saving.to_plain(self.schema, self.mechanisms)
            text = json.dumps({"format": FORMAT, "version": VERSION, "nodes": nodes, "model": variables})
        else:
            raise DataError(f"{path}: the name of a model's file must end in .json or .bif")
        is_packed = Path(path).suffix.lower() == ".gz"
        write_atomically(path, gzip.compress(text.encode(), mtime=0) if is_packed else text)

    def __repr__(self) -> str:
        arrows = counted(len(self._dag.directed), "arrow")
        return f"Model of {counted(len(self.mechanisms), 'column')} and {arrows}"

    def _setting(self, name: Hashable, value: Any) -> tuple[int, float]:
        variable = self.schema.variable(name)
        levels, values = self.schema.variables[variable].levels, self.mechanisms[variable].values
        if levels:
            if value not in levels:
                raise DataError(f"column {name!r} has no level {value!r}; it has {list(levels[:20])}")
            return variable, levels.index(value)
        if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
            raise DataError(f"column {name!r} must be set to a finite number, not {value!r}")
        # A table of probabilities knows nothing of the values between its own.
        is_tabled = any(own.is_table and variable in own.parents for own in self.mechanisms)
        if is_tabled and values is not None and float(value) not in values:
            raise DataError(f"column {name!r} can only be set to one of {values}, not {value!r}")
        return variable, float(value)


def _from_bif(text: str) -> Model:
    return Model(*saving.from_network(parse_network(text)))


def _from_json(text: str) -> Model:
    with reading("the model"):
        document = json.loads(text)
        if document["format"] != FORMAT or document["version"] != VERSION:
            raise ValueError(f"it is not a {FORMAT} of version {VERSION}; dagstorm.load reads a result")
        return Model(*saving.from_plain(document["model"], tuple(decode(document["nodes"]))))


def _frame(data: Any) -> "pd.DataFrame":
    import pandas as pd

    if isinstance(source := read_source(data), Covariance):
        raise DataError("a model is applied to rows, and only their covariance is at hand")
    frame = as_frame(source)
    names = column_names(frame)
    return frame if isinstance(frame, pd.DataFrame) else pd.DataFrame(frame, columns=pd.Index(names))
