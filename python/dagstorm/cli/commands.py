"""One function for each command. Its keywords are the command's flags."""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import dagstorm
from dagstorm.cli import columns, paths, writing
from dagstorm.files import write_atomically
from dagstorm.io.tables.files import read_file
from dagstorm.io.tables.options import Options as FileOptions
from dagstorm.knowledge import Knowledge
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
    listed = {flag: columns.split(flag, options.pop(flag)) for flag in columns.FLAGS if flag in options}
    roles: dict[str, Any] = {flag: listed[flag] for flag in columns.ROLES if flag in listed}
    options |= {flag: names for flag, names in listed.items() if flag not in roles}
    # Mistakes are found before a large file is read, and knowledge from a pipe is read only once.
    knowledge = Options.named(options).knowledge
    if roles:
        knowledge = replace(knowledge, **roles) if isinstance(knowledge, Knowledge) else Knowledge(**roles)
    options["knowledge"] = knowledge

    began = time.perf_counter()
    data = (
        dagstorm.example(example or "").table if table is None else read_file(table, FileOptions(**reading))
    )
    names = data.names if isinstance(data, dagstorm.Covariance) else list(data)
    columns.check(listed | {"effect": [name for pair in effects for name in pair]}, names)
    pairs = columns.effect_pairs(effects, names)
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
    try:
        # Asked first, so that the report shows them.
        answers = [result.effect(cause, target) for cause, target in pairs]
    finally:
        deliver(result)
    stream = sys.stdout if format == "text" else sys.stderr
    if fit:
        writing.emit(f"\n{result.fit()}\n", stream)
    for answer in answers:
        writing.emit(f"\n{answer!r}\n", stream)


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
