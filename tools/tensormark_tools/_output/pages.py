"""Render a page from templates/report/. Jinja escapes every value."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

from tensormark._support.text import points, printable, shorten
from tensormark_tools._course.layout import TOOLS_FOLDER

if TYPE_CHECKING:
    import jinja2


def render_page(page: str, **values: object) -> bytes:
    return printable(_environment().get_template(f"{page}.html.jinja").render(values)).encode()


@cache
def _environment() -> jinja2.Environment:
    import jinja2  # Late, so that the graders start first.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TOOLS_FOLDER / "templates" / "report"),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["points"] = lambda cents: "" if cents is None else points(cents)
    environment.filters["url_part"] = lambda name: quote(name, safe="")
    environment.filters["shorten"] = shorten
    return environment
