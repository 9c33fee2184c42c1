"""The columns that the user leaves out, and the dates that the user keeps."""

from collections.abc import Hashable, Sequence
from typing import Any

from dagstorm.data.frames import column_names, places_of


def select_columns(frame: Any, exclude: Sequence[Hashable], keep: Sequence[Hashable]) -> Any:
    """Without the excluded columns, and with each kept column of dates as days since its first."""
    if not exclude and not keep:
        return frame
    import pandas as pd

    names = column_names(frame)
    gone = set(places_of(exclude, names, "exclude"))
    table = (
        frame if isinstance(frame, pd.DataFrame) else pd.DataFrame(frame, columns=pd.Index(names), copy=False)
    )
    dated = [place for place in places_of(keep, names, "keep") if table.dtypes.iloc[place].kind == "M"]
    if dated:
        table = table.copy(deep=False)
    for place in dated:
        dates = table.iloc[:, place]
        table.isetitem(place, ((dates - dates.min()) / pd.Timedelta(days=1)).to_numpy(float))
    return table.iloc[:, [place for place in range(len(names)) if place not in gone]] if gone else table
