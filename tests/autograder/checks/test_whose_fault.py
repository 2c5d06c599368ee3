"""A wrong value is the student's. A test's own crash and a stale key are the grader's."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from helpers import bench, feedback, small_course
from tensormark._checks.values.fingerprints import fingerprint
from tensormark._grading.scoring import grade
from tensormark._render.results import to_results
from tensormark._render.terminal import summary

BODIES = {
    "best(x)": "return np.argsort(-x)[:2]",
    "count(x)": "return len(x)",
    "names()": "return {'secret': 31337}",
    "diagonal(x)": "return np.diag(x)",
    "halve(x)": "return x / 2",
    "total(x)": "return x.sum()",
    "draw(n)": "return np.random.normal(size=n)",
}
SOLUTION = "import numpy as np\n" + "".join(
    f"def {head}:\n    # BEGIN SOLUTION\n    {body}\n    # END SOLUTION\n"
    for head, body in BODIES.items()
)
# The file "sabotage" stands for whatever changes after the key was recorded.
TESTS = """
from pathlib import Path
import numpy as np

def sabotaged():
    return Path(SWITCH).exists()

def test_index(student, rng):
    x = rng.normal(size=6)
    assert x[student.work.best(x)][0] == x.max()

def test_division(student):
    assert 6 / student.work.count([1, 2, 3]) == 2

def test_key(student):
    assert student.work.names()["secret"] > 0

def test_inverse(student):
    assert np.linalg.inv(student.work.diagonal(np.ones(2)))[0, 0] == 1

def test_chain(student, rng, expect):
    halved = student.work.halve(rng.normal(size=5))
    expect.like_reference(student.work.total(3 * halved + sabotaged()))

def test_random(student, rng, expect):
    expect.shape(student.work.draw(4), (4,))
    expect.like_reference(student.work.total(rng.normal(size=3) + sabotaged()))

def test_stale(student, rng, expect):
    x = rng.normal(size=5) + sabotaged()
    expect.like_reference(student.work.total(student.work.halve(x)))

def test_crash(student):
    student.work.count([1])
    1 / (1 - sabotaged())

def test_typo(student, expect):
    if not expect.close(student.work.count([1]), 1):
        undefined

def test_builtin_fixtures(student, caplog, capsys, monkeypatch, recwarn, tmp_path):
    assert student.work.count([1]) == 1
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    switch = tmp_path_factory.mktemp("switch") / "sabotage"
    tests = TESTS.replace("SWITCH", repr(str(switch)))
    with bench("small", small_course(tmp_path_factory.mktemp("c"), SOLUTION, tests)) as opened:
        opened.switch = switch
        yield opened


@pytest.fixture
def sabotage(small):
    small.switch.touch()
    yield
    small.switch.unlink()


@pytest.fixture
def run(small, tmp_path):
    def run(test, definition="", key=small.key):
        (tmp_path / "work.py").write_text(f"{small.reference['work.py']}\n{definition}\n")
        cases = [case for case in key.cases if case.id.endswith(f"test_{test}")]
        return grade(small.grader, replace(key, cases=cases), tmp_path)

    return run


@pytest.mark.parametrize("in_release", [False, True])
@pytest.mark.parametrize(
    ("test", "definition", "told"),
    [
        ("index", "def best(x): return np.argsort(-x)[:2] + 6", "IndexError"),
        ("index", "def best(x): return np.argsort(-x)[:2] * 1.0", "IndexError"),
        ("division", "def count(x): return 0", "ZeroDivisionError"),
        ("key", "def names(): return {'Secret': 31337}", "KeyError"),
        ("inverse", "def diagonal(x): return np.ones((2, 2))", "LinAlgError"),
        ("chain", "def halve(x): return x / 3", "what halve returned"),
        ("chain", "def halve(x): return (x / 2).astype('float16')", "what halve returned"),
    ],
)
def test_a_wrong_value_is_the_students(small, run, test, definition, told, in_release):
    report = run(test, definition, small.key.for_students() if in_release else small.key)
    assert (report.status, report.score) == ("graded", 0)
    assert told in feedback(report)


def test_a_right_value_in_another_form_may_be_passed_on(run):
    report = run("chain", "def halve(x): return x / 2 * (1 + 4e-7)")
    assert (report.status, report.score) == ("graded", report.max_score)


@pytest.mark.parametrize(
    ("test", "definition"),
    [
        ("stale", ""),
        ("stale", "def halve(x): return x / 3"),
        ("chain", ""),
        ("random", "def draw(n): return np.random.default_rng(0).normal(size=n)"),
    ],
)
def test_a_stale_key_is_the_graders_fault(run, sabotage, test, definition):
    report = run(test, definition)
    assert report.status == "grader_error"
    assert "are not those that the reference had" in report.faults[0]


def test_a_crash_on_the_references_values_is_the_graders_fault(run, sabotage):
    report = run("crash")
    assert report.status == "grader_error"
    assert "test_work.py:35: the test itself raised ZeroDivisionError" in report.faults[0]
    assert "not final" in summary(report)
    assert "not final" in to_results(report)["output"]


def test_a_slip_in_a_test_is_reported_even_after_a_failed_check(run):
    assert "NameError" in run("typo", "def count(x): return 0").faults[0]


def test_a_release_holds_no_trace_of_a_result_that_is_not_compared(small):
    test = "tests/test_work.py::test_key"
    (call,) = small.key.recordings[test].calls
    assert call["result"] not in json.dumps(asdict(small.key.for_students().recordings[test]))


def test_one_wrong_index_among_many_is_noticed():
    indices = np.full(10**5, 2999)
    recorded = str(fingerprint(indices))
    indices[7] += 1
    assert not fingerprint(indices).matches(recorded, types=True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (b"ab", b"ac"),
        ({"a": 1}, {"b": 1}),
        (np.zeros((2, 3)), np.zeros((3, 2))),
        ([[1], [2, 3]], [[1, 2], [3]]),
        ([1, 2], [2, 1]),
        (np.nan, 0.0),
        (np.array([1j]), np.array([2j])),
        (None, "None"),
    ],
)
def test_a_fingerprint_tells_values_apart(first, second):
    assert fingerprint(first).matches(str(fingerprint(first)), types=True)
    assert not fingerprint(first).matches(str(fingerprint(second)))
