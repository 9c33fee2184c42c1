"""The Bayesian Interchange Format, in the dialects of bnlearn, pgmpy, aGrUM, JavaBayes and DXpress."""

import re
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import EdgeLists
from dagstorm.native import Floats

_QUOTED = r'"[^"\n]*"'
_COMMENT = re.compile(rf"({_QUOTED})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_PROPERTY = re.compile(
    rf'({_QUOTED})|(?<=[{{}};\n])[ \t]*property\s(?!function\s+max)(?:{_QUOTED}|[^;\n"}}])*;?'
)
_BLOCK = re.compile(
    rf'\s*(network|variable|probability)\b((?:{_QUOTED}|[^{{}}"])*)\{{([^{{}}]*(?:\{{[^{{}}]*\}}[^{{}}]*)*)\}}'
)
_STATES = re.compile(r"discrete\s*\[\s*(\d+)\s*\]\s*\{(.*)\}", re.DOTALL)
_ENTRY = re.compile(r"\s*(?:\((.*)\)|(table|default))([^()]*)", re.DOTALL)
_NOISY_MAX = re.compile(r"property\s+function\s+max\s*;")
_LARGEST_TABLE = 50_000_000
_KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "default", "table"}
# Probabilities are often printed with two or three digits.
_ROUNDING = 0.03


@dataclass(frozen=True)
class Network:
    """Categorical variables and their parents. The tables are parsed only on request."""

    graph: EdgeLists
    states: dict[str, list[str]]
    parents: dict[str, list[str]]
    entries: dict[str, str]

    def table(self, child: str) -> Floats:
        """The probabilities, with an axis for each parent in turn and the last for the child."""
        shape = [len(self.states[name]) for name in [*self.parents[child], child]]
        check_size(child, prod(shape))
        table = np.full(shape, np.nan)
        entries, is_noisy_max = _NOISY_MAX.subn("", self.entries[child])
        default = None
        for entry in filter(str.strip, entries.split(";")):
            try:
                if not (match := _ENTRY.fullmatch(entry)):
                    raise ValueError
                values = np.array(match[3].replace(",", " ").split(), float)
                if match[2] == "table":
                    table[...] = np.moveaxis(values.reshape(shape[-1], *shape[:-1]), 0, -1)
                elif match[2] == "default":
                    default = values.reshape(shape[-1])
                else:
                    given = zip(self.parents[child], _words(match[1], len(shape) - 1), strict=True)
                    cell = tuple(self.states[parent].index(state) for parent, state in given)
                    table[cell] = values.reshape(shape[-1])
            except ValueError:
                raise DataError(f"the table of {child!r} has a bad entry: {entry.strip()[:80]!r}") from None
        if default is not None or is_noisy_max:
            table = np.where(np.isnan(table), _noisy_max(table) if default is None else default, table)
        totals: Floats = table.sum(-1, keepdims=True)
        if np.isnan(totals).any():
            raise DataError(f"the table of {child!r} lacks some probabilities")
        if (table < 0).any() or (abs(totals - 1) > _ROUNDING).any():
            raise DataError(f"the table of {child!r} has a row that is not probabilities with sum 1")
        table /= totals
        return table


def parse_network(text: str) -> Network:
    text = _PROPERTY.sub(r"\1", _COMMENT.sub(r"\1", text)).rstrip()
    states: dict[str, list[str]] = {}
    parents: dict[str, list[str]] = {}
    entries: dict[str, str] = {}
    end = 0
    while end < len(text):
        if not (block := _BLOCK.match(text, end)):
            raise DataError(f"expected a whole BIF block at {text[end:].strip()[:40]!r}")
        (kind, title, body), end = block.groups(), block.end()
        if kind == "variable":
            _declare(states, title.strip().strip('"'), body)
        elif kind == "probability":
            family = title.strip().removeprefix("(").removesuffix(")").replace("|", ",")
            parts = _words(family, family.count(",") + 1)
            child, *given = parts if states.keys() >= set(parts) else _words(family) or [""]
            if child in parents:
                raise DataError(f"{child!r} has two probability blocks")
            parents[child], entries[child] = given, body
    if unknown := [child for child in parents if child not in states]:
        raise DataError(f"{unknown[0]!r} has probabilities, but is not declared as a variable")
    if bare := [name for name in states if name not in parents]:
        # DXpress leaves out the block of an unused variable, but so does a file that was cut short.
        listed = ", ".join(map(repr, bare[:8]))
        warnings.warn(f"no probability block for {listed}: read as uniform, without parents", stacklevel=2)
        for name in bare:
            parents[name], entries[name] = [], "table" + f" {1 / len(states[name])}" * len(states[name])
    graph = EdgeLists(states, [(parent, child) for child, given in parents.items() for parent in given])
    return Network(graph, states, parents, entries)


def read(text: str) -> EdgeLists:
    return parse_network(text).graph


def check_size(child: Hashable, cells: int) -> None:
    if cells > _LARGEST_TABLE:
        raise DataError(f"the table of {child!r} is too large: {cells:,} probabilities")


class Family(NamedTuple):
    name: Hashable
    states: Sequence[Hashable]
    parents: Sequence[Hashable]
    table: Floats
    """A row for each configuration of the parents, of which the last varies fastest."""


def write_network(families: Sequence[Family]) -> str:
    """With a warning for names that other programs would not read, and that were therefore changed."""
    changed: dict[str, str] = {}
    listed = [family.name for family in families]
    names = dict(zip(listed, _spelt(listed, changed, r"[A-Za-z_]\w*"), strict=True))
    states = {family.name: _spelt(family.states, changed, r"[A-Za-z_]\w*|\d+") for family in families}
    lines = ["network unknown {", "}"]
    for name, own in states.items():
        lines += [
            f"variable {names[name]} {{",
            f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};",
            "}",
        ]
    for name, _, parents, table in families:
        given = " | " + ", ".join(names[parent] for parent in parents) if parents else ""
        lines.append(f"probability ( {names[name]}{given} ) {{")
        for cell, row in zip(product(*(states[parent] for parent in parents)), table.tolist(), strict=True):
            shares = ", ".join(np.format_float_positional(share, 15, trim="0") for share in row)
            lines.append(f"  ({', '.join(cell)}) {shares};" if parents else f"  table {shares};")
        lines.append("}")
    if changed:
        pairs = ", ".join(f"{old!r} as {new}" for old, new in list(changed.items())[:8])
        warnings.warn(f"BIF takes only plain words, so it spells {pairs}", stacklevel=4)
    return "\n".join(lines) + "\n"


def _spelt(labels: Sequence[Hashable], changed: dict[str, str], pattern: str) -> list[str]:
    texts = [str(label).removesuffix(".0") if isinstance(label, float) else str(label) for label in labels]
    words: dict[str, None] = {}
    for text in texts:
        word = re.sub(r"\W", "_", text, flags=re.ASCII)
        if not re.fullmatch(pattern, word) or word in _KEYWORDS:
            word = f"_{word}"
        while word in words or (word != text and word in texts):
            word += "_"
        words[word] = None
        if word != text:
            changed[text] = word
    return list(words)


def _declare(states: dict[str, list[str]], name: str, body: str) -> None:
    if name in states:
        raise DataError(f"the variable {name!r} is declared twice")
    if not (match := _STATES.search(body)):
        raise DataError(f"the variable {name!r} has no list of discrete states")
    words = _words(match[2], int(match[1]))
    if not 0 < len(set(words)) == len(words) == int(match[1]):
        raise DataError(f"the variable {name!r} declares {match[1]} different states, but lists {words}")
    states[name] = words


def _words(text: str, count: int = 0) -> list[str]:
    """Blanks part words too, unless commas alone give `count` of them."""
    if '"' not in text:
        parts = [part.strip() for part in text.split(",")]
        return parts if len(parts) == count and all(parts) else text.replace(",", " ").split()
    return [word.strip('"') for word in re.findall(rf'{_QUOTED}|[^\s,"]+', text)]


def _noisy_max(listed: Floats) -> Floats:
    """The whole table, from the rows where at most one parent has left its first state.

    The child is the highest of independent causes, so their cumulative probabilities multiply. Each listed
    row includes the leak, which must count only once.
    """
    parents = listed.ndim - 1
    below = listed.cumsum(-1)
    leak = below[(0,) * parents]
    combined = leak
    for axis in range(parents):
        alone = below[tuple(slice(None) if other == axis else slice(1) for other in range(parents))]
        combined = combined * np.minimum(alone / np.maximum(leak, np.finfo(float).tiny), 1)
    return np.diff(np.maximum.accumulate(combined, -1), prepend=0)
