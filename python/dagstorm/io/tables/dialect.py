"""The encoding, separator and quotes of delimited text."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from dagstorm.errors import DataError

SEPARATORS = [",", ";", "\t", "|", " "]
_SAMPLE_BYTES = 1 << 22
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def first_lines(data: Any) -> bytes:
    """A sample that does not end within a character, of one byte or two."""
    end = data.rfind(b"\n", 0, _SAMPLE_BYTES) + 1 if len(data) > _SAMPLE_BYTES else len(data)
    return bytes(data[: end + (end % 2 and data[end : end + 1] == b"\0") or _SAMPLE_BYTES])


def as_utf8(data: Any, encoding: str | None) -> Any:
    from charset_normalizer import from_bytes

    if not encoding:
        found = from_bytes(sample := first_lines(data), cp_isolation=_ENCODINGS, threshold=1.0)
        # The ranking takes a table's many symbols for noise, but only UTF-16 is valid UTF-8 by accident.
        valid = (
            one for one in found if one.encoding == "utf_8" and (0 not in sample or one.multi_byte_usage)
        )
        best = next(valid, found.best())
        if best and best.encoding == "utf_8":
            return data
        encoding = best.encoding if best else "utf-8"
    try:
        return str(data, encoding).encode()
    except (UnicodeError, LookupError) as error:
        raise DataError(f"the text is not {encoding} ({error}): give encoding=") from None


def normal_form(text: str) -> str:
    """One spelling for what looks the same."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def find_dialect(text: str) -> tuple[str, str]:
    """The separator and the quote."""
    # The later lines are free of titles, and lines without any separator tell nothing.
    lines = [line[:50_000] for line in text.splitlines()[:80] if any(map(line.strip().count, SEPARATORS))]
    count = min(40, max(3, 20_000 // max(map(len, lines), default=1)))
    sample = "\n".join(lines[-count:])
    # Importing the sniffer takes longer than most searches, and one mark alone leaves it nothing to decide.
    marks = [mark for mark in (*SEPARATORS, "'") if mark in sample] or [","]
    if len(marks) == 1 and marks[0] not in " '":
        return marks[0], '"'
    import clevercsv

    if not (dialect := clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS)):
        raise DataError("it is not clear what separates the cells: give separator=")
    return dialect.delimiter or ",", "'" if dialect.quotechar == "'" else '"'


def unpadded(data: bytes, separator: str) -> bytes:
    """Without the blanks that align columns, which a reader would take for cells or parts of them."""
    if separator == " " and b'"' not in data:
        return b"\n".join(b" ".join(line.split()) for line in data.splitlines())
    padding = rf'("[^"]*")| +(?![^\r\n])|([\n{re.escape(separator)}]) +'.encode()
    return re.sub(padding, rb"\1\2", data.replace(b"\t", b" ").lstrip(b" ") if separator == " " else data)


def split_rows(text: str, separator: str, quote: str = '"') -> Iterator[tuple[list[str], int]]:
    """Each row's cells, without quotes or blanks around them, and where it ends in the text."""
    mark = re.escape(separator)
    quoted = rf"{quote}((?:[^{quote}]++|{quote * 2})*+){quote} *?(?![^{mark}\r\n])"
    cell = re.compile(rf"\ufeff? *(?:{quoted}|([^{mark}\r\n]*))({mark}|\r\n?|\n|\Z)")
    row: list[str] = []
    for match in cell.finditer(text):
        row.append(match[2].strip() if match[1] is None else match[1].replace(quote * 2, quote))
        if match[3] != separator:
            yield row, match.end()
            row = []


def refuse_open_quote(data: Any, separator: str, quote: str) -> None:
    """A quote that opens a cell, and is not closed at the end of one, would swallow the lines after it."""
    edge = rf"{re.escape(separator)}\r\n"
    pattern = rf"(?<![^{edge}]){quote}(?:[^{quote}]++|{quote * 2})*+({quote} *(?![^{edge}]))?"
    for match in re.finditer(pattern.encode(), data):
        if not match[1] and b"\n" in match[0]:
            line = data[: match.start()].count(b"\n") + 1
            raise DataError(f"line {line} opens a quote that is not closed: remove it, or close it")
