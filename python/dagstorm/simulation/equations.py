"""How a variable comes from its parents. Each function takes their columns and returns its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from dagstorm.native import Floats, Indices


@dataclass(frozen=True)
class Category:
    codes: Indices
    levels: int


Column = Floats | Category
Equation = Callable[[list[Floats], int, Generator], Floats]


def standardised(values: Floats) -> Floats:
    centred: Floats = values - values.mean()
    centred /= np.sqrt(centred @ centred / len(centred)) or 1.0
    return centred


def _signs(count: int, rng: Generator) -> Floats:
    return rng.integers(2, size=count) * 2.0 - 1


def _linear(causes: list[Floats], weights: Floats, noise: Floats) -> Floats:
    for cause, weight in zip(causes, weights, strict=True):
        noise += weight * cause
    return noise


def _near_one(count: int, rng: Generator) -> Floats:
    return _signs(count, rng) + rng.standard_normal(count) / 4


def _moderate(count: int, rng: Generator) -> Floats:
    return _signs(count, rng) * rng.uniform(0.25, 1, count)


def _sem1(causes: list[Floats], rows: int, rng: Generator) -> Floats:
    return _linear(causes, _near_one(len(causes), rng), rng.standard_normal(rows))


def _sem2(causes: list[Floats], rows: int, rng: Generator) -> Floats:
    return _linear(causes, rng.uniform(0.2, 1, len(causes)), rng.standard_normal(rows))


def _sem3(causes: list[Floats], rows: int, rng: Generator) -> Floats:
    return _linear(causes, _near_one(len(causes), rng), rng.uniform(-1, 1, rows))


def _gaussian(causes: list[Floats], rows: int, rng: Generator) -> Floats:
    spread = np.sqrt(rng.uniform(0.5, 2))
    return _linear(causes, _moderate(len(causes), rng), rng.normal(0, spread, rows))


def _uniform(causes: list[Floats], rows: int, rng: Generator) -> Floats:
    reach = np.sqrt(3 * rng.uniform(0.5, 2))
    return _linear(causes, _moderate(len(causes), rng), rng.uniform(-reach, reach, rows))


def _curve(cause: Floats, rng: Generator) -> Floats:
    """A random smooth function with variance 1: a wave, a step and a bump, in random proportions."""
    x = standardised(cause)
    wave, step, bump = rng.standard_normal(3)
    curve = wave * np.sin(rng.uniform(1, 2) * x + rng.uniform(0, 2 * np.pi))
    curve += step * np.tanh(rng.uniform(1, 3) * (x - rng.uniform(-1, 1)))
    curve += bump * 2 * np.exp(-np.square(x - rng.uniform(-1, 1)))
    return standardised(curve)


def _nonlinear(causes: list[Floats], rows: int, rng: Generator) -> Floats:
    values = rng.normal(0, rng.uniform(0.4, 0.8), rows)
    for cause in causes:
        values += _curve(cause, rng)
    return values


RAW: dict[str, Equation] = {"sem1": _sem1, "sem2": _sem2, "sem3": _sem3}
"""Equation 17 of Dang et al. (2024). Their tables keep their units."""
STANDARDISED: dict[str, Equation] = {"gaussian": _gaussian, "uniform": _uniform, "nonlinear": _nonlinear}


def _as_number(cause: Column, rng: Generator) -> Floats:
    """A category acts through evenly spaced values in a random order, so that no two levels act alike."""
    if isinstance(cause, Category):
        return standardised(rng.permutation(cause.levels).astype(float))[cause.codes]
    return cause


def mixed_number(causes: list[Column], rows: int, rng: Generator) -> Floats:
    return standardised(_gaussian([_as_number(cause, rng) for cause in causes], rows, rng))


def random_category(causes: list[Column], rows: int, rng: Generator) -> Category:
    """A multinomial logit of two to four levels, which needs no table however many parents there are."""
    levels = int(rng.integers(2, 5))
    appeal = rng.gumbel(size=(levels, rows)) + rng.normal(0, 0.3, (levels, 1))
    for cause in causes:
        slopes = standardised(rng.permutation(levels).astype(float)) * rng.uniform(0.5, 1)
        appeal += np.outer(slopes, _as_number(cause, rng))
    return Category(appeal.argmax(0), levels)
