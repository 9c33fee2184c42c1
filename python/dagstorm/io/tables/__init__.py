"""Tables in files and in streams."""

from dagstorm.io.tables.files import file_notes, read_source, read_table

__all__ = ["file_notes", "read_source", "read_table"]
