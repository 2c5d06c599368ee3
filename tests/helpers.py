"""Shared by the project's tests."""

import base64
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import jsonschema

from tensormark._grading.grader import Grader
from tensormark._grading.scoring import grade
from tensormark_tools._course.layout import Layout, write_tree
from tensormark_tools._course.source import read_source
from tensormark_tools._course.variants import splice
from tensormark_tools._runs.keys import load_current

REPOSITORY = Path(__file__).resolve().parent.parent
_RESULTS_SCHEMA = json.loads((REPOSITORY / "tests/results.schema.json").read_text())


class Bench:
    """A warm grader for one assignment, with its solutions as source text by file name."""

    def __init__(self, layout, grader, key):
        self.layout, self.grader, self.key = layout, grader, key
        self.source = read_source(layout)
        self.reference = self.source.reference
        self.starter = self.source.starter

    def alternative(self, name):
        return next(one.sources for one in self.source.alternatives() if one.name == name)

    def with_definitions(self, fragment, base=None):
        """Splice definitions, written as in a mistake's file, into the reference or `base`."""
        return splice(textwrap.dedent(fragment), base or self.reference, "test", "test").sources

    def grade(self, submission, public_only=False, problems=None, seconds=None):
        """Return the Report for a path, or for source text by file name."""
        key = self.key.for_students() if public_only else self.key
        if problems:
            needed = {*problems, *(p.id for p in self.source.assignment.prerequisites(problems))}
            key = replace(key, cases=[case for case in key.cases if case.problem in needed])
        if isinstance(submission, Path):
            return grade(self.grader, key, submission, seconds)
        with tempfile.TemporaryDirectory() as folder:
            return grade(self.grader, key, write_tree(Path(folder), submission), seconds)


@contextmanager
def bench(name, course=REPOSITORY, device="cpu", route=None):
    layout = Layout(course, name)
    assignment, key = load_current(layout)
    with Grader(assignment, device, secrets=layout.secrets, route=route) as grader:
        yield Bench(layout, grader, key)


def named_mistakes(report):
    return {problem.mistake for problem in report.problems if problem.mistake}


def write_files(folder, files):
    """Write dedented text, or bytes, by relative path."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        as_bytes = content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        (folder / name).write_bytes(as_bytes)
    return folder


def run(*command, cwd=None, env=None):
    return subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        stdin=subprocess.DEVNULL,
    )


def guide_blocks(page, language):
    text = (REPOSITORY / "docs/guide" / page).read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_script(script, cwd):
    """Run a guide's commands, with this environment's `tensormark` on the PATH."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return run("bash", "-ec", script, cwd=cwd, env={"PATH": path})


def tensormark(*arguments, cwd=None, env=None):
    return run(Path(sys.executable).with_name("tensormark"), *arguments, cwd=cwd, env=env)


def unzip(archive, folder):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    return folder


def valid_results(path):
    """Read a results.json, and require that Gradescope's format allows it."""

    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    results = json.loads(path.read_bytes(), parse_constant=refuse)
    jsonschema.validate(results, _RESULTS_SCHEMA)
    return results


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def small_course(folder, solution, tests, settings="", **other_files):
    """Write an assignment "small" with one module, work.py, and one problem of 10 points."""
    config = f"""format = 1\ntitle = "Small"\nfiles = ["work.py"]\n{settings}
        [[problems]]\nid = "work"\ntitle = "Work"\npoints = 10\ncovers = ["work"]"""
    files = {
        "solutions/small/work.py": solution,
        "assignments/small/assignment.toml": config,
        "assignments/small/README.md": "# Small",
        "assignments/small/tests/test_work.py": tests,
        **{f"assignments/small/{name}": text for name, text in other_files.items()},
    }
    return write_files(folder, files)


def feedback(report):
    return "\n".join([*report.notes, *(result.message for result in report.results)])


PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
ANSWERS = """# Answers

<!-- QUESTION why -->
Why is the error squared, and what does that cost?
<!-- BEGIN SOLUTION -->
Large errors count for more, so outliers dominate $L^2$.
<!-- END SOLUTION -->

## Training

<!-- QUESTION plot -->
Plot the loss \u2192 step.

<!-- BEGIN SOLUTION -->
![The curve](curve.png)
<!-- END SOLUTION -->

That is all.
"""
_WRITTEN = """
[[written]]
id = "why"
title = "Why squared?"
points = 6
rubric = [{ text = "Names outliers", points = 4 }, { text = "Names smoothness", points = 2 }]

[[written]]
id = "plot"
title = "The curve"
points = 4
"""


def add_questions(course, name, more=""):
    """Give the assignment of `tensormark new` the questions why (6 points) and plot (4)."""
    config = course / "assignments" / name / "assignment.toml"
    edit(config, '"losses.py"]', '"losses.py", "answers.md"]')
    config.write_text(config.read_text() + _WRITTEN + more)
    write_files(course / "solutions" / name, {"answers.md": ANSWERS, "curve.png": PNG})
