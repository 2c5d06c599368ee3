"""A line is pointed at only if it is the one place where a small edit mends the problem."""

import ast
import json
import textwrap
from dataclasses import replace

import pytest

from helpers import REPOSITORY, bench, write_files
from tensormark._grading.grader import Grader
from tensormark._grading.scoring import grade, run_tests
from tensormark._intake.pipeline import read_submission
from tensormark._model.jobs import Suspect
from tensormark._protocol.messages import ListEdits
from tensormark._render.results import to_results
from tensormark._render.terminal import summary
from tensormark._worker.edits.candidates import definitions_in, list_edits
from tensormark_tools._classroom.store.records import Record

WORK = """
    import functools

    import numpy as np


    def logged(function):
        @functools.wraps(function)
        def call(*args):
            return function(*args)

        return call


    # BEGIN SOLUTION
    def _square(x):
        return x**2
    # END SOLUTION


    @logged
    def spread(x, eps):
        # BEGIN SOLUTION
        centred = x - x.mean(axis=0)
        variance = _square(centred).mean(axis=0)
        return np.sqrt(variance + eps)
        # END SOLUTION


    def halvings(n):
        # BEGIN SOLUTION
        count = 0
        while n > 1:
            n, count = n // 2, count + 1
        return count
        # END SOLUTION


    class Layer:
        def __init__(self):
            self.calls = 0


    class Scale(Layer):
        def __init__(self, gain, bias):
            # BEGIN SOLUTION
            super().__init__()
            self.gain = gain
            self.bias = bias
            # END SOLUTION

        def forward(self, x):
            # BEGIN SOLUTION
            return self.gain * x + self.bias
            # END SOLUTION


    def standardise(x):
        # BEGIN SOLUTION
        return x / spread(x, 0.5)
        # END SOLUTION
"""
TESTS = """
    import pytest
    from gradescope_utils.autograder_utils.decorators import tags

    @tags("spread")
    @pytest.mark.parametrize("rows", [3, 5])
    def test_spread(student, rng, expect, rows):
        expect.like_reference(student.work.spread(rng.normal(size=(rows, 4)), 0.3))

    @tags("halvings")
    def test_halvings(student, expect):
        expect.close([student.work.halvings(n) for n in (1, 2, 9, 40)], [0, 1, 3, 5])

    @tags("scale")
    def test_scale(student, rng, expect):
        expect.like_reference(student.work.Scale(1.7, 0.4).forward(rng.normal(size=3)))

    @tags("standardise")
    def test_standardise(student, rng, expect):
        expect.like_reference(student.work.standardise(rng.normal(size=(3, 2))))
"""
PROBLEMS = {"spread": [], "halvings": [], "scale": [], "standardise": ["spread"]}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    config = 'format = 1\ntitle = "Small"\nfiles = ["work.py"]\nfind_line = true\n'
    for name, needs in PROBLEMS.items():
        config += f'[[problems]]\nid = "{name}"\ntitle = "{name}"\npoints = 5\nneeds = {needs}\n'
        config += f'covers = ["work.{name.replace("scale", "Scale")}"]\n'
    files = {
        "solutions/small/work.py": WORK,
        "solutions/small/mistakes/no_root.py": '''
            """This is the variance."""

            def spread(x, eps):
                return x.var(axis=0) + eps
            ''',
        "assignments/small/assignment.toml": config,
        "assignments/small/README.md": "# Small",
        "assignments/small/tests/test_work.py": TESTS,
    }
    with bench("small", write_files(tmp_path_factory.mktemp("course"), files)) as warm:
        yield warm


def planted(old, new):
    """Return the work with one bug, and the bug's line."""
    text = textwrap.dedent(WORK)
    assert text.count(old) == 1
    return text.replace(old, new), text[: text.index(old)].count("\n") + 1


def suspects(report):
    return [problem.suspect for problem in report.problems if problem.suspect]


@pytest.mark.parametrize(
    ("problem", "old", "new"),
    [
        ("spread", "x - x.mean(axis=0)", "x - x.mean(axis=1, keepdims=True)"),
        ("spread", "return x**2", "return x * 2"),
        ("halvings", "n // 2", "n // 3"),  # Most edits to this loop make it endless.
        ("scale", "self.bias = bias", "self.bias = gain"),
        ("scale", "self.gain * x + self.bias", "self.gain * x"),
    ],
)
def test_the_line_is_found(small, problem, old, new):
    text, line = planted(old, new)
    assert suspects(small.grade({"work.py": text})) == [Suspect(problem, "work.py", line)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("np.sqrt(variance + eps)", "np.sqrt(variance)"),  # eps could be added a line earlier.
        ("np.sqrt(variance + eps)", "np.cos(variance) - 3"),  # No small edit is enough.
        ("np.sqrt(variance + eps)", "variance + eps"),  # A listed mistake.
        ("count = 0", "raise NotImplementedError"),
    ],
)
def test_no_line_is_pointed_at_without_good_reason(small, old, new):
    report = small.grade({"work.py": planted(old, new)[0]})
    assert report.score < report.max_score
    assert suspects(report) == []


def test_the_pointer_is_shown_and_stored_and_changes_nothing_else(small, tmp_path):
    text, line = planted("self.gain * x + self.bias", "self.gain * x - self.bias")
    work, assignment = write_files(tmp_path, {"work.py": text}), small.grader.assignment
    with read_submission(assignment, work) as submission:
        run = run_tests(small.grader, small.key, submission)
    Record.of(run).write(tmp_path)
    report = Record.read(tmp_path).report(assignment, small.key)
    results = to_results(report)["tests"]
    assert [test.get("extra_data") for test in results if test["status"] == "failed"] == [
        {"suspect": {"file": "work.py", "line": line}}
    ]
    assert f"work.py:{line}" in summary(report)
    assert "+ self.bias" not in summary(report) + json.dumps(results)
    with Grader(replace(assignment, find_line=False), "cpu") as grader:
        plain = grade(grader, small.key, work)
    assert plain.problems == [replace(problem, suspect=None) for problem in report.problems]


def test_a_notebook_gets_its_cell_where_workers_do_not_fork(small, tmp_path):
    text, _ = planted("self.bias = bias", "self.bias = gain")
    before, _, after = text.partition("class Scale")
    cells = [
        {"cell_type": "code", "metadata": {}, "source": source}
        for source in (before, f"class Scale{after}")
    ]
    write_files(tmp_path, {"work.ipynb": json.dumps({"cells": cells, "nbformat": 4})})
    with Grader(small.grader.assignment, "cpu", route="portable") as grader:
        report = grade(grader, small.key, tmp_path)
    assert suspects(report) == [Suspect("scale", "work.ipynb", 6, cell=2)]


def test_slow_tests_and_near_deadlines_stop_the_search(small, tmp_path):
    write_files(tmp_path, {"work.py": planted("self.bias = bias", "self.bias = gain")[0]})
    slow = replace(small.key, cases=[replace(case, slow=True) for case in small.key.cases])
    for report in (grade(small.grader, slow, tmp_path), small.grade(tmp_path, seconds=19)):
        assert (report.status, report.score, suspects(report)) == ("graded", 15, [])


@pytest.mark.parametrize("path", ["word2vec/sgns.py", "nplm/nplm.py", "modern_nplm/modern.py"])
def test_edits_can_be_listed_for_real_code(path):
    tree = ast.parse((REPOSITORY / "solutions" / path).read_text("utf-8"))
    scope = {"x": "array", "p": "float", "n": "int"}
    scopes = {("work.py", line): scope for line in range(1000)}
    functions = list(definitions_in("work.py", "work", tree))
    edits = list_edits(functions, scopes, ListEdits(["work"], [], [], 10**5))
    assert len(edits) > 100
    assert all(edit.statement_line <= edit.line <= edit.last_line for edit in edits)
