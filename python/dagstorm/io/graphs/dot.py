"""Graphviz's DOT language, and dagitty's, which is a dialect of it."""

import re
from collections.abc import Hashable
from itertools import pairwise, product
from typing import NamedTuple

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import MOST_EXPANDED, EdgeLists, assemble, hidden_cause, relabelled, spellings
from dagstorm.names import Pair

_DAGITTY_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}
_DAGITTY_CODES = {code: character for character, code in _DAGITTY_ESCAPES.items()} | {"\\\n": ""}
_DOT_CODES = {'\\"': '"', "\\\n": "", "\\\r\n": ""}
_LABEL_CODES = {"\\\\": "\\", "\\n": "\n", "\\l": "\n", "\\r": "\n"}
_KEYWORDS = ("graph", "node", "edge", "subgraph", "digraph", "strict", "dag", "pdag")
_TOKEN = re.compile(
    r"""\s+ | //[^\n]* | \#[^\n]* | /\*.*?\*/
    | "(?P<quoted>(?:[^"\\]|\\.)*)"
    | (?P<link><->|->|<-@|<-|@-[>@-]|--@|--)
    | <(?P<markup>(?:[^<>]|<[^<>]*>)*)>
    | (?P<word>-?[\w.\x80-\U0010ffff]+)
    | (?P<sign>.)""",
    re.VERBOSE | re.DOTALL,
)


def write(graph: EdgeLists) -> str:
    """The graph has no name and no comments, since DoWhy accepts neither."""
    names = spellings(graph, _quote)
    # Graphviz would draw "&lt;" in a name as "<", and "\n" as a line break.
    lines = [
        f"{name} [label={_quote_all(str(node).replace('&', '&amp;'))}]" if {*str(node)} & {*"&\\"} else name
        for node, name in names.items()
    ]
    # A tool that ignores dir=none then still sees a DAG of the same class.
    arrows = set(graph.directed)
    for arrow in graph.extension:
        lines.append(f"{names[arrow[0]]} -> {names[arrow[1]]}{'' if arrow in arrows else ' [dir=none]'}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def write_dagitty(graph: EdgeLists) -> str:
    def spell(name: str) -> str:
        return (
            name
            if re.fullmatch(r"[0-9A-Za-z_.]+", name) and name.lower() not in _KEYWORDS
            else _quote_all(name)
        )

    names = spellings(graph, spell)
    lines = ["pdag {" if graph.undirected else "dag {", *names.values()]
    lines += [f"{names[cause]} -> {names[effect]}" for cause, effect in graph.directed]
    lines += [f"{names[one]} -- {names[other]}" for one, other in graph.undirected]
    return "\n".join([*lines, "}\n"])


def _quote(name: str) -> str:
    return '"' + _encode(name).replace('"', '\\"') + '"'


def _quote_all(name: str) -> str:
    return f'"{name.translate(str.maketrans(_DAGITTY_ESCAPES))}"'


def _encode(name: str) -> str:
    """DOT has no way to write a backslash before a quote, a line break or the end of a name."""
    return re.sub(r'\\(?=["\r\n]|\Z)', "%5C", re.sub("%(?=(25)*5C)", "%25", name))


def _decode(text: str) -> str:
    name = re.sub("%25(?=(25)*5C)", "%", text.replace("%5C", "\\"))
    return name if _encode(name) == text else text


def _unescape(text: str, codes: dict[str, str]) -> str:
    return re.sub(r"(?s)\\(\r\n|.)", lambda code: codes.get(code[0], code[0]), text)


def read(text: str) -> EdgeLists:
    try:
        return _Parser(text).graph()
    except RecursionError:
        raise DataError("the braces are nested too deeply") from None


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        found = [
            _Token(kind, match[kind], match.start())
            for match in _TOKEN.finditer(text)
            if (kind := match.lastgroup)
        ]
        self.tokens = [_Token("end", "", len(text)), *reversed(found)]
        self.is_dagitty = False
        self.expanded = 0
        self.subgraphs: dict[str, list[str]] = {}
        self.labels: dict[Hashable, str] = {}
        self.arcs: list[Pair] = []
        self.lines: list[Pair] = []

    def graph(self) -> EdgeLists:
        self.take("strict")
        kind = self.take("digraph", "graph", "dag", "pdag")
        if not kind:
            raise self.unexpected("digraph, graph, dag or pdag")
        self.is_dagitty = kind.endswith("dag")
        if not self.sees("{"):
            self.name()
        nodes = self.block({})
        self.take(";")
        if self.tokens[-1].kind != "end":
            raise self.unexpected("the end")
        if self.is_dagitty:
            # To dagitty, opposed arrows are a cycle.
            return EdgeLists(nodes, self.arcs, self.lines)
        return relabelled(assemble(nodes, self.arcs, self.lines), self.labels)

    def block(self, inherited: dict[str, str]) -> list[str]:
        """Reads statements in braces, and returns the nodes that they mention."""
        self.expect("{")
        style = dict(inherited)
        nodes: list[str] = []
        while not self.take("}"):
            if self.take(";", ","):
                continue
            if self.sees("graph", "node", "edge") and self.tokens[-2][:2] == ("sign", "["):
                is_for_edges = self.take("graph", "node", "edge") == "edge"
                attributes = self.attributes()
                style |= attributes if is_for_edges else {}
            elif len(self.tokens) > 1 and self.tokens[-2][:2] == ("sign", "="):
                self.attribute()
            else:
                nodes += self.chain(style)
        return list(dict.fromkeys(nodes))

    def chain(self, style: dict[str, str]) -> list[str]:
        """Reads one node, or edges such as a -> {b c} -> d."""
        groups, links = [self.group(style)], []
        while self.tokens[-1].kind == "link":
            links.append(self.tokens.pop().text)
            groups.append(self.group(style))
        attributes = self.attributes()
        if not links and "label" in attributes:
            for node in groups[0]:
                self.labels[node] = _unescape(attributes["label"], _LABEL_CODES | {"\\N": node})
        self.expanded += sum(len(left) * len(right) - 1 for left, right in pairwise(groups))
        if self.expanded > MOST_EXPANDED:
            raise DataError(f"its groups of nodes stand for more than {MOST_EXPANDED:,} edges, the limit")
        for left, link, right in zip(groups, links, groups[1:], strict=False):
            for one, other in product(left, right):
                self.join(one, link, other, style | attributes)
        return [node for group in groups for node in group]

    def join(self, one: str, link: str, other: str, style: dict[str, str]) -> None:
        if link not in ("->", "<-", "--"):
            raise hidden_cause(one, link, other)
        way = style.get("dir", {"->": "forward", "<-": "back", "--": "none"}[link])
        head = style.get("arrowhead", "normal") if way in ("forward", "both") else "none"
        tail = style.get("arrowtail", "normal") if way in ("back", "both") else "none"
        # This is how Tetrad and causal-learn draw o-> and <->. A bare dir=both stands for opposed arcs.
        if "odot" in (head, tail) or ("none" not in (head, tail) and "arrowtail" in style):
            raise hidden_cause(one, f"[arrowtail={tail}, arrowhead={head}]", other)
        if (head == "none") == (tail == "none"):
            self.lines.append((one, other))
        else:
            self.arcs.append((one, other) if tail == "none" else (other, one))

    def group(self, style: dict[str, str]) -> list[str]:
        if self.take("subgraph") and not self.sees("{"):
            # A subgraph that is opened again still has its earlier nodes.
            members = self.subgraphs.setdefault(self.name(), [])
            members[:] = dict.fromkeys(members + self.block(style))
            return list(members)
        if self.sees("{"):
            return self.block(style)
        nodes = [self.node()]
        # To dagitty, a comma ends the statement.
        while not self.is_dagitty and self.take(",") and not self.sees("}", ";"):
            nodes.append(self.node())
        return nodes

    def node(self) -> str:
        name = self.name()
        while self.take(":"):
            self.name()
        return name

    def attributes(self) -> dict[str, str]:
        found: dict[str, str] = {}
        while self.take("["):
            while not self.take("]"):
                found |= self.attribute()
                self.take(",", ";")
        return found

    def attribute(self) -> dict[str, str]:
        key = self.name()
        return {key: self.name() if self.take("=") else ""}

    def name(self) -> str:
        parts: list[str] = []
        while not parts or self.take("+"):
            if self.tokens[-1].kind not in ("word", "quoted", "markup"):
                raise self.unexpected("a name")
            kind, text, _ = self.tokens.pop()
            codes = _DAGITTY_CODES if self.is_dagitty else _DOT_CODES
            parts.append(_unescape(text, codes) if kind == "quoted" else text)
        return "".join(parts) if self.is_dagitty else _decode("".join(parts))

    def sees(self, *texts: str) -> bool:
        return self.tokens[-1].kind in ("word", "sign") and self.tokens[-1].text.lower() in texts

    def take(self, *texts: str) -> str:
        return self.tokens.pop().text.lower() if self.sees(*texts) else ""

    def expect(self, text: str) -> None:
        if not self.take(text):
            raise self.unexpected(repr(text))

    def unexpected(self, wanted: str) -> DataError:
        token = self.tokens[-1]
        line = self.text.count("\n", 0, token.start) + 1
        found = "the end" if token.kind == "end" else repr(token.text[:40])
        return DataError(f"line {line}: expected {wanted}, but found {found}")
