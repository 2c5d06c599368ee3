"""Render a page from templates/report/. Jinja escapes every value."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

from tensormark._support.text import points, printable, shorten
from tensormark_tools._course.layout import TOOLS_FOLDER

if TYPE_CHECKING:
    import jinja2

_TEMPLATES = TOOLS_FOLDER / "templates"


def render_page(page: str, **values: object) -> bytes:
    return render_html(page, **values).encode()


def render_html(template: str, **values: object) -> str:
    return printable(_environment().get_template(f"{template}.html.jinja").render(values))


def compile_templates(*templates: str) -> None:
    for template in templates:
        _environment().get_template(f"{template}.html.jinja")


@cache
def report_script() -> str:
    """The report carries its script, and finds names as the marking page does."""
    files = ("marking/names.js", "report/report.js")
    return "".join((_TEMPLATES / file).read_text("utf-8") for file in files)


def _code_spans(text: str) -> str:
    """Our messages put names of options and columns in backticks."""
    from markupsafe import Markup, escape

    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _environment() -> jinja2.Environment:
    import jinja2  # Late, so that the graders start first.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_TEMPLATES / "report", _TEMPLATES / "marking", _TEMPLATES]),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["points"] = lambda cents: "" if cents is None else points(cents)
    environment.filters["url_part"] = lambda name: quote(name, safe="")
    environment.filters["shorten"] = shorten
    environment.filters["code_spans"] = _code_spans
    environment.globals["script"] = report_script
    return environment
