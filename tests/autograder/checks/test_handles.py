"""Objects in tests: handles, `pytest.raises` and the helpers that need no torch."""

import re
import sys
from dataclasses import replace

import numpy as np
import pytest

from helpers import bench, feedback, run, small_course, tensormark, unzip, write_files
from tensormark import CourseError
from tensormark._grading.scoring import grade
from tensormark_tools import Course

SOLUTION = """
import itertools
import numpy as np

LIMIT = 7

class TooWide(ValueError):
    pass

class Layer:
    def __init__(self, width):
        # BEGIN SOLUTION
        if width > LIMIT:
            raise TooWide(f"a width of {width} is too much")
        self.params = {"W": np.random.normal(size=width)}
        self.parts = [Table(), Table()]
        # END SOLUTION

    def __call__(self, x):
        return self.params["W"] * x

class Table:
    def __len__(self):
        return 3

    def __getitem__(self, index):
        return [10, 20, 30][index]

def build(width):
    return {"layer": Layer(width), "size": width}

def sizes(things):
    return [len(one) for one in things["all"]] if things else []

def descend(params, lr):
    params["W"] -= lr

def count(start):
    yield from itertools.count(start)

def average(predict, times):
    return sum(predict(np.full(2, i), noisy=True) for i in range(times)) / times

def draw():
    return np.random.random_sample()

def pair(x):
    return [x, x]
"""
TESTS = """
import itertools
import numpy as np
import pytest

@pytest.fixture
def layer(student, rng):
    layer = student.work.Layer(3)
    layer.params["W"][...] = rng.normal(size=3)
    return layer

def test_attributes(student, layer, expect):
    expect.like_reference(layer(2.0))
    expect.shape(layer.params["W"], (3,))
    expect.like_reference([layer.params["W"][1:]])
    layer.name = "first"
    assert layer.name == "first" and layer != layer and not layer == 1

def test_snapshot(student, layer, expect):
    before = student.worker.snapshot(layer.params)
    student.work.descend(layer.params, 0.5)
    expect.close(layer.params["W"], before["W"] - 0.5)
    expect.unchanged_inputs()

def test_passed_on(student, layer, expect):
    expect.like_reference(student.work.pair(student.worker.snapshot(layer.params["W"])))

def test_nested(student, expect):
    layer = student.work.build(2)["layer"]
    expect.like_reference(student.work.sizes({"all": [layer.parts[0], *layer.parts]}))

def test_built(student, expect):
    expect.like_reference(student.work.pair(student.work.build(2))[0]["size"])

def test_items(student):
    table = student.work.Table()
    assert (len(table), table[1], list(table)) == (3, 20, [10, 20, 30])
    with pytest.raises(IndexError):
        table[3]

def test_variable(student, expect):
    expect.close(student.work.LIMIT, 7)

def test_kept(student, expect):
    params = student.worker.keep({"W": np.ones(2)})
    student.work.descend(params, 0.25)
    expect.like_reference(params)

def test_lazy(student):
    numbers = student.worker.lazy(student.work.count)(4)
    assert [next(numbers), *itertools.islice(numbers, 2)] == [4, 5, 6]

def test_scripted(student, expect):
    predict = student.worker.scripted([1.0, 4.0])
    expect.close(student.work.average(predict, 3), 2.0)
    expect.close(predict.calls[2], ([[2, 2]], {"noisy": True}))

def test_generators(student):
    saved, first = student.worker.save_generators(), student.work.draw()
    assert student.work.draw() != first
    student.worker.restore_generators(saved)
    assert student.work.draw() == first

def test_raises(student, expect):
    with pytest.raises(ValueError, match="too much") as caught:
        student.work.Layer(9)
    assert "9" in str(caught.value)
    expect.like_reference(student.work.pair(1))

def test_raises_anything(student):
    with pytest.raises(BaseException):
        student.work.Layer(9)

def test_swallowed(student):
    try:
        student.work.pair(1)
    except Exception:
        pass

def test_plain(student):
    assert len(student.work.pair(1)) == 2

def test_repeatable(expect):
    expect.repeatable(lambda student: student.work.Layer(2).parts[0][1])
"""


def layer_that(body):
    return f"def init(self, width):\n    {body}\nLayer.__init__ = init"


WRONG = [
    ("attributes", layer_that("self.weights = 1"), "Layer has no attribute params."),
    ("attributes", layer_that("self.params = {}"), "Layer.params has no item 'W'."),
    ("attributes", layer_that("self.params = None"), "Layer.params is None, so it has no item"),
    ("attributes", "Layer.__call__ = lambda self, x: x", "The result of Layer.__call__ has shape"),
    ("attributes", "del Layer.__call__", "Layer cannot be called: it is an object of type Layer."),
    ("nested", "def build(width): return {'layer': None}", "build returned a dict"),
    ("built", "def build(width): return {'layer': None, 'size': 1}", "build returned a dict"),
    ("variable", "del LIMIT", "work.py does not define LIMIT."),
    ("variable", "LIMIT = 8", "work.LIMIT is 8, but should be 7."),
    ("kept", "def descend(params, lr): params = {'W': params['W'] - lr}", "of the kept value"),
    ("raises", layer_that("pass"), "Layer should have raised ValueError, but raised nothing."),
    ("raises", layer_that("raise KeyError('too much')"), "The test expected ValueError"),
    ("raises", layer_that("raise ValueError('no')"), "with a message that matches 'too much'"),
    ("raises_anything", layer_that("raise NotImplementedError"), "not implemented"),
    ("raises_anything", layer_that("Layer(width)"), "RecursionError"),
    ("raises_anything", layer_that("import os; os._exit(1)"), "Python stopped"),
    ("raises_anything", "del Layer", "does not define Layer"),
    ("swallowed", "def pair(x): raise ValueError('no')", "ValueError: no"),
    ("plain", "def pair(x): return {1, 2}", "pair returned a set object"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return small_course(tmp_path_factory.mktemp("course"), SOLUTION, TESTS)


@pytest.fixture(scope="module")
def small(folder):
    with bench("small", folder) as opened:
        yield opened


@pytest.fixture
def graded(small, tmp_path):
    def graded(test, definition, key):
        (tmp_path / "work.py").write_text(f"{SOLUTION}\n{definition}\n")
        cases = [case for case in key.cases if case.id.endswith(f"test_{test}")]
        return grade(small.grader, replace(key, cases=cases), tmp_path)

    return graded


@pytest.mark.parametrize("route", [None, "spawn", "portable"])
def test_right_work_passes_on_every_route(folder, route):
    renamed = SOLUTION.replace("Table(), Table()", "Own(), Own()") + "class Own(Table): pass\n"
    with bench("small", folder, route=route) as small:
        report = small.grade({"work.py": renamed.replace("normal(", "uniform(")})
    assert (report.status, report.score) == ("graded", 10), feedback(report)


@pytest.mark.parametrize("in_release", [False, True])
@pytest.mark.parametrize(("test", "definition", "told"), WRONG)
def test_wrong_work_is_the_students_failure(small, graded, test, definition, told, in_release):
    report = graded(test, definition, small.key.for_students() if in_release else small.key)
    assert (report.status, report.score) == ("graded", 0)
    assert told in feedback(report)


def test_a_wrong_value_that_was_read_is_no_stale_key(small, graded):
    forgetful = "Layer.params = property(lambda self: {'W': np.ones(3)}, lambda self, value: None)"
    for key in small.key, small.key.for_students():
        report = graded("passed_on", forgetful, key)
        assert (report.status, report.score) == ("graded", 0)
        assert "Layer.params['W']" in feedback(report)


def test_plain_pytest_gives_the_same_verdicts(folder, tmp_path):
    assert tensormark("build", "small", cwd=folder).returncode == 0
    release = next(unzip(folder / "dist/small/student.zip", tmp_path).rglob("check.py")).parent

    def failed(work):
        write_files(release, {"work.py": work})
        result = run(sys.executable, "-m", "pytest", "-q", "-rfE", cwd=release)
        return set(re.findall(r"^(?:FAILED|ERROR) \S+::test_(\w+)", result.stdout, re.M)), result

    names, result = failed(SOLUTION)
    assert (names, result.returncode) == (set(), 0), result.stdout
    stub = SOLUTION.replace('raise TooWide(f"', 'raise NotImplementedError(f"')
    names, result = failed(stub + "def pair(x):\n    raise KeyError(x)\n")
    assert names == {"raises", "raises_anything", "swallowed", "plain", "built", "passed_on"}
    assert "raise KeyError(x)" in result.stdout


@pytest.mark.parametrize(
    ("tests", "told"),
    [
        (
            "kept = []\ndef test_a(student):\n    kept.append(student.work.Layer(2))\n"
            "def test_b(student):\n    kept[0](1.0)\n",
            "is used after its test has ended",
        ),
        (
            "def test_a(student, expect):\n    layer = student.work.Layer(2)\n"
            "    expect.repeatable(lambda student: layer(0.0))\n",
            "belongs to the other interpreter of expect.repeatable",
        ),
        (
            "def test_a(student, expect):\n    student.work.pair(1)\n"
            "    expect.like_reference(student.work.LIMIT)\n",
            "a module's variable",
        ),
    ],
)
def test_a_misused_handle_stops_the_build(tmp_path, tests, told):
    with pytest.raises(CourseError, match=told):
        Course(small_course(tmp_path, SOLUTION, tests)).build("small")


def test_names_reach_into_packages(in_process, tmp_path, monkeypatch):
    files = {
        "pkg/__init__.py": "from .ops import ops",
        "pkg/ops.py": "RATE = 2\ndef ops(x): return RATE * x",
        "pkg/inner/given.py": "def one(): return 1",
    }
    monkeypatch.syspath_prepend(write_files(tmp_path, files))
    student, expect, _ = in_process(["pkg.ops"])
    assert student.pkg.ops.ops(3) == student.pkg.ops(3) == 6
    assert student.pkg.inner.given.one() == 1
    assert expect.close(student.pkg.ops.RATE, 2)


def test_a_failure_keeps_its_call_as_it_was_made(in_process, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write_files(tmp_path, {"work.py": SOLUTION}))
    student, expect, state = in_process(["work"])
    x = np.ones(2)
    expect.close(student.work.Layer(2)(x=x), 0)
    x += 1
    call = state.replay().call
    assert (call.name, call.arguments()[1]["x"].tolist()) == ("Layer.__call__", [1, 1])


@pytest.mark.parametrize(
    ("function", "is_causal", "is_independent"),
    [
        (lambda ids: ids.cumsum(1), True, True),
        (lambda ids: ids + ids[:, -1:] * (np.arange(4) == 2), False, True),
        (lambda ids: ids - ids[0], True, False),
    ],
)
def test_dependence_is_checked_without_torch(in_process, function, is_causal, is_independent):
    _, expect, _ = in_process([])
    ids = np.arange(12).reshape(3, 4) % 5
    assert expect.causal(function, ids) == is_causal
    assert expect.independent(function, ids) == is_independent
