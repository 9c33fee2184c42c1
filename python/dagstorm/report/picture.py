"""A finished picture."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path

from dagstorm.files import write_atomically

PICTURE_SUFFIXES = (".svg", ".png")
_AMPLE_PIXELS, _MOST_PIXELS = 6e6, 30e6
_LONGEST_SIDE = 16_000
_FONTS = Path(__file__).with_name("fonts")


@dataclass(frozen=True)
class Picture:
    """Shows itself in a notebook, and saves as SVG or PNG."""

    svg: str = field(repr=False)
    width: int
    height: int

    def png(self, scale: float | None = None) -> bytes:
        """The picture at `scale` times its size, up to 30 megapixels. The default is 2, or less if large."""
        import resvg_py

        if scale is None:
            scale = min(max(math.sqrt(_AMPLE_PIXELS / (self.width * self.height)), 1.0), 2.0)
        if not scale > 0:
            raise ValueError(f"scale must be positive, not {scale!r}")
        largest = min(
            math.sqrt(_MOST_PIXELS / (self.width * self.height)), _LONGEST_SIDE / max(self.width, self.height)
        )
        # A machine may have no fonts at all. Those that it has fill in the scripts that Roboto lacks.
        fonts = [str(font) for font in sorted(_FONTS.glob("*.ttf"))]
        return resvg_py.svg_to_bytes(self.svg, zoom=min(scale, largest), font_files=fonts)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes SVG or PNG, as the name ends."""
        suffix = Path(path).suffix.lower()
        if suffix not in PICTURE_SUFFIXES:
            raise ValueError(
                f"cannot write a picture to {os.fspath(path)!r}: the name must end in .svg or .png"
            )
        write_atomically(path, self.svg if suffix == ".svg" else self.png())

    def _repr_svg_(self) -> str:
        return self.svg
