"""Keeps a spreadsheet from running a name as a formula."""

import re

# Apostrophes in front count too, so that escaping can be undone. An empty name must differ from no name.
_UNSAFE = re.compile(r"'*(?:\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]|\Z)")


def escape_cell(text: str) -> str:
    """Puts an apostrophe before text that would start a formula."""
    return f"'{text}" if _UNSAFE.match(text) else text


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _UNSAFE.match(cell, 1) else cell
