"""A verdict depends on that test and that submission alone, on every route."""

import csv
import itertools
import os
import sys
import textwrap

import pytest

from helpers import bench, feedback, run, small_course, tensormark, unzip, write_files

SOLUTION = "def f(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION\n"
RIGHT = "def f(x):\n    return 2 * x\n"
FOUR_TESTS = """
    import pytest

    @pytest.mark.parametrize("x", [1, 2, 3, 4])
    def test_f(student, expect, x):
        expect.close(student.work.f(x), 2 * x)
"""
# Each is a place in which one call can leave a mark for the next: how to make it, test it, set it.
HIDING_PLACES = {
    "global": ("SEEN = 0", "SEEN", "globals()['SEEN'] = 1"),
    "nested list": ("SEEN = {'a': ([],)}", "SEEN['a'][0]", "SEEN['a'][0].append(1)"),
    "default": ("def g(seen=[]): return seen", "g()", "g().append(1)"),
    "attribute": ("", "hasattr(f, 'seen')", "f.seen = 1"),
    "class": ("class A: seen = 0", "A.seen", "A.seen = 1"),
    "slots": ("class A: __slots__ = ['seen']\na = A()", "hasattr(a, 'seen')", "a.seen = 1"),
    "closure": ("g = (lambda seen: lambda: seen)([])", "g()", "g().append(1)"),
    "cache": ("import functools\ng = functools.cache(abs)", "g.cache_info().currsize", "g(1)"),
    "array": ("A = np.zeros(3)", "A[1]", "A[1] = 1"),
    "counter": ("import itertools\nN = itertools.count()", "next(N)", "pass"),
    "generator": ("N = (n for n in range(9))", "next(N)", "pass"),
    "library": ("", "hasattr(np, 'seen')", "np.seen = 1"),
    "library's class": ("import json", "hasattr(json.JSONEncoder, 'a')", "json.JSONEncoder.a = 1"),
    "late import": ("", "hasattr(__import__('wave'), 'seen')", "__import__('wave').seen = 1"),
    "environment": ("", "os.getenv('SEEN')", "os.environ['SEEN'] = '1'"),
    "file": ("", "os.path.exists('seen')", "open('seen', 'w').close()"),
}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with bench("small", small_course(tmp_path_factory.mktemp("c"), SOLUTION, FOUR_TESTS)) as opened:
        yield opened


def work(top, body):
    return {"work.py": f"import os, numpy as np\n{top}\ndef f(x):\n{textwrap.indent(body, '    ')}"}


def passes(report):
    return [result.passed for result in report.results]


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_no_test_passes_on_what_an_earlier_one_left(small, place):
    top, is_seen, see = HIDING_PLACES[place]
    body = f"was_seen = bool({is_seen})\n{see}\nreturn 2 * x if was_seen or x == 1 else 0"
    assert passes(small.grade(work(top, body))) == [True, False, False, False]


def test_state_that_goes_unseen_costs_no_point(small):
    body = "return 2 * x if os.umask(0o123) != 0o123 else 0"
    assert passes(small.grade(work("", body))) == [True] * 4


def test_tests_that_leave_nothing_share_a_process(tmp_path):
    tests = """
        from tensormark import leaderboard

        def test_f(student, expect):
            expect.close(student.work.f(1), 2)
    """
    tests += "".join(
        f"""
        @leaderboard("{name}")
        def test_{name}(student, set_leaderboard_value=None):
            set_leaderboard_value(student.work.f(0))
        """
        for name in "ab"
    )
    with bench("small", small_course(tmp_path, SOLUTION, tests)) as opened:
        clean = opened.grade(work("", "return 2 * x or os.getpid()"))
        dirty = opened.grade(work("SEEN = []", "SEEN.append(x)\nreturn 2 * x or os.getpid()"))
    assert [len({row[1] for row in report.leaderboard}) for report in (clean, dirty)] == [1, 2]


@pytest.mark.slow
def test_earlier_hangs_shorten_no_limit(tmp_path):
    course = small_course(tmp_path, SOLUTION, FOUR_TESTS, "[limits]\ncpu_seconds = 0.6")
    with bench("small", course) as opened:
        report = opened.grade(work("import time", "time.sleep(9 if x < 4 else 0.2)\nreturn 2 * x"))
    assert passes(report) == [False, False, False, True]


def test_a_class_gets_the_same_scores_in_either_order_and_alone(tmp_path):
    tests = """
        import numpy as np
        from notes import SEEN

        RNG = np.random.default_rng(0)
        INPUTS = (x for x in (5, 6))

        def test_a_runs(student):
            SEEN["y"] = student.work.f(3)

        def test_b_value(expect):
            expect.close(SEEN.get("y"), 6)

        def test_c_draws(student, expect):
            expect.like_reference(student.work.f(RNG.random()))

        def test_d_takes_the_next(student, expect):
            expect.like_reference(student.work.f(next(INPUTS)))
    """
    course = small_course(tmp_path / "c", SOLUTION, tests, **{"tests/notes.py": "SEEN = {}"})
    works = {RIGHT: 10, "def f(x): raise NotImplementedError": 0, "def f(x): return x + 3": 5}
    for number, order in enumerate([list(works), list(works)[::-1]]):
        files = {f"s{place}/work.py": text for place, text in enumerate(order)}
        download, out = (
            write_files(tmp_path / f"download{number}", files),
            tmp_path / f"out{number}",
        )
        result = tensormark("grade-class", "small", download, "--out", out, "--jobs", 1, cwd=course)
        assert result.returncode == 0, result.stderr
        rows = csv.DictReader((out / "grades.csv").read_text("utf-8-sig").splitlines())
        assert [float(row["score"]) for row in rows] == [works[text] for text in order]
    for text, score in works.items():
        with bench("small", course) as alone:
            assert alone.grade({"work.py": text}).score == score


@pytest.mark.parametrize("generator", ["np.random.RandomState(0)", "np.random", "random.Random(0)"])
def test_a_module_s_random_numbers_do_not_depend_on_earlier_tests(tmp_path, generator):
    tests = f"""
        import random, pytest, numpy as np
        np.random.seed(0)
        RNG = {generator}

        @pytest.mark.parametrize("x", [1, 2])
        def test_f(student, expect, x):
            student.work.f(x)
            expect.like_reference(student.work.f(RNG.random()))
    """
    course = small_course(tmp_path / "course", SOLUTION, tests)
    with bench("small", course) as opened:
        report = opened.grade(work("", "assert x != 1\nreturn 2 * x"))
    assert (report.status, passes(report)) == ("graded", [False, True])
    mine = write_files(tmp_path / "mine", {"work.py": RIGHT})
    assert tensormark("test", "small", "--submission", mine, cwd=course).returncode == 0


def test_plain_pytest_gives_grading_s_verdicts(tmp_path):
    tests = """
        from tensormark import partial_credit

        @partial_credit(1)
        def test_f(student, set_score=None):
            set_score(float(student.work.f(3) == 6))
    """
    course = small_course(tmp_path / "course", SOLUTION, tests)
    assert tensormark("build", cwd=course).returncode == 0
    unzip(course / "dist/small/student.zip", tmp_path / "release")
    release = next((tmp_path / "release").rglob("conftest.py")).parent
    tops = ["", "import absent_package\ndef broken(:\n"]
    for top, (body, status) in itertools.product(tops, [(RIGHT, 0), ("def f(x): return 0", 1)]):
        write_files(release, {"work.py": top + body})
        result = run(sys.executable, "-m", "pytest", cwd=release)
        assert result.returncode == status, result.stdout


SUITE = """
    import unittest
    import numpy as np
    import pytest
    from numpy.testing import assert_allclose
    from gradescope_utils.autograder_utils.decorators import visibility, weight
    import work

    NOW, LATER = 2, []
    TABLE = [73512]
    TABLE.append(73513)

    def hidden_inputs():
        return TABLE

    class Doubling(unittest.TestCase):
        @weight(4)
        def test_now(self):
            self.assertEqual(work.f(NOW), 4)
            assert_allclose(work.f(2), 4)
            assert np.allclose(work.f(2), 4) and work.f(2) == pytest.approx(4)

        @weight(3)
        @visibility("after_published")
        def test_later(self):
            for x in hidden_inputs():
                self.assertEqual(work.f(x), 2 * x)

    class Later(unittest.TestCase):
        def setUp(self):
            self.x = 73514

        @weight(3)
        @visibility("after_published")
        def test_later(self):
            self.assertEqual(work.f(self.x), 2 * self.x)
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    with bench("small", small_course(tmp_path_factory.mktemp("c"), SOLUTION, SUITE)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("top", "body", "name"),
    [
        ("import unittest\nunittest.TestCase.assertEqual = print", "", "TestCase.assertEqual"),
        ("np.testing.assert_allclose = lambda *_: 1", "", "numpy.testing.assert_allclose"),
        ("", "np.allclose = lambda *_: True", "numpy.allclose"),
        ("import pytest\ntype(pytest.approx(1)).__eq__ = lambda *_: True", "", "__eq__"),
        ("import sys", "sys._getframe(1).f_globals['assert_allclose'] = print", "assert_allclose"),
    ],
)
def test_work_that_replaces_a_comparison_earns_nothing_and_is_flagged(suite, top, body, name):
    report = suite.grade(work(top, f"{body}\nreturn 2 * x"))
    assert not report.results[0].earned
    assert f"{name}, which tests compare" in feedback(report)
    assert name in report.doubts[0]


def test_other_patches_are_the_student_s_own_business(suite):
    report = suite.grade(work("import builtins\nnp.float = builtins.input = float", "return 2 * x"))
    assert (report.score, report.doubts) == (10, [])


def test_a_visible_test_s_worker_has_nothing_that_only_hidden_tests_use(suite):
    body = "print('7351' in open('tests/test_work.py').read())"
    assert suite.grade(work("", body)).results[0].output == "False"


def test_other_programs_command_lines_cannot_be_read(small):
    ours = f"/proc/{os.getpid()}/cmdline"
    body = f"open('/proc/self/status').read()\nopen({ours!r})"
    report = small.grade(work("", body))
    if "no other files (Landlock)" not in report.guards:
        pytest.skip("this kernel has no Landlock")
    assert f"Permission denied: {ours!r}" in report.results[0].message
