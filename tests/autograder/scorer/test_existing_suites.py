"""Unchanged gradescope-utils suites, compared with the real JSONTestRunner."""

import json
import sys
import textwrap

import pytest

from helpers import bench, edit, run, tensormark, unzip, write_files
from tensormark._render.results import to_results
from tensormark._support.errors import CourseError
from tensormark_tools._course.layout import Layout
from tensormark_tools._runs.keys import load_current

pytestmark = pytest.mark.slow

CALCULATOR = """\
def add(a, b):
    # BEGIN SOLUTION
    return a + b
    # END SOLUTION


def double(a):
    # BEGIN SOLUTION
    return 2 * a
    # END SOLUTION
"""
HEADER = """\
import unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
import calculator
"""
SUITE = '''
import os, sys
from calculator import add, double
from pairs import PAIRS


class TestFiles(unittest.TestCase):
    @weight(0.5)
    def test_files(self):
        """All files are there"""
        self.assertEqual(check_submitted_files(["calculator.py", "README.md"]), [])

    def test_no_weight(self):
        """A status only"""
        self.compare(add(0, 1), 1)

    def compare(self, student, expect):
        self.assertEqual(student, expect)


class TestArithmetic(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.seen = [len(PAIRS)]

    @weight(2.25)
    @number("7.1")
    @tags("sums")
    def test_a_add(self):
        """Adds"""
        print("about to add")
        self.assertEqual(sys.stdout.getvalue(), "about to add\\n")
        self.seen.append(add(1, 2))
        self.assertEqual(add(1, 2), 3)

    @weight(1)
    def test_b_after(self):
        """Builds on the test before"""
        self.assertEqual(self.seen, [4, 3])

    @partial_credit(4)
    def test_partial(self, set_score=None):
        """Part marks"""
        set_score(sum(add(a, b) == a + b for a, b in PAIRS))

    @partial_credit(2)
    def test_partial_then_failure(self, set_score=None):
        """Keeps its score after a failure"""
        set_score(0.5)
        self.assertEqual(double(3), 6)
        set_score(2)

    @weight(1)
    def test_subtests(self):
        """Subtests"""
        for a, b in PAIRS:
            with self.subTest(a=a):
                self.assertEqual(add(a, b), a + b)

    @weight(3)
    @hide_errors("No details")
    def test_quiet(self):
        """Hides its errors"""
        self.assertEqual(double(21), 42)

    @weight(5)
    @visibility("after_due_date")
    def test_secret(self):
        """Shown later"""
        self.assertEqual(double(-4321), -8642)

    @weight(9)
    @leaderboard("sum", "asc")
    def test_board(self, set_leaderboard_value=None):
        """Posts a value"""
        set_leaderboard_value(add(20, 22))

    @weight(7)
    @unittest.skip("not this year")
    def test_skipped(self):
        """Is left out"""
        self.fail()
'''
HELPER = "PAIRS = [(0, 0), (1, 0), (2, 3), (-1, 5)]\n"
REAL_RUNNER = """
import sys, unittest
from gradescope_utils.autograder_utils import files
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
files.check_submitted_files.__defaults__ = (".",)
JSONTestRunner(stream=sys.stdout).run(unittest.defaultTestLoader.discover("tests"))
"""
SUBMISSIONS = {
    "right": {"calculator.py": CALCULATOR, "README.md": "Notes"},
    "no readme": {"calculator.py": CALCULATOR},
    "subtracts": {"calculator.py": CALCULATOR.replace("a + b", "a - b")},
    "raises": {"calculator.py": CALCULATOR.replace("2 * a", "1 / 0")},
    "exits": {"calculator.py": CALCULATOR.replace("return a + b", "raise SystemExit")},
}


def suite_course(folder, tests, settings=""):
    """Only existing suites, and an assignment.toml that does not mention them."""
    files = {
        "solutions/calc/calculator.py": CALCULATOR,
        "assignments/calc/README.md": "# Calculator",
        "assignments/calc/assignment.toml": (
            f'format = 1\ntitle = "Calculator"\nfiles = ["calculator.py"]\n{settings}'
        ),
    }
    return write_files(folder, files | {f"assignments/calc/{n}": t for n, t in tests.items()})


def one_test(body, decorator="@weight(1)"):
    method = textwrap.indent(textwrap.dedent(body), " " * 8)
    signature = "def test_one(self, set_score=None):"
    return f"{HEADER}class Test(unittest.TestCase):\n    {decorator}\n    {signature}\n{method}\n"


def by_name(report):
    return {test["name"].partition(": ")[2]: test for test in to_results(report)["tests"]}


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    tests = {"tests/test_simple.py": HEADER + SUITE, "tests/pairs.py": HELPER}
    course = suite_course(tmp_path_factory.mktemp("course"), tests, "[limits]\ncpu_seconds = 1")
    with bench("calc", course) as opened:
        yield opened


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_the_points_are_json_test_runners(calc, tmp_path, name):
    report = calc.grade(write_files(tmp_path / "submission", SUBMISSIONS[name]))
    suite = {"tests/test_simple.py": HEADER + SUITE, "tests/pairs.py": HELPER}
    source = write_files(tmp_path / "source", SUBMISSIONS[name] | suite)
    real = json.loads(run(sys.executable, "-c", REAL_RUNNER, cwd=source).stdout)

    ours, results = by_name(report), to_results(report)
    assert results["score"] == real["score"]
    assert report.max_cents == 1875
    assert len(real["tests"]) >= 8
    for test in real["tests"]:
        own = ours[test["name"]]
        assert (own["score"], own["max_score"]) == (test.get("score", 0), test.get("max_score", 0))
        assert own["status"] == test["status"]
        assert own["visibility"] == test.get("visibility", "visible")
        assert own["number"] == test.get("number", own["number"])
        assert own["tags"] == ["simple", *test.get("tags", [])]
    posted = [row for row in real["leaderboard"] if row["value"] is not None]
    assert results.get("leaderboard", []) == posted


def test_a_failure_shows_its_cause_and_prints_unless_they_are_hidden(calc):
    wrong = CALCULATOR.replace("a + b", "a - b").replace("return 2 * a", "print(a)")
    tests = by_name(calc.grade({"calculator.py": wrong}))
    assert "-1 != 3" in tests["Adds"]["output"]
    assert "about to add" in tests["Adds"]["output"]
    assert tests["Hides its errors"]["output"] == "No details"
    assert not any(case.protected for case in calc.key.cases)


@pytest.mark.parametrize(
    ("accident", "told"),
    [("while True: pass", "still running"), ("__import__('os').abort()", "Python stopped")],
)
def test_a_hang_or_crash_costs_only_the_tests_that_meet_it(calc, accident, told):
    report = calc.grade({"calculator.py": CALCULATOR.replace("return 2 * a", accident)})
    tests = by_name(report)
    assert report.status == "graded"
    assert told in tests["Keeps its score after a failure"]["output"]
    assert tests["Shown later"]["score"] == 0
    assert [tests[name]["score"] for name in ("Adds", "Part marks", "Subtests")] == [2.25, 4, 1]


def test_a_visible_test_cannot_print_the_others(calc):
    prints = "print([x for x in open('tests/test_simple.py') if 'double(' in x]); return 0"
    report = calc.grade({"calculator.py": CALCULATOR.replace("return a + b", prints)})
    output = by_name(report)["Adds"]["output"]
    assert "double(21)" in output
    assert "4321" not in output


def test_spawned_workers_give_the_same_points(calc, tmp_path):
    submission = write_files(tmp_path, SUBMISSIONS["subtracts"])
    with bench("calc", calc.layout.course, route="portable") as portable:
        assert by_name(portable.grade(submission)) == by_name(calc.grade(submission))


def test_students_get_only_suites_that_are_all_visible(tmp_path):
    visible = one_test(
        """
        self.assertEqual(check_submitted_files(["calculator.py"]), [])
        self.assertEqual(calculator.add(1, 1), 2)
        """
    )
    tests = {
        "tests/test_open.py": visible,
        "tests/test_simple.py": HEADER + SUITE,
        "tests/pairs.py": HELPER,
        "tests/run_all.py": "import test_simple",
        "tests/hidden/test_more.py": one_test("self.assertEqual(calculator.double(777), 1554)"),
    }
    course = suite_course(tmp_path / "course", tests)
    assert tensormark("build", cwd=course).returncode == 0
    release = unzip(course / "dist/calc/student.zip", tmp_path / "release")
    assert {path.name for path in (release / "tests").iterdir()} == {"test_open.py", "run_all.py"}
    assert "Shown later" not in (release / "_grader/key.json").read_text()
    assert load_current(Layout(course, "calc"))[1].cases[-1].visibility == "after_published"

    assert run(sys.executable, "check.py", cwd=release).returncode == 1
    (release / "calculator.py").write_text(CALCULATOR)
    assert "Score: 1 / 1" in run(sys.executable, "check.py", cwd=release).stdout
    assert "1 passed" in run(sys.executable, "-m", "pytest", cwd=release).stdout


def test_a_suite_finds_the_submission_and_its_data_where_gradescope_had_them(tmp_path):
    suite = one_test(
        """
        import os, subprocess
        self.assertIn("def add", open("/autograder/submission/calculator.py").read())
        self.assertEqual(check_submitted_files(["absent.py"], "/autograder/source"), ["absent.py"])
        self.assertEqual(open("/autograder/source/tests/cases.txt").read(), "secret")
        self.assertEqual(open(os.path.dirname(__file__) + "/data/open.txt").read(), "public")
        self.assertEqual(subprocess.run(["cat", "calculator.py"]).returncode, 0)
        """
    )
    tests = {
        "tests/hidden/test_paths.py": suite,
        "tests/hidden/data/cases.txt": "secret",
        "data/open.txt": "public",
    }
    course = suite_course(tmp_path, tests, 'data = ["open.txt"]\nhidden_data = ["cases.txt"]')
    with bench("calc", course) as opened:
        assert opened.grade(opened.reference).cents == 100


def test_a_failing_set_up_class_fails_each_of_its_tests(tmp_path):
    base = f"""{HEADER}
class Base(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.two = calculator.double(1)
"""
    suite = f"""{HEADER}from tests.test_base import Base
class Test(Base):
    @weight(1)
    def test_a(self): self.assertEqual(self.two, 2)
    @weight(1)
    def test_b(self): self.assertEqual(self.two + 1, 3)
"""
    course = suite_course(tmp_path, {"tests/test_base.py": base, "tests/tests.py": suite})
    with bench("calc", course) as opened:
        report = opened.grade(opened.starter)
    assert [result.cause for result in report.results] == ["unimplemented"] * 2
    assert (report.cents, report.status) == (0, "graded")


def test_a_suite_joins_other_tests_and_the_audit_says_what_it_lacks(course):
    suite = one_test("self.assertEqual(losses.squared_error(np.ones(2), np.zeros(2)), 1)")
    suite = suite.replace("import calculator", "import losses, numpy as np")
    tests = {"test_old.py": suite.replace("(1)", "(4)"), "test_loss.py": suite}
    write_files(course / "assignments/demo/tests", tests)
    with bench("demo", course) as opened:
        report = opened.grade(opened.reference)
    worth = {problem.problem.id: problem.cents for problem in report.problems}
    assert worth == {"loss": 5000, "gradient": 5000, "old": 400}
    audit = tensormark("audit", cwd=course)
    assert audit.returncode == 0, audit.stdout + audit.stderr
    assert "less protected" in audit.stdout


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        (one_test("pass") + "import absent", "test_x.py:9: ModuleNotFoundError"),
        (one_test("pass", "@weight(-1)"), "Test::test_one: its weight must be a number"),
        (one_test("pass", "@visibility('secret')"), "its visibility must be one of"),
        (one_test("pass", "@unittest.skip('')"), "has no test that is not skipped"),
        (one_test("set_score(3)", "@partial_credit(2)"), "more than the test's weight"),
        (one_test("self.assertEqual(calculator.add(1, 1), 3)"), "2 != 3"),
    ],
    ids=["import", "weight", "visibility", "skipped", "extra credit", "reference"],
)
def test_a_suite_that_cannot_be_graded_stops_the_build(tmp_path, suite, message):
    with pytest.raises(CourseError, match=message):
        load_current(Layout(suite_course(tmp_path, {"tests/test_x.py": suite}), "calc"))


def test_a_declared_problem_must_be_worth_its_suites_weights(tmp_path):
    problem = '[[problems]]\nid = "x"\ntitle = "Sums"\npoints = 10\ncovers = ["calculator"]'
    layout = Layout(suite_course(tmp_path, {"tests/test_x.py": one_test("pass")}, problem), "calc")
    with pytest.raises(CourseError, match="Write points = 1 "):
        load_current(layout)
    edit(layout.config, "points = 10", "points = 1")
    assert [case.points for case in load_current(layout)[1].cases] == [1]
