"""Tetrad's covariance files: the number of rows, the names, and the lower triangle or the whole matrix."""

import re
from typing import Any

import numpy as np

from dagstorm.data.covariance import Covariance
from dagstorm.errors import DataError

_OPENING = re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|/covariance|//.*)*+(\d+)[ \t,]*[\r\n]")


def read_covariance(data: Any) -> Covariance | None:
    """None for any other text, such as a table under the title "2024"."""
    if not (opening := _OPENING.match(data)):
        return None
    lines = filter(str.strip, data[opening.end() :].decode(errors="replace").splitlines())
    names, *rows = [re.findall(r'"[^"]*"|[^\s,]+', line) for line in lines] or [[]]
    size, lengths = len(names), list(map(len, rows))
    if size < 2 or (lengths[:2] != [1, 2] and lengths != [size] * size):
        return None
    try:
        matrix = np.array([row + ["0"] * (size - len(row)) for row in rows], float).reshape(size, size)
        if lengths[0] == 1:
            matrix[np.tril_indices(size)] = np.concatenate(rows)
            matrix += np.tril(matrix, -1).T
    except ValueError:
        raise DataError(f"a covariance file with {size} names needs lines of 1 to {size} numbers") from None
    return Covariance(matrix, int(opening[1]), names=[name.strip('"') for name in names])
