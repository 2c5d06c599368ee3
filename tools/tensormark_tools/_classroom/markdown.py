"""Markdown with maths and figures, as HTML that runs no script and needs no network."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Anything longer is shown as it was typed, so that no answer can hold up a page.
MAX_CHARACTERS = 50_000
MAX_FORMULA = 4_000

_MATHS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot"),
    *("mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext"),
    *("mtr", "munder", "munderover"),
}
_MATHS_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "stretchy"),
    "width",
}
_PROSE = {
    *("a", "blockquote", "br", "code", "div", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr"),
    *("img", "li", "ol", "p", "pre", "s", "span", "strong", "table", "tbody", "td", "th"),
    *("thead", "tr", "ul"),
}
_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}}


def render_markdown(text: str, figures: Mapping[str, str] | None = None) -> str:
    """Safe HTML for anybody's text. What cannot be rendered is shown as it was typed.

    `figures` maps a figure's address in the text to the one to load it from, such as a `data:`
    address. Any other figure is named and not loaded.
    """
    if len(text) > MAX_CHARACTERS:
        return f"<pre>{html.escape(text)}</pre>"
    text = text.encode(errors="replace").decode()  # JSON can carry half of a surrogate pair.
    return nh3.clean(
        _PARSER.render(text, {"figures": figures or {}}),
        tags=_PROSE | _MATHS,
        attributes=_ATTRIBUTES | dict.fromkeys(_MATHS, _MATHS_ATTRIBUTES),
        url_schemes={"http", "https", "mailto", "data"},
    )


def _formula(tex: str, display: bool) -> str:
    if len(tex) <= MAX_FORMULA:
        try:
            known = tex.replace("{aligned}", "{align*}")  # latex2mathml lacks the former.
            tree = convert_to_element(known, display="block" if display else "inline")
            # The library's own `convert` unescapes everything, and so lets tags out of \text{}.
            return re.sub(r"&amp;(#x[0-9A-Fa-f]+;)", r"&\1", tostring(tree, encoding="unicode"))
        except Exception:  # Bad TeX raises errors of many unrelated kinds.
            pass
    return f"<code>{html.escape(tex)}</code>"


def _figure(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    token = tokens[index]
    name = str(token.attrs["src"])
    embedded = name if name.startswith("data:image/") else None
    if address := env["figures"].get(name) or env["figures"].get(unquote(name)) or embedded:
        return f'<img src="{html.escape(address)}" alt="{html.escape(token.content)}">'
    return f"<em>[missing figure: {html.escape(unquote(name))}]</em>"


# HTML is off, so that a token such as <unk> stays in the text.
_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # So that "$5 and $10" are prices.
        double_inline=True,
        renderer=lambda tex, options: _formula(tex, options["display_mode"]),
    )
    .use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
)
_PARSER.add_render_rule("image", _figure)
