"""Directs edges by the shape of the noise."""

from dagstorm.orientation.step import orient_pattern

__all__ = ["orient_pattern"]
