"""A result as versioned JSON. Loading one runs no code from the file, and checks all of it.

A reader passes over keys that it does not know, at the top, among the edges and among the model's variables.
So an optional field, such as a lag for each edge, needs no new version.
"""

import json
import math
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from dagstorm.checks import number, whole
from dagstorm.codec import decode, encode, reading
from dagstorm.data import Note
from dagstorm.diagnostics import Fit, Violation
from dagstorm.errors import DataError
from dagstorm.files import FilePath
from dagstorm.graph import Graph
from dagstorm.graph.pattern import Pattern, Reason
from dagstorm.knowledge import Knowledge
from dagstorm.model import Model, saving
from dagstorm.native import Floats, Indices
from dagstorm.options import Options
from dagstorm.result.confidence import Tally
from dagstorm.result.lazy import known
from dagstorm.result.weights import Curve, Weights

FORMAT = "dagstorm result"
VERSION = 2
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
    model = state["_model"].get()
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
            "curves": [curve if np.isfinite(curve).all() else [] for curve in weights.curves],
        },
        "model": model and saving.to_plain(model.schema, model.mechanisms),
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
    if document.get("version") not in (1, VERSION):
        raise DataError(
            f"{path} has format version {document.get('version')!r}; this dagstorm reads 1 and {VERSION}"
        )
    with reading(path):
        return _state(document)


def _state(document: dict[str, Any]) -> dict[str, Any]:
    names: tuple[Hashable, ...] = tuple(decode(document["nodes"]))
    if len(set(names)) < len(names):
        raise ValueError("a node is listed twice")
    edges = document["edges"]
    arrows = _pairs(edges["pairs"], len(names))
    # Refuses a cycle.
    Graph(names, [(names[parent], names[child]) for parent, child in arrows.tolist()])
    bases = {str(basis): basis for basis in Reason}
    basis = np.array([bases[name] for name in edges["basis"]], np.uint8).reshape(len(arrows))
    strength, coefficient, error = (np.array(edges[name], float).reshape(len(arrows)) for name in PER_EDGE)
    noise = np.array(document["noise"], float).reshape(len(names))
    if np.isinf([strength, coefficient, error]).any() or np.isinf(noise).any() or (noise < 0).any():
        raise ValueError("an edge or a noise has an impossible size")
    curves = [_curve(curve) for curve in edges.get("curves", [[]] * len(arrows))]
    if len(curves) != len(arrows):
        raise ValueError("the curves are not those of the edges")
    return {
        **{name: _typed(document[name], kind, name) for name, kind in PLAIN.items()},
        "rows": whole("rows", document["rows"], 1, 2**63),
        "phases": {
            name: number(f"the phase {name!r}", seconds) for name, seconds in document["phases"].items()
        },
        "settings": _settings(document["settings"]),
        "notes": tuple(_note(note) for note in _typed(document["notes"], list, "notes")),
        "_names": names,
        "_pattern": Pattern.of(arrows, basis != Reason.UNDECIDED, basis),
        "_trace": _finite(document["trace"], "trace").reshape(-1, 2),
        "_heuristics": [
            (
                _typed(name, str, "a heuristic"),
                whole("calls", calls, 0, 2**63 - 1),
                _typed(gain, float, "a gain"),
            )
            for name, calls, gain in document["heuristics"]
        ],
        "_weights": known(Weights(strength, coefficient, error, noise, curves)),
        "_fit": known(_fit(document["fit"])),
        "_model": known(_model(document["model"] if document["version"] > 1 else None, names, arrows)),
        "_probabilities": _probabilities(edges.get("probabilities"), len(arrows)),
        "_tally": _tally(document["bootstrap"], len(names), arrows),
    }


def _typed(value: Any, kind: type, name: str) -> Any:
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind is float or type(value) is not kind:
        raise TypeError(f"{name} must be of type {kind.__name__}, not {value!r:.40}")
    return value


def _finite(listed: Any, name: str) -> Floats:
    values = np.array(_typed(listed, list, name), float)
    if not np.isfinite(values).all():
        raise ValueError(f"{name} must hold finite numbers")
    return values


def _curve(listed: Any) -> Curve:
    curve: Curve = _finite(listed, "a curve").reshape(len(listed), 2).tolist()
    return curve


def _settings(listed: dict[str, Any]) -> dict[str, Any]:
    settings = {name: decode(value) for name, value in listed.items()}
    # As a path, it would make loading open another file.
    if not isinstance(settings["knowledge"], Knowledge | None):
        raise TypeError(f"knowledge must be a Knowledge, not {settings['knowledge']!r:.40}")
    # A user's own score or search is saved as its description, which is no option.
    described = [name for name in ("score", "method") if isinstance(settings[name], str)]
    Options(
        **{
            name: value
            for name, value in settings.items()
            if name in Options.__slots__ and name not in described
        }
    )
    if "max_parents" not in settings:
        raise KeyError("max_parents")
    whole("resamples", settings.get("resamples", 1), 1)
    return settings


def _note(note: dict[str, Any]) -> Note:
    columns = tuple(decode(_typed(note["columns"], list, "a note's columns")))
    return Note(_typed(note["kind"], str, "a note's kind"), columns, _typed(note["message"], str, "a note"))


def _fit(fit: dict[str, Any]) -> Fit:
    findings = tuple(
        Violation(
            decode(one["first"]),
            decode(one["second"]),
            _typed(decode(one["given"]), tuple, "given"),
            number("dependence", one["dependence"]),
            number("p_value", one["p_value"]),
        )
        for one in _typed(fit["findings"], list, "findings")
    )
    implied, tested = (whole(name, fit[name], 0, 2**63) for name in ("implied", "tested"))
    return Fit(
        implied,
        tested,
        number("level", fit["level"], 1),
        _typed(fit["linear_only"], bool, "linear_only"),
        findings,
    )


def _model(listed: Any, names: tuple[Hashable, ...], arrows: Indices) -> Model | None:
    if listed is None:
        return None
    schema, mechanisms = saving.from_plain(_typed(listed, list, "model"), names)
    own = {(parent, child) for child, mechanism in enumerate(mechanisms) for parent in mechanism.parents}
    if not mechanisms or own != set(map(tuple, schema.to_variables(arrows)[0].tolist())):
        raise ValueError("the model's edges are not the graph's")
    return Model(schema, mechanisms)


def _probabilities(listed: Any, edges: int) -> Floats | None:
    if listed is None:
        return None
    probabilities = _finite(listed, "probabilities").reshape(edges, 3)
    # Sums of probabilities may pass 1 by rounding.
    if (probabilities < -1e-9).any() or (probabilities > 1 + 1e-9).any():
        raise ValueError("a probability is not between 0 and 1")
    return probabilities


def _tally(resampled: Any, nodes: int, arrows: Indices) -> Tally | None:
    if resampled is None:
        return None
    pairs, resamples = _pairs(resampled["pairs"], nodes), whole("resamples", resampled["resamples"], 0)
    if not np.array_equal(pairs[: len(arrows)], arrows):
        raise ValueError("the bootstrap's edges are not the graph's")
    counts = np.array(resampled["counts"], np.int64).reshape(len(pairs), 3)
    if (counts < 0).any() or (counts.sum(axis=1) > resamples).any():
        raise ValueError("the bootstrap's counts do not fit its resamples")
    return Tally(resamples, pairs, counts)


def _numbers(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]


def _pairs(listed: Any, nodes: int) -> Indices:
    pairs = np.array(listed, np.int64).reshape(len(listed), 2)
    if ((pairs < 0) | (pairs >= nodes)).any():
        raise ValueError("an edge refers to a node that is not listed")
    if len(np.unique(np.sort(pairs, axis=1), axis=0)) < len(pairs):
        raise ValueError("an edge is listed twice")
    return pairs
