"""Markdown with maths and figures, as HTML that runs no script and needs no network.

As in Jupyter, maths is taken out before the Markdown is read, and put back into the HTML. So is
other text that Markdown would swallow, such as the stars of 2*3*4 and the token <unk>.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin

from tensormark_tools._course import maths

# An answer past these limits is shown as it was typed, so that none can hold up a page.
MAX_CHARACTERS = 120_000
MAX_OPEN_TAGS = 500
_MAX_NESTING = 20  # markdown-it drops what is nested deeper.

_TAGS = {
    *("a", "b", "blockquote", "br", "caption", "center", "code", "dd", "del", "details", "div"),
    *("dl", "dt", "em", "figcaption", "figure", "font", "h1", "h2", "h3", "h4", "h5", "h6", "hr"),
    *("i", "img", "kbd", "li", "mark", "ol", "p", "pre", "s", "small", "span", "strong", "sub"),
    *("summary", "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "tt", "u", "ul"),
}
_ATTRIBUTES = {
    "a": {"href"},
    "font": {"color"},
    "img": {"src", "alt", "width"},
    "li": {"value"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
} | dict.fromkeys(maths.TAGS, maths.ATTRIBUTES)

# Every attribute needs a value, so that "a<b and c>d" is no tag. Nor is <s>, which is a token.
_TAG = (
    rf"</?(?i:{'|'.join(sorted(_TAGS - {'s'}))})"
    r"""(?:\s+(?:[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|open\b|controls\b))*\s*/?>"""
)
_IN_PARAGRAPH = r"(?!\n[ \t]*\n)"
_ENVIRONMENTS = (
    "equation|displaymath|multline|gather|gathered|align|aligned|alignat|flalign|eqnarray|split"
    "|array|cases|[pbBvV]?matrix"
)
# No part may pass over its own opening, so that unclosed ones take linear time.
_PIECE = re.compile(
    rf"""
    # Fenced code, inline code, links and tags, in which there is no maths.
    ^[ \t>]*(?:(?:[-*+]|\d+[.)])[ ]+)?(?P<fence>`{{3,}}(?![^\n]*`)|~{{3,}}(?!~))
        (?P<language>[^\n]*)(?P<fenced>.*?)(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
    | (?<!`)(?P<ticks>`+)(?!`)(?:{_IN_PARAGRAPH}(?!\n[ \t]*```).)+?(?<!`)(?P=ticks)(?!`)
    | \]\((?:[^\s()\[]*\)|<[^<>\n]*>) | <(?:https?|mailto):[^\s<>]*> | {_TAG}
    | (?P<comment><!--(?:(?!<!--).)*?-->)
    | \$\$(?P<block>(?=[ \t]*\n|\s*\\begin).+?|(?:{_IN_PARAGRAPH}.)+?)\$\$
    # Editors write \[1\] for plain brackets, so a formula there needs some sign of being one.
    | \\{{1,2}}\[(?=\s|[^\[\]]*[\\^_=+/](?!\\?\]))
        (?P<bracketed>(?:(?!(?<!\\)\\[\[\]]).)+?)\\{{1,2}}\]
    | \\{{1,2}}\((?P<parenthesised>(?:{_IN_PARAGRAPH}(?!\\[()]).)+?)\\{{1,2}}\)
    | (?P<environment>\\begin\{{(?P<name>(?:{_ENVIRONMENTS})\*?)\}}
        (?:(?!\\begin\{{(?P=name)\}}).)*?\\end\{{(?P=name)\}})
    | \$`(?P<quoted>[^`\n]+)`\$
    # "$5 and $10" are prices, and so is the first of "$5 and $x$".
    | \$(?!\d[^$]*(?:\$\d|\s\$[\w\\]))(?P<inline>(?:{_IN_PARAGRAPH}(?:[^$`\\]|\\.))+)\$
    | \\[\\$`*<]
    # Text that would be read as a tag, a stand-in, emphasis or the border of a cell.
    | (?P<literal><(?=[A-Za-z/!?]) | [\U000f0000-\U0010ffff]
        | (?<=[A-Za-z0-9)\]])\*{{1,2}}(?=[A-Za-z0-9(]|[-.]\d)
        | (?<=\w)\|(?=[^\s()|]{{1,30}}\)))
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_FIRST_STAND_IN = 0xF0000  # Characters for private use stand in for what is taken out.
_STAND_IN = "[\U000f0000-\U0010ffff]"
_SOURCE = re.compile(r"""\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)

Figures = Callable[[str], "str | None"]  # From a figure's name to the address to load it from.


class Heading(NamedTuple):
    level: int
    id: str
    text: str


class RenderedReadme(NamedTuple):
    html: str
    headings: list[Heading]
    bad_formulas: list[str]


def render_markdown(text: str, figures: Mapping[str, str] | None = None) -> str:
    """Return safe HTML for anybody's text. What cannot be rendered is shown as it was typed.

    `figures` maps a figure's address in the text to the one to load it from, such as a `data:`
    address. Any other figure is named and not loaded.
    """
    text = text.encode(errors="replace").decode()  # JSON can carry half of a surrogate pair.
    given = figures or {}
    if len(text) <= MAX_CHARACTERS:
        page = _Page(text, lambda name: given.get(name) or given.get(unquote(name)), readme=False)
        if not page.is_too_deep:
            return page.html()
    images = (f'<img src="{html.escape(given[name])}">' for name in given if name in text)
    return f"<pre>{html.escape(text)}</pre>{''.join(images)}"


def render_readme(text: str, figures: Figures) -> RenderedReadme:
    """As `render_markdown`, for an instructor's page, which has anchors and captions."""
    page = _Page(text, figures, readme=True)
    tokens, headings = page.tokens, []
    for opening, inline, closing in zip(tokens, tokens[1:], tokens[2:], strict=False):
        parts = inline.children or []
        if opening.type == "heading_open":
            words = page.as_typed("".join(part.content for part in parts))
            headings.append(Heading(int(opening.tag[1]), str(opening.attrs["id"]), words))
        elif opening.type == "paragraph_open" and [part.type for part in parts] == ["image"]:
            parts[0].meta["caption"] = parts[0].content
            opening.tag = closing.tag = "figure"
    return RenderedReadme(page.html(), headings, page.typesetter.bad)


class _Taken(NamedTuple):
    typed: str
    tex: str | None = None
    display: bool = False


class _Page:
    def __init__(self, text: str, figures: Figures, readme: bool) -> None:
        self.typesetter = maths.Typesetter(has_comments=readme)
        self._figures, self._readme = figures, readme
        self._taken: dict[str, _Taken] = {}
        self._addresses: set[str] = set()  # The only ones that an <img> may load.
        self._text = _PIECE.sub(self._take_out, text)
        self.tokens = _parser(readme).parse(self._text, {"page": self})

    @property
    def is_too_deep(self) -> bool:
        """The sanitiser's time grows with the square of the depth of unclosed tags."""
        unclosed: dict[str, int] = {}
        for closes, name in re.findall(r"<(/?)(?!br|hr|img)(\w+)", self._text.lower()):
            if name in _TAGS:
                unclosed[name] = max(unclosed.get(name, 0) + (-1 if closes else 1), 0)
                if unclosed[name] > MAX_OPEN_TAGS:
                    return True
        return any(token.level >= _MAX_NESTING - 1 for token in self.tokens)

    def _take_out(self, piece: re.Match[str]) -> str:
        typed, kind = piece[0], piece.lastgroup
        if kind == "comment" and self._readme:
            return typed
        if kind in ("literal", "comment"):
            taken = _Taken(typed)
        elif kind in ("block", "bracketed", "environment", "parenthesised", "quoted", "inline"):
            is_in_quote = typed.rpartition("\n")[2].startswith(">")
            tex = re.sub(r"\n[> ]+", "\n", piece[kind]) if is_in_quote else piece[kind]
            taken = _Taken(typed, tex, kind in ("block", "bracketed", "environment"))
        elif (piece["language"] or "").strip() == "math" and typed.startswith("`"):
            taken = _Taken(typed, piece["fenced"], display=True)
        else:
            return typed  # Code, links and tags are matched only so that no maths is found in them.
        stand_in = chr(_FIRST_STAND_IN + len(self._taken))
        self._taken[stand_in] = taken
        return stand_in

    def as_typed(self, text: str) -> str:
        return re.sub(_STAND_IN, lambda one: self._taken.get(one[0], _Taken(one[0])).typed, text)

    def html(self) -> str:
        parser = _parser(self._readme)
        page = parser.renderer.render(self.tokens, parser.options, {"page": self})
        parts, is_code = [], False
        for part in re.split(f"(<[^<>]*>|{_STAND_IN})", page):
            if part.startswith("<"):
                is_code = part.startswith("<code") or (is_code and part != "</code>")
                parts.append(re.sub(_STAND_IN, lambda one: self._escaped(one[0]), part))
            elif taken := self._taken.get(part):
                if taken.tex is None or is_code:
                    parts.append(self._escaped(part))
                else:
                    parts.append(self.typesetter.typeset(taken.tex, taken.display))
            else:
                parts.append(part)
        return nh3.clean(
            # A displayed formula ends its line by itself.
            re.sub(r'(<math[^<>]*"block"(?:(?!</math>).)*</math>)<br />', r"\1", "".join(parts)),
            tags=_TAGS | maths.TAGS,
            # An id in an answer could take the place of one of the marking page's own.
            attributes=_ATTRIBUTES | {"*": {"align", "id"} if self._readme else {"align"}},
            attribute_filter=self._allowed,
            url_schemes={"http", "https", "mailto", "data"},
        )

    def _escaped(self, stand_in: str) -> str:
        return html.escape(self.as_typed(stand_in))

    def _allowed(self, _tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return value if value in self._addresses else None
        return None if attribute == "href" and re.match(r"(?i)\W*data:", value) else value

    def address(self, name: str) -> str:
        """Return the escaped address of a figure, or "" if it is not to be had."""
        address = name if name.startswith("data:image/") else self._figures(name) or ""
        self._addresses.add(address)
        return html.escape(address)


def _image(page: _Page, name: str, description: str) -> str:
    if address := page.address(name):
        return f'<img src="{address}" alt="{html.escape(description)}">'
    return f"<em>[missing figure: {html.escape(f'{unquote(name)} {description}'.strip())}]</em>"


def _figure(own: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    shown = _image(env["page"], str(token.attrs["src"]), token.content)
    if token.meta.get("caption"):
        shown += f"<figcaption>{own.renderInline(token.children, options, env)}</figcaption>"
    return shown


def _html(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    """Find the figures in HTML. Intake writes each as a Markdown image, even there."""

    def replace(image: re.Match[str]) -> str:
        if image["name"]:
            return _image(env["page"], image["name"], image["description"])
        if not (source := _SOURCE.search(image[0])):
            return image[0]
        name = html.unescape("".join(source.groups("")))
        if address := env["page"].address(name):
            return image[0].replace(source[0], f' src="{address}"')
        return _image(env["page"], name, "")

    images = r"(?i)<img\b[^<>]*>|!\[(?P<description>[^\[\]]*)\]\((?P<name>[^\s()\[]+)\)"
    return re.sub(images, replace, tokens[index].content)


def _keep_what_was_typed(state: StateCore) -> None:
    """Markdown drops the cells of a row past its table's width, and renumbers lists."""
    lines = state.src.split("\n")
    cells: list[Token] = []
    row = ""
    for token in state.tokens:
        if token.type == "tr_open" and token.map:
            cells, row = [], lines[token.map[0]].lstrip(" \t>").rstrip().removeprefix("|")
        elif token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close":
            typed = re.split(r"(?<!\\)\|", row.removesuffix("|"))
            cells[-1].content = "|".join(typed[len(cells) - 1 :]).strip().replace("\\|", "|")
        elif token.type == "list_item_open" and token.info not in ("", "1"):
            token.attrSet("value", token.info)


@cache
def _parser(readme: bool) -> MarkdownIt:
    # Students put the steps of an argument on lines of their own, and instructors wrap theirs.
    options = {"html": True, "breaks": not readme, "maxNesting": _MAX_NESTING}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.core.ruler.after("block", "keep_what_was_typed", _keep_what_was_typed)
    parser.add_render_rule("image", _figure)
    parser.add_render_rule("html_inline", _html)
    parser.add_render_rule("html_block", _html)
    # A line of an answer such as "[1]: Goodfellow" would vanish as the definition of a link.
    return parser.use(anchors_plugin, max_level=6) if readme else parser.disable("reference")
