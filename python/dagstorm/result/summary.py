"""A result as text for a person."""

import math
import textwrap
from collections.abc import Hashable
from typing import Any

from dagstorm.report.subject import Reported
from dagstorm.text import counted, printable

WIDTH = 100
ENDINGS = {
    "time limit": "stopped at the time limit, so more time may find a better graph",
    "iteration limit": "stopped at its iteration limit",
    "interrupted": "interrupted, so this is only the best graph so far",
}


def summarise(result: Reported, most_edges: int | None) -> str:
    edges = result.edges
    undirected = int((~edges["directed"]).sum())
    size = f"{counted(len(result.graph.nodes), 'column')}, {counted(result.rows, 'row')}"
    split = f" ({len(edges) - undirected:,} directed, {undirected:,} open)" if len(edges) else ""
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
    if len(edges):
        lines += ["", *_edge_lines(shown.to_dict("list"))]
        if len(shown) < len(edges):
            lines.append(f"... and {len(edges) - len(shown):,} weaker; `edges` has them all")
    legend = []
    if undirected:
        legend.append("a -- b: the two are directly related, but the data cannot tell which is the cause.")
    if 0 < shown["coefficient"].count() < len(shown):
        legend.append("No coefficient: a curve, a category or a column that was set aside is involved.")
    return "\n".join([*lines, "", *legend] if legend else lines)


def _wrapped(line: str) -> str:
    return textwrap.fill(line, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _edge_lines(edges: dict[Hashable, Any]) -> list[str]:
    """Columns of text on the left and of figures on the right; a column with nothing in it is left out."""
    ends = zip(edges["source"], edges["directed"], edges["target"], strict=True)
    slopes = zip(edges["coefficient"], edges["standard_error"], strict=True)
    texts = {
        "edge": [f"{printable(a)} {'->' if directed else '--'} {printable(b)}" for a, directed, b in ends],
        "basis": edges["basis"],
    }
    figures = {
        "strength": ["" if math.isnan(strength) else f"{strength:,.1f}" for strength in edges["strength"]],
        "coefficient": [
            "" if math.isnan(slope) else f"{slope:.3g} +/- {error:.2g}" for slope, error in slopes
        ],
        "confidence": [f"{share:.2f}" for share in edges.get("confidence", ())],
        "direction": [f"{share:.2f}" for share in edges.get("direction_confidence", ())],
    }
    columns = []
    for title, cells in (texts | figures).items():
        if any(cells):
            width = max(len(title), *map(len, cells))
            columns.append(
                [cell.ljust(width) if title in texts else cell.rjust(width) for cell in (title, *cells)]
            )
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
