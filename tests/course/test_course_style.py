"""What every bundled assignment has, read from its files alone."""

import ast
import re

import pytest

from helpers import REPOSITORY
from tensormark_tools._build.handout import make_handout
from tensormark_tools._course.layout import files_under, find_assignments
from tensormark_tools._course.source import read_source

each_assignment = pytest.mark.parametrize(
    "layout", find_assignments(REPOSITORY), ids=lambda one: one.name
)
ADAPTERS = sorted(REPOSITORY.glob("assignments/*/adapters.py"))


@each_assignment
def test_the_handout_has_a_diagram_a_plot_and_no_raw_tex(layout):
    handout = make_handout(read_source(layout))
    assert handout.warnings == []
    figures = {f"figures/{path.name}" for path in files_under(layout.assignment / "figures")}
    assert figures == handout.sources.keys() - {"README.md"}
    assert {name.rpartition(".")[2] for name in figures} == {"svg", "png"}
    page = handout.page["handout.html"].decode()
    assert "<math" in page
    prose = re.sub(r"(?s)<code.*?</code>|<img .*?>", "", page)
    assert re.findall(r"(?:\$|\\[a-z]).{0,30}", prose) == []


@each_assignment
def test_the_handout_names_the_tools_and_folds_its_results_away(layout):
    text = (layout.assignment / "README.md").read_text("utf-8")
    problems = {problem.id for problem in read_source(layout).assignment.problems}
    for option in "--watch", "--debug":
        assert re.search(rf"check.py {option} (\w+)", text)[1] in problems
    assert ".png)" not in re.sub(r"(?s)<details>.*?</details>", "", text)


def test_the_adapters_are_short():
    assert sum(len(path.read_text().splitlines()) for path in ADAPTERS) <= 900


@pytest.mark.parametrize("path", ADAPTERS, ids=lambda path: path.parent.name)
def test_no_adapter_asserts(path):
    """A verdict that is made beside student code could be changed by it."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    assert [node.lineno for node in nodes if isinstance(node, ast.Assert)] == []
    assert "AssertionError" not in {node.id for node in nodes if isinstance(node, ast.Name)}
