"""Tests the independences that a DAG implies.

With causes listed before effects, a DAG says exactly this: given its parents, each variable is independent of
every other one that comes before it. That is one test for each pair without an edge.
"""

from dagstorm.diagnostics.check import check_covariance, check_rows
from dagstorm.diagnostics.fit import Fit, Violation

__all__ = ["Fit", "Violation", "check_covariance", "check_rows"]
