"""Tetrad's knowledge files."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, TypeVar

from dagstorm.errors import DataError, KnowledgeError
from dagstorm.files import FilePath, read_text
from dagstorm.io.graphs.common import MOST_EXPANDED
from dagstorm.knowledge.tier import Tier
from dagstorm.names import Pair, with_suggestion

_SECTIONS = (
    "addtemporal",
    "tierstructure",
    "forbiddirect",
    "requiredirect",
    "forbiddengroup",
    "requiredgroup",
)
_TIER = re.compile(r"(\d{1,9})([*-]{0,2})(?:[\s,]+(.*))?")

Built = TypeVar("Built")
_Line = tuple[int, str]
_Group = tuple[Sequence[Hashable], Sequence[Hashable]]
"""Causes and effects, standing for every arrow between them."""


def read_knowledge(path: FilePath, build: Callable[..., Built]) -> Built:
    """`build` takes the arguments of `Knowledge`, and checks them."""
    try:
        return _parse(read_text(path), build)
    except DataError as error:
        raise KnowledgeError(str(error)) from None
    except KnowledgeError as error:
        raise KnowledgeError(f"{path}: {error}") from None


def _parse(text: str, build: Callable[..., Built]) -> Built:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith(("//", "#"))]
    header = lines.pop(0)[1].lower() if lines and lines[0][1].lower().startswith("/knowledge") else ""
    word = re.compile(r'\s*"([^"]*)"|([^,]+)' if "comma" in header else r'"([^"]*)"|(\S+)')

    pairs: dict[str, list[Pair]] = {section: [] for section in _SECTIONS}
    orders: dict[str, list[_Line]] = {}
    room = MOST_EXPANDED

    def expand(groups: Iterable[_Group]) -> Iterator[Pair]:
        nonlocal room
        for causes, effects in groups:
            if (room := room - len(causes) * len(effects)) < 0:
                raise KnowledgeError(
                    f"its groups and further orders of tiers stand for more than {MOST_EXPANDED:,} arrows, "
                    "the limit; the tiers under addtemporal have none"
                )
            yield from (pair for pair in product(causes, effects) if pair[0] != pair[1])

    for section, title, body in _sections(lines):
        if section in ("addtemporal", "tierstructure"):
            orders.setdefault(title, []).extend(body)
        else:
            pairs[section] += (
                expand(_groups(body, word)) if section.endswith("group") else _arrows(body, word)
            )

    tiers, *others = [_tiers(body, word) for body in orders.values()] or [[]]
    required = pairs["requiredirect"] + pairs["requiredgroup"]
    # A required arrow is how these files make an exception to a group's ban.
    exceptions = set(pairs["requiredirect"])
    forbidden = pairs["forbiddirect"] + [pair for pair in pairs["forbiddengroup"] if pair not in exceptions]
    forbidden += [pair for order in others for pair in expand(_bans(build(tiers=order)))]
    return build(required=required, forbidden=forbidden, tiers=tiers)


def _sections(lines: list[_Line]) -> list[tuple[str, str, list[_Line]]]:
    """Each section's keyword, its title if it has one, and its lines."""
    sections: list[tuple[str, str, list[_Line]]] = []
    for number, line in lines:
        keyword, *title = line.split(maxsplit=1)
        if keyword.lower() in _SECTIONS:
            if title and keyword.lower() != "tierstructure":
                raise KnowledgeError(f"line {number}: {keyword} must stand on a line of its own")
            sections.append((keyword.lower(), "".join(title), []))
        elif sections:
            sections[-1][2].append((number, line))
        else:
            found = with_suggestion(line[:60], _SECTIONS)
            raise KnowledgeError(f"line {number}: expected one of {', '.join(_SECTIONS)}, but found {found}")
    return sections


def _names(text: str, word: re.Pattern[str]) -> list[Hashable]:
    return [quoted or bare.strip() for quoted, bare in word.findall(text) if quoted or bare.strip()]


def _arrows(body: list[_Line], word: re.Pattern[str]) -> Iterator[Pair]:
    for number, line in body:
        names = _names(line, word)
        if len(names) != 2:
            found = with_suggestion(line, _SECTIONS)
            raise KnowledgeError(f"line {number}: expected a cause and an effect, but found {found}")
        yield names[0], names[1]


def _groups(body: list[_Line], word: re.Pattern[str]) -> Iterator[_Group]:
    if len(body) % 2:
        raise KnowledgeError(f"line {body[-1][0]}: a group's line of causes needs a line of effects after it")
    for (_, causes), (_, effects) in zip(body[::2], body[1::2], strict=True):
        yield _names(causes, word), _names(effects, word)


def _tiers(body: list[_Line], word: re.Pattern[str]) -> list[Tier]:
    found: dict[int, tuple[list[Hashable], set[str]]] = {}
    for number, line in body:
        if not (match := _TIER.fullmatch(line)):
            text = with_suggestion(line, _SECTIONS)
            raise KnowledgeError(f"line {number}: expected a tier's number and its names, but found {text}")
        names, marks = found.setdefault(int(match[1]), ([], set()))
        names += _names(match[3] or "", word)
        marks.update(match[2])
    tiers: list[Tier] = []
    for level, (names, marks) in sorted(found.items()):
        if tiers and tiers[-1].next_only and level - 1 not in found:
            tiers.append(Tier([]))
        tiers.append(Tier(names, unlinked="*" in marks, next_only="-" in marks))
    return tiers


def _bans(order: Any) -> Iterator[_Group]:
    """The arrows that a further, independent order of tiers forbids."""
    names = order.names
    numbers = {name: number for number, name in enumerate(names)}
    allows = order.numbered(numbers, names).allows
    tiers = [list(dict.fromkeys(tier.names)) for tier in order.tiers if tier.names]
    for causes, effects in product(tiers, repeat=2):
        # One arrow speaks for all between two tiers.
        if causes[0] != effects[-1] and not allows(numbers[causes[0]], numbers[effects[-1]]):
            yield causes, effects
