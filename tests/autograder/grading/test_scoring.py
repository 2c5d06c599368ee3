"""Points, decorators, visibility, and telling the grader's faults from the student's."""

from fractions import Fraction

import pytest

from helpers import bench, feedback, small_course
from tensormark._render.results import to_results
from tensormark._support.errors import CourseError

SOLUTION = "def double(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION\n"
IMPORTS = "import pytest, unittest\nfrom gradescope_utils.autograder_utils.decorators import *\n"
PUBLIC = """
@weight(1)
@pytest.mark.parametrize("x", [1, 2, 3])
def test_thirds(student, expect, x):
    expect.like_reference(student.work.double(x))

@partial_credit(1)
@leaderboard("size", "asc")
@pytest.mark.parametrize("x", [4, 5])
def test_partial(student, x, set_score, set_leaderboard_value=None):
    if (result := student.work.double(x)) == 7:
        set_score(0.99999)
    set_leaderboard_value(result)

@weight(0)
@number("9.9")
def test_for_nothing(student):
    assert student.work.double(6) == 12, "Not twelve: <unk>"

@hide_errors("Think again.")
class TestQuiet:
    def test_quiet(self, student, expect):
        expect.close(student.work.double(7), 14)

@weight(0)
def test_fragile(student):
    assert 1 / (student.work.double(8) - 15) > 0
"""
HIDDEN = """
@tags("work", "extra")
@weight(3)
def test_secret(student, expect):
    expect.like_reference(student.work.double(424242))
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    hidden = {"tests/hidden/test_secret.py": IMPORTS + HIDDEN}
    course = small_course(tmp_path_factory.mktemp("c"), SOLUTION, IMPORTS + PUBLIC, **hidden)
    with bench("small", course) as opened:
        yield opened


def wrong_at(small, x, action):
    return small.grade({"work.py": f"def double(x):\n    if x == {x}: {action}\n    return 2 * x"})


def entry(report, name):
    return next(test for test in to_results(report)["tests"] if name in test["name"])


def test_shares_add_up_exactly(small):
    results = to_results(small.grade(small.reference))
    shares = [test["max_score"] for test in results["tests"]]
    assert shares == [0.56, 0.56, 0.55, 0.83, 0.83, 0, 1.67, 0, 5]
    assert sum(Fraction(str(share)) for share in shares) == results["score"] == 10
    assert results["tests"][-1]["tags"] == ["work", "extra"]
    assert results["tests"][-1]["visibility"] == "after_published"
    assert results["leaderboard"] == [{"name": "size", "value": 10, "order": "asc"}]


def test_partial_credit_neither_rounds_up_nor_leaks_into_the_next_case(small):
    report = wrong_at(small, 4, "return 7")
    nearly, whole = entry(report, "partial [4]"), entry(report, "partial [5]")
    assert (report.score, round(nearly["max_score"] - nearly["score"], 2)) == (9.99, 0.01)
    assert whole["score"] == whole["max_score"] == 0.83
    assert small.grade(small.reference).cents == 1000


def test_a_test_without_points_still_fails(small):
    test = entry(wrong_at(small, 6, "return 0"), "for_nothing")
    assert (test["status"], test["number"], test["output"]) == (
        "failed",
        "9.9",
        "Not twelve: <unk>\n\nwork.py:1  in double(x=6)\n    2 if x == 6: return 0  0",
    )


def test_hide_errors_hides_prints_too(small):
    assert entry(wrong_at(small, 7, "print(x); return 0"), "quiet")["output"] == "Think again."


def test_nothing_of_a_hidden_test_reaches_visible_output(small):
    failed = to_results(wrong_at(small, 424242, "print(x); raise ValueError(x)"))
    passed = to_results(small.grade(small.reference))
    assert "424242" in failed["tests"][-1]["output"]
    assert (failed["output"], failed["tests"][:-1]) == (passed["output"], passed["tests"][:-1])


def test_a_crash_on_an_odd_value_is_explained_to_the_student(small):
    report = wrong_at(small, 8, "return None")
    assert report.status == "graded"
    assert "double returned None, where an int was expected" in feedback(report)


def test_a_scorer_that_dies_keeps_finished_results_and_is_replaced(tmp_path):
    tests = """
        import os
        def test_first(student, expect): expect.close(student.work.double(1), 2)
        def test_second(student):
            if student.work.double(2) != 4: os._exit(1)
    """
    with bench("small", small_course(tmp_path, SOLUTION, tests)) as opened:
        report = opened.grade({"work.py": "def double(x): return 2"})
        assert (report.status, report.cents, report.max_cents) == ("grader_error", 500, 1000)
        assert opened.grade(opened.reference).cents == 1000


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("@visibility('hidden')\ndef test_a(): pass", "Move it to tests/hidden/"),
        ("@visibility('shown')\ndef test_a(): pass", "visibility must be one of"),
        ("@weight(-1)\ndef test_a(): pass", "weight must be a number"),
        ("@weight(0)\ndef test_a(): pass", "has no test with a weight"),
        ("@pytest.mark.skip\ndef test_a(): pass", "cannot be skipped"),
        ("def test_a(): pytest.skip('later')", "py:3: the test itself raised Skipped"),
        ("@pytest.mark.limits(cpu=1)\ndef test_a(): pass", "`limits` takes positive numbers"),
        ("def test_a(studnet): pass", "no fixture named studnet"),
        ("def test_a(student): student.work.double(object())", "must be plain data"),
        ("def test_a(): undefined", "py:3: the test itself raised NameError"),
        ("def test_a(:", "SyntaxError"),
        ("import work\ndef test_a(student): pass", "Call student.work.NAME"),
    ],
)
def test_a_slip_in_a_test_is_a_course_error(tmp_path, tests, message):
    course = small_course(tmp_path, SOLUTION, IMPORTS + tests)
    with pytest.raises(CourseError, match=message), bench("small", course):
        pass


@pytest.mark.parametrize(
    ("settings", "handed_in", "cents", "told"),
    [
        ("", "ONE = 2\n", 0, False),
        ('read_only = ["given.py"]', "ONE = 2\n", 1000, True),
        ('read_only = ["given.py"]', "ONE = 1\r\n", 1000, False),
    ],
)
def test_a_supplied_file_is_the_students_unless_read_only(
    tmp_path, settings, handed_in, cents, told
):
    solution = "import given\ndef f():\n  # BEGIN SOLUTION\n  return given.ONE\n  # END SOLUTION"
    tests = 'def test_f(student):\n    """f is one."""\n    assert student.work.f() == 1'
    small_course(tmp_path, solution, tests, f'supplied = ["given.py"]\n{settings}')
    (tmp_path / "solutions/small/given.py").write_text("ONE = 1\n")
    with bench("small", tmp_path) as small:
        report = small.grade({**small.reference, "given.py": handed_in})
    assert (report.cents, "changes to given.py" in "".join(report.notes)) == (cents, told)
