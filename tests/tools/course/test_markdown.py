"""Anybody's Markdown becomes HTML that shows their text and runs nothing."""

import html
import re
from html.parser import HTMLParser

import pytest

from tensormark_tools._course.markdown import MAX_CHARACTERS, render_markdown


class Parsed(HTMLParser):
    def __init__(self, source, figures=None):
        super().__init__()
        self.tags, self.text = {}, ""
        self.feed(render_markdown(source, figures))

    def handle_starttag(self, tag, attributes):
        self.tags.setdefault(tag, {}).update(attributes)

    def handle_data(self, data):
        self.text += data.replace("\xa0", " ")


def test_maths_tables_and_figures_are_rendered():
    source = "$\\frac{\\alpha}{2} < 1$ ![plot](<a b.png>)\n\n|a|\n|-|\n|1|"
    page = Parsed(source, {"a b.png": "data:image/png;base64,AA"})
    assert page.tags.keys() >= {"math", "mfrac", "table"}
    assert page.tags["img"] == {"src": "data:image/png;base64,AA", "alt": "plot"}
    assert "\N{GREEK SMALL LETTER ALPHA}2<1" in page.text
    assert "mtable" in Parsed(r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$").tags


def test_a_functions_name_is_set_apart():
    assert '<mo lspace="0.17em" rspace="0.17em">log</mo>' in render_markdown(r"$y \log p$")


def test_both_bars_of_a_norm_are_drawn_alike():
    assert render_markdown(r"$\sum \lvert w \rvert$").count('stretchy="false">|</mo>') == 2
    assert render_markdown(r"$\left| w \right|$").count('stretchy="true"') == 2


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("a <unk> b", "a <unk> b"),
        ("<script>a()</script>", "<script>a()</script>"),
        (r"$\text{<img src=x onerror=a()>}$", "<img src=x onerror=a()>"),
        (r"$\href{javascript:a()}{b}$", "b"),
        (r"$\style{position:fixed}{b}$", "b"),
        ("[a](javascript:b())", "[a](javascript:b())"),
        ("![a](https://example.invalid/a.png)", "missing figure"),
        (r"$\frac{$", r"\frac{"),
        ("2*n*d + 3*4*5 + x**2 + y**2", "2*n*d + 3*4*5 + x**2 + y**2"),
        ("if a<b and c>d", "if a<b and c>d"),
        ("<!-- my answer -->", "my answer"),
        ("[1]: Goodfellow", "[1]: Goodfellow"),
        ("|a|b|\n|-|-|\n|P(y|x)|0.7|", "P(y|x)\n0.7"),
        ("|a|b|\n|-|-|\n|1|2|3| and more", "2|3| and more"),
        ("$90% of 5$", "90%of5"),
        ("`$a$` and\n\n    $b$\n\n```\n$c$\n```", "$a$ and\n$b$\n\n$c$"),
        (r"\$a\$ \[1\]", "$a$ [1]"),
        (r"$\def\a#1{#1#1#1#1#1#1#1#1}\a{\a{\a{\a{\a{x}}}}}$", r"\def\a#1"),
        (r"$\def\a{\a}\a$", r"\def\a"),
        ("> " * 60 + "deep", "deep"),
        ("<div>" * 600, "<div><div>"),
        ("$" + "{" * 1500 + "a" + "}" * 1500 + "$", "a"),
        ("It costs $5 and $10.", "It costs $5 and $10."),
        ("half a pair \ud83d", "half a pair"),
        ("<b>" * MAX_CHARACTERS, "<b><b>"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_text_stays_text(source, shown):
    page = Parsed(source)
    assert shown in page.text
    assert not page.tags.keys() & {"script", "img", "a", "b"}
    assert {name for one in page.tags.values() for name in one} <= {"display"}


def formulas(source):
    found = re.findall(r"(?s)<math.*?</math>", render_markdown(source))
    return [html.unescape(re.sub("<[^>]*>", "", one)) for one in found]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("So\n$$\nw\n- g\n$$\nthen", ["w\N{MINUS SIGN}g"]),
        ("> $$\n> w\n> $$", ["w"]),
        (r"5$\pm$5 and 2$\pm$2", ["±", "±"]),
        ("|a|b|\n|-|-|\n|$p(y|x)$|$|x|$|", ["p(y|x)", "|x|"]),
        (r"\(a_1\), \[b_2\], \\(c\\) and $`d`$", ["a1", "b2", "c", "d"]),
        ("```math\na\n```\n\\begin{equation}b\\end{equation}", ["a", "b"]),
        ("It costs $5, and $x$ more.", ["x"]),
        (r"$\newcommand{\f}[2]{#2+#1}$ $\f{a}{b}$ $\renewcommand\f{\pm}\f x$", ["b+a", "±x"]),
        (r"$$\DeclareMathOperator*{\am}{arg\,max}$$ $\am_x$", ["argmaxx"]),
    ],
)
def test_maths_is_found_before_markdown_is_read(source, expected):
    assert formulas(source) == expected


@pytest.mark.parametrize(
    "tex", [r"a = b \\ = c", r"a &= b \\ &= c", r"\begin{eqnarray}a &=& b \\ &=& c\end{eqnarray}"]
)
def test_a_derivation_keeps_its_lines(tex):
    assert render_markdown(f"$${tex}$$").count("<mtr>") == 2
    assert "<br>" in render_markdown("a = b\n= c")


def test_boxes_strokes_and_the_numbers_of_a_list_are_kept():
    page = render_markdown("1. $\\boxed{a}$\n3. $\\cancel{b}$")
    assert re.findall('(?:notation|value)="(.*?)"', page) == ["box", "3", "updiagonalstrike"]


def test_html_is_shown_without_what_could_run_or_load():
    source = (
        '<table id="saved" onclick="a()"><tr><td style="color: red">![](f.png)</td></tr></table>'
        '<img alt=" src=f.png" src="https://example.invalid/a"><a href="data:text/html,a">b</a>'
    )
    page = render_markdown(source, {"f.png": "figure?a=1&b=2"})
    assert '<td><img src="figure?a=1&amp;b=2"' in page
    assert not re.search("saved|onclick|style|example|data:", page)
