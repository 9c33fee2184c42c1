"""What a picture shows: which variables, which edges, and what is known of each edge."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from dagstorm.errors import DataError
from dagstorm.names import with_suggestion
from dagstorm.report.doubt import edge_kinds
from dagstorm.report.subject import Drawn, Reported
from dagstorm.text import counted

RIVAL_CONFIDENCE = 0.25
"""An edge that the best graph lacks is worth showing once this share of the resamples has it."""


class Link(NamedTuple):
    number: int
    source: int
    target: int
    kind: str
    """An "arrow", a "leaning" or "open" edge, or a "rival": one that only resamples had."""
    basis: str = ""
    strength: float = math.nan
    coefficient: float = math.nan
    standard_error: float = math.nan
    confidence: float = math.nan
    direction_confidence: float = math.nan
    probability: float = math.nan
    reverse_probability: float = math.nan
    edge_probability: float = math.nan


@dataclass(frozen=True)
class Scene:
    names: tuple[Hashable, ...]
    """Of the whole graph. Nodes are places in it."""
    nodes: list[int]
    links: list[Link]
    focus: int | None = None
    caption: str = ""
    """Says what was left out, if anything."""
    certainty: float | None = None
    """The probability at which an edge is an arrow, if the edges have any."""

    @classmethod
    def of(cls, subject: Reported | Drawn, *, rivals: bool = False, threshold: float | None = None) -> Scene:
        names = tuple((subject if isinstance(subject, Drawn) else subject.graph).nodes)
        places = {name: place for place, name in enumerate(names)}
        if isinstance(subject, Drawn):
            records, certainty = _graph_records(subject), None
        else:
            records = _result_records(subject, rivals, threshold)
            certainty = subject.settings.get("certainty") if threshold is None else threshold
        links = [
            Link(number, places[source], places[target], *rest)
            for number, (source, target, *rest) in enumerate(records)
        ]
        is_weighed = any(link.probability >= 0 for link in links)
        return cls(names, list(range(len(names))), links, certainty=certainty if is_weighed else None)

    def around(self, name: Hashable, steps: int) -> Scene:
        """The variables within so many edges of one, and every edge among them."""
        if name not in self.names:
            raise DataError(f"the graph has no variable {with_suggestion(name, self.names)}")
        if steps < 1:
            raise ValueError(f"steps must be at least 1, not {steps!r}")
        neighbours = defaultdict(set)
        for link in self.links:
            neighbours[link.source].add(link.target)
            neighbours[link.target].add(link.source)
        focus = self.names.index(name)
        near, rim, taken = {focus}, {focus}, 0
        while rim and taken < steps:
            rim = {other for node in rim for other in neighbours[node]} - near
            near |= rim
            taken += 1
        links = [link for link in self.links if link.source in near and link.target in near]
        caption = (
            f"{len(near):,} of {counted(len(self.names), 'variable')}: those within {counted(steps, 'edge')}."
        )
        return replace(self, nodes=sorted(near), links=links, focus=focus, caption=caption)

    def strongest(self, most_nodes: int, most_links: int, advice: str) -> Scene:
        """The scene itself if it is small enough, or else as many of its strongest edges as fit."""
        if len(self.nodes) <= most_nodes and len(self.links) <= most_links:
            return self
        nodes: set[int] = set()
        links: list[Link] = []
        for link in sorted(self.links, key=weakness)[:most_links]:
            if len(nodes) + (link.source not in nodes) + (link.target not in nodes) > most_nodes:
                break
            nodes.update((link.source, link.target))
            links.append(link)
        shown = sorted(nodes) or self.nodes[:most_nodes]
        edges, all_edges = (sum(link.kind != "rival" for link in some) for some in (links, self.links))
        which = "strongest" if any(link.strength > 0 for link in links) else "first"
        caption = f"{len(shown):,} of {counted(len(self.nodes), 'variable')}"
        if edges < all_edges:
            caption += f" and the {which} {edges:,} of {counted(all_edges, 'edge')}"
        return replace(self, nodes=shown, links=links, caption=f"{caption}. {advice}")


def weakness(link: Link) -> tuple[bool, float]:
    weight = link.confidence if link.kind == "rival" else link.strength
    # An edge without a strength joins columns that determine each other exactly.
    return link.kind == "rival", -math.inf if math.isnan(weight) else -weight


def _graph_records(graph: Drawn) -> Iterable[tuple[Any, ...]]:
    yield from ((*pair, "arrow") for pair in graph.directed)
    yield from ((*pair, "open") for pair in graph.undirected)


def _result_records(result: Reported, rivals: bool, threshold: float | None) -> Iterable[tuple[Any, ...]]:
    columns = ["source", "target", *Link._fields[3:]]
    edges = result.edges
    tables = [edges.assign(kind=edge_kinds(edges, threshold))]
    if rivals and (seen := result.candidates) is not None:
        seen = seen[~seen["in_graph"] & (seen["confidence"] >= RIVAL_CONFIDENCE)]
        tables.append(seen.assign(kind="rival", basis="", direction_confidence=math.nan))
    for table in tables:
        yield from table.reindex(columns=columns).itertuples(index=False, name=None)
