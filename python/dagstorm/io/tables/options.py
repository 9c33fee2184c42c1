"""What the user says about a file."""

from dataclasses import dataclass

from dagstorm.errors import DataError

TOO_LONG = "Save it as Parquet, which is read in chunks"


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header: int | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.separator is not None and not (len(self.separator) == 1 and self.separator.isascii()):
            raise DataError(f"separator must be one ASCII character, not {self.separator!r}")
        if self.decimal not in (None, ".", ","):
            raise DataError(f"decimal must be '.' or ',', not {self.decimal!r}")
        if self.thousands is not None and (len(self.thousands) != 1 or self.thousands == self.decimal):
            raise DataError(f"thousands must be one character other than decimal, not {self.thousands!r}")
        if self.header is not None and not (isinstance(self.header, int) and self.header >= 0):
            raise DataError(f"header must be a line number, or 0 for none, not {self.header!r}")
