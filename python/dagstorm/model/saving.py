"""A model's variables and mechanisms as JSON values, and to and from the tables of a BIF file."""

import itertools
import json
from collections.abc import Hashable, Sequence
from math import prod
from typing import Any

import numpy as np

from dagstorm.codec import decode, encode
from dagstorm.data import Kind, Schema
from dagstorm.data.schema import Labels
from dagstorm.errors import DataError
from dagstorm.io.graphs import bif
from dagstorm.model.mechanisms import Fitted, Mechanism, Tabled

Parts = tuple[Schema, list[Mechanism]]


def to_plain(schema: Schema, mechanisms: Sequence[Mechanism]) -> list[dict[str, Any]]:
    """`column` is a place among the nodes, and `parents` are places in this list."""
    return [
        {
            "column": variable.column,
            "kind": str(variable.kind),
            "levels": encode(list(variable.levels), or_describe=True),
            "parents": mechanism.parents,
            "law": mechanism.law,
        }
        for variable, mechanism in zip(schema.variables, mechanisms, strict=True)
    ]


def from_plain(listed: list[dict[str, Any]], names: tuple[Hashable, ...]) -> Parts:
    """Raises `ValueError`, `TypeError` or `KeyError` unless every later use will work."""
    json.dumps(listed, allow_nan=False)
    columns, kinds = (
        _places([one["column"] for one in listed], len(names)),
        [Kind(one["kind"]) for one in listed],
    )
    numbers = kinds.count(Kind.NUMBER)
    if Kind.CATEGORY in kinds[:numbers]:
        raise ValueError("the model lists a category before a number")
    labels = {}
    mechanisms: list[Mechanism] = []
    for column, kind, one in zip(columns, kinds, listed, strict=True):
        mechanism = Fitted(_places(one["parents"], len(listed)), dict(one["law"]))
        levels = list(decode(one["levels"]))
        try:
            values = mechanism.native.values
            least, most = mechanism.law.get("range", (0, 1))
            if not most - least > 0:
                raise ValueError
        except (ValueError, TypeError):
            raise ValueError(f"the mechanism of {names[column]!r} cannot be read") from None
        is_coded = values is not None and set(values) <= set(range(len(levels)))
        is_labelled = is_coded or (kind is Kind.NUMBER and (values is None or not levels))
        if values != mechanism.values or not is_labelled or len(set(levels) - {None}) < len(levels):
            raise ValueError(f"the levels of {names[column]!r} do not fit its mechanism")
        labels[column] = Labels(levels, range(len(levels)))
        mechanisms.append(mechanism)
    return Schema(names, columns, numbers, labels), mechanisms


def _places(listed: list[Any], count: int) -> list[int]:
    if not all(type(place) is int and 0 <= place < count for place in listed) or len(set(listed)) < len(
        listed
    ):
        raise ValueError("the model refers to a variable twice, or to one that is not listed")
    return list(listed)


def from_network(network: bif.Network) -> Parts:
    places = {name: place for place, name in enumerate(network.states)}
    labels = {places[name]: Labels(states, range(len(states))) for name, states in network.states.items()}
    mechanisms: list[Mechanism] = [
        Tabled([places[parent] for parent in network.parents[name]], network.table(name)) for name in places
    ]
    return Schema(tuple(places), list(labels), 0, labels), mechanisms


def to_bif(schema: Schema, mechanisms: Sequence[Mechanism]) -> str:
    values, states = [], []
    for variable, mechanism in zip(schema.variables, mechanisms, strict=True):
        if mechanism.values is None:
            raise DataError(
                f"BIF holds only categories, but column {schema.names[variable.column]!r} is continuous: "
                "write a .json file"
            )
        values.append(mechanism.values)
        states.append(
            [variable.levels[int(value)] if variable.levels else value for value in mechanism.values]
        )
    families = []
    for child in np.argsort(schema.columns).tolist():
        mechanism = mechanisms[child]
        choices = [values[parent] for parent in mechanism.parents]
        bif.check_size(schema.name(child), prod(map(len, choices)) * len(values[child]))
        table = mechanism.probabilities(np.array(list(itertools.product(*choices, [0.0]))))
        families.append(
            bif.Family(schema.name(child), states[child], [*map(schema.name, mechanism.parents)], table)
        )
    return bif.write_network(families)
