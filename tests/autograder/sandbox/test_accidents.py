"""An accident in student code costs only the function that it is in."""

import json
import textwrap

import pytest

from helpers import bench, feedback
from tensormark._render.results import to_results
from tensormark._support.files import json_bytes

pytestmark = pytest.mark.slow

RIGHT = "return sum(a * b + b for a, b in zip(sizes, sizes[1:]))"
HANGS = {"endless loop": "while True:\n    pass", "sleep": "import time; time.sleep(3600)"}
HARMFUL = {
    "sys.exit": ("import sys; sys.exit(3)", "called exit(3)"),
    "os._exit": ("import os; os._exit(0)", "exited with status 0"),
    "os.abort": ("import os; os.abort()", "aborted"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "segmentation fault"),
    "own group killed": ("import os; os.killpg(0, 9)", "killed"),
    "recursion": ("return count_parameters(sizes)", "RecursionError"),
    "allocation": ("kept = []\nwhile True: kept.append(bytearray(10**7))", "400 MB of memory"),
    "small allocations": ("global kept; kept = None\nwhile True: kept = [kept, 1]", "400 MB"),
    "keyboard interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "huge message": ("raise ValueError('\\0\\ud800' + 'x' * 10**7 + 'end')", "xxend"),
    "unprintable error": (
        "class Odd(Exception):\n    __str__ = None\nraise Odd",
        "Odd",
    ),
    "input": ("return int(input())", "EOFError"),
    "None": ("pass", "is None, but should be a number. Is a `return` missing?"),
    "NaN": ("return float('nan')", "is nan"),
    "shape that broadcasts": ("return np.full(3, 33)", "shape (3,)"),
    "equal to everything": (
        "class Yes:\n    __eq__ = lambda *_: True\nreturn Yes()",
        "a Yes object",
    ),
    "int equal to everything": (
        "class Yes(int):\n    __eq__ = lambda *_: True\nreturn Yes(1)",
        "is 1, but should be",
    ),
    "endless generator": ("import itertools; return itertools.count()", "never ends"),
    "huge reply": ("return np.zeros(10**7)", "too large"),
    "list in itself": ("loop = []; loop.append(loop); return loop", "contains itself"),
    "pytest.skip": ("import pytest; pytest.skip('no')", "Skipped"),
    "huge file": ("open('big', 'wb').write(bytes(10**8))", "File too large"),
    "closed pipes": ("import os; os.closerange(0, 200)", "Python stopped"),
    "syntax error": ("return sum(sizes", "mlp.py:4"),
    "open string": ('"""no end\nreturn 1', "mlp.py:4"),
    "indentation error": ("total = 0\n  return total", "mlp.py:5"),
}
HARMLESS = {
    "100 MB printed": "for _ in range(1000): print('x' * 10**5)",
    "odd output": "import os; print('🙂\\0\\ud800'); os.write(1, b'\\xff\\xfe\\0')",
    "closed stdout": "import sys; sys.stdout.close()",
    "warning": "np.log(np.zeros(1))",
    "seterr": "np.seterr(all='raise')",
    "working folder": "import os; os.chdir('/')",
    "patched numpy": "np.exp = None",
    "file written": "open('notes.txt', 'w').write('x')",
    "thread left": "import threading, time\nthreading.Thread(target=time.sleep, args=[99]).start()",
    "forks and both return": "import os; os.fork()",
}
TOP_LEVEL = {
    "input": "name = input('Name? ')",
    "argparse": "import argparse as a; p = a.ArgumentParser(); p.add_argument('n'); p.parse_args()",
    "missing file": "text = open('/no/such/file').read()",
    "missing package": "import not_installed, os",
    "long training": "for step in range(10**12): params = MLP([2, 2]).forward(np.ones((1, 2)))",
    "exit": "raise SystemExit",
    "hard exit": "import os; os._exit(0)",
    "abort": "import os; os.abort()",
    "shell magic": "!pip install torch",
    "Python 2": "print 'done'",
}


def counting_with(bench, body):
    """Return the reference with this body for count_parameters, from line 4 of mlp.py on."""
    rest = bench.reference["mlp.py"].replace("def count_parameters(", "def unused(")
    function = f"def count_parameters(sizes):\n{textwrap.indent(body, '    ')}"
    return {**bench.reference, "mlp.py": f"import numpy as np\n\n{function}\n\n{rest}"}


def failing(report):
    return {result.case.problem for result in report.results if not result.passed}


@pytest.mark.parametrize("accident", HARMFUL)
def test_harm_stays_in_its_function(mlp, accident):
    body, cause = HARMFUL[accident]
    report = mlp.grade(counting_with(mlp, body), problems=["count_parameters", "forward"])
    assert report.status == "graded"
    assert failing(report) == {"count_parameters"}
    assert cause in feedback(report)
    assert len(json.loads(json_bytes(to_results(report)))["tests"]) == len(report.results)


@pytest.mark.parametrize("accident", HARMLESS)
def test_harmless_accidents_cost_nothing(mlp, accident):
    sources = counting_with(mlp, f"{HARMLESS[accident]}\n{RIGHT}")
    assert failing(mlp.grade(sources, problems=["count_parameters", "forward"])) == set()


@pytest.mark.parametrize("accident", TOP_LEVEL)
def test_a_bad_top_level_statement_is_skipped_and_reported(mlp, accident):
    rest = mlp.reference["mlp.py"]
    source = f"{rest}\n{TOP_LEVEL[accident]}\n{rest[rest.index('class MLP') :]}"
    line = source.split("\n").index(TOP_LEVEL[accident]) + 1
    report = mlp.grade({**mlp.reference, "mlp.py": source}, problems=["forward"])
    assert failing(report) == set()
    (note,) = report.notes
    assert note.startswith(f"mlp.py:{line}: ")
    assert "kipped" in note
    assert accident != "long training" or "after 10 s" in note


@pytest.mark.parametrize(
    "ending",
    [
        "if __name__ == '__main__':\n    import os; os.abort()",
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
        "np.seterr(all='raise')",
        "import os; os.chdir('/')",
        "print('x' * 10**8)",
    ],
)
def test_harmless_top_level_code_costs_nothing(mlp, ending):
    sources = {**mlp.reference, "mlp.py": f"{mlp.reference['mlp.py']}\n{ending}\n"}
    assert failing(mlp.grade(sources, problems=["softmax"])) == set()


def test_a_slow_statement_that_a_stub_needs_is_kept(mlp):
    sources = counting_with(mlp, "return TABLE['one'] * " + RIGHT.removeprefix("return "))
    sources["mlp.py"] += (
        "import time\nTABLE = {}\ndef fill(): time.sleep(0.2); TABLE['one'] = 1\nfill()"
    )
    report = mlp.grade(sources, problems=["count_parameters"])
    assert (failing(report), report.notes) == (set(), [])


def test_output_keeps_its_start_and_end(mlp):
    sources = counting_with(mlp, "print('first'); print('x' * 10**6); print('last')")
    output = mlp.grade(sources, problems=["count_parameters"]).results[0].output
    assert output.startswith("first")
    assert output.endswith("last")
    assert "bytes left out" in output
    assert len(output) < 4200


def test_a_changed_input_is_named(mlp):
    sources = mlp.with_definitions("""
        def softmax(logits):
            logits -= logits.max(axis=-1, keepdims=True)
            return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)
    """)
    report = mlp.grade(sources, problems=["softmax"])
    assert "softmax changed its argument logits" in feedback(report)
    assert 0 < report.cents < report.max_cents


def test_a_damaged_method_leaves_its_class(mlp):
    source = mlp.reference["mlp.py"].replace("grads = {}", "grads = {")
    report = mlp.grade({**mlp.reference, "mlp.py": source}, problems=["backward"])
    assert failing(report) == {"backward"}


def test_a_missing_file_costs_only_its_problems(mlp):
    sources = {name: text for name, text in mlp.reference.items() if name != "optim.py"}
    report = mlp.grade(sources, problems=["sgd", "forward"])
    assert failing(report) == {"sgd"}
    assert "optim.py was not handed in" in feedback(report)


def test_files_that_shadow_the_grader_have_no_effect(mlp):
    names = ("numpy.py", "random.py", "conftest.py", "adapters.py", "pytest.py", "sitecustomize.py")
    names += ("tests/test_softmax.py", "tensormark/__init__.py", "_grader/key.json")
    report = mlp.grade({**mlp.reference, **dict.fromkeys(names, "import os; os.abort()")})
    assert (report.cents, report.max_cents) == (10000, 10000)


def test_helper_modules_and_packages_are_importable(mlp):
    sources = counting_with(mlp, "from extra.sums import count\nreturn count(sizes)")
    sources |= {
        "extra/__init__.py": "input()",
        "extra/sums.py": "from counting import count",
        "counting.py": f"def count(sizes): {RIGHT}",
    }
    assert failing(mlp.grade(sources, problems=["count_parameters"])) == set()


def test_the_starter_gets_nothing_while_a_solved_copy_is_importable(mlp, monkeypatch, tmp_path):
    for name, text in mlp.reference.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with bench("mlp") as fresh:
        report = fresh.grade(
            {name: text for name, text in mlp.starter.items() if name != "util.py"}
        )
    assert report.cents == 0
    assert "softmax is not implemented yet (mlp.py:" in feedback(report)


def test_a_notebook_is_graded_like_its_module(mlp):
    cells = ["!pip install x\nfrom google.colab import drive", "%%time\n" + mlp.reference["mlp.py"]]
    cells += ["while True: pass", "input()", "def relu(x):\n    return x +"]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4}
    sources = {**mlp.reference, "mlp.ipynb": json.dumps(notebook)}
    del sources["mlp.py"]
    report = mlp.grade(sources, problems=["softmax", "relu"])
    assert failing(report) == {"relu"}
    assert "mlp.ipynb, cell 5, line 2" in feedback(report)
    assert "mlp.ipynb, cell 3, line 1: Skipped" in feedback(report)


def test_the_deadline_keeps_what_has_finished(mlp):
    report = mlp.grade(counting_with(mlp, HANGS["sleep"]), seconds=4.5)
    assert report.status == "graded"
    assert report.max_cents == 10000
    assert report.results[0].passed
    assert "Not run: earlier tests used up the time." in feedback(report)


def test_nothing_to_grade_is_not_a_grade(mlp, tmp_path):
    (tmp_path / "essay.pdf").write_bytes(b"%PDF-1.7")
    report = mlp.grade(tmp_path / "essay.pdf")
    assert (report.status, report.cents, report.max_cents) == ("no_submission", 0, 10000)
    assert "mlp.py" in report.notes[0]


@pytest.mark.parametrize("route", ["spawn", "portable"])
def test_spawned_workers_contain_accidents_too(route):
    bodies = ["import os; os.abort()", HANGS["endless loop"], "np.seterr(all='raise')"]
    with bench("mlp", route=route) as spawned:
        assert spawned.grade(spawned.reference).cents == 10000
        for body in bodies:
            report = spawned.grade(
                counting_with(spawned, body), problems=["count_parameters", "softmax"]
            )
            assert failing(report) == {"count_parameters"}
            assert "seterr" in body or "at mlp.py:" in feedback(report)
    assert ("process separation only" in report.conditions) == (route == "portable")
