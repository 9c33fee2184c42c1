"""A scene as SVG."""

import math
from collections import Counter
from typing import NamedTuple

from markupsafe import Markup

from dagstorm.native import core
from dagstorm.report.markup import render
from dagstorm.report.picture import Picture
from dagstorm.report.scene import Link, Scene
from dagstorm.report.text import label, number, printable, share, text_width

# The blue and vermilion of Okabe and Ito's palette stay apart under every common colour blindness.
POSITIVE, NEGATIVE, UNSIGNED, RIVAL = "#0072b2", "#d55e00", "#566170", "#8a94a1"
MARKS = {"arrow": "→", "leaning": "⇢", "open": "—", "rival": "⋯"}

_MARGIN = 16
_LINE_HEIGHT = 16
_PADDING = 12
_THINNEST, _PLAIN, _THICKEST = 1.1, 1.5, 4.2
_KEY_HEIGHT = 22
_HEADED = ("arrow", "leaning")


class Box(NamedTuple):
    node: int
    name: str
    lines: list[str]
    x: float
    y: float
    width: float
    style: str


class Stroke(NamedTuple):
    line: str
    head: str
    colour: str
    width: float
    dashes: str
    opacity: float
    is_hollow: bool = False


class Key(NamedTuple):
    x: float
    y: float
    samples: list[Stroke]
    words: str


def draw(scene: Scene, *, legend: bool = True) -> Picture:
    labels = [label(scene.names[node]) for node in scene.nodes]
    degrees = Counter(node for link in scene.links for node in (link.source, link.target))
    # A busy box is wider, to keep its arrowheads apart.
    widths = [
        2 * _PADDING + max(20.0, 7.0 * min(degrees[node], 12), *map(text_width, lines))
        for node, lines in zip(scene.nodes, labels, strict=True)
    ]
    box_height = _PADDING + _LINE_HEIGHT * max(map(len, labels), default=1)
    slots = {node: slot for slot, node in enumerate(scene.nodes)}
    edges = [(slots[link.source], slots[link.target], link.kind in _HEADED) for link in scene.links]
    (width, height), centres, curves = core.lay_out(widths, box_height, edges, core.Budget())

    joined = {node for link in scene.links if link.kind != "rival" for node in (link.source, link.target)}
    styles = [
        "focus" if node == scene.focus else "joined" if node in joined else "alone" for node in scene.nodes
    ]
    boxes = [
        Box(node, printable(scene.names[node]), lines, x, y, box_width, style)
        for node, lines, (x, y), box_width, style in zip(
            scene.nodes, labels, centres, widths, styles, strict=True
        )
    ]
    strong = _strong(scene.links)
    strokes = [
        (link, _tooltip(link, scene), _link_stroke(link, curve, strong))
        for link, curve in zip(scene.links, curves, strict=True)
    ]
    # The strongest come last, so that they lie on top.
    strokes.sort(key=lambda entry: (entry[0].kind != "rival", entry[2].width))

    caption = scene.caption if legend else ""
    keys, keys_width = _keys(scene, max(width, 540)) if legend else ([], 0.0)
    inner_width = max(width, keys_width, text_width(caption))
    below = keys[-1].y + _KEY_HEIGHT if keys else 0
    footer = below + (_KEY_HEIGHT if caption else 0)
    size = math.ceil(inner_width + 2 * _MARGIN), math.ceil(height + 2 * _MARGIN + (footer and footer + 12))
    svg = render(
        "graph.svg",
        size=size,
        origin=(_MARGIN + (inner_width - width) / 2, _MARGIN),
        footer=(_MARGIN, height + _MARGIN + 30),
        boxes=boxes,
        box_height=box_height,
        line_height=_LINE_HEIGHT,
        strokes=strokes,
        keys=keys,
        caption=caption,
        caption_y=below,
    )
    return Picture(str(svg), *size)


def draw_legend(scene: Scene) -> Markup:
    """Each key on its own, for a page to arrange."""
    return render("legend.html", keys=_keys(scene, math.inf)[0])


def colour(link: Link) -> str:
    if link.kind == "rival":
        return RIVAL
    return POSITIVE if link.coefficient > 0 else NEGATIVE if link.coefficient < 0 else UNSIGNED


def _strong(links: list[Link]) -> float:
    """The strength of the thickest line: not quite the greatest, which would leave all the rest thin."""
    strengths = sorted(link.strength for link in links if 0 < link.strength < math.inf)
    return strengths[int(0.95 * len(strengths))] if strengths else 1.0


def _link_stroke(link: Link, curve: list[list[float]], strong: float) -> Stroke:
    width = _PLAIN
    if not math.isnan(link.strength):
        width = _THINNEST + (_THICKEST - _THINNEST) * math.sqrt(min(max(link.strength / strong, 0), 1))
    opacity = 1.0 if math.isnan(link.confidence) or link.kind == "rival" else 0.3 + 0.7 * link.confidence
    return _stroke(curve, link.kind, colour(link), width, opacity)


def _stroke(curve: list[list[float]], kind: str, colour: str, width: float, opacity: float = 1.0) -> Stroke:
    head = ""
    if kind in _HEADED:
        # Points as complex numbers. The line stops inside the head, or its blunt end would show.
        handle, tip = (complex(*point) for point in curve[-2:])
        along = (tip - handle) / abs(tip - handle)
        base = tip - along * (6.5 + 1.3 * width)
        wing = along * 1j * (2.6 + 0.8 * width)
        head = " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in (tip, base + wing, base - wing))
        end = base + along / 2 if kind == "arrow" else base
        curve = [*curve[:-2], *([point.real, point.imag] for point in (end + (handle - tip) * 0.7, end))]
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in curve)
    # The more doubt, the less ink.
    dashes = {
        "arrow": "",
        "leaning": f"{8 + width:.1f} {3 + width / 2:.1f}",
        "open": f"{2.5 + width / 2:.1f} {3 + width / 2:.1f}",
        "rival": "1.5 5",
    }[kind]
    return Stroke(f"M{start}C{' '.join(rest)}", head, colour, width, dashes, opacity, kind == "leaning")


def _tooltip(link: Link, scene: Scene) -> str:
    facts = [
        f"{fact.replace('_', ' ')} {share(value)}"
        for fact in ("probability", "reverse_probability", "edge_probability")
        if not math.isnan(value := getattr(link, fact))
    ]
    facts += [
        f"{fact} {number(value)}"
        for fact in ("strength", "coefficient", "confidence")
        if not math.isnan(value := getattr(link, fact))
    ]
    ends = f"{scene.names[link.source]} {MARKS[link.kind]} {scene.names[link.target]}"
    return f"{ends}: {', '.join(facts)}" if facts else ends


def _keys(scene: Scene, room: float) -> tuple[list[Key], float]:
    """A key for each kind of mark that the scene uses, in lines no longer than `room`, and their width."""

    def bars(colour: str, *looks: tuple[float, float]) -> list[Stroke]:
        step = 28 / len(looks)
        return [
            Stroke(f"M{place * step:.1f},0h{step:.1f}", "", colour, width, "", opacity)
            for place, (width, opacity) in enumerate(looks)
        ]

    def line(kind: str, colour: str, width: float) -> list[Stroke]:
        return [_stroke([[0, 0], [4, 0], [22, 0], [28, 0]], kind, colour, width)]

    links = [link for link in scene.links if link.kind != "rival"]
    kinds, colours = {link.kind for link in scene.links}, set(map(colour, links))
    bar = "" if scene.certainty is None else f" (probability {scene.certainty:g} or more)"
    entries = [
        ("arrow" in kinds, line("arrow", UNSIGNED, _PLAIN), f"causes{bar}"),
        ("leaning" in kinds, line("leaning", UNSIGNED, _PLAIN), "leans this way"),
        ("open" in kinds, line("open", UNSIGNED, _PLAIN), "direction unknown"),
        (POSITIVE in colours, bars(POSITIVE, (3, 1)), "positive"),
        (NEGATIVE in colours, bars(NEGATIVE, (3, 1)), "negative"),
        (UNSIGNED in colours and len(colours) > 1, bars(UNSIGNED, (3, 1)), "no single sign"),
        (any(link.strength > 0 for link in links), bars(UNSIGNED, (1, 1), (2.6, 1), (4.2, 1)), "stronger"),
        (
            any(link.confidence >= 0 for link in links),
            bars(UNSIGNED, (3, 0.3), (3, 0.6), (3, 1)),
            "in more resamples",
        ),
        ("rival" in kinds, line("rival", RIVAL, _PLAIN), "only in resamples"),
    ]
    keys, x, y, widest = [], 0.0, 0.0, 0.0
    for samples, words in (entry[1:] for entry in entries if entry[0]):
        length = 35 + 0.92 * text_width(words)
        if x + length > room:
            x, y = 0.0, y + _KEY_HEIGHT
        keys.append(Key(x, y, samples, words))
        widest = max(widest, x + length)
        x += length + 16
    return keys, widest
