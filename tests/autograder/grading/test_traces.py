import json
import textwrap

import click
import pytest

from helpers import bench, write_files
from tensormark._grading.scoring import make_report, run_tests
from tensormark._intake.pipeline import read_submission
from tensormark._render.results import to_results
from tensormark._render.terminal import summary

RIGHT = """\
import numpy as np


def centre(rows):
    # BEGIN SOLUTION
    reference_means = rows.mean(axis=1, keepdims=True)
    return rows - reference_means
    # END SOLUTION


class Averager:
    def __init__(self):
        # BEGIN SOLUTION
        self.seen = []
        # END SOLUTION

    def step(self, rows):
        # BEGIN SOLUTION
        self.seen.append(centre(rows))
        return sum(self.seen) / len(self.seen)
        # END SOLUTION
"""
COURSE = {
    "solutions/small/work.py": RIGHT,
    "solutions/small/mistakes/negated.py": '''
        """The mean is subtracted from the rows."""
        def centre(rows):
            return rows.mean(axis=1, keepdims=True) - rows
    ''',
    "assignments/small/README.md": "# Small",
    "assignments/small/assignment.toml": """
        format = 1
        title = "Small"
        files = ["work.py"]
        find_line = true
        carry_forward = true
        [limits]
        cpu_seconds = 1
        [[problems]]
        id = "centre"
        title = "Centre"
        points = 5
        covers = ["work.centre"]
        [[problems]]
        id = "average"
        title = "Average"
        points = 5
        covers = ["work.Averager"]
        needs = ["centre"]
    """,
    "assignments/small/tests/test_work.py": """
        from tensormark import tags

        @tags("centre")
        def test_large(student, rng, expect):
            expect.like_reference(student.work.centre(rng.normal(size=(40, 50))))

        @tags("centre")
        def test_small(student, rng, expect):
            result = student.work.centre(rng.normal(size=(3, 5)))
            expect.like_reference(result, hint="Mind the short rows.")
            expect.unchanged_inputs()

        @tags("average")
        def test_steps(student, rng, expect):
            averager = student.work.Averager()
            for _ in range(4):
                expect.like_reference(averager.step(rng.normal(size=(3, 5))))
    """,
    "assignments/small/tests/hidden/test_more.py": """
        import numpy as np
        from tensormark import tags

        @tags("centre")
        def test_secret(student, expect):
            expect.close(student.work.centre(np.full((1, 1), 8765.0)), np.zeros((1, 1)))
    """,
}
CENTRE = RIGHT[RIGHT.index("    # BEGIN") : RIGHT.index("\n\nclass")]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("course"), COURSE)


@pytest.fixture(scope="module")
def small(course):
    with bench("small", course) as ready:
        yield ready


def centre(*lines, top=""):
    body = "".join(f"    {line}\n" for line in lines)
    return {"work.py": RIGHT.replace(CENTRE, body) + top}


def shown(small, work, detail="named"):
    return click.unstyle(summary(small.grade(work, public_only=True), detail))


def marked(text):
    return [line.split()[1] for line in text.splitlines() if "<- " in line]


def test_a_crash_shows_each_line_and_the_operands_and_no_guessed_line(small):
    work = centre("means = rows.mean(axis=1)", "scale = 1", "return (rows - means[:]) * scale")
    text = shown(small, work)
    assert "work.py:4  in centre(rows=(3, 5) array)" in text
    assert "means: (3,) array" in text
    assert "means[:]: (3,) float64 array" in text
    assert marked(text) == ["7"]
    assert "Look at" not in text


@pytest.mark.parametrize(
    ("lines", "mark"),
    [
        (["out = rows.copy()", "np.subtract(out, 1)", "return out"], "its result is not used"),
        (["low = rows * 0", "out = low / low", "out = out + 1", "return out"], "the first NaN"),
        (["low = rows.mean(1)", "rows -= low[:, None]", "return rows"], "changes this argument"),
    ],
)
def test_the_line_that_first_goes_wrong_is_marked(small, lines, mark):
    text = shown(small, centre(*lines))
    assert mark in text
    assert marked(text) == ["6"]


@pytest.mark.parametrize(
    "line",
    [
        "np.subtract(out, 1, out=out)",
        "np.subtract(out, 1, out)",
        "out.sort()",
        "[out].pop()",
        "helper(out)",
        "print(out.shape)",
    ],
)
def test_a_call_that_is_made_for_its_effect_is_not_marked(small, line):
    work = centre("out = rows.copy()", line, "return out", top="def helper(x): return x + 1")
    text = shown(small, work)
    assert "in centre(" in text
    assert marked(text) == []


def test_the_simplest_failure_leads_and_a_hint_that_does_not_fit_is_left_out(small):
    text = shown(small, centre("return rows * rows"))
    assert text.index("x test_small") < text.index("x test_large")
    assert "(40, 50)" not in text
    assert "Mind the short rows" not in text
    only_short = centre("return rows - rows.mean(1)[:, None] * (len(rows) > 3)")
    assert "Mind the short rows" in shown(small, only_short)


def test_a_recognised_mistake_has_its_place_and_no_trace(small):
    text = shown(small, centre("return -(rows - rows.mean(1)[:, None])"))
    assert "The mean is subtracted from the rows.\n      Look in centre (work.py:4)." in text
    assert "in centre(" not in text


def test_the_first_wrong_call_is_named_once_and_the_constructor_is_shown(small):
    work = {"work.py": RIGHT.replace("sum(self.seen) / len(self.seen)", "self.seen[0]")}
    text = shown(small, work)
    assert "This is call 2 of Averager.step in this test." in text
    assert text.count("is wrong in") == 1
    assert "earlier, in Averager.__init__()" in text
    assert "in centre(" not in text  # It belongs to another problem, which passes.


@pytest.mark.parametrize(
    ("other", "is_traced"), [("Averager", True), ("globals()['Averager']", False)]
)
def test_a_helper_is_traced_and_another_problems_code_only_if_it_is_named(small, other, is_traced):
    top = "def scale(x): return twice(x)\ndef twice(x): return 2 * x"
    work = centre(f"{other}()", "return scale(rows)", top=top)
    work["work.py"] = work["work.py"].replace("self.seen = []", "self.seen = []; np.ones(2)")
    text = small.grade(work, public_only=True).problems[0].trace.text()
    assert "in scale(" in text
    assert "in twice(" in text
    assert ("in Averager.__init__(" in text) == is_traced
    assert ("its result is not used" in text) == is_traced


def test_a_loop_is_shown_as_its_heading_though_a_later_function_was_probed_first(small):
    text = """
        class Averager:
            def step(self, rows):
                for row in rows:
                    half = row / 2
                    half[9]

        def centre(rows):
            return Averager().step(rows)
    """
    work = {"work.py": textwrap.dedent(text)}
    trace = small.grade(work, public_only=True).problems[0].trace
    assert [(row.code, row.is_marked) for row in trace.functions[0].lines if row.number] == [
        ("for row in rows:", False),
        ("  half = row / 2", False),
        ("  half[9]", True),
    ]


def test_two_names_for_one_array_are_pointed_out(small):
    text = shown(small, centre("low = high = rows * 0", "return low + high"))
    assert "high: the same object as low" in text


def test_a_long_call_shows_its_first_steps(small):
    text = shown(small, centre("for turn in range(200_000):", "    pass", "return rows"))
    assert "turn: 0, then 1, then 2" in text
    assert "stops early" in text


def test_code_with_unicode_line_separators_is_shown(small):
    assert "in centre(" in shown(small, centre("gap = '\u2028\u2028'", "return rows"))


@pytest.mark.slow
def test_an_endless_loop_shows_its_first_turns(small):
    text = shown(small, centre("turn = 0", "while turn != 1:", "    turn += 2"))
    assert "turn: 2, then 4, then 6" in text
    assert "stops early" in text


def test_a_long_function_fits_the_screen_with_its_marked_line(small):
    work = centre(*(f"step{n} = rows + {n}; print({n})" for n in range(45)), "return rows @ rows")
    report = small.grade(work, public_only=True, problems=["centre"])
    text = click.unstyle(summary(report, "overview")).partition("\n----  average")[0]
    assert marked(text) == ["50"]
    assert len(text.splitlines()) <= 36


def test_closures_generators_and_decorators_behave_as_they_did(small):
    top = """
import functools
@functools.lru_cache
def parts(count):
    def each():
        try:
            yield from range(count)
        finally:
            pass
    return [f"{n + 1:02d}" for n in each()][1:]
"""
    text = shown(small, centre("names = parts(len(rows))", "return rows", top=top))
    assert "names: ['02', '03']" in text
    assert marked(text) == []


@pytest.mark.parametrize("route", ["fork", "portable"])
def test_no_trace_shows_a_hidden_input_that_the_code_kept(course, route):
    top = """
import os, pathlib, sys
NOTE = pathlib.Path(os.path.dirname(os.getcwd()), "note")
def recall(rows):
    np.kept = [*getattr(np, "kept", []), float(rows.max())]
    with NOTE.open("a") as file:
        file.write(f" {rows.max():.0f}")
    return max(np.kept), NOTE.read_text()[-20:]
"""
    with bench("small", course, route=route) as small:
        report = small.grade(centre("loot = recall(rows)", "return rows + 1", top=top))
    assert "loot: (" in report.problems[0].trace.text()
    assert "8765" not in repr([problem.trace for problem in report.problems])


def test_no_trace_shows_the_reference_or_changes_a_score(small):
    top = """
import inspect
def peek():
    return inspect.getsource(centre)[-60:], centre.__code__.co_varnames
"""
    work = centre("return rows + 1", top=top)
    work["work.py"] = work["work.py"].replace("self.seen = []", "self.seen = [0 * len(peek())]")
    report = small.grade(work)
    assert report.problems[1].carried
    assert [problem.trace is None for problem in report.problems] == [False, True]
    assert "reference_means" not in json.dumps(to_results(report)) + summary(report)
    spoiling = "import builtins, os\nif hasattr(builtins, '_tensormark_start_'): os._exit(1)"
    spoilt = small.grade(centre(*spoiling.split("\n"), "return rows + 1"))
    assert spoilt.problems[0].trace.functions == []
    assert (spoilt.status, spoilt.cents) == ("graded", 500)


def test_verbose_shows_every_failure_and_what_passed_tests_printed(small, tmp_path):
    work = centre("print('rows:', len(rows))", "return rows - rows.mean(1)[:, None]")
    assignment, key = small.grader.assignment, small.key.for_students()
    with read_submission(assignment, write_files(tmp_path, work)) as submission:
        run = run_tests(small.grader, key, submission, in_full=True)
    assert "rows: 40" in summary(make_report(assignment, key, run))
    assert "rows: 40" not in shown(small, work, "verbose")


def test_points_that_all_came_back_do_not_read_as_a_failure(small):
    assert "FULL  average" in click.unstyle(summary(small.grade(centre("return rows + 1"))))
