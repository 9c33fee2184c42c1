"""A result as versioned JSON. Loading one runs no code from the file."""

import json
import math
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from dagstorm.data import Note
from dagstorm.diagnostics import Fit, Violation
from dagstorm.errors import DataError
from dagstorm.files import FilePath
from dagstorm.graph import Graph
from dagstorm.graph.pattern import Pattern, Reason
from dagstorm.native import Floats, Indices
from dagstorm.result.codec import decode, encode
from dagstorm.result.confidence import Tally
from dagstorm.result.lazy import known
from dagstorm.result.weights import Weights

FORMAT = "dagstorm result"
VERSION = 1
PLAIN = {
    "score": float,
    "stopped": str,
    "seconds": float,
    "rows": int,
    "score_name": str,
    "score_reason": str,
    "method_name": str,
    "phases": dict,
}
PER_EDGE = ("strength", "coefficient", "standard_error")


def to_json(state: dict[str, Any]) -> str:
    """`state` holds the fields of a `Result`. Edges refer to nodes by their place in the list."""
    pattern, weights, fit, tally = (
        state["_pattern"],
        state["_weights"].get(),
        state["_fit"].get(),
        state["_tally"],
    )
    nodes = encode(list(state["_names"]))
    is_open = ~pattern.is_directed
    document = {
        "format": FORMAT,
        "version": VERSION,
        **{name: kind(state[name]) for name, kind in PLAIN.items()},
        "settings": {name: encode(value, or_describe=True) for name, value in state["settings"].items()},
        "nodes": nodes,
        # Not read back here: these two make the file a graph for `Graph.read` and for other programs.
        "directed": [[nodes[a], nodes[b]] for a, b in pattern.arrows[~is_open].tolist()],
        "undirected": [[nodes[a], nodes[b]] for a, b in pattern.arrows[is_open].tolist()],
        "noise": _numbers(weights.noise),
        "edges": {
            "pairs": pattern.arrows.tolist(),
            "basis": [str(Reason(basis)) for basis in pattern.reasons.tolist()],
            **{name: _numbers(getattr(weights, name)) for name in PER_EDGE},
            "probabilities": None if state["_probabilities"] is None else state["_probabilities"].tolist(),
        },
        "notes": [{**vars(note), "columns": encode(list(note.columns))} for note in state["notes"]],
        "trace": state["_trace"].tolist(),
        "heuristics": state["_heuristics"],
        "fit": {
            **vars(fit),
            "findings": [{name: encode(value) for name, value in vars(one).items()} for one in fit.findings],
        },
        "bootstrap": tally
        and {"resamples": tally.resamples, "pairs": tally.pairs.tolist(), "counts": tally.counts.tolist()},
    }
    lines = (f" {json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in document.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read(path: FilePath) -> dict[str, Any]:
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not a saved result: it is not JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DataError(f"{path} is not a saved result; a graph alone is read with Graph.read")
    if document.get("version") != VERSION:
        raise DataError(
            f"{path} has format version {document.get('version')!r}; this dagstorm reads {VERSION}"
        )
    try:
        return _state(document)
    except KeyError as error:
        raise DataError(f"{path} is damaged: {error} is missing or unknown") from None
    except (ValueError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise DataError(f"{path} is damaged: {error}") from None


def _state(document: dict[str, Any]) -> dict[str, Any]:
    names: tuple[Hashable, ...] = tuple(decode(document["nodes"]))
    if len(set(names)) < len(names):
        raise ValueError("a node is listed twice")
    edges, fit, resampled = document["edges"], document["fit"], document["bootstrap"]
    arrows = _pairs(edges["pairs"], len(names))
    # Refuses a cycle.
    Graph(names, [(names[parent], names[child]) for parent, child in arrows.tolist()])
    bases = {str(basis): basis for basis in Reason}
    basis = np.array([bases[name] for name in edges["basis"]], np.uint8).reshape(len(arrows))
    strength, coefficient, error = (np.array(edges[name], float).reshape(len(arrows)) for name in PER_EDGE)
    noise = np.array(document["noise"], float).reshape(len(names))
    findings = tuple(
        Violation(**{name: decode(value) for name, value in one.items()}) for one in fit["findings"]
    )
    tally = None
    if resampled is not None:
        pairs = _pairs(resampled["pairs"], len(names))
        if not np.array_equal(pairs[: len(arrows)], arrows):
            raise ValueError("the bootstrap's edges are not the graph's")
        tally = Tally(
            int(resampled["resamples"]), pairs, np.array(resampled["counts"], np.int64).reshape(len(pairs), 3)
        )
    return {
        **{name: kind(document[name]) for name, kind in PLAIN.items()},
        "settings": {name: decode(value) for name, value in document["settings"].items()},
        "notes": tuple(
            Note(**{**note, "columns": tuple(decode(note["columns"]))}) for note in document["notes"]
        ),
        "_names": names,
        "_pattern": Pattern.of(arrows, basis != Reason.UNDECIDED, basis),
        "_trace": np.array(document["trace"], float).reshape(-1, 2),
        "_heuristics": [(str(name), int(calls), float(gain)) for name, calls, gain in document["heuristics"]],
        "_weights": known(Weights(strength, coefficient, error, noise)),
        "_fit": known(Fit(**{**fit, "findings": findings})),
        "_probabilities": None
        if edges.get("probabilities") is None
        else np.array(edges["probabilities"], float).reshape(len(arrows), 3),
        "_tally": tally,
    }


def _numbers(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]


def _pairs(listed: Any, nodes: int) -> Indices:
    pairs = np.array(listed, np.int64).reshape(len(listed), 2)
    if ((pairs < 0) | (pairs >= nodes)).any():
        raise ValueError("an edge refers to a node that is not listed")
    if len(np.unique(np.sort(pairs, axis=1), axis=0)) < len(pairs):
        raise ValueError("an edge is listed twice")
    return pairs
