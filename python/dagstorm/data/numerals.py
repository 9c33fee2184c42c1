"""How people write a number."""

import re
from functools import cache
from typing import NamedTuple

MISSING_MARKERS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?", "*", ".")
NO_NUMBER = {*map(str.lower, MISSING_MARKERS), "none", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
"""Among numbers these too mean that there is none, though among words they may be levels."""
CURRENCIES = "$€£¥"
OTHER_MARK = {".": ",", ",": "."}


class Numeral(NamedTuple):
    value: float
    unit: str
    """A currency, a percent sign, a short word, or nothing."""
    bound: str
    """As in "<0.5", where the value itself is not known."""


@cache
def _syntax(decimal: str, thousands: str) -> tuple[re.Pattern[str], dict[int, str | None]]:
    marks = f"{thousands}' \xa0\u202f"
    point, group = re.escape(decimal), f"[{re.escape(marks)}]"
    pattern = rf"""([<>≤≥~]=?)?\s?(?:(\()|([-\N{{MINUS SIGN}}])|\+)?([{CURRENCIES}]?)\s?(-?)
        ([1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}(?:{point}\d*)?
          |(?:\d+(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?)
        (\s?[%{CURRENCIES}]|(?:\s?[°µμa-z]|\s[A-Z])[\w/]{{0,9}}|)(?(2)\)|(-?))"""
    return re.compile(pattern, re.VERBOSE), dict.fromkeys(map(ord, marks)) | {ord(decimal): "."}


def parse_number(text: str, decimal: str = ".", thousands: str | None = None) -> Numeral | None:
    pattern, plain = _syntax(decimal, thousands or OTHER_MARK[decimal])
    if not (match := pattern.fullmatch(text.strip())):
        return None
    bound, bracket, minus, currency, later_minus, digits, unit, last_minus = match.groups("")
    sign = -1 if bracket or minus or later_minus or last_minus else 1
    return Numeral(sign * float(digits.translate(plain)), currency + unit.strip(), bound)


def parse_either(text: str) -> Numeral | None:
    """For telling numbers from words where the decimal mark is not known."""
    return parse_number(text) or parse_number(text, ",")
