"""What `discover` returns, and how it is saved and loaded."""

from dagstorm.diagnostics import Fit
from dagstorm.model import Effect
from dagstorm.result.interruption import Interrupted
from dagstorm.result.model import Result, load

__all__ = ["Effect", "Fit", "Interrupted", "Result", "load"]
