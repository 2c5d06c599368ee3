"""The handout ships as one page with its maths and figures, and takes nothing else along."""

import base64
import io
import re
import zipfile

import pytest

from helpers import REPOSITORY, tensormark, write_files
from tensormark._support.errors import CourseError
from tensormark_tools._build.handout import make_handout
from tensormark_tools._build.release import make_release
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.markdown import render_readme
from tensormark_tools._course.source import read_source

SVG = '<svg xmlns="http://www.w3.org/2000/svg"><text>model</text></svg>'
ADDRESS = f"data:image/svg+xml;base64,{base64.b64encode(SVG.encode()).decode()}"


def handout(course, text):
    write_files(course / "assignments/demo", {"README.md": text, "figures/a b.svg": SVG})
    made = make_handout(read_source(Layout(course, "demo")))
    return made, made.page["handout.html"].decode().partition("<body>")[2]


def test_the_zip_has_the_page_and_only_the_figures_that_it_shows(course):
    write_files(course / "assignments/demo", {"figures/unused.svg": SVG})
    handout(course, "# T\n\n$$\\frac{a}{b}$$\n\n![The $k$ layers](figures/a%20b.svg)")
    release = make_release(Layout(course, "demo"))
    with zipfile.ZipFile(io.BytesIO(release.student_zip)) as archive:
        page, names = archive.read("handout.html").decode(), archive.namelist()
    assert [name for name in names if name.startswith("figures/")] == ["figures/a b.svg"]
    assert re.findall(r'src="(.*?)"', page) == [ADDRESS]
    assert "<mfrac>" in page
    assert re.search(r"<figure><img .*?><figcaption>The <math.*layers</figcaption></figure>", page)
    assert release.warnings == []


@pytest.mark.parametrize(
    "text",
    [
        "![](<./figures/a b.svg>)",
        "![](figures\\a%20b.svg?raw=true)",
        "![a][one]\n\n[one]: figures/a%20b.svg",
        '<p align="center"><img width=300 src="figures/a b.svg"></p>',
        "See <IMG SRC='figures/a b.svg'> here.",
    ],
)
def test_a_figure_is_found_however_it_is_written(course, text):
    made, page = handout(course, text)
    assert re.findall(r'src="(.*?)"', page) == [ADDRESS]
    assert (list(made.sources), made.warnings) == (["README.md", "figures/a b.svg"], [])


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("https://example.invalid/a.png", "nothing from the network"),
        ("../../solutions/demo/a.svg", "lies outside"),
        ("figures/outside.svg", "lies outside"),
        ("tests/hidden/a.svg", "tests is kept"),
        ("figures/hidden.svg", "tests is kept"),
        ("assignment.toml", "ends in none of"),
        ("figures/absent.png", "no such file"),
        ("figures/large.png", "over 10 MB"),
    ],
)
@pytest.mark.parametrize("form", ["![a]({})", '<img src="{}">'])
def test_a_figure_that_cannot_ship_is_left_out_with_a_warning(course, link, cause, form):
    folder = course / "assignments/demo"
    write_files(course, {"solutions/demo/a.svg": SVG, "assignments/demo/tests/hidden/a.svg": SVG})
    write_files(folder, {"figures/large.png": "x" * (10 * 2**20 + 1 if "large" in link else 1)})
    (folder / "figures/outside.svg").symlink_to(course / "solutions/demo/a.svg")
    (folder / "figures/hidden.svg").symlink_to(folder / "tests/hidden/a.svg")
    made, page = handout(course, form.format(link))
    (warning,) = made.warnings
    assert link in warning and cause in warning
    assert list(made.sources) == ["README.md"]
    assert "<img" not in page and "missing figure" in page


def test_build_warns_of_bad_tex_and_goes_on(course):
    handout(course, r"$\frac{$, $\nosuch x$ and $a \backslash b$")
    result = tensormark("build", "--course", course)
    assert result.returncode == 0
    assert re.findall("cannot be typeset: (.*)", result.stderr) == [r"\frac{", r"\nosuch x"]


def test_tokens_stay_text_and_nothing_runs(course):
    text = "<unk>\n\n<s> a </s> x<sub>1</sub> <!-- note --><script>a()</script><b onclick=a()>b</b>"
    _, page = handout(course, text)
    for shown in "&lt;unk&gt;", "&lt;s&gt; a &lt;/s&gt;", "<sub>1</sub>", "<b>b</b>":
        assert shown in page
    assert "<script" not in page and "note" not in page


def test_sections_are_listed_and_linked(course):
    _, page = handout(course, "# T\n\n## 1. The `<s>` token\n\n## Again\n\n## Again")
    links = re.findall(r'<a href="#(.*?)">(.*?)</a>', page)
    assert [text for _, text in links] == ["1. The &lt;s&gt; token", "Again", "Again"]
    assert [id_ for id_, _ in links] == re.findall(r'<h2 id="(.*?)"', page)
    assert len(set(links)) == 3


def test_a_problem_is_named_under_the_heading_that_its_id_links_to(course):
    _, page = handout(course, "[`gradient`](#1-slopes), [`other`](#1-slopes)\n\n## 1. Slopes")
    assert '1. Slopes</h2><p class="problems">Graded as <code>gradient</code></p>' in page


def test_a_macro_lasts_to_the_end_of_the_page(course):
    made, page = handout(course, r"$\newcommand{\half}{\frac12}$ Take $\half$. $a % remark$")
    assert ("<mfrac>" in page, "<mi>k</mi>" in page, made.warnings) == (True, False, [])


def test_a_solution_in_a_figure_stops_the_build(course):
    handout(course, "![](figures/code.svg)")
    line = "return float(np.mean((predictions - targets) ** 2))"
    write_files(course / "assignments/demo", {"figures/code.svg": SVG.replace("model", line)})
    with pytest.raises(CourseError, match=r"figures/code\.svg, line 1, repeats the solution"):
        make_release(Layout(course, "demo"))


def test_every_link_within_a_bundled_handout_leads_to_a_heading():
    linked = 0
    for readme in REPOSITORY.glob("assignments/*/README.md"):
        page = render_readme(readme.read_text(encoding="utf-8"), lambda _: None)
        anchors = set(re.findall('href="#(.*?)"', page.html))
        assert anchors <= {heading.id for heading in page.headings}, readme
        linked += len(anchors)
    assert linked
