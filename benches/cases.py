"""What benches/breadth.py times. A case prepares its input in the current folder and returns the work."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import shapes
from shapes import categories, curves, mixed, numbers, uniform

import dagstorm
from dagstorm import Graph, discover
from dagstorm.io.graphs import FORMATS

# Rows and columns: small, usual, ten times the rows, ten times the columns.
SIZES = {
    "": ((1000, 10), (2000, 30), (20_000, 30), (2000, 300)),
    "long": ((10_000, 5), (100_000, 5), (1_000_000, 5), (100_000, 50)),
    "wide": ((20, 50), (50, 200), (500, 200), (50, 2000)),
    "few": ((500, 5), (1000, 10), (10_000, 10), (1000, 100)),
    "nodes": ((1, 200), (1, 2000), None, (1, 20_000)),
    "million": (None, (1_000_000, 100), None, None),
    "gigabyte": (None, (1_020_000, 50), None, None),
}
ON_REQUEST = ("million", "gigabyte")
COMMAND_STATUS = Path("command-status")


class Case(NamedTuple):
    prepare: Callable
    sizes: str


CASES = {}


def add(name, prepare, *arguments, sizes="", **options):
    CASES[f"{name} ({sizes})" if sizes else name] = Case(partial(prepare, *arguments, **options), sizes)


def call(function, shape, rows, columns, **options):
    return partial(function, shape(rows, columns), **options)


def on_result(step, shape, rows, columns):
    return partial(step, discover(shape(rows, columns), effort=0.1, time_limit=1))


def on_graph(step, graph, rows, columns):
    return partial(step, graph(columns))


for name, shape in shapes.SHAPES.items():
    add(f"default: {name}", call, discover, shape)
for shape, name in [(numbers, "numbers"), (categories, "categories"), (mixed, "mixed")]:
    add(f"default: {name}", call, discover, shape, sizes="long")
    add(f"default: {name}", call, discover, shape, sizes="wide")
    add(f"bootstrap of 10: {name}", call, dagstorm.bootstrap, shape, resamples=10, sizes="few")
    add(f"edge table: {name}", on_result, lambda result: result.edges, shape)
    add(f"fit check: {name}", on_result, dagstorm.Result.fit, shape)
add("default: numbers", call, discover, numbers, sizes="million")
add("numpy.corrcoef", call, np.corrcoef, numbers, rowvar=False, sizes="million")

for method in ("mcfhh", "k2-bso", "k2-ga", "k2-random"):
    add(
        f"method: {method}",
        call,
        discover,
        categories if "k2" in method else numbers,
        method=method,
        sizes="few",
    )
add("method: sppc", call, dagstorm.sppc, numbers)
for shape, scores in [
    (numbers, ["bic", "least-squares"]),
    (curves, ["additive"]),
    (mixed, ["mixed"]),
    (categories, ["bic", "bdeu", "bd-growing", "k2", "qnml"]),
]:
    for score in scores:
        label = f"{score} of categories" if shape is categories else score
        add(f"score: {label}", call, discover, shape, score=score, orient=False)


def k2_in_order(rows, columns):
    table = categories(rows, columns)
    return partial(discover, table, method=dagstorm.K2(list(table)))


def with_knowledge(rows, columns):
    order = shapes.names(columns)
    knowledge = dagstorm.Knowledge(
        tiers=[order[start : start + 5] for start in range(0, columns, 5)],
        required=list(zip(order[::4], order[1::4], strict=False)),
        forbidden=[(order[0], name) for name in order[2:]],
    )
    return partial(discover, numbers(rows, columns, graph=shapes.chain), knowledge=knowledge, max_parents=4)


def with_interventions(model, rows, columns):
    """A tenth of the rows set a node that has no effects, so that nothing else need be drawn again."""
    table, truth = dagstorm.simulate("random", rows, nodes=columns, degree=3, model=model)
    rng = np.random.default_rng(0)
    ends = [node for node in truth.nodes if not truth.children(node)]
    targets = np.where(rng.random(rows) < 0.1, rng.choice(ends, rows), None)
    for node in ends:
        table[node] = table[node].mask(targets == node, table[node].sample(frac=1, random_state=0).to_numpy())
    return partial(discover, table.copy().assign(target=targets), interventions="target")


def with_truth(function, model, rows, columns):
    table, truth = dagstorm.simulate("random", rows, nodes=columns, degree=3, model=model)
    return partial(function, table, truth.cpdag())


def as_covariance(table):
    return dagstorm.Covariance(table.cov(), len(table))


def converted(convert, shape, rows, columns):
    return partial(discover, convert(shape(rows, columns)), orient=False)


add("method: k2 in a given order", k2_in_order)
add("knowledge", with_knowledge)
for model in ("gaussian", "categorical"):
    add(f"interventions: {model}", with_interventions, model)
for model in ("uniform", "nonlinear", "mixed"):
    add(f"orient: {model}", with_truth, dagstorm.orient, model)
add("orient: direction of a pair", call, lambda table: dagstorm.direction(*table.to_numpy().T[:2]), uniform)
add("score of a graph", with_truth, dagstorm.score, "gaussian")
add("input: array", converted, np.ascontiguousarray, numbers)
add("input: covariance", converted, as_covariance, numbers)
add("input: polars", converted, pl.from_pandas, categories)
add("input: pyarrow", converted, pa.table, categories)

add("fit check: mixed with gaps", on_result, dagstorm.Result.fit, shapes.SHAPES["mixed with gaps"])
add("fit check: covariance", on_result, dagstorm.Result.fit, lambda *size: as_covariance(numbers(*size)))
add("edge table: curves", on_result, lambda result: result.edges, curves)
for name in ("star", "chain"):
    add(f"effect: {name}", on_result, lambda result: result.effect("x0", "x4"), shapes.SHAPES[name])
add("summary", on_result, str, numbers)
add("save", on_result, lambda result: result.save("result.json"), numbers)
add("report", on_result, lambda result: result.report("report.html"), numbers)
add("plot: convergence", on_result, lambda result: result.plot_convergence("trace.svg"), numbers)
add("plot: PNG", on_result, lambda result: result.plot("graph.png"), numbers)
for name in ("random", "star", "chain"):
    add(
        f"plot: SVG of {name}",
        on_graph,
        lambda graph: graph.plot("graph.svg"),
        shapes.GRAPHS[name],
        sizes="nodes",
    )


def saved(rows, columns):
    discover(numbers(rows, columns), effort=0.1).save("result.json")
    return lambda: dagstorm.load("result.json").edges


def table_file(name, write, shape, rows, columns, read=dagstorm.read_table):
    write(shape(rows, columns), name)
    return partial(read, name)


def write_csv(table, name, **options):
    pl.from_pandas(table).write_csv(name, **options)


def write_compressed(table, name):
    with pa.output_stream(name) as stream:
        stream.write(pl.from_pandas(table).write_csv(float_precision=3).encode())


add("load", saved)
add("read table: CSV", table_file, "t.csv", write_csv, mixed)
add("read table: CSV", table_file, "t.csv", write_csv, mixed, sizes="wide")
add("read table: CSV", table_file, "t.csv", write_csv, numbers, sizes="gigabyte")
add("polars.read_csv", table_file, "t.csv", write_csv, numbers, read=pl.read_csv, sizes="gigabyte")
add("read table: CSV of text", table_file, "t.csv", write_csv, shapes.many_levels)
add("read table: CSV with gaps", table_file, "t.csv", partial(write_csv, null_value="n/a"), shapes.with_gaps)
add(
    "read table: decimal commas",
    table_file,
    "t.csv",
    partial(write_csv, separator=";", decimal_comma=True),
    mixed,
)
add("read table: compressed CSV", table_file, "t.csv.gz", write_compressed, mixed)
add("read table: Parquet", table_file, "t.parquet", pd.DataFrame.to_parquet, mixed)
add("read table: Feather", table_file, "t.feather", pd.DataFrame.to_feather, mixed)
add(
    "read table: Excel", table_file, "t.xlsx", partial(pd.DataFrame.to_excel, index=False), mixed, sizes="few"
)


def graph_file(name, rows, nodes):
    shapes.random_graph(nodes).write(name)
    return partial(Graph.read, name)


def bif_file(rows, nodes):
    order = shapes.names(nodes)
    blocks = [f"variable {node} {{ type discrete [ 2 ] {{ no, yes }}; }}" for node in order]
    blocks.append("probability ( x0 ) { table 0.5, 0.5; }")
    for parent, child in shapes.chain(nodes).directed:
        blocks.append(f"probability ( {child} | {parent} ) {{ (no) 0.9, 0.1; (yes) 0.2, 0.8; }}")
    Path("graph.bif").write_text("\n".join(blocks))
    return partial(Graph.read, "graph.bif")


def knowledge_file(rows, nodes):
    arrows = [f"{parent} {child}" for parent, child in shapes.chain(nodes).directed]
    Path("knowledge.txt").write_text("\n".join(["/knowledge", "forbiddirect", *arrows]))
    return partial(dagstorm.Knowledge.read, "knowledge.txt")


def compare_class(dag):
    return dagstorm.compare(dag.cpdag().to_dag(), dag)


for name, known in FORMATS.items():
    if known.write:
        file = f"graph{known.suffixes[0]}"
        add(
            f"write graph: {name}",
            on_graph,
            partial(Graph.write, path=file),
            shapes.random_graph,
            sizes="nodes",
        )
        add(f"read graph: {name}", graph_file, file, sizes="nodes")
add("read graph: bif", bif_file, sizes="nodes")
add("read knowledge", knowledge_file, sizes="nodes")
add(
    "networkx and back",
    on_graph,
    lambda graph: Graph.from_networkx(graph.to_networkx()),
    shapes.chain,
    sizes="nodes",
)
for name, graph in shapes.GRAPHS.items():
    add(f"cpdag, to_dag and compare: {name}", on_graph, compare_class, graph, sizes="nodes")
for model in ("gaussian", "nonlinear", "mixed"):
    add(f"simulate: {model}", lambda model, *size: partial(shapes.drawn, *size, model), model)

# A new process inherits the peak memory that getrusage reports, so it hands over its own on the way out.
_COMMAND = f"""
import atexit, pathlib, runpy
atexit.register(lambda: pathlib.Path("{COMMAND_STATUS}").write_text(open("/proc/self/status").read()))
runpy.run_module("dagstorm", run_name="__main__")
"""


def command(line, shape, rows, columns):
    if "table.csv" in line:
        write_csv(shape(rows, columns), "table.csv")
    elif shape:
        shape(columns).write("graph.dot")
    words = line.format(rows=rows, columns=columns).split()
    return partial(subprocess.run, [sys.executable, "-c", _COMMAND, *words], check=True, capture_output=True)


add("command: discover", command, "discover table.csv", numbers)
add(
    "command: discover mixed, to files",
    command,
    "discover table.csv -o r.json -o g.dot -o e.csv",
    mixed,
    sizes="few",
)
add("command: fit, effect, report", command, "discover table.csv --fit --effect x0 x4 -o r.html", numbers)
add("command: bootstrap of 10", command, "discover table.csv --bootstrap 10", categories, sizes="few")
add("command: compare", command, "compare graph.dot graph.dot", shapes.random_graph, sizes="nodes")
add("command: simulate", command, "simulate random --rows {rows} --nodes {columns} -o out.csv", None)
