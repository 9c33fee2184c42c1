"""The templates. Every value that they print is escaped and made printable."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dagstorm.report import text
from dagstorm.text import counted


def _finalize(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.1f}"  # Pixels: any other float goes through a filter first.
    return value if isinstance(value, Markup | int) else text.printable(value)


_environment = Environment(
    loader=PackageLoader("dagstorm.report"),
    autoescape=True,
    finalize=_finalize,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters.update(number=text.number, share=text.share, duration=text.duration, counted=counted)
_environment.globals.update(font="Roboto, Arial, Helvetica, sans-serif", font_size=text.FONT_SIZE)


def render(template: str, **values: object) -> Markup:
    return Markup(_environment.get_template(template).render(values))
