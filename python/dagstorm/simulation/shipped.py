"""The networks and the table that come with the package. data/CREDITS.md says whose they are."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dagstorm.graph import Graph

if TYPE_CHECKING:
    import pandas as pd

FOLDER = Path(__file__).with_name("data")

NETWORKS = {path.name.partition(".")[0]: path for path in sorted(FOLDER.glob("*.bif.gz"))}
EXAMPLES = ("sachs", "nhefs", *(name for name in NETWORKS if name != "sachs"))


class Sample(NamedTuple):
    table: "pd.DataFrame"
    graph: Graph
