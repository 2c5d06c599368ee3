"""TeX as MathML, which browsers draw without a script."""

from __future__ import annotations

import html
import re
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

MAX_FORMULA = 4_000  # In characters, before and after its macros are expanded.
MAX_EXPANSION = 100_000  # How many tokens the macros of one page may make.

TAGS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot"),
    *("mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext"),
    *("mtr", "munder", "munderover"),
}
ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("lspace", "mathcolor", "mathvariant", "maxsize", "minsize", "movablelimits", "notation"),
    *("rspace", "stretchy", "width"),
}
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|#\d|.", re.DOTALL)
_DEFINERS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\DeclareMathOperator")
# latex2mathml lacks these environments, and would run their lines together.
_ALIGNED = re.compile(
    r"\\(begin|end)\s*\{(?:aligned|eqnarray|flalign|alignat|alignedat)\*?\}(?:\{\d\})?"
)
_CENTRED = re.compile(r"\\(begin|end)\s*\{(?:gather|gathered|multline)\*?\}")
_NUMBERING = re.compile(r"\\(?:begin|end)\s*\{(?:equation|displaymath)\*?\}|\\label\{[^{}]*\}")
_SLASH_AND_BARS = ("&#x0002F;", "&#x0007C;", "&#x02016;")


class _Macro(NamedTuple):
    arguments: int
    body: list[str]


class Typesetter:
    """Typesets the formulas of one page in order, since a macro lasts to the end of its page."""

    def __init__(self, has_comments: bool) -> None:
        """Without `has_comments` a % is a percent sign, which is how students mostly mean it."""
        self.bad: list[str] = []  # The formulas that could not be typeset in full.
        self._percent = re.compile(r"(?<=\d)%" if has_comments else r"(?<!\\)%")
        self._macros: dict[str, _Macro] = {}
        self._tokens_left = MAX_EXPANSION

    def typeset(self, tex: str, display: bool) -> str:
        """Return MathML that still needs sanitising, or else the formula as it was typed."""
        tex = tex.strip()
        with suppress(Exception):  # Bad TeX raises errors of many unrelated kinds.
            if not (plain := self._expanded(self._percent.sub(r"\\%", tex)).strip()):
                return ""  # It only defines macros.
            tree = _tree(plain, display)
            if any(re.match(r"\\[A-Za-z]", name.text or "") for name in tree.iter("mi")):
                self.bad.append(tex)  # latex2mathml shows an unknown command as it was typed.
            _space_as_tex_does(tree)
            # The library's own `convert` unescapes everything, and so lets tags out of \text{}.
            return re.sub(r"&amp;(#x[0-9A-Fa-f]+;)", r"&\1", tostring(tree, encoding="unicode"))
        self.bad.append(tex)
        code = f"<code>{html.escape(tex)}</code>"
        return code.replace("\n", "<br>")

    def _expanded(self, tex: str) -> str:
        """latex2mathml would expand macros too, but with no limit on what they make."""
        if len(tex) > MAX_FORMULA:
            raise ValueError("The formula is too long.")
        waiting, done = _TOKEN.findall(tex)[::-1], list[str]()
        while waiting:
            token = waiting.pop()
            if token in _DEFINERS:
                self._define(token, waiting)
            elif macro := self._macros.get(token):
                given = {f"#{n + 1}": _argument(waiting) for n in range(macro.arguments)}
                parts = [given.get(part, [part]) for part in macro.body]
                size = sum(map(len, parts))
                self._tokens_left -= min(size + len(parts), MAX_FORMULA) + 1
                if self._tokens_left < 0 or len(done) + len(waiting) + size > MAX_FORMULA:
                    raise ValueError("The macros make too much.")
                waiting += [one for part in parts for one in part][::-1]
            else:
                # A space keeps a command apart from a letter that a macro puts after it.
                is_joined = done and token.isalpha() and re.fullmatch(r"\\[A-Za-z]+", done[-1])
                done.append(f" {token}" if is_joined else token)
        plain = "".join(done)
        if r"\newenvironment" in plain:
            raise ValueError("An environment could make any amount.")
        return plain

    def _define(self, definer: str, waiting: list[str]) -> None:
        star = waiting.pop() if waiting[-1] == "*" else ""
        (name,) = "".join(_argument(waiting)).split()
        between = ""  # Such as "[2]" or "#1#2".
        while waiting[-1] != "{":
            between += waiting.pop()
        if not re.fullmatch(r"\s*(?:\[\d\]|(?:#\d)*)\s*", between):
            raise ValueError("Optional and delimited arguments are not supported.")
        body = _argument(waiting)
        if definer == r"\DeclareMathOperator":
            body = [r"\operatorname", *star, "{", *(one for one in body if one != r"\,"), "}"]
        self._macros[name] = _Macro(int(max(re.findall(r"\d", between), default=0)), body)


def _argument(waiting: list[str]) -> list[str]:
    """Take one token, or a group without its braces, from the end of the reversed tokens."""
    while waiting[-1].isspace():
        waiting.pop()
    if (first := waiting.pop()) != "{":
        return [first]
    group, depth = [], 1
    while depth:
        group.append(waiting.pop())
        depth += {"{": 1, "}": -1}.get(group[-1], 0)
    return group[:-1]


def _tree(tex: str, display: bool) -> Element:
    """Browsers break the lines of a formula only as the rows of a table."""
    tex = _CENTRED.sub(r"\\\1{matrix}", _ALIGNED.sub(r"\\\1{align*}", _NUMBERING.sub("", tex)))
    rows = "align*" if "&" in tex else "matrix"
    for attempt in tex, rf"\begin{{{rows}}}{tex}\end{{{rows}}}":
        tree = convert_to_element(attempt, display="block" if display else "inline")
        if not any(part.get("linebreak") == "newline" for part in tree.iter("mspace")):
            if attempt != tex and display:
                tree[0][0].set("displaystyle", "true")
            return tree
    raise ValueError("Its lines would run together.")


def _space_as_tex_does(tree: Element) -> None:
    """Browsers would run "y log p" together, set slashes and bars apart, and stretch bars."""
    for part in tree.iter():
        if part.tag == "mi" and re.fullmatch("[a-z]{2,}", part.text or ""):
            part.tag = "mo"
            part.attrib |= {"lspace": "0.17em", "rspace": "0.17em"}
        elif part.tag == "mo" and part.text in _SLASH_AND_BARS:
            part.attrib = {"lspace": "0", "rspace": "0", "stretchy": "false"} | part.attrib
    # Formulas that \quad sets side by side get a row each, so that a narrow page can stack them.
    pieces = [Element("mrow")]
    for part in tree[0]:
        pieces[-1].append(part)
        if part.tag == "mspace" and part.get("width") in ("1em", "2em"):
            pieces.append(Element("mrow"))
    tree[:] = pieces
