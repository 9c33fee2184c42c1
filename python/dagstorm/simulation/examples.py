"""Ready tables with their true graphs."""

from dagstorm.errors import DataError
from dagstorm.graph import Graph
from dagstorm.model import Model
from dagstorm.names import with_suggestion
from dagstorm.simulation.shipped import EXAMPLES, FOLDER, NETWORKS, Sample
from dagstorm.simulation.tables import simulate


def network(name: str) -> Model:
    """A standard network, such as "alarm", with its probability tables."""
    if name not in NETWORKS:
        raise DataError(
            f"there is no network {with_suggestion(name, NETWORKS)}; choose from {', '.join(NETWORKS)}"
        )
    return Model.read(NETWORKS[name])


def example(name: str = "sachs") -> Sample:
    """A table and its true graph.

    "sachs" is real: 11 proteins measured in 853 cells (Sachs et al. 2005). So is "nhefs", 1,566 smokers
    of whom some quit; nobody knows its graph, which comes without edges. The name of any other standard
    network gives 2,000 rows drawn from it, always the same.
    """
    import pandas as pd

    if name == "nhefs":
        table = pd.read_csv(FOLDER / "nhefs.csv.gz")
        return Sample(table, Graph(table.columns))
    if name not in EXAMPLES:
        raise DataError(
            f"there is no example {with_suggestion(name, EXAMPLES)}; choose from {', '.join(EXAMPLES)}"
        )
    if name != "sachs":
        return simulate(name, 2000)
    table = pd.read_csv(FOLDER / "sachs.csv.gz")
    return Sample(table, Graph.read(NETWORKS[name]).over(table.columns))
