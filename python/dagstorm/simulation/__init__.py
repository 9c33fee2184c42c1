"""Tables whose true graph is known: simulated ones, and a real one."""

from dagstorm.simulation.examples import example, network
from dagstorm.simulation.shipped import EXAMPLES, NETWORKS
from dagstorm.simulation.tables import MODELS, simulate

__all__ = ["EXAMPLES", "MODELS", "NETWORKS", "example", "network", "simulate"]
