"""From a frame or a covariance matrix to typed, checked variables."""

from dagstorm.data.covariance import Covariance
from dagstorm.data.rows import Rows
from dagstorm.data.schema import Kind, Schema, Variable
from dagstorm.data.table import Note, Summary, Table, require_rows

__all__ = ["Covariance", "Kind", "Note", "Rows", "Schema", "Summary", "Table", "Variable", "require_rows"]
