"""What happens if I change this?"""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from dagstorm.api.call import Call
from dagstorm.checks import column_names
from dagstorm.data import Summary, Table
from dagstorm.data.frames import places_of
from dagstorm.errors import DataError
from dagstorm.graph import Graph, as_graph
from dagstorm.graph.pattern import Pattern
from dagstorm.io.tables import read_source
from dagstorm.model import Effect
from dagstorm.model.effects import (
    Evidence,
    Structure,
    check_ends,
    effect_adjusted,
    effect_in_graph,
    knowledge_over,
)
from dagstorm.options import Options
from dagstorm.pipeline import load, prepare_score
from dagstorm.result import Result
from dagstorm.result.retained import COVARIANCE_NOTE


def effect(
    data: Any,
    source: Hashable,
    target: Hashable,
    *,
    graph: Any = None,
    adjust: Iterable[Hashable] | None = None,
    **options: Any,
) -> Effect:
    """The average effect of `source` on `target`, with a 95% interval.

    Asking says that the target does not cause the source. Nothing unmeasured may cause both.

    Args:
        data: A table, as for `discover`.
        source: A column of numbers, a flag or a category.
        target: A column of numbers, or a flag.
        graph: A `Graph`, a result, a networkx graph or a file, which says what to adjust for. By default the
            graph is discovered.
        adjust: Exactly the columns to adjust for, in place of any graph.
        options: Those of `discover`.
    """
    checked = Options.named(options)
    if adjust is not None:
        if graph is not None:
            raise ValueError("give graph or adjust, not both")
        return _adjusted(read_source(data), source, target, column_names(adjust) or [], checked)
    with Call(checked) as call:
        table, constraints = call.read(data)
        check_ends(table.schema, source, target)
        if graph is None:
            graph = call.find(table, prepare_score(table, checked, call.budget), constraints, call.budget)
    knowledge, given = constraints.native, as_graph(graph)
    is_result = isinstance(graph, Result)
    if is_result and checked.knowledge is None:
        knowledge = knowledge_over(table.schema, graph.settings["knowledge"])
    known = {*given.nodes, *map(str, given.nodes)}
    unknown = {
        v for v in range(table.variables) if not {table.schema.name(v), str(table.schema.name(v))} & known
    }
    for name in (source, target):
        if table.schema.variable(name) in unknown:
            raise DataError(f"the graph has no node {name!r}")
    pattern = _leaning(
        given.over(table.names), (graph.dag if is_result else given.to_dag()).over(table.names)
    )
    evidence = _evidence(table)
    if not is_result and (lost := sorted(set(pattern.arrows.ravel().tolist()) - set(table.schema.columns))):
        names = ", ".join(repr(table.names[place]) for place in lost)
        note = (
            f"Set aside as constants, copies, totals or identifiers, and so left out of the graph: {names}."
        )
        evidence = replace(evidence, notes=(*evidence.notes, note))
    structure = Structure(pattern, knowledge, is_result and graph.is_class, frozenset(unknown))
    return effect_in_graph(evidence, structure, source, target)


def _adjusted(
    data: Any, source: Hashable, target: Hashable, adjust: list[Hashable], options: Options
) -> Effect:
    if clash := [name for name in (source, target) if name in adjust]:
        raise ValueError(f"adjust names {clash[0]!r}, which is the source or the target")
    table = load(data, options, options.budget())
    places_of(adjust, table.names, "adjust")
    used, searched = [source, target, *adjust], {table.schema.name(v) for v in range(table.variables)}
    if all(name in table.names for name in used) and not searched.issuperset(used):
        # A column may have been set aside as the copy of one that plays no part here.
        others = [name for name in table.names if name not in used and name != options.interventions]
        narrowed = replace(
            options,
            exclude=[*(options.exclude or ()), *others],
            categorical=options.categorical and [name for name in options.categorical if name in used],
            keep=[name for name in options.keep or () if name in used],
        )
        table = load(data, narrowed, options.budget())
        searched = {table.schema.name(v) for v in range(table.variables)}
    evidence = _evidence(table)
    aside = (note.message for note in table.notes if set(note.columns) & set(adjust) - searched)
    variables = [table.schema.variable(name) for name in adjust if name in searched]
    return effect_adjusted(replace(evidence, notes=(*evidence.notes, *aside)), source, target, variables)


def _evidence(table: Summary) -> Evidence:
    if isinstance(table, Table):
        return Evidence(table.schema, table)
    return Evidence(table.schema, table.moments, (COVARIANCE_NOTE,))


def _leaning(graph: Graph, dag: Graph) -> Pattern:
    arrows, directed = dag.numbered()[0], set(map(tuple, graph.numbered()[0].tolist()))
    return Pattern.of(arrows, np.array([tuple(arrow) in directed for arrow in arrows.tolist()], bool))
