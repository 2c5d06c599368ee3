"""An edit reruns every test whose outcome it can change, and no other."""

import shutil
from collections import Counter

import pytest

from helpers import edit, small_course, write_files
from tensormark._grading.grader import Grader
from tensormark_tools._audit.audit import audit_assignment
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source
from tensormark_tools._runs import runner
from tensormark_tools._runs.changes import compare
from tensormark_tools._runs.keys import load_current
from tensormark_tools._runs.stamps import Stamps

SOLUTION = """\
def double(x):
    # BEGIN SOLUTION
    return 2.0 * x
    # END SOLUTION


def negate(x):
    # BEGIN SOLUTION
    return -x
    # END SOLUTION
"""
TESTS = '''\
import pytest
from gradescope_utils.autograder_utils.decorators import weight
from sizes import SIZE

OFFSET = 1


@weight(2)
def test_double(student, rng, expect):
    """It doubles."""
    expect.like_reference(student.work.double(rng.rand(SIZE) + OFFSET))


@pytest.mark.parametrize("x", [3.0])
def test_negate(student, expect, x):
    expect.like_reference(student.work.negate(x))
'''
HIDDEN = """\
class TestMore:
    def test_both(self, student, expect):
        expect.like_reference(student.adapters.both(4.0))

    def test_zero(self, student, expect):
        expect.close(student.work.double(0.0), 0.0)
"""
AT = "assignments/small/"
FILES = {
    "tests/hidden/test_work.py": HIDDEN,
    "tests/sizes.py": "from inner.most import SIZE\n",
    "tests/inner/most.py": "SIZE = 3\n",
    "tests/conftest.py": "LEVEL = 1\n",
    "adapters.py": "import work\ndef both(x):\n    return work.negate(work.double(x))\n",
    "data/x.txt": "1\n2\n",
    "data/unlisted.txt": "1\n",
}
IDS = {
    "double": "tests/test_work.py::test_double",
    "negate": "tests/test_work.py::test_negate[3.0]",
    "both": "tests/hidden/test_work.py::TestMore::test_both",
    "zero": "tests/hidden/test_work.py::TestMore::test_zero",
}
ALL, PUBLIC = set(IDS), {"double", "negate"}
MISTAKE = {"solutions/small/mistakes/triples.py": "'Hint.'\ndef double(x): return 3.0 * x"}


@pytest.fixture
def layout(tmp_path):
    settings = 'data = ["x.txt"]\nsupplied = ["given.py"]\n[limits]\ncpu_seconds = 9'
    course = small_course(tmp_path, SOLUTION, TESTS, settings, **FILES)
    return Layout(write_files(course, {"solutions/small/given.py": "N = 1\n"}), "small")


@pytest.fixture
def ran(monkeypatch):
    """Counts each run of each test."""
    counts, run = Counter(), Grader.run
    names = {test: name for name, test in IDS.items()}

    def counted(grader, submission, job):
        result = run(grader, submission, job)
        counts.update(names.get(test, test) for test in result.outcomes)
        return result

    monkeypatch.setattr(Grader, "run", counted)
    return counts


def stamps(layout):
    found = Stamps(read_source(layout))
    return {name: found.of(test) for name, test in IDS.items()}


def audit(layout):
    return audit_assignment(layout, 0, "cpu", lambda *_: None)


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        (AT + "tests/test_work.py", "OFFSET = 1", "# Why.\n\nOFFSET = (1)  # So.", set()),
        (AT + "adapters.py", "import work", "# Why.\nimport work", set()),
        (AT + "tests/sizes.py", "from", "# Why.\nfrom", set()),
        (AT + "tests/test_work.py", "@weight", "def test_new():\n    pass\n@weight", set()),
        (AT + "assignment.toml", "points = 10", "points = 20", set()),
        (AT + "assignment.toml", '"Small"', '"Large"', set()),
        (AT + "README.md", "Small", "Large", set()),
        (AT + "tests/test_work.py", "+ OFFSET", "- OFFSET", {"double"}),
        (AT + "tests/test_work.py", "weight(2)", "weight(3)", {"double"}),
        (AT + "tests/test_work.py", "[3.0]", "[3.0, 4.0]", {"negate"}),
        (AT + "tests/hidden/test_work.py", "4.0", "5.0", {"both"}),
        (AT + "tests/hidden/test_work.py", ":\n", ":\n    N = 1\n", {"both", "zero"}),
        (AT + "tests/test_work.py", "OFFSET = 1", "OFFSET = 2", PUBLIC),
        (AT + "tests/test_work.py", "[3.0]", "[draw()]", PUBLIC),
        (AT + "tests/test_work.py", "@weight(2)", "@pytest.fixture(autouse=True)", PUBLIC),
        (AT + "tests/test_work.py", "work.negate(x))", "work.negate(test_double))", {"negate"}),
        (AT + "tests/inner/most.py", "3", "4", PUBLIC),
        (AT + "tests/conftest.py", "1", "2", ALL),
        (AT + "adapters.py", "(x))", "(-x))", ALL),
        (AT + "data/x.txt", "\n", "\r\n", ALL),
        (AT + "data/unlisted.txt", "1", "2", ALL),
        (AT + "assignment.toml", "cpu_seconds = 9", "cpu_seconds = 8", ALL),
        (AT + "assignment.toml", "data =", 'preload = ["json"]\ndata =', ALL),
        ("solutions/small/given.py", "1", "2", ALL),
    ],
)
def test_an_edit_makes_exactly_these_tests_stale(layout, file, old, new, stale):
    before = stamps(layout)
    edit(layout.course / file, old, new)
    assert {name for name, stamp in stamps(layout).items() if stamp != before[name]} == stale


def test_tests_that_share_state_are_run_together(layout, ran):
    tests = layout.assignment / "tests/test_work.py"
    edit(tests, "OFFSET = 1", "OFFSET = 1\nSEEN = []")
    edit(tests, '"""It doubles."""', "SEEN.append(5.0)")
    edit(tests, "negate(x))", "negate(SEEN[0]))")
    first = load_current(layout)[1]
    ran.clear()
    edit(tests, "append(5.0)", "append(6.0)")
    assert load_current(layout)[1].recordings[IDS["negate"]] != first.recordings[IDS["negate"]]
    assert set(ran) == set(IDS)


@pytest.mark.parametrize(
    ("old", "new", "functions"),
    [
        ("2.0 * x", "3.0 * x", [("m.py", 1, 3)]),
        ("return -x", "return _flip(x)\ndef _flip(x, k=1): return x", None),
        ("    return 2.0", "    # Why.\n    return 2.0", []),
        ("double(x)", "double(x=1)", None),
        ("double(x)", "double(y)", None),
        ("double(x)", "double(x: Missing)", None),
        ("def negate", "@staticmethod\ndef negate", None),
        ("def negate", "import os\ndef negate", None),
        ("def negate", "def x(): pass\ndef negate", None),
        ("def negate", "def helper(a=print()): pass\ndef negate", None),
        ("return -x", "yield -x", None),
        ("N = 1", "N = 2", None),
        ("class C:", "class C(dict):", None),
        ("return self", "return None", [("m.py", 13, 15)]),
    ],
)
def test_only_a_change_in_a_body_spares_tests(old, new, functions):
    text = SOLUTION + "class C:\n    N = 1\n    @property\n    def f(self):\n        return self\n"
    assert compare({"m.py": text}, {"m.py": text.replace(old, new, 1)}).functions == functions


def test_the_key_is_recorded_again_only_where_it_must_be(layout, ran, monkeypatch):
    def reruns():
        ran.clear()
        return load_current(layout)[1], dict(ran)

    first, counts = reruns()
    assert counts == dict.fromkeys(ALL, 1)

    write_files(layout.course, MISTAKE)
    edit(layout.config, "points = 10", "points = 20")
    key, counts = reruns()
    assert counts == {"double": 1}  # No other public test reaches the function.
    assert [signature.mistake for signature in key.signatures] == ["triples"]
    assert key.tests_digest == first.tests_digest == reruns()[0].tests_digest != ""

    edit(layout.solution / "mistakes/triples.py", "Hint.", "Count again.")
    key, counts = reruns()
    assert (key.signatures[0].hint, counts) == ("Count again.", {})

    edit(layout.assignment / "tests/test_work.py", "It doubles.", "Twice.")
    key, counts = reruns()
    assert (key.cases[0].name, counts) == ("Twice.", {"double": 2})

    edit(layout.solution / "work.py", "2.0 * x", "4.0 * x")
    changed, counts = reruns()
    assert counts == {"double": 2, "negate": 1, "both": 1, "zero": 1}
    assert changed.tests_digest != key.tests_digest

    for entry in (layout.cache / "runs").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    shutil.rmtree(layout.cache / "key")
    assert reruns() == (changed, counts)

    monkeypatch.setattr(runner, "packages_digest", lambda: "another numpy")
    shutil.rmtree(layout.cache / "key")
    assert reruns() == (changed, counts)


def test_an_audit_reruns_only_the_edited_test(layout, ran):
    write_files(layout.course, MISTAKE)
    first = audit(layout)
    assert first.passed
    ran.clear()
    edit(layout.assignment / "adapters.py", "import work", "# Why.\nimport work")
    edit(layout.assignment / "tests/test_work.py", "import pytest", "# Why.\nimport pytest")
    assert (audit(layout), ran) == (first, {})
    edit(layout.assignment / "tests/test_work.py", "+ OFFSET", "- OFFSET")
    assert audit(layout).passed
    assert set(ran) == {"double"}


def test_a_failure_is_shown_with_its_present_line(layout):
    write_files(layout.solution, {"alternatives/a/work.py": SOLUTION.replace("-x", "1 / 0")})
    assert "work.py:9" in audit(layout).claims[0].failures[0]
    edit(layout.solution / "alternatives/a/work.py", "def", "# Why.\ndef")
    assert "work.py:10" in audit(layout).claims[0].failures[0]


def test_a_fault_is_not_kept(layout, ran, tmp_path):
    flag = tmp_path / "broken"
    crash = f"assert not __import__('os').path.exists({str(flag)!r}) or 1 / 0"
    edit(layout.assignment / "tests/test_work.py", '"""It doubles."""', crash)
    load_current(layout)
    flag.touch()
    write_files(layout.course, MISTAKE)
    assert not audit(layout).passed
    flag.unlink()
    assert audit(layout).passed


def test_a_mistake_that_does_not_repeat_has_no_signature(layout):
    noisy = (
        "'Hint.'\nimport numpy as np\ndef double(x): return x + np.random.default_rng().random()"
    )
    write_files(layout.course, {**MISTAKE, "solutions/small/mistakes/noisy.py": noisy})
    assert [one.mistake for one in load_current(layout)[1].signatures] == ["triples"]


def test_a_mistake_that_only_the_source_shows_is_caught(layout):
    reads = "def loops():\n    import inspect\n    work.negate(1)\n"
    reads += "    return 'for ' in inspect.getsource(work.double)\n"
    edit(layout.assignment / "adapters.py", "def both", reads + "def both")
    check = (
        "def test_style(student, expect):\n    expect.that(not student.adapters.loops(), 'No')\n"
    )
    edit(layout.assignment / "tests/test_work.py", "@weight", check + "@weight")
    looping = "'Hint.'\ndef double(x): return sum(x for _ in 'ab')"
    write_files(layout.solution, {"mistakes/loops.py": looping})
    assert audit(layout).mistakes[0].caught_by.id.endswith("test_style")


def test_a_test_that_calls_another_depends_on_it(layout):
    edit(layout.assignment / "tests/test_work.py", "work.negate(x))", "work.negate(test_double))")
    before = stamps(layout)
    edit(layout.assignment / "tests/test_work.py", "+ OFFSET", "- OFFSET")
    assert stamps(layout)["negate"] != before["negate"]
