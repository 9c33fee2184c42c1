"""One function for each command. Its keywords are the command's flags."""

import csv
import json
import sys
import time
from collections.abc import Hashable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import dagstorm
from dagstorm.cli import paths, writing
from dagstorm.files import write_atomically
from dagstorm.io.tables.files import read_file
from dagstorm.io.tables.options import Options as FileOptions
from dagstorm.names import Pair, with_suggestion
from dagstorm.options import Options
from dagstorm.result import Interrupted, Result

FILE_OPTIONS = [field.name for field in fields(FileOptions)]


def discover(
    table: str | None,
    example: str | None = None,
    format: str = "text",
    outputs: Sequence[str] = (),
    dag: bool = False,
    bootstrap: int | None = None,
    fit: bool = False,
    effects: Sequence[tuple[str, str]] = (),
    **options: Any,
) -> None:
    reading = {name: options.pop(name) for name in FILE_OPTIONS if name in options}
    if reading and table is None:
        raise ValueError(f"--{next(iter(reading))} applies to a file, not to --example")
    writing.check_format(format)
    for path in outputs:
        paths.kind_of(path, writing.RESULT_SUFFIXES)
    paths.check_writable(outputs, inputs=[table, options.get("knowledge")])
    if "categorical" in options:
        # Commas part names too; one that holds a comma is quoted as in CSV.
        options["categorical"] = [name for row in csv.reader(options["categorical"]) for name in row]
    # Mistakes are found before a large file is read, and knowledge from a pipe is read only once.
    options["knowledge"] = Options.named(options).knowledge

    began = time.perf_counter()
    data = (
        dagstorm.example(example or "").table if table is None else read_file(table, FileOptions(**reading))
    )
    pairs = _effect_pairs(effects, data.names if isinstance(data, dagstorm.Covariance) else list(data))
    if "time_limit" in options:
        options["time_limit"] = max(options["time_limit"] - (time.perf_counter() - began), 0)

    def deliver(result: Result) -> None:
        try:
            writing.write_files(result, outputs, dag)
        finally:
            # A file that fails must not cost the user the result.
            writing.show(result, format, dag)

    try:
        result = (
            dagstorm.discover(data, **options)
            if bootstrap is None
            else dagstorm.bootstrap(data, bootstrap, **options)
        )
    except Interrupted as interruption:
        if interruption.result:
            deliver(interruption.result)
        raise
    deliver(result)
    stream = sys.stdout if format == "text" else sys.stderr
    if fit:
        writing.emit(f"\n{result.fit()}\n", stream)
    for cause, target in pairs:
        writing.emit(f"\nEffect of {cause} on {target}: {result.effect(cause, target)}\n", stream)


def _effect_pairs(effects: Sequence[tuple[str, str]], names: Sequence[Hashable]) -> list[Pair]:
    """The library checks the columns of the other flags before it searches."""
    columns = {str(name): name for name in names}
    for cause, target in effects:
        if unknown := [name for name in (cause, target) if name not in columns]:
            raise ValueError(f"--effect: there is no column {with_suggestion(unknown[0], columns)}")
        if cause == target:
            raise ValueError(f"--effect needs two different columns, not {cause!r} twice")
    return [(columns[cause], columns[target]) for cause, target in effects]


def compare(graph: str, truth: str, format: str = "text") -> None:
    from dagstorm.simulation import NETWORKS

    known = truth in NETWORKS and not Path(truth).is_file()
    comparison = dagstorm.compare(graph, NETWORKS[truth] if known else truth)
    writing.emit(f"{json.dumps(asdict(comparison), indent=2) if format == 'json' else comparison}\n")


def simulate(graph: str, output: str | None = None, truth: str | None = None, **options: Any) -> None:
    kind = ".csv" if output is None else paths.kind_of(output, writing.TABLE_SUFFIXES)
    if truth is not None:
        paths.kind_of(truth, writing.GRAPH_SUFFIXES)
    paths.check_writable([path for path in (output, truth) if path is not None], inputs=[graph])
    sample = dagstorm.simulate(graph, **options)
    content = writing.table_bytes(sample.table, kind)
    if truth is not None:
        sample.graph.write(truth)
    if output is None:
        sys.stdout.buffer.write(content)
    else:
        write_atomically(output, content)
