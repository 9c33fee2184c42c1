"""Simulated tables with a known graph, from those of the textbook to those that break its assumptions."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

import dagstorm


class World(NamedTuple):
    table: pd.DataFrame
    arrows: np.ndarray
    """Between columns: a path through hidden variables alone counts as an arrow."""


def unit(values):
    return (values - values.mean()) / (values.std() or 1)


def rows_of(rng, fewest=100, most=5000):
    return int(np.exp(rng.uniform(np.log(fewest), np.log(most))))


def noise(rng, rows, shape):
    draws = {
        "normal": lambda: rng.normal(size=rows),
        "uniform": lambda: rng.random(rows),
        "skewed": lambda: rng.gamma(rng.uniform(1, 6), size=rows),
        "heavy": lambda: rng.standard_t(rng.uniform(3, 8), rows),
    }
    return unit(draws[rng.choice(list(draws)) if shape == "any" else shape]())


def curve(rng, cause, bend):
    x = unit(cause)
    bends = [
        np.tanh(rng.uniform(1, 3) * (x - rng.normal() / 2)),
        np.sin(rng.uniform(0.7, 2) * x + rng.uniform(0, 7)),
        np.logaddexp(0, 3 * x),
    ]
    return unit((1 - bend) * x + bend * unit(bends[rng.integers(3)]))


def recorded(rng, values, kinds):
    """A variable as it might be written down."""
    z = unit(values) * rng.choice([-1, 1])
    match rng.choice(kinds):
        case "flag":
            return (z > np.quantile(z, rng.uniform(0.5, 0.92))) * 1.0
        case "rating":
            return np.clip(np.round(z * rng.uniform(0.9, 1.6) + rng.normal() / 2), -2, rng.integers(2, 5))
        case "count":
            return rng.poisson(np.exp(np.clip(z, -3, 3) * rng.uniform(0.5, 1.1) + rng.uniform(-1, 3))) * 1.0
        case "skewed":
            return np.exp(np.clip(z, -5, 5) * rng.uniform(0.3, 1))
        case "share":
            return expit(z * rng.uniform(0.7, 2) + rng.normal())
        case "ceiling":
            return np.minimum(z, np.quantile(z, rng.uniform(0.5, 0.9)))
        case "rounded":
            return np.round(z * np.exp(rng.uniform(1, 4)))
    return z


RECORDINGS = ["flag", "rating", "count", "skewed", "share", "ceiling", "rounded", "exact"]


def random_arrows(rng, nodes, degree):
    """Upper triangular, at random or with hubs."""
    appeal = rng.pareto(1.5, nodes) + 0.3 if rng.random() < 0.4 else np.ones(nodes)
    chances = np.triu(np.outer(appeal, np.ones(nodes)), 1)
    return rng.random((nodes, nodes)) < chances * degree * nodes / 2 / chances.sum()


def observed(values, arrows, is_hidden):
    arrows = arrows.copy()
    for node in np.flatnonzero(is_hidden):
        arrows |= np.outer(arrows[:, node], arrows[node])
    return World(pd.DataFrame(values[:, ~is_hidden]), arrows[np.ix_(~is_hidden, ~is_hidden)])


def textbook(rng):
    """The package's own simulations, at times written down with few digits."""
    model = rng.choice(
        [
            "gaussian",
            "gaussian",
            "sem1",
            "sem2",
            "sem3",
            "uniform",
            "nonlinear",
            "nonlinear",
            "mixed",
            "categorical",
        ]
    )
    nodes = int(np.exp(rng.uniform(np.log(3), np.log(90 if rng.random() < 0.9 else 400))))
    degree = min(rng.uniform(1, 8 if model == "gaussian" else 4), 0.7 * (nodes - 1))
    shape, seed = rng.choice(["random", "scale-free"]), int(rng.integers(2**31))
    table, graph = dagstorm.simulate(
        str(shape), rows_of(rng), model=str(model), nodes=nodes, degree=degree, seed=seed
    )
    return World(table.round(2) if rng.random() < 0.3 else table, graph.to_numpy() > 0)


def independent_noise(rng):
    """Lines or curves, with noise of any shape."""
    nodes, rows, bend = rng.integers(2, 30), rows_of(rng), rng.choice([0, 0, 0.5, 1])
    arrows, values = random_arrows(rng, nodes, min(rng.uniform(1, 4), nodes - 1)), np.zeros((rows, nodes))
    shape = rng.choice(["any", "skewed", "heavy", "normal"])
    for node in range(nodes):
        effects = (
            rng.choice([-1, 1]) * rng.uniform(0.3, 1) * curve(rng, cause, bend)
            for cause in values.T[arrows[:, node]]
        )
        values[:, node] = sum(effects) + noise(rng, rows, shape) * rng.uniform(0.4, 1)
    return World(pd.DataFrame(values), arrows)


def network(rng):
    """Categories with arbitrary tables of probabilities, some of them nearly certain."""
    nodes, rows, sharpness = rng.integers(4, 60), rows_of(rng, 500, 10_000), rng.uniform(0.15, 0.8)
    arrows, levels = (
        random_arrows(rng, nodes, rng.uniform(1.5, 3.5)),
        rng.integers(2, rng.integers(3, 7), nodes),
    )
    codes = np.zeros((rows, nodes), int)
    for node in range(nodes):
        arrows[np.flatnonzero(arrows[:, node])[4:], node] = False
        parents = np.flatnonzero(arrows[:, node])
        line = (
            np.ravel_multi_index(codes[:, parents].T, levels[parents])
            if len(parents)
            else np.zeros(rows, int)
        )
        table = rng.dirichlet(np.full(levels[node], sharpness if len(parents) else 2), levels[parents].prod())
        codes[:, node] = (rng.random((rows, 1)) > table.cumsum(axis=1)[line, :-1]).sum(axis=1)
    table = pd.DataFrame(codes)
    return World(table if rng.random() < 0.2 else table.astype("category"), arrows)


def few_columns(rng):
    """Two to four variables of any kinds, in any order of causes and effects."""
    nodes, rows = rng.choice([2, 2, 2, 3, 3, 4]), rows_of(rng, 200)
    arrows, values = random_arrows(rng, nodes, 1.4), np.zeros((rows, nodes))
    for node in range(nodes):
        causes = (
            rng.uniform(0.4, 1.2) * unit(np.log(cause) if cause.min() > 0 else cause)
            for cause in values.T[arrows[:, node]]
        )
        signal = sum(causes) * (rng.random(rows) < 0.5 if rng.random() < 0.08 else 1)
        values[:, node] = recorded(
            rng,
            signal
            + noise(rng, rows, rng.choice(["normal", "normal", "any"]))
            * np.exp(rng.choice([0, 0, 0.6]) * np.tanh(signal)),
            [*RECORDINGS, "exact", "flag"],
        )
    return World(pd.DataFrame(values), arrows)


def rough(rng):
    """Hidden causes, curves, products, uneven noise and errors of measurement, each to a random degree."""
    nodes, rows = rng.integers(7, 45), rows_of(rng, 100, 8000)
    hidden, bend, product, uneven, error, coarse = rng.random(6) * [0.35, 0.8, 0.5, 0.5, 0.6, 0.6]
    arrows, values = random_arrows(rng, nodes, rng.uniform(1.8, 4.5)), np.zeros((rows, nodes))
    for node in range(nodes):
        effects = [
            rng.choice([-1, 1]) * rng.uniform(0.2, 1.2) * curve(rng, cause, bend)
            for cause in values.T[arrows[:, node]]
        ]
        signal = sum(effects) + (product * effects[0] * effects[1] if len(effects) > 1 else 0)
        values[:, node] = unit(
            signal + noise(rng, rows, "any") * rng.uniform(0.3, 1) * np.exp(uneven * np.tanh(signal))
        )
    values += error * rng.random(nodes) * rng.normal(size=values.shape)
    for node in np.flatnonzero(rng.random(nodes) < coarse):
        values[:, node] = recorded(rng, values[:, node], RECORDINGS)
    return observed(values, arrows, rng.random(nodes) < hidden)


def regulation(rng):
    """A few regulators drive many targets through saturating responses, and all are read with error."""
    nodes, rows = rng.integers(10, 50), rows_of(rng, 100, 1500)
    arrows, values = np.zeros((nodes, nodes), bool), np.zeros((rows, nodes))
    for node in range(nodes):
        appeal = (arrows[:node].sum(axis=1) + 0.3) ** 1.5
        if node and rng.random() < 0.9:
            arrows[
                rng.choice(node, min(node, 1 + rng.poisson(0.5)), replace=False, p=appeal / appeal.sum()),
                node,
            ] = True
        level = rng.random(rows) if not arrows[:, node].any() else np.ones(rows)
        for cause in values.T[arrows[:, node]]:
            level = level * (
                0.1 + expit(rng.choice([-1, 1]) * rng.uniform(1, 3) * (unit(cause) - rng.normal() / 2))
            )
        values[:, node] = level * np.exp(rng.uniform(0.03, 0.35) * rng.normal(size=rows))
    return World(pd.DataFrame(values * np.exp(rng.uniform(0, 0.2) * rng.normal(size=values.shape))), arrows)


def feedback(rng):
    """A system at equilibrium, with a few loops, bursts of activity and a slow drift in many parts."""
    nodes, rows = rng.integers(6, 45), rows_of(rng, 200, 6000)
    arrows = random_arrows(rng, nodes, rng.uniform(1.8, 3.2))
    arrows |= (arrows & (rng.random(arrows.shape) < rng.uniform(0, 0.25))).T
    weights = arrows * rng.uniform(0.25, 0.75, arrows.shape) * rng.choice([1, 1, 1, -1], arrows.shape)
    weights /= max(1, np.abs(np.linalg.eigvals(weights)).max() / 0.7)
    shocks = np.column_stack([noise(rng, rows, "skewed") for _ in range(nodes)])
    drift = np.outer(rng.normal(size=rows), rng.normal(size=nodes) * (rng.random(nodes) < 0.4)) * rng.uniform(
        0, 0.6
    )
    values = (shocks + drift) @ np.linalg.inv(np.eye(nodes) - weights)
    # Half are read through a slow instrument, in time order.
    memory = rng.choice([0, rng.uniform(0.3, 0.9)])
    values = lfilter([np.sqrt(1 - memory**2)], [1, -memory], values, axis=0)
    return World(pd.DataFrame(values + rng.uniform(0, 0.6) * rng.normal(size=values.shape)), arrows)


def apparatus(rng):
    """Settings that are chosen freely drive sensors, which share disturbances that nobody records."""
    settings, sensors, hidden, rows = (
        rng.integers(3, 10),
        rng.integers(3, 12),
        rng.integers(1, 4),
        rows_of(rng, 300, 10_000),
    )
    first, nodes = settings + hidden, settings + hidden + sensors
    arrows, values = np.zeros((nodes, nodes), bool), rng.normal(size=(rows, nodes))
    values[:, :settings] = rng.integers(0, rng.choice([2, 5, 40, 200], settings), (rows, settings))
    arrows[:first, first:] = rng.random((first, sensors)) < rng.uniform(0.25, 0.6)
    for node in range(first, nodes):
        effects = [
            rng.uniform(0.1, 1) * (0.3 if cause >= settings else 1) * curve(rng, values[:, cause], 0.2)
            for cause in np.flatnonzero(arrows[:, node])
        ]
        signal = sum(effects) + (rng.uniform(0, 0.5) * effects[0] * effects[1] if len(effects) > 1 else 0)
        values[:, node] = signal + rng.uniform(0.05, 0.5) * values[:, node] * np.exp(0.2 * signal)
    return observed(values, arrows, (np.arange(nodes) >= settings) & (np.arange(nodes) < first))


def monitoring(rng):
    """Readings in time order. Each remembers its past, follows its causes late, and shares a load."""
    nodes, rows = rng.integers(6, 35), rows_of(rng, 300, 4000)
    arrows, values = random_arrows(rng, nodes, rng.uniform(1.5, 3)), np.zeros((rows, nodes))
    share = rng.uniform(0.1, 1)
    loads = lfilter([1], [1, -rng.uniform(0.9, 0.999)], rng.normal(size=(2, rows)))
    for node in range(nodes):
        drive = noise(rng, rows, "any") + sum(
            rng.uniform(0.2, 1.5) * np.roll(curve(rng, cause, 0.3), rng.integers(3))
            for cause in values.T[arrows[:, node]]
        )
        own = unit(lfilter([1], [1, -rng.uniform(0, 0.98)], drive))
        values[:, node] = own + rng.exponential(share) * unit(loads[rng.integers(2)])
    values += rng.uniform(0, 0.4) * rng.normal(size=values.shape)
    for node in np.flatnonzero(rng.random(nodes) < rng.random()):
        values[:, node] = recorded(rng, values[:, node], ["count", "skewed", "share", "ceiling", "rounded"])
    return World(pd.DataFrame(values), arrows)


def study(rng):
    """A few weak outside causes, hidden traits with several readings each, and coarse outcomes."""
    roots, traits, rest, rows = rng.integers(2, 5), rng.integers(1, 4), rng.integers(5, 16), rows_of(rng)
    first, nodes = roots + traits, roots + traits + rest
    arrows, values = np.zeros((nodes, nodes), bool), np.zeros((rows, nodes))
    arrows[:roots, roots:] = rng.random((roots, nodes - roots)) < 0.35
    arrows[roots:first, first:] = rng.random((traits, rest)) < 0.8 / traits
    arrows[first:, first:] = np.triu(rng.random((rest, rest)) < 2 / rest, 1)
    for node in range(nodes):
        sizes = [
            rng.uniform(0.5, 1.3) if roots <= cause < first else rng.exponential(0.3)
            for cause in np.flatnonzero(arrows[:, node])
        ]
        signal = sum(
            rng.choice([-1, 1]) * size * curve(rng, cause, 0.3)
            for size, cause in zip(sizes, values.T[arrows[:, node]], strict=True)
        )
        kinds = (
            ["flag", "flag", "rating", "rounded"]
            if node < roots
            else ["exact"]
            if node < first
            else [*RECORDINGS, "rounded", "flag"]
        )
        values[:, node] = recorded(
            rng, signal + noise(rng, rows, "uniform" if node < roots else "normal"), kinds
        )
    return observed(values, arrows, (np.arange(nodes) >= roots) & (np.arange(nodes) < first))


SIMULATORS = {
    textbook: ("textbook", 500),
    independent_noise: ("textbook", 150),
    network: ("textbook", 120),
    few_columns: ("few columns", 600),
    rough: ("rough", 250),
    regulation: ("regulation", 80),
    feedback: ("rough", 120),
    apparatus: ("apparatus", 60),
    monitoring: ("monitoring", 80),
    study: ("study", 120),
}
"""Each with the regime that it stands for, and how many tables it gives."""
