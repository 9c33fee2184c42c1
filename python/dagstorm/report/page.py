"""The report: one HTML page that holds its own pictures, styles and script."""

import base64
import hashlib
import math
import os
from collections import Counter
from dataclasses import fields, is_dataclass

import numpy as np
from markupsafe import Markup

from dagstorm.native import core
from dagstorm.report.advice import advise
from dagstorm.report.convergence import draw_convergence
from dagstorm.report.doubt import LEAN, REASONS
from dagstorm.report.drawing import MARKS, colour, draw, draw_legend
from dagstorm.report.markup import render
from dagstorm.report.scene import RIVAL_CONFIDENCE, Link, Scene, weakness
from dagstorm.report.subject import Reported
from dagstorm.report.text import printable

# More than this is neither legible nor quick to move in a browser.
_DRAWN_NODES, _DRAWN_EDGES = 1200, 1600
_FIRST_ROWS = 300
_MOST_FINDINGS = 10


def render_page(result: Reported) -> str:
    scene = Scene.of(result, rivals=True)
    shown = scene.strongest(_DRAWN_NODES, _DRAWN_EDGES, "The search box and the table cover them all.")
    picture = draw(shown, legend=False)
    rows = sorted(scene.links, key=weakness)
    kinds = Counter(link.kind for link in rows)
    script = render("viewport.js") + render("curve.js") + render("report.js")
    page = render(
        "report.html",
        result=result,
        scene=scene,
        arrows=kinds["arrow"],
        leanings=kinds["leaning"],
        open_edges=kinds["open"],
        total=len(rows) - kinds["rival"],
        weighed=any(link.probability >= 0 for link in rows),
        lean=LEAN,
        reasons=REASONS,
        effects=[[line.strip() for line in repr(effect).splitlines()] for effect in result.effects],
        advice=advise(result),
        picture=Markup(picture.svg),
        height=picture.height,
        legend=draw_legend(shown),
        caption=shown.caption,
        rows=rows,
        first_rows=_FIRST_ROWS,
        bases={link.basis for link in rows},
        colour=colour,
        marks=MARKS,
        rival_confidence=RIVAL_CONFIDENCE,
        fit=result.fit(),
        most_findings=_MOST_FINDINGS,
        convergence=Markup(draw_convergence(result).svg),
        call=_call(result),
        version=core.VERSION,
        data={
            "names": [printable(name) for name in scene.names],
            "links": [_record(link) for link in rows],
            "curves": [_curve(result, scene, link) for link in rows],
            "firstRows": _FIRST_ROWS,
        },
        script=script,
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )
    return str(page)


def _record(link: Link) -> list[object]:
    figures = link.strength, link.coefficient, link.standard_error, link.confidence, link.direction_confidence
    chances = link.probability, link.reverse_probability, link.edge_probability
    rounded = (float(f"{figure:.6g}") if math.isfinite(figure) else None for figure in figures + chances)
    return [link.number, link.source, link.target, link.kind, *rounded]


def _curve(result: Reported, scene: Scene, link: Link) -> list[list[float]]:
    points = result.curves.get((scene.names[link.source], scene.names[link.target]), np.empty((0, 2)))
    return [[float(f"{value:.6g}") for value in point] for point in points if np.isfinite(point).all()]


def _call(result: Reported) -> list[str]:
    """The lines of Python that repeat the run."""
    options = [
        f"    {name}={_source(value)}," for name, value in result.settings.items() if name != "progress"
    ]
    function = "bootstrap" if result.resamples else "discover"
    return ["import dagstorm", "", f"result = dagstorm.{function}(", "    data,", *options, ")"]


def _source(value: object) -> str:
    if isinstance(value, float) and math.isinf(value):
        return 'float("inf")'
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if is_dataclass(value) and type(value).__module__.startswith("dagstorm."):
        arguments = (
            f"{field.name}={_source(getattr(value, field.name))}" for field in fields(value) if field.init
        )
        return f"dagstorm.{type(value).__name__}({', '.join(arguments)})"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_source, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' if len(value) == 1 else ''})"
    return repr(value.item() if isinstance(value, np.generic) else value)
