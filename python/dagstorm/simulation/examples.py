"""Ready tables with their true graphs."""

from dagstorm.errors import DataError
from dagstorm.graph import Graph
from dagstorm.names import with_suggestion
from dagstorm.simulation.shipped import EXAMPLES, FOLDER, NETWORKS, Sample
from dagstorm.simulation.tables import simulate


def example(name: str = "sachs") -> Sample:
    """A table and its true graph.

    "sachs" is real: 11 proteins measured in 853 cells (Sachs et al. 2005). The name of any other standard
    network gives 2,000 rows drawn from it, always the same.
    """
    import pandas as pd

    if name not in EXAMPLES:
        raise DataError(
            f"there is no example {with_suggestion(name, EXAMPLES)}; choose from {', '.join(EXAMPLES)}"
        )
    if name != "sachs":
        return simulate(name, 2000)
    table = pd.read_csv(FOLDER / "sachs.csv.gz")
    return Sample(table, Graph.read(NETWORKS[name]).over(table.columns))
