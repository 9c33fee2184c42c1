"""Tables with known graphs, and short ways to load and search them."""

import numpy as np
import pandas as pd

import dagstorm
from dagstorm import pipeline
from dagstorm.native import core
from dagstorm.options import Options

ARROWS = [("a", "c"), ("b", "c"), ("c", "d"), ("d", "f"), ("e", "f"), ("f", "g")]
SKELETON = {frozenset(arrow) for arrow in ARROWS}


def numbers(rows=1000, seed=0, noise="normal"):
    """Linear in ARROWS, all of which the two colliders identify. h stands alone."""
    rng = np.random.default_rng(seed)
    draw = {"normal": rng.normal, "t": lambda size: rng.standard_t(2.5, size), "lognormal": rng.lognormal}[
        noise
    ]
    table = pd.DataFrame(draw(size=(rows, 8)), columns=list("abcdefgh"))
    for cause, effect in ARROWS:
        table[effect] += 0.9 * table[cause]
    return table


def categories(rows=2000, seed=0):
    """Three levels each, with the same graph: a child counts its parents' levels, or sometimes guesses."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(3, size=(rows, 8)), columns=list("abcdefgh"))
    for effect in "cdfg":
        causes = table[[cause for cause, other in ARROWS if other == effect]]
        table[effect] = table[effect].where(rng.random(rows) < 0.15, causes.max(axis=1))
    return table.map(["low", "None", "high"].__getitem__)


def mixed(rows=2000, seed=0):
    """As `numbers`, but a and b are categories."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 8)), columns=list("abcdefgh"))
    table["a"], table["b"] = rng.integers(3, size=rows), rng.integers(2, size=rows)
    for cause, effect in ARROWS:
        table[effect] += (1.5 if cause in "ab" else 0.9) * table[cause]
    return table.assign(a=table["a"].map(["x", "y", "z"].__getitem__), b=table["b"] == 1)


def with_gaps(table, share=0.1, seed=1):
    return table.mask(np.random.default_rng(seed).random(table.shape) < share)


def load(data, threads=1, **options):
    return pipeline.load(data, Options(**options), core.Budget(threads=threads))


def variables(table):
    return [table.names[place] for place in table.schema.columns]


def noted(table, kind):
    return [note.columns for note in table.notes if note.kind == kind]


def adjacencies(graph):
    return {frozenset(edge) for edge in (*graph.directed, *graph.undirected)}


def skeleton(data, **options):
    return adjacencies(dagstorm.discover(data, **options).graph)
