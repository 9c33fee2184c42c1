"""The search methods, by name or as configured objects."""

from dagstorm.search import k2, mcfhh
from dagstorm.search.model import Method, Problem
from dagstorm.search.storm import Storm

__all__ = ["METHODS", "Method", "Problem", "find_method"]

METHODS: dict[str, Method] = {
    "storm": Storm(),
    **mcfhh.METHODS,
    **k2.METHODS,
}


def find_method(method: str | Method) -> Method:
    if isinstance(method, Method):
        return method
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)} or a configured object, not {method!r}")
    return METHODS[method]
