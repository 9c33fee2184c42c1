"""Causal discovery: a table goes in, and out comes the graph of what causes what."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__: str

# Names load on first use, so that importing the package costs nothing. Type checkers read the imports.
if TYPE_CHECKING:
    from dagstorm.api.bootstrap import bootstrap
    from dagstorm.api.discover import discover, score
    from dagstorm.api.effect import effect
    from dagstorm.api.orientation import direction, orient
    from dagstorm.api.screening import sppc
    from dagstorm.data import Covariance
    from dagstorm.errors import DataError, KnowledgeError
    from dagstorm.graph import Comparison, Graph, compare
    from dagstorm.io.tables import read_table
    from dagstorm.knowledge import Knowledge, Tier
    from dagstorm.model import Effect, Model
    from dagstorm.result import Fit, Interrupted, Result, load
    from dagstorm.scores.discrete import BDeu
    from dagstorm.search.k2 import K2, K2BSO, K2GA, K2Random
    from dagstorm.search.mcfhh import MCFHH
    from dagstorm.search.screening import SearchSpaces
    from dagstorm.simulation import example, network, simulate
else:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            value = import_module("dagstorm.native").core.VERSION
        elif name in _HOMES:
            value = getattr(import_module(f"dagstorm.{_HOMES[name]}"), name)
        else:
            raise AttributeError(f"module 'dagstorm' has no attribute {name!r}")
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


_HOMES = {
    "discover": "api.discover",
    "score": "api.discover",
    "DataError": "errors",
    "Interrupted": "result",
    "KnowledgeError": "errors",
    "Comparison": "graph",
    "Graph": "graph",
    "compare": "graph",
    "Knowledge": "knowledge",
    "Tier": "knowledge",
    "K2": "search.k2",
    "K2BSO": "search.k2",
    "K2GA": "search.k2",
    "K2Random": "search.k2",
    "MCFHH": "search.mcfhh",
    "SearchSpaces": "search.screening",
    "sppc": "api.screening",
    "direction": "api.orientation",
    "orient": "api.orientation",
    "bootstrap": "api.bootstrap",
    "effect": "api.effect",
    "Effect": "model",
    "Model": "model",
    "network": "simulation",
    "Fit": "result",
    "Result": "result",
    "load": "result",
    "BDeu": "scores.discrete",
    "example": "simulation",
    "simulate": "simulation",
    "Covariance": "data",
    "read_table": "io.tables",
}

__all__ = [
    "K2",
    "K2BSO",
    "K2GA",
    "MCFHH",
    "BDeu",
    "Comparison",
    "Covariance",
    "DataError",
    "Effect",
    "Fit",
    "Graph",
    "Interrupted",
    "K2Random",
    "Knowledge",
    "KnowledgeError",
    "Model",
    "Result",
    "SearchSpaces",
    "Tier",
    "bootstrap",
    "compare",
    "direction",
    "discover",
    "effect",
    "example",
    "load",
    "network",
    "orient",
    "read_table",
    "score",
    "simulate",
    "sppc",
]
