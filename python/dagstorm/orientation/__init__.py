"""The probability of each direction of each edge: evidence, cues, a fitted model, and then one graph."""

from dagstorm.orientation.evidence import Evidence, gather
from dagstorm.orientation.step import Oriented, decide

__all__ = ["Evidence", "Oriented", "decide", "gather"]
