"""The handout as students get it: its Markdown, its figures, and one page that holds it all."""

from __future__ import annotations

import base64
import html
import posixpath
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from tensormark._model.assignment import RELEASE_NAMES, Problem
from tensormark_tools._course.layout import read_text
from tensormark_tools._course.markdown import render_readme
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._course.templates import Files, render

MAX_FIGURE_MB = 10
_KINDS = {
    ".gif": "gif",
    ".jpeg": "jpeg",
    ".jpg": "jpeg",
    ".png": "png",
    ".svg": "svg+xml",
    ".webp": "webp",
}


class Handout(NamedTuple):
    sources: Files  # README.md and the figures that it shows.
    page: Files
    warnings: list[str]  # A missing figure or a bad formula does not stop a release.


def make_handout(source: AssignmentSource) -> Handout:
    readme = source.layout.assignment / "README.md"
    text = read_text(readme)
    sources, warnings = {"README.md": text.encode()}, []

    def embed(link: str) -> str | None:
        name = posixpath.normpath(unquote(link.partition("?")[0]).replace("\\", "/"))
        if fault := _fault(link, name, source):
            warnings.append(f"{readme}: the figure {unquote(link)} is left out, since {fault}.")
            return None
        sources[name] = (readme.parent / name).read_bytes()
        content = base64.b64encode(sources[name]).decode()
        return f"data:image/{_KINDS[Path(name).suffix.lower()]};base64,{content}"

    page = render_readme(text, embed)
    warnings += (f"{readme}: this formula cannot be typeset: {tex}" for tex in page.bad_formulas)
    sections = [heading for heading in page.headings if heading.level == 2]
    body = _with_problems(page.html, source.assignment.problems)
    # A browser would break a line between the dashes of --pack and its name.
    body = re.sub(r"--[a-z][\w-]*(?=[^<>]*</code>)", r'<span class="option">\g<0></span>', body)
    files = render("handout", title=source.config.title, body=body, sections=sections)
    return Handout(sources, files, list(dict.fromkeys(warnings)))


def _with_problems(page: str, problems: list[Problem]) -> str:
    """Under each heading, name the problems whose ids link to it, as check.py will name them."""
    ids = {html.escape(problem.id) for problem in problems}
    linked: dict[str, list[str]] = {}
    for anchor, name in re.findall(r'<a href="#([^"]+)"[^<>]*><code>([^<>]+)</code></a>', page):
        if name in ids:
            linked.setdefault(unquote(anchor), []).append(f"<code>{name}</code>")

    def with_ids(heading: re.Match[str]) -> str:
        names = ", ".join(dict.fromkeys(linked.get(heading[1], ())))
        return f'{heading[0]}<p class="problems">Graded as {names}</p>' if names else heading[0]

    return re.sub(r'(?s)<h\d id="([^"]+)">.*?</h\d>', with_ids, page)


def _fault(link: str, name: str, source: AssignmentSource) -> str | None:
    """Say why a figure cannot ship. One among the solutions or the tests might leak them."""
    folder = source.layout.assignment.resolve()
    path = folder / name
    if link.startswith("//") or urlsplit(link.partition("/")[0]).scheme in ("http", "https"):
        return "the page loads nothing from the network; keep a copy beside the handout"
    if name.startswith(("/", "../")) or "\0" in name or not path.resolve().is_relative_to(folder):
        return f"it lies outside {folder}"
    for top in name.partition("/")[0], *path.resolve().relative_to(folder).parts[:1]:
        if top.lower() in RELEASE_NAMES and name not in source.assignment.data:
            return f"{top} is kept for other files; move it to figures/"
    if path.suffix.lower() not in _KINDS:
        return f"its name ends in none of {', '.join(_KINDS)}"
    if not path.is_file():
        return "there is no such file"
    if path.stat().st_size > MAX_FIGURE_MB * 2**20:
        return f"it is over {MAX_FIGURE_MB} MB"
    return None
