"""Solution regions are cut out exactly, or the build stops."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tensormark._support.errors import CourseError
from tensormark_tools._course.markers import strip

SOURCE = '''import math


### BEGIN SOLUTION
def _helper(x):
    return SECRET
### END SOLUTION


class Model:
    def step(self, x: int = 1) -> int:
        """Take a step."""
        for _ in range(x):
            #BEGIN SOLUTION
            x += SECRET
            # END SOLUTION #
        return x
'''
STARTER = '''import math


class Model:
    def step(self, x: int = 1) -> int:
        """Take a step."""
        for _ in range(x):
            # YOUR CODE HERE
            raise NotImplementedError("Model.step")
        return x
'''


def function(*lines):
    return "def f(x):\n" + "".join(f"    {line}\n" for line in lines)


def test_stubs_keep_signatures_docstrings_and_scaffolding():
    stripped = strip(SOURCE, "m.py")
    assert (stripped.starter, stripped.stubs) == (STARTER, ["Model.step"])


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("# BEGIN ANSWER", "# END ANSWER"),
        ("# BEGIN SOLUTOIN", "# END SOLUTOIN"),
        ("# BEGN SOLUTION", "# EDN SOLUTION"),
        ("# begin solution", "# end solution"),
        ("# BEGIN_SOLUTION", "# END_SOLUTION"),
        ("# SOLUTION START", "# SOLUTION STOP"),
        ("# --- Start of solution ---", "# --- End of solution ---"),
        ("### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS"),
        ("# BEGIN SOLUTION NO PROMPT", "# END SOLUTION"),
        ("y = 1  # BEGIN SOLUTION", "y = 2  # END SOLUTION"),
        ("y = 1  # SOLUTION", ""),
        ("# BEGIN", "# END"),
        ("# BEGIN SOLUTION CODE", "# END SOLUTION CODE"),
        ('"""BEGIN SOLUTION"""', '"""END SOLUTION"""'),
        ("# BEGIN SOLUTION", ""),
        ("# END SOLUTION", ""),
    ],
)
def test_a_doubtful_marker_stops_the_build_at_its_line(opening, closing):
    with pytest.raises(CourseError, match=r"m\.py, line 2: "):
        strip(function(opening, "return SECRET", closing), "m.py")


@pytest.mark.parametrize(
    "comment",
    [
        "# the end of the sentence",
        "# Start from zero.",
        "# (B, hidden)",
        "# and solve",
        "# END OF YOUR CODE #",
        "# *****START OF YOUR CODE (DO NOT DELETE/MODIFY THIS LINE)*****",
        "### END CODE HERE ###",
        "# BEGIN_YOUR_CODE (our solution is 3 lines of code)",
    ],
)
def test_ordinary_comments_are_not_markers(comment):
    assert comment in strip(function(comment, "return x"), "m.py").starter


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            ["# BEGIN SOLUTION", "# BEGIN SOLUTION", "x", "# END SOLUTION"],
            "line 3: BEGIN SOLUTION in",
        ),
        (["# BEGIN SOLUTION", "# END SOLUTION", "x"], "holds no code"),
        (["f(", "# BEGIN SOLUTION", "x", "# END SOLUTION", ")"], "whole statements"),
        (["# BEGIN SOLUTION", "if x:", "# END SOLUTION", "    x"], "whole statements"),
        (["x +"], "line 2: invalid syntax"),
    ],
)
def test_a_misplaced_marker_stops_the_build(lines, message):
    with pytest.raises(CourseError, match=message):
        strip(function(*lines), "m.py")


PIECES = [["x = 1"], ["if x:", "    x = 2"], ["y = (", "3)"], ["# note"], [""], ['s = """', 'a"""']]
MARKERS = ["# BEGIN SOLUTION", "## END SOLUTION"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6), st.data())
def test_whatever_is_marked_is_removed_or_refused(pieces, data):
    lines = [line for piece in pieces for line in piece]
    first = data.draw(st.integers(0, len(lines)))
    last = data.draw(st.integers(first, len(lines)))
    secret = [f"{line}  # SECRET" for line in lines[first:last]]
    source = function("x", *lines[:first], MARKERS[0], *secret, MARKERS[1], *lines[last:])
    try:
        starter = strip(source, "m.py").starter
    except CourseError as error:
        assert "m.py" in str(error)
    else:
        assert "SECRET" not in starter
        assert "SOLUTION" not in starter
        assert any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(starter)))
