"""The released notebook in a real kernel that has only the zip beside it."""

import click
import nbformat
import pytest

from helpers import REPOSITORY, bench
from notebook_kernel import errors, execute, printed, read_notebook, verdicts
from tensormark._render.terminal import summary
from tensormark_tools._build.release import make_release
from tensormark_tools._course.layout import Layout

pytestmark = pytest.mark.slow

LAYOUT = Layout(REPOSITORY, "classifiers")


@pytest.mark.parametrize("solved", [False, True], ids=["blank", "solved"])
def test_inline_verdicts_equal_those_of_grade(tmp_path, solved):
    release = make_release(LAYOUT)
    notebook = read_notebook(release.starter["classifiers.ipynb"])
    nbformat.validate(notebook)
    if solved:
        reference = read_notebook((LAYOUT.solution / "classifiers.ipynb").read_bytes())
        own_cells = [notebook.cells[0], *notebook.cells[2:]]  # Without the set-up cell.
        for cell, answer in zip(own_cells, reference.cells, strict=True):
            cell.source = answer.source
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/student.zip").write_bytes(release.student_zip)
    execute(notebook, tmp_path / "kernel")
    inline = verdicts("".join(map(printed, notebook.cells)))

    nbformat.write(notebook, tmp_path / "classifiers.ipynb")
    with bench("classifiers") as classifiers:
        report = classifiers.grade(tmp_path / "classifiers.ipynb", public_only=True)
    assert report.notes == []
    assert inline == verdicts(click.unstyle(summary(report)))
    assert {word for word, _ in inline.values()} == {"PASS" if solved else "TODO"}
    assert bool(errors(notebook)) != solved
