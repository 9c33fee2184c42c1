"""What `plot`, `report` and a notebook call."""

import os
from collections.abc import Hashable

from dagstorm.checks import number
from dagstorm.files import write_atomically
from dagstorm.report.convergence import draw_convergence
from dagstorm.report.drawing import draw
from dagstorm.report.page import render_page
from dagstorm.report.picture import Picture
from dagstorm.report.scene import Scene
from dagstorm.report.subject import Drawn, Reported

_PREVIEW_NODES, _PREVIEW_EDGES = 80, 160


def plot(
    subject: Reported | Drawn,
    path: str | os.PathLike[str] | None = None,
    *,
    around: Hashable | None = None,
    steps: int = 1,
    threshold: float | None = None,
) -> Picture:
    """Draws a result or a graph, and saves it if given a path that ends in .svg or .png.

    With `around`, it draws only the variables within `steps` edges of that one. With `threshold`, a result's
    edges get an arrow from that probability upward.
    """
    scene = Scene.of(subject, threshold=None if threshold is None else number("threshold", threshold, 1))
    return _saved(draw(scene if around is None else scene.around(around, steps)), path)


def plot_convergence(result: Reported, path: str | os.PathLike[str] | None = None) -> Picture:
    """Draws the best score against time, with each heuristic's calls and gain."""
    return _saved(draw_convergence(result), path)


def preview(subject: Reported | Drawn) -> str:
    """SVG for a notebook cell. A graph too large to read there is cut to its strongest edges, and says so."""
    advice = "plot() draws all; plot(around=name) draws a neighbourhood."
    return draw(Scene.of(subject).strongest(_PREVIEW_NODES, _PREVIEW_EDGES, advice)).svg


def write_report(result: Reported, path: str | os.PathLike[str]) -> None:
    """Writes one HTML file that needs no network and no other file."""
    write_atomically(path, render_page(result))


def _saved(picture: Picture, path: str | os.PathLike[str] | None) -> Picture:
    if path is not None:
        picture.save(path)
    return picture
