"""What a student reads after a failure, and the way from there into a debugger."""

import json
import subprocess
import sys

import click
import numpy as np
import pytest

from helpers import bench, unzip, write_files
from tensormark._checks.invocations import Invocation
from tensormark._checks.values.compare import difference
from tensormark._checks.values.precision import Tolerance
from tensormark._protocol.codec import encode
from tensormark._render.results import to_results
from tensormark._render.terminal import summary
from tensormark_tools._build.release import make_release, write_release

RIGHT = """
import numpy as np

def centre(x):
    # BEGIN SOLUTION
    return x - np.mean(x)
    # END SOLUTION

class Scaler:
    def __init__(self, factor):
        self.factor = factor

    def apply(self, x):
        # BEGIN SOLUTION
        return centre(x) * self.factor
        # END SOLUTION
"""
COURSE = {
    "solutions/small/work.py": RIGHT,
    "assignments/small/README.md": "# Small",
    "assignments/small/assignment.toml": """
        format = 1
        title = "Small"
        files = ["work.py"]
        [limits]
        cpu_seconds = 1
        [[problems]]
        id = "centre"
        title = "Centre"
        points = 6
        covers = ["work.centre"]
        [[problems]]
        id = "scale"
        title = "Scale"
        points = 4
        covers = ["work.Scaler.apply"]
        needs = ["centre"]
    """,
    "assignments/small/adapters.py": """
        def scaled(factor, values):
            import work
            return work.Scaler(factor).apply(values)
    """,
    "assignments/small/tests/test_work.py": """
        import numpy as np
        from gradescope_utils.autograder_utils.decorators import hide_errors, tags

        @tags("centre")
        def test_three(student, expect):
            results = [student.work.centre(np.array([0.0, top])) for top in (0.0, 8.0, 2.0)]
            expect.close(results[0], [0, 0])
            expect.close(results[1], np.array([-4.0, 4.0]), "the deviations")

        @tags("centre")
        def test_single(student, expect):
            expect.close(student.work.centre(np.array([5.0])), np.zeros(1))

        @tags("centre")
        @hide_errors("No details.")
        def test_quiet(student, expect):
            expect.close(student.work.centre(np.array([4321.0])), np.zeros(1))

        @tags("scale")
        def test_scaled(student, expect):
            expect.close(student.adapters.scaled(3, np.array([1.0, 3.0])), np.array([-3.0, 3.0]))
    """,
    "assignments/small/tests/hidden/test_more.py": """
        import numpy as np
        from gradescope_utils.autograder_utils.decorators import tags

        @tags("centre")
        def test_secret(student, expect):
            expect.close(student.work.centre(np.array([8765.0])), np.zeros(1))
    """,
}


def wrong(body):
    return {"work.py": RIGHT.replace("return x - np.mean(x)", body)}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with bench("small", write_files(tmp_path_factory.mktemp("course"), COURSE)) as ready:
        yield ready


@pytest.fixture(scope="module")
def typing(small, tmp_path_factory):
    """Run Python in a release that holds this work, with these lines as its input."""
    folder = tmp_path_factory.mktemp("release")
    release = unzip(write_release(make_release(small.layout), folder)[0], folder / "unpacked")

    def run(work, arguments, *lines):
        write_files(release, work)
        command, typed = [sys.executable, "-B", *arguments.split()], "\n".join([*lines, ""])
        done = subprocess.run(command, cwd=release, input=typed, capture_output=True, text=True)
        return done.stdout + done.stderr

    return run


def test_a_failure_shows_the_call_that_gave_its_value_unless_it_is_hidden(small):
    report = small.grade(wrong("return x"))
    results = json.dumps(to_results(report))
    assert "The deviations: the value is wrong in 2 of 2 places." in results
    assert "centre(x=(2,) array [0, 8])" in results
    assert "scaled(factor=3, values=(2,) array [1, 3])" in results
    assert "8765]" not in results
    assert "4321" not in results + summary(report, for_staff=True)
    assert "Guards" not in to_results(report)["output"] + summary(report)
    assert "centre(x=(1,) array [8765])" in summary(report, for_staff=True)
    assert "Guards" in summary(report, for_staff=True)


def test_what_follows_from_a_failure_is_folded_and_a_warning_is_shown_once(small):
    report = small.grade(wrong("return x + 1 / np.zeros(1)"))
    brief, whole = click.unstyle(summary(report, "overview")), summary(report)
    assert brief.splitlines()[2] == "Start with centre."
    assert brief.partition("FAIL  scale")[2].splitlines()[1:3] == [
        "      Fix centre first: this builds on it.",
        "",
    ]
    assert "scaled(factor=3" in whole
    assert whole.count("RuntimeWarning") == 1
    assert "  work.py:6: RuntimeWarning" in whole


@pytest.mark.parametrize(
    ("body", "hint", "fits"),
    [
        ("x - 1", "`return` missing", True),
        ("return [None] * len(x)", "`return` missing", False),
        ("while True: pass", "never end", True),
        ("return [sum(range(999)) for _ in range(10**9)]", "never end", False),
    ],
)
def test_a_hint_shows_only_where_it_fits(small, body, hint, fits):
    first = small.grade(wrong(body), public_only=True, problems=["centre"]).results[0]
    assert not first.passed
    assert (hint in first.message) == fits


@pytest.mark.parametrize(
    ("label", "start"),
    [
        ("the means", "the means: the entry [0]['W1'] is 1"),
        ("the gradient norms", "the gradient norms: the entry [0]['W1'] is 1"),
        ("it", "it: the entry [0]['W1'] is 1"),
        ("net.params", "net.params[0]['W1'] is 1"),
        ("the result of f", "the entry [0]['W1'] of the result of f is 1"),
    ],
)
def test_any_label_makes_a_sentence(label, start):
    assert difference([{"W1": 1}], [{"W1": 2}], label, Tolerance()).startswith(start)


def test_large_inputs_are_summarised():
    args = (np.arange(600).reshape(20, 30), list(range(1000)), "ab" * 500, np.zeros((0, 2)))
    request = encode({"module": "work", "args": args, "kwargs": {}, "handles": []})
    shown = Invocation("f", request, 0, 0).shown(lambda name: [])
    assert "(20, 30) int64 array, 0 to 599" in shown
    assert "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, ... 1000 in all]" in shown
    assert len(shown) < 300


def test_debug_stops_in_the_function_on_the_failing_call(typing):
    assert "with: python check.py --debug centre" in typing(wrong("return x"), "check.py")
    shown = typing(wrong("return x"), "check.py --debug centre", "p x.tolist()", "q")
    assert "work.py(6)centre()" in shown
    assert "(Pdb) [0.0, 8.0]" in shown
    assert "Traceback" not in shown


def test_debug_passes_through_an_adapter_and_returns_to_the_line_that_raised(typing):
    work = {"work.py": RIGHT.replace("return centre(x) *", "y = 7; return np.stack(y) *")}
    shown = typing(work, "check.py --debug scale", "p self.factor", "c", "p y", "q")
    assert "start of your apply" in shown
    assert "(Pdb) 3" in shown
    assert "This line raised TypeError" in shown
    assert "(Pdb) 7" in shown
    assert "no failure to debug" in typing(work, "check.py --debug centre")


@pytest.mark.parametrize(
    ("work", "place"),
    [
        (wrong("return x"), "test_work.py(13)test_single()"),
        (wrong("return np.stack([])"), "work.py(6)centre()"),
        ({"work.py": ""}, "test_work.py(13)test_single()"),
    ],
)
def test_plain_pytests_debugger_opens_in_the_work_or_the_test(typing, work, place):
    shown = typing(work, "-m pytest -q --pdb -k test_single", "q")
    assert place in shown.partition("entering PDB")[2]
