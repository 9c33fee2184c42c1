"""The front door: find a table's graph, or score a graph of your own."""

from collections.abc import Hashable, Iterable
from typing import Any

from dagstorm.api.call import Call
from dagstorm.files import FilePath
from dagstorm.graph import as_graph
from dagstorm.knowledge import Knowledge
from dagstorm.options import CERTAINTY, Options
from dagstorm.pipeline import load, prepare_score
from dagstorm.result import Result
from dagstorm.scores import ScoreKind
from dagstorm.search import Method


def discover(
    data: Any,
    *,
    method: str | Method = "storm",
    score: str | ScoreKind = "auto",
    penalty: float = 1.0,
    sparsity: float = 1.0,
    max_parents: int | None = None,
    knowledge: Knowledge | FilePath | None = None,
    categorical: Iterable[Hashable] | None = None,
    exclude: Iterable[Hashable] | None = None,
    keep: Iterable[Hashable] | None = None,
    interventions: Hashable | None = None,
    orient: bool = True,
    certainty: float = CERTAINTY,
    effort: float = 1.0,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Finds the graph of what causes what among the columns of a table.

    Args:
        data: A pandas, polars or pyarrow table, a 2-D array, or the path of a file.
        method: "storm", "mcfhh", "k2-bso", "k2-ga", "k2-random", or an object such as `MCFHH(...)`.
        score: "auto", "bic", "least-squares", "additive", "mixed", "bdeu", "bd-growing", "k2", "qnml", or
            an object such as `BDeu(10)`.
        penalty: Multiplies BIC's (parameters / 2) ln(rows).
        sparsity: Every edge also costs `sparsity` times ln(columns), under every score.
        max_parents: The most direct causes that a column may have.
        knowledge: Required and forbidden arrows and tiers, or the path of a knowledge file.
        categorical: Columns of numbers that are codes without an order.
        exclude: Columns to leave out.
        keep: Columns to search as they are, although they look like counters, totals or codes for a gap.
        interventions: A column that holds, for each row, the name of the variable that was set.
        orient: Whether to weigh the direction of each edge. False gives the plain equivalence class.
        certainty: The probability at which an arrow is drawn.
        effort: Scales how long the search goes on without gain; `math.inf` runs to `time_limit`.
        time_limit: Seconds, for the whole call.
        seed: The same seed gives the same graph on any number of threads, unless time runs out.
        threads: None uses every available core.
        progress: None shows it, in a terminal or notebook, once the run has taken a second.

    Raises:
        DataError: The table cannot be used.
        KnowledgeError: The knowledge names an unknown column or contradicts itself.
        KeyboardInterrupt: After Ctrl-C. Its `result` is the best graph so far.
    """
    options = Options(
        method=method,
        score=score,
        penalty=penalty,
        sparsity=sparsity,
        max_parents=max_parents,
        knowledge=knowledge,
        categorical=categorical,
        exclude=exclude,
        keep=keep,
        interventions=interventions,
        orient=orient,
        certainty=certainty,
        effort=effort,
        time_limit=time_limit,
        seed=seed,
        threads=threads,
        progress=progress,
    )
    with Call(options) as call:
        table, constraints = call.read(data)
        return call.find(table, prepare_score(table, options, call.budget), constraints, call.budget)


def score(
    data: Any,
    graph: Any,
    *,
    score: str | ScoreKind = "auto",
    penalty: float = 1.0,
    sparsity: float = 1.0,
    categorical: Iterable[Hashable] | None = None,
    exclude: Iterable[Hashable] | None = None,
    keep: Iterable[Hashable] | None = None,
    interventions: Hashable | None = None,
) -> float:
    """The log-score of a graph on a table, as `discover` counts it; higher is better.

    `graph` is a `Graph`, a result, a networkx graph or the path of a graph file. Open edges take directions
    that agree with the rest of it. Columns that it leaves out count as isolated. Columns that `discover`
    would set aside, such as constants and copies, do not count.
    """
    options = Options(
        score=score,
        penalty=penalty,
        sparsity=sparsity,
        categorical=categorical,
        exclude=exclude,
        keep=keep,
        interventions=interventions,
    )
    dag = (graph.dag if isinstance(graph, Result) else as_graph(graph)).to_dag()
    budget = options.budget()
    table = load(data, options, budget)
    arrows, _ = dag.over(table.names).numbered()
    scoring = prepare_score(table, options, budget)
    return scoring.native.total(table.schema.to_variables(arrows)[0]) if scoring else 0.0
