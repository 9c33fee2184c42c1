"""The columns that flags name, checked before the search."""

import csv
from collections.abc import Hashable, Mapping, Sequence

from dagstorm.names import Pair, with_suggestion

ROLES = ("roots", "outcomes")
FLAGS = (*ROLES, "exclude", "keep", "categorical")


def split(flag: str, words: Sequence[str]) -> list[str]:
    """Commas part names too; one that holds a comma is quoted as in CSV."""
    try:
        return [name for row in csv.reader(words) for name in row]
    except csv.Error:
        raise ValueError(f"--{flag}: a name with a line break must stand in double quotes") from None


def check(listed: Mapping[str, Sequence[str]], names: Sequence[Hashable]) -> None:
    """`listed` holds the names after each flag."""
    columns, excluded = set(map(str, names)), set(listed.get("exclude", ()))
    for flag, given in listed.items():
        for name in given:
            if name not in columns:
                raise ValueError(f"--{flag}: there is no column {with_suggestion(name, map(str, names))}")
            if name in excluded and flag != "exclude":
                raise ValueError(f"--{flag} names {name!r}, which --exclude leaves out")


def effect_pairs(effects: Sequence[tuple[str, str]], names: Sequence[Hashable]) -> list[Pair]:
    columns = {str(name): name for name in names}
    for cause, target in effects:
        if cause == target:
            raise ValueError(f"--effect needs two different columns, not {cause!r} twice")
    return [(columns[cause], columns[target]) for cause, target in effects]
