"""What Ctrl-C raises."""

from dagstorm.result.model import Result


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `result` holds the best graph so far, or None if the search had not begun."""

    def __init__(self, result: Result | None = None) -> None:
        super().__init__("the best graph so far is this exception's `result`" if result else "no graph yet")
        self.result = result
