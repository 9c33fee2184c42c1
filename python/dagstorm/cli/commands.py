"""One function for each command. Its keywords are the command's flags."""

import csv
import json
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import dagstorm
from dagstorm.cli import paths, writing
from dagstorm.files import write_atomically
from dagstorm.options import Options
from dagstorm.result import Interrupted, Result

FILE_OPTIONS = ("encoding", "separator", "decimal", "thousands", "header", "sheet", "missing")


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
    data: Any = table
    if table is None:
        data = dagstorm.example(example or "").table
    elif reading:
        data = dagstorm.read_table(table, **reading)
    if data is not table and "time_limit" in options:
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
        print(f"\n{result.fit()}", file=stream)
    for cause, target in effects:
        print(f"\nEffect of {cause} on {target}: {result.effect(cause, target)}", file=stream)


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
