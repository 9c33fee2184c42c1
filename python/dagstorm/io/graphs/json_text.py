"""JSON with lists of nodes, arrows and undirected edges. Names keep their type if JSON has it."""

import json
from collections.abc import Hashable
from typing import Any

import numpy as np

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import EdgeLists

_PARTS = ("nodes", "directed", "undirected")


def write(graph: EdgeLists) -> str:
    def plain(name: object) -> object:
        return name.item() if isinstance(name, np.number | np.bool_) else str(name)

    parts = (f'  "{part}": {json.dumps(getattr(graph, part), default=plain)}' for part in _PARTS)
    return "{\n" + ",\n".join(parts) + "\n}\n"


def read(text: str) -> EdgeLists:
    try:
        content = json.loads(text)
        if not isinstance(content, dict) or "nodes" not in content or not content.keys() & set(_PARTS[1:]):
            raise DataError(
                'a graph in JSON is an object with the lists "nodes", "directed" and "undirected"'
            )
        parts = [content.get(part, []) for part in _PARTS]
        if not all(isinstance(part, list) for part in parts):
            raise DataError('"nodes", "directed" and "undirected" must be lists')
        nodes, directed, undirected = map(_frozen, parts)
    except (json.JSONDecodeError, RecursionError) as error:
        raise DataError(f"this is not valid JSON: {error}") from None
    return EdgeLists(nodes, directed, undirected)


def _frozen(value: object) -> Any:
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    if not isinstance(value, Hashable):
        raise DataError(f"{str(value)[:40]} cannot be the name of a node")
    return value
