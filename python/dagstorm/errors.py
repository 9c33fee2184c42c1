"""The two errors that bad input can raise."""


class DataError(ValueError):
    """The table or file cannot be used. The message names the column or row."""


class KnowledgeError(ValueError):
    """The knowledge is unknown to the table or contradicts itself. The message names the column or edge."""
