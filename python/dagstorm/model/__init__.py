"""A fitted model of every column given its parents, and the effect of one column on another."""

from dagstorm.model.answer import Effect
from dagstorm.model.network import Model

__all__ = ["Effect", "Model"]
