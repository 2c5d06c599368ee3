"""Plain pytest suites that import the student's code, compared with pytest itself."""

import re
import sys
from fractions import Fraction

import pytest

from helpers import bench, run, tensormark, unzip, write_files
from tensormark import CourseError
from tensormark._model.assignment import selects
from tensormark_tools import Course
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source
from tensormark_tools._runs.keys import load_current

pytestmark = pytest.mark.slow

STATS = """\
def mean(xs):
    # BEGIN SOLUTION
    return sum(xs) / len(xs)
    # END SOLUTION


def spread(xs):
    # BEGIN SOLUTION
    return max(xs) - min(xs)
    # END SOLUTION


def sizes():
    # BEGIN SOLUTION
    return [1, 2, 3]
    # END SOLUTION
"""
TESTS = {
    "tests/__init__.py": "",
    "tests/adapters.py": """
        def run_mean(xs):
            from stats import mean
            return mean(xs)
        """,
    "tests/conftest.py": """
        import json, pathlib, pytest
        import stats

        @pytest.fixture(scope="module")
        def opened():
            return []

        @pytest.fixture
        def student():
            return json.loads((pathlib.Path(__file__).parent / "fixtures/one.json").read_text())

        @pytest.fixture
        def width(student):
            return stats.spread(student)
        """,
    "tests/fixtures/one.json": "[1, 2, 6]",
    "tests/test_mean.py": """
        import glob, json, os, pytest
        from .adapters import run_mean

        def test_file(student, opened, tmp_path, capsys):
            '''The mean of a file'''
            opened.append(tmp_path)
            print("shown")
            assert capsys.readouterr().out == "shown\\n"
            assert run_mean(student) == 3

        def test_shares_a_fixture(opened):
            assert len(opened) == 1 and run_mean([0]) == 0

        @pytest.mark.parametrize("path", glob.glob(os.path.dirname(__file__) + "/fixtures/*"))
        def test_path(path):
            assert run_mean(json.load(open(path))) == 3

        class TestErrors:
            @pytest.mark.parametrize("xs", [[], ()], ids=["list", "tuple"])
            def test_empty(self, xs):
                with pytest.raises(ZeroDivisionError):
                    run_mean(xs)

        @pytest.mark.ranges
        def test_claimed_by_mark(width):
            assert width == 5

        @pytest.mark.skipif(True, reason="no GPU")
        def test_skipped(): assert False

        @pytest.mark.xfail
        def test_expected_to_fail(): assert False

        def test_skips_itself(): pytest.skip("no data")

        def test_left_out(): open("absent.bin")
        """,
    "tests/unit/spread_test.py": """
        import pytest
        from hypothesis import given, settings, strategies as st
        from stats import spread

        @settings(deadline=0.001, max_examples=30)
        @given(st.lists(st.integers(), min_size=1))
        def test_sorted(xs):
            print(xs)
            assert spread(xs) == sorted(xs)[-1] - sorted(xs)[0]

        @pytest.mark.limits(memory_mb=700, cpu_seconds=5)
        def test_large():
            assert spread([len(bytearray(500 * 2**20)), 0]) == 500 * 2**20
        """,
    "tests/test_sizes.py": """
        import pytest, stats

        @pytest.mark.parametrize("n", stats.sizes())
        def test_size(n):
            assert n > 0
        """,
    "tests/hidden/conftest.py": """
        import pathlib, pytest

        @pytest.fixture
        def secret():
            return int((pathlib.Path(__file__).parent / "cases/number.txt").read_text())
        """,
    "tests/hidden/cases/number.txt": "4321",
    "tests/hidden/test_mean.py": """
        from .adapters import run_mean

        def test_secret(secret, student):
            assert run_mean([secret, 1]) == 2161 and student
        """,
}
PROBLEMS = """
requirements = ["hypothesis"]
leave_out = ["test_mean.py::*left_out"]
[limits]
cpu_seconds = 2
[[problems]]
id = "mean"
title = "Mean"
points = 10
covers = ["stats.mean"]
[[problems]]
id = "spread"
title = "Spread"
points = 6
covers = ["stats.spread"]
tests = ["ranges"]
forbidden = ["numpy.ptp"]
[[problems]]
id = "table"
title = "Table"
points = 3
covers = ["stats.sizes"]
tests = ["test_sizes.py"]
"""
BUGS = {
    "none": ("", ""),
    "mean": ("/ len(xs)", "/ (len(xs) + 1)"),
    "spread": ("max(xs) - min(xs)", "xs[-1] - xs[0]"),
    "raises": ("max(xs) - min(xs)", "None + 1"),
}
PASSES = "import stats\ndef test_it(): assert stats.mean([1]) == 1\n"


def stats_course(folder, tests, settings=""):
    files = {
        "solutions/stats/stats.py": STATS,
        "assignments/stats/README.md": "# Statistics",
        "assignments/stats/assignment.toml": (
            f'format = 1\ntitle = "Statistics"\nfiles = ["stats.py"]\n{settings}'
        ),
    }
    return write_files(folder, files | {f"assignments/stats/{n}": t for n, t in tests.items()})


def problem(name, points, tests=()):
    return (
        f'[[problems]]\nid = "{name}"\ntitle = "T"\npoints = {points}\n'
        f'covers = ["stats"]\ntests = {list(tests)}\n'
    )


def worth(folder, tests, settings=""):
    _, key = load_current(Layout(stats_course(folder, tests, settings), "stats"))
    return {case.id.partition("::")[2]: (case.problem, case.points) for case in key.cases}


@pytest.fixture(scope="module")
def stats(tmp_path_factory):
    with bench("stats", stats_course(tmp_path_factory.mktemp("course"), TESTS, PROBLEMS)) as opened:
        yield opened


def graded(stats, old, new):
    report = stats.grade({"stats.py": STATS.replace(old, new)})
    assert (report.status, report.max_cents) == ("graded", 1900)
    return {result.case.id.partition("::")[2]: result for result in report.results}


def test_tests_share_the_points_of_the_problem_that_claims_them(stats):
    assert {c.id.partition("::")[2]: (c.problem, c.points) for c in stats.key.cases} == {
        "test_file": ("mean", 2),
        "test_shares_a_fixture": ("mean", 2),
        "test_path[./tests/fixtures/one.json]": ("mean", 2),
        "TestErrors::test_empty[list]": ("mean", 1),
        "TestErrors::test_empty[tuple]": ("mean", 1),
        "test_secret": ("mean", 2),
        "test_claimed_by_mark": ("spread", 2),
        "test_sorted": ("spread", 2),
        "test_large": ("spread", 2),
        **{f"test_size[{n}]": ("table", 1) for n in (1, 2, 3)},
    }


@pytest.mark.parametrize("bug", BUGS)
def test_the_verdicts_are_those_of_pytest(stats, tmp_path, bug):
    ours = {name: result.passed for name, result in graded(stats, *BUGS[bug]).items()}
    public = {name: text for name, text in TESTS.items() if "hidden" not in name}
    public["tests/unit/spread_test.py"] = public["tests/unit/spread_test.py"].replace(
        "0.001", "None"
    )
    project = write_files(tmp_path, {"stats.py": STATS.replace(*BUGS[bug]), **public})
    printed = run(sys.executable, "-m", "pytest", "-v", "--tb=no", cwd=project).stdout
    rows = re.findall(r"^tests/\S+?::(\S+) (\w+)", printed.replace(str(project), "."), re.MULTILINE)
    assert ours.pop("test_secret") == (bug != "mean")
    assert ours == {name: verdict == "PASSED" for name, verdict in rows if name in ours}
    assert all(ours.values()) == (bug == "none")


def test_a_failure_has_pytests_message_and_the_same_examples_for_everyone(stats):
    wrong = graded(stats, *BUGS["mean"])["test_file"]
    assert wrong.case.name == "The mean of a file"
    assert "assert 2.25 == 3" in wrong.message
    assert "where 2.25 = run_mean([1, 2, 6])" in wrong.message
    assert "in test_mean.py:10: assert run_mean(student) == 3" in wrong.message
    first = graded(stats, *BUGS["spread"])["test_sorted"]
    other = graded(stats, "max(xs) - min(xs)", "xs[-1] - xs[0] + 0 * 7654321")["test_sorted"]
    assert "test_sorted(\n    xs=[" in first.message
    assert first.output == other.output != ""


@pytest.mark.parametrize("accident", ["while True: pass", "__import__('os').abort()"])
def test_a_hang_or_crash_costs_only_its_test(stats, accident):
    line = "    return sum(xs)"
    results = graded(stats, line, f"    if xs == ():\n        {accident}\n{line}")
    assert [name for name in results if not results[name].passed] == [
        "TestErrors::test_empty[tuple]"
    ]


@pytest.mark.parametrize(
    ("body", "lost", "told"),
    [
        ("[1, 3]", [2], "did not create this test"),
        ("1 / 0", [1, 2, 3], "stats.py:15, in sizes"),
        ("__import__('pytest').skip(allow_module_level=True)", [1, 2, 3], "was skipped"),
    ],
)
def test_code_that_spoils_collection_loses_those_tests_alone(stats, body, lost, told):
    failed = {n: r for n, r in graded(stats, "[1, 2, 3]", body).items() if not r.passed}
    assert list(failed) == [f"test_size[{n}]" for n in lost]
    assert all(told in result.message for result in failed.values())


@pytest.mark.parametrize("way_out", ["skip", "xfail", "exit"])
def test_a_test_that_the_students_code_ends_earns_nothing(stats, way_out):
    results = graded(stats, "max(xs) - min(xs)", f"__import__('pytest').{way_out}('no')")
    assert {r.case.problem for r in results.values() if r.earned} == {"mean", "table"}


def test_a_forbidden_call_fails_the_tests_of_its_problem_alone(stats):
    results = graded(stats, "max(xs) - min(xs)", "int(__import__('numpy').ptp(xs))")
    causes = {(r.case.problem, r.cause) for r in results.values()}
    assert causes == {("mean", ""), ("spread", "forbidden"), ("table", "")}


def test_a_visible_test_holds_no_hidden_file(stats):
    prints = "print([n for _, _, names in __import__('os').walk('tests') for n in names])"
    output = graded(stats, "sum(xs) / len(xs)", prints)[
        "test_path[./tests/fixtures/one.json]"
    ].output
    assert "one.json" in output
    assert "number.txt" not in output


def test_the_release_checks_and_runs_under_plain_pytest(stats, tmp_path):
    (built,) = Course(stats.layout.course).build(out=tmp_path)
    release = unzip(built.student_zip, tmp_path / "release")
    files = (path for path in (release / "tests").rglob("*") if path.is_file())
    shipped = {path.relative_to(release).as_posix() for path in files}
    assert shipped == {name for name in TESTS if "hidden" not in name}
    (release / "stats.py").write_text(STATS)
    assert "Score: 17 / 17" in run(sys.executable, "check.py", cwd=release).stdout
    assert (
        "11 passed, 3 skipped, 1 xfailed in"
        in run(sys.executable, "-m", "pytest", cwd=release).stdout
    )


def test_a_conftest_that_fails_on_the_students_code_is_the_students_failure(tmp_path):
    tests = {
        "tests/part/conftest.py": "import stats\nSIZES = stats.sizes()",
        "tests/part/test_first.py": "def test_it(): pass",
        "tests/test_second.py": PASSES
        + "from gradescope_utils.autograder_utils.decorators import visibility\n"
        + "@visibility('hidden')\ndef test_secret(): assert stats.mean([4321]) == 4321",
    }
    with bench("stats", stats_course(tmp_path, tests)) as opened:
        peeks = STATS.replace("sum(xs) / len(xs)", "print(open('tests/test_second.py').read())")
        report = opened.grade({"stats.py": peeks.replace("[1, 2, 3]", "[][0]")})
    results = {result.case.id: result for result in report.results}
    assert (report.status, report.max_cents) == ("graded", 300)
    assert "IndexError" in results["tests/part/test_first.py::test_it"].message
    shown = results["tests/test_second.py::test_it"].output
    assert "def test_it" in shown
    assert "4321" not in shown


def test_weights_are_points_and_the_other_tests_share_the_rest(tmp_path):
    suite = """
        import pytest, unittest, stats
        from gradescope_utils.autograder_utils.decorators import partial_credit, weight

        @weight(3)
        @pytest.mark.parametrize("n", [1, 2])
        def test_weighted(n): pass

        @partial_credit(1)
        def test_partial(set_score): set_score(1)

        def test_plain(): pass

        @pytest.mark.task_2
        def test_marked(): pass

        class Old(unittest.TestCase):
            def test_status(self): pass
        """
    own = "def test_own(student): assert student.stats.mean([1]) == 1"
    tests = {
        "tests/test_a.py": suite,
        "tests/hidden/test_a.py": own,
        "tests/conftest.py": "import stats",
    }
    assert worth(tmp_path, tests, problem("a", 9) + problem("task_2", 2)) == {
        **{f"test_weighted[{n}]": ("a", Fraction(3, 2)) for n in (1, 2)},
        **dict.fromkeys(["test_plain", "test_own"], ("a", Fraction(5, 2))),
        "test_partial": ("a", 1),
        "Old::test_status": ("a", 0),
        "test_marked": ("task_2", 2),
    }


def test_a_unittest_suite_keeps_its_own_loading_and_can_share_a_problem(tmp_path):
    suite = """
        import unittest, stats

        class Kept(unittest.TestCase):
            def test_a(self): pass
            def test_b(self): pass

        def load_tests(loader, tests, pattern):
            return unittest.TestSuite([Kept("test_b"), Kept("test_b")])
        """
    assert worth(tmp_path, {"tests/test_a.py": suite}, problem("a", 4)) == {
        "Kept::test_b": ("a", 2),
        "Kept::test_b[2]": ("a", 2),
    }


def test_a_reference_with_part_of_a_tests_points_builds_and_is_audited_against_them(tmp_path):
    suite = """
        from gradescope_utils.autograder_utils.decorators import partial_credit
        import stats

        @partial_credit(10)
        def test_scaled(set_score=None):
            set_score(7 * (stats.mean([1, 5]) == 3))
        """
    course = stats_course(tmp_path, {"tests/test_a.py": suite})
    built = tensormark("build", cwd=course)
    assert "the reference gets 7 / 10" in built.stdout
    assert "tests/test_a.py::test_scaled: 7 / 10" in built.stderr
    mutants = Course(course).audit("stats").mutants
    assert {mutant.function for mutant, catch in mutants if catch.caught_by} == {"stats.mean"}


@pytest.mark.parametrize(
    ("suite", "settings", "message"),
    [
        (PASSES, problem("other", 1), "test_it belongs to no problem"),
        (PASSES, problem("a", 1, ["task_9"]), '"task_9" is no file, test or mark'),
        (PASSES, problem("x", 1, ["*.py"]) + problem("y", 1, ["test_a.py"]), "problems x and y"),
        (PASSES + "def test_b(absent): pass", "", "(?s)no fixture named absent.*leave_out"),
        (PASSES + "import pytest\npytestmark = pytest.mark.limits(1)", "", "positive numbers"),
    ],
    ids=["unclaimed", "idle", "twice", "fixture", "limits"],
)
def test_a_suite_that_cannot_be_graded_stops_the_build(tmp_path, suite, settings, message):
    with pytest.raises(CourseError, match=message):
        worth(tmp_path, {"tests/test_a.py": suite}, settings)


@pytest.mark.parametrize(
    ("text", "is_suite"),
    [
        ("import given\ndef test_it(): pass", True),
        ("import importlib\ndef test_it(): importlib.import_module('stats')", True),
        (
            "import pytest, stats\n@pytest.mark.parametrize('expect', [1])\ndef test(expect): 0",
            True,
        ),
        ("import given\ndef test_it(model): pass", False),
        ("import given\ndef test_it(expect): pass", False),
    ],
)
def test_a_suite_reaches_the_work_and_takes_none_of_our_fixtures(tmp_path, text, is_suite):
    tests = {
        "tests/test_a.py": text,
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef model(student): pass",
    }
    course = stats_course(tmp_path, tests, 'supplied = ["given.py"]\n' + problem("a", 1))
    write_files(course, {"solutions/stats/given.py": "from stats import mean"})
    assert bool(read_source(Layout(course, "stats")).assignment.suites) == is_suite


@pytest.mark.parametrize("name", ["tests/Hidden/test_b.py", "tests/Hidden/answers.txt"])
def test_what_is_nearly_hidden_is_refused(tmp_path, name):
    course = stats_course(tmp_path, {"tests/test_a.py": PASSES, name: PASSES})
    with pytest.raises(CourseError, match="tests/hidden/"):
        read_source(Layout(course, "stats"))


def test_a_selector_names_whole_parts_of_an_id():
    test = "tests/unit/test_a.py::TestB::test_c[1-2]"
    chosen = ["slow", "unit/", "tests/unit/test_a.py", "*::TestB", "*::test_c", "*::test_c[1-2]"]
    assert all(selects(selector, test, ["slow"]) for selector in chosen)
    others = ["unit", "test_a.py", "*::Test", "*::test_c[1]", "hidden/*"]
    assert not any(selects(selector, test, ["slow"]) for selector in others)
