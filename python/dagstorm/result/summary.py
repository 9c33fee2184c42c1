"""A result as text for a person."""

import math
import textwrap
from collections import Counter
from collections.abc import Hashable
from typing import Any

from dagstorm.report.advice import Advice, advise
from dagstorm.report.doubt import REASONS, edge_kinds
from dagstorm.report.subject import Reported
from dagstorm.text import counted, printable

WIDTH = 100
MARKS = {"arrow": "->", "leaning": "~>", "open": "--"}
ENDINGS = {
    "time limit": "stopped at the time limit, so more time may find a better graph",
    "iteration limit": "stopped at its iteration limit",
    "interrupted": "interrupted, so this is only the best graph so far",
}


def summarise(result: Reported, most_edges: int | None) -> str:
    edges = result.edges
    edges["kind"] = edge_kinds(edges)
    kinds = Counter(edges["kind"])
    leaning = f"{kinds['leaning']:,} leaning, " if kinds["leaning"] else ""
    size = f"{counted(len(result.graph.nodes), 'column')}, {counted(result.rows, 'row')}"
    split = f" ({kinds['arrow']:,} directed, {leaning}{kinds['open']:,} open)" if len(edges) else ""
    ending = ENDINGS.get(result.stopped, result.stopped)
    lines = [
        f"{counted(len(edges), 'edge')}{split} from {size}",
        _wrapped(f"Score: {result.score:,.1f} by {result.score_name} ({result.score_reason})"),
        f"Search: {result.method_name}, {result.seconds:.3g} s, {ending}",
    ]
    if result.resamples:
        lines.append(f"Confidence: from {counted(result.resamples, 'resample')} of half the rows")
    lines += [f"Note: {printable(note.message)}" for note in result.notes]
    shown = edges if most_edges is None else edges.head(most_edges)
    listed = shown.to_dict("list")
    table = _edge_lines(listed)
    if len(shown) < len(edges):
        table.append(f"... and {len(edges) - len(shown):,} weaker; `edges` has them all")
    legend = _legend(listed, result.settings.get("certainty"))
    if 0 < shown["coefficient"].count() < len(shown):
        legend.append("No coefficient: a curve that turns, a category, or a column that was set aside.")
    parts = lines, table, legend, _advice_lines(advise(result))
    return "\n\n".join("\n".join(part) for part in parts if part)


def _legend(edges: dict[Hashable, Any], certainty: float | None) -> list[str]:
    """Explains the marks, figures and reasons of the edges that are listed."""
    marks = {
        "leaning": "it leans this way, but is not sure enough for an arrow.",
        "open": "the two are directly related, but the data cannot tell which is the cause.",
    }
    is_weighed = bool(edges.get("probability"))
    if is_weighed and certainty:
        marks = {"arrow": f"a causes b, with a probability of {certainty:g} or more.", **marks}
    lines = [f"a {MARKS[kind]} b: {meaning}" for kind, meaning in marks.items() if kind in edges["kind"]]
    if is_weighed:
        lines.append(
            "probability: that a causes b; reverse: that b causes a; related: that the edge is real."
        )
    # The marks have said what "undecided" means.
    bases = set(edges["basis"]) - {"undecided"}
    return lines + [_wrapped(f"{basis}: {meaning}") for basis, meaning in REASONS.items() if basis in bases]


def _advice_lines(advice: Advice | None) -> list[str]:
    if advice is None:
        return []
    lines = [_wrapped(printable(advice.lead))]
    for way in advice.ways:
        lines += map(printable, (f"{way.condition}:", f"  {way.python}  or  {way.command}"))
    return lines


def _wrapped(line: str) -> str:
    return textwrap.fill(line, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _shares(edges: dict[Hashable, Any], column: str) -> list[str]:
    return [f"{share:.2f}" for share in edges.get(column, ())]


def _edge_lines(edges: dict[Hashable, Any]) -> list[str]:
    """Columns of text on the left and of figures on the right; a column with nothing in it is left out."""
    ends = zip(edges["source"], edges["kind"], edges["target"], strict=True)
    slopes = zip(edges["coefficient"], edges["standard_error"], strict=True)
    texts = {
        "edge": [f"{printable(a)} {MARKS[kind]} {printable(b)}" for a, kind, b in ends],
        "basis": edges["basis"],
    }
    figures = {
        "probability": _shares(edges, "probability"),
        "reverse": _shares(edges, "reverse_probability"),
        "related": _shares(edges, "edge_probability"),
        "strength": ["" if math.isnan(strength) else f"{strength:,.1f}" for strength in edges["strength"]],
        "coefficient": [
            "" if math.isnan(slope) else f"{slope:+.3g} +/- {error:.2g}" for slope, error in slopes
        ],
        "confidence": _shares(edges, "confidence"),
        "direction": _shares(edges, "direction_confidence"),
    }
    columns = []
    for title, cells in (texts | figures).items():
        if any(cells):
            width = max(len(title), *map(len, cells))
            columns.append(
                [cell.ljust(width) if title in texts else cell.rjust(width) for cell in (title, *cells)]
            )
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
