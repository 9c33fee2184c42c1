"""The result of a search. Graphs and tables are built only when they are asked for."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dagstorm.data import Note
from dagstorm.diagnostics import Fit
from dagstorm.errors import DataError
from dagstorm.files import FilePath, write_atomically
from dagstorm.graph import Graph
from dagstorm.graph.pattern import Pattern, Reason
from dagstorm.model import Effect, Model
from dagstorm.model.effects import Evidence, Structure, effect_in_graph, knowledge_over
from dagstorm.names import with_suggestion
from dagstorm.native import Floats, Indices
from dagstorm.result import implied, storage
from dagstorm.result.confidence import Tally
from dagstorm.result.lazy import Lazy
from dagstorm.result.summary import summarise
from dagstorm.result.weights import Weights

if TYPE_CHECKING:
    import pandas as pd

    from dagstorm.report.picture import Picture


@dataclass(eq=False, repr=False, kw_only=True)
class Result:
    """A graph with the evidence for it. It does not change when the table later does."""

    score: float
    """The log-score of `dag`; higher is better."""
    stopped: str
    """Why the search ended: "converged", "iteration limit", "time limit" or "interrupted"."""
    seconds: float
    rows: int
    score_name: str
    score_reason: str
    method_name: str
    phases: dict[str, float]
    """Seconds spent on each step."""
    notes: tuple[Note, ...]
    """What was set aside or reinterpreted."""
    settings: dict[str, Any]
    """The options that repeat the run."""
    _names: tuple[Hashable, ...]
    _pattern: Pattern
    _trace: Floats
    _heuristics: list[tuple[str, int, float]]
    _weights: Lazy[Weights]
    _fit: Lazy[Fit]
    _model: Lazy[Model | None]
    _evidence: Evidence | None = None
    """The rows for effects. They are neither saved nor pickled."""
    _effects: dict[tuple[Hashable, Hashable], Effect] = field(default_factory=dict)
    _probabilities: Floats | None = None
    """For each edge: that it points as listed, that it points back, and that it exists."""
    _tally: Tally | None = None

    @cached_property
    def graph(self) -> Graph:
        """What data and knowledge support: arrows, and undirected edges where they cannot tell."""
        return Graph.from_pattern(self._names, self._pattern)

    @cached_property
    def dag(self) -> Graph:
        """One DAG that agrees with `graph`, for tools that need one."""
        return Graph.from_arrows(self._names, self._pattern.arrows)

    @property
    def is_class(self) -> bool:
        """Whether `graph` is a plain equivalence class, whose open edges make no new collider."""
        return self._probabilities is None

    @property
    def model(self) -> Model:
        """`dag` with a fitted mechanism for each column. It can sample, intervene, predict and score rows."""
        if (model := self._model.get()) is None:
            raise DataError(
                "this result has no model, since every column was set aside or its file is of version 1: "
                "use Model.fit(table, result)"
            )
        return model

    @property
    def effects(self) -> tuple[Effect, ...]:
        """Those that have been asked for. The report shows them."""
        return tuple(self._effects.values())

    @cached_property
    def curves(self) -> dict[tuple[Hashable, Hashable], Floats]:
        """For each edge of numbers or flags, rows of a value of the source and the target's typical one."""
        pairs = zip(self._pattern.arrows.tolist(), self._weights.get().curves, strict=True)
        return {(self._names[a], self._names[b]): np.array(curve) for (a, b), curve in pairs if curve}

    @property
    def edges(self) -> "pd.DataFrame":
        """A row for each edge, strongest first. An open edge is listed, and weighed, as `dag` directs it."""
        return self._edges.copy()

    @cached_property
    def _edges(self) -> "pd.DataFrame":
        import pandas as pd

        weights, reasons = self._weights.get(), self._pattern.reasons
        columns = {
            "directed": self._pattern.is_directed,
            "basis": np.array([str(reason) for reason in Reason])[reasons],
            "strength": weights.strength,
            "coefficient": weights.coefficient,
            "standard_error": weights.standard_error,
        }
        if self._probabilities is not None:
            names = "probability", "reverse_probability", "edge_probability"
            columns.update(zip(names, self._probabilities.T, strict=True))
        if self._tally:
            columns["confidence"], columns["direction_confidence"], _ = self._tally.shares[: len(reasons)].T
        # Sorting the frame would take longer than a small search.
        order = np.argsort(-weights.strength, kind="stable")
        figures = {name: column[order] for name, column in columns.items()}
        return pd.DataFrame({**self._ends(self._pattern.arrows[order]), **figures})

    @property
    def trace(self) -> "pd.DataFrame":
        """The search's best score against the seconds since the call began."""
        import pandas as pd

        return pd.DataFrame(self._trace, columns=["seconds", "score"], copy=True)

    @property
    def heuristics(self) -> "pd.DataFrame":
        """How often each of the search's moves ran, and the score that it gained."""
        import pandas as pd

        table = pd.DataFrame(self._heuristics, columns=["heuristic", "calls", "gain"])
        return table.astype({"calls": "int64", "gain": "float64"})

    @property
    def resamples(self) -> int:
        """How many resamples the confidences rest on; 0 without a bootstrap."""
        return self._tally.resamples if self._tally else 0

    @property
    def candidates(self) -> "pd.DataFrame | None":
        """After a bootstrap, every edge of the graph or of any resample, surest first."""
        import pandas as pd

        if not self._tally:
            return None
        shares = self._tally.shares
        columns = {
            **self._ends(self._tally.pairs),
            "in_graph": np.arange(len(shares)) < len(self._pattern.arrows),
            "confidence": shares[:, 0],
            "direction_confidence": shares[:, 1],
            "reverse_confidence": shares[:, 2],
        }
        return pd.DataFrame(columns).sort_values(
            "confidence", ascending=False, kind="stable", ignore_index=True
        )

    def consensus(self, threshold: float = 0.5) -> Graph:
        """After a bootstrap, the edges of at least this confidence, as a graph without cycles."""
        if not self._tally:
            raise ValueError("a consensus needs resamples: use dagstorm.bootstrap in place of discover")
        if not 0 < threshold <= 1:
            raise ValueError(f"threshold must be above 0 and at most 1, not {threshold}")
        names = self._names
        directed, undirected = (
            [(names[a], names[b]) for a, b in pairs.tolist()]
            for pairs in self._tally.consensus(threshold, self.settings["max_parents"])
        )
        return Graph(names, directed, undirected)

    def effect(self, source: Hashable, target: Hashable) -> Effect:
        """The average effect along all paths, with its 95% interval and its range over the open edges."""
        for name in (source, target):
            if name not in self._names:
                raise DataError(f"there is no column {with_suggestion(name, self._names)}")
        if source == target:
            raise ValueError(f"source and target are both {source!r}")
        if (source, target) not in self._effects:
            evidence = self._evidence or self._implied(source, target)
            knowledge = knowledge_over(evidence.schema, self.settings["knowledge"])
            structure = Structure(self._pattern, knowledge, self.is_class)
            self._effects[source, target] = effect_in_graph(evidence, structure, source, target)
        return self._effects[source, target]

    def fit(self) -> Fit:
        """Tests the independences that the graph implies, and lists those that the data contradict."""
        return self._fit.get()

    def summary(self, most_edges: int | None = 30) -> str:
        """The run and its strongest edges, as text for a person. None lists every edge."""
        return summarise(self, most_edges)

    def plot(
        self,
        path: FilePath | None = None,
        *,
        around: Hashable | None = None,
        steps: int = 1,
        threshold: float | None = None,
    ) -> "Picture":
        """Draws the graph, or what lies within `steps` edges of one column. `path` ends in .svg or .png.

        `threshold` is the probability at which an arrow is drawn. None draws the arrows of `graph`.
        """
        from dagstorm.report import output

        return output.plot(self, path, around=around, steps=steps, threshold=threshold)

    def plot_convergence(self, path: FilePath | None = None) -> "Picture":
        """Draws the best score against time, with each heuristic's use."""
        from dagstorm.report import output

        return output.plot_convergence(self, path)

    def report(self, path: FilePath) -> None:
        """Writes one self-contained HTML file."""
        from dagstorm.report import output

        output.write_report(self, path)

    def save(self, path: FilePath) -> None:
        """Writes all of the result, but none of the table's rows, as JSON that `dagstorm.load` reads."""
        write_atomically(path, self.to_json())

    def to_json(self) -> str:
        """The text that `save` writes."""
        return storage.to_json(self.__getstate__())

    def __repr__(self) -> str:
        return self.summary()

    def _repr_svg_(self) -> str:
        from dagstorm.report import output

        return output.preview(self)

    def __getstate__(self) -> dict[str, Any]:
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {"_evidence": None, "_effects": dict(self._effects)}

    def _implied(self, source: Hashable, target: Hashable) -> Evidence:
        slopes = self._pattern.arrows, self._weights.get(), self.rows
        if (model := self._model.get()) is None:
            return implied.from_slopes(self._names, *slopes, (source, target))
        return implied.from_model(model, *slopes)

    def _ends(self, pairs: Indices) -> dict[str, Any]:
        import pandas as pd

        # Held as objects, or pandas would unpack tuples and turn whole numbers into floats.
        kind = "str" if all(isinstance(name, str) for name in self._names) else object
        names = np.fromiter(self._names, object, len(self._names))
        return {
            "source": pd.Index(names[pairs[:, 0]], dtype=kind, tupleize_cols=False),
            "target": pd.Index(names[pairs[:, 1]], dtype=kind, tupleize_cols=False),
        }


def load(path: FilePath) -> Result:
    """Reads what `Result.save` wrote."""
    return Result(**storage.read(path))
