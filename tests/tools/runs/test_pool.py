"""A pool's graders get their templates from one importer, and lose nothing if that fails."""

import contextlib
import sys
import time
from pathlib import Path

import psutil
import pytest

from helpers import small_course, write_files
from tensormark._grading.scoring import grade
from tensormark_tools._course.layout import Layout
from tensormark_tools._runs.keys import load_current
from tensormark_tools._runs.pool import GraderPool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks templates.")
WORK = "def act(x):\n    # BEGIN SOLUTION\n    return x\n    # END SOLUTION\n"
TESTS = "def test_act(student, expect):\n    expect.close(student.work.act(1), 1)\n"


@pytest.fixture(scope="module")
def layout(tmp_path_factory):
    return Layout(small_course(tmp_path_factory.mktemp("course"), WORK, TESTS), "small")


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 120
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    return True


@pytest.mark.parametrize("victim", ["nobody", "importer", "template"])
def test_a_pool_grades_alike_and_leaves_nothing_whichever_process_is_killed(layout, victim):
    assignment, key = load_current(layout)
    before = set(psutil.Process().children())
    with GraderPool(assignment, "cpu", layout.secrets, jobs=2) as pool:
        grader = pool.grader()
        first = grade(grader, key, layout.solution)
        started = set(psutil.Process().children()) - before
        (importer,) = (one for one in started if "_worker.importer" in " ".join(one.cmdline()))
        (template,), workspace = importer.children(), importer.cwd()
        if victim != "nobody":
            {"importer": importer, "template": template}[victim].kill()
        second = grade(grader, key, layout.solution)
    assert [(one.status, one.cents) for one in (first, second)] == [("graded", 1000)] * 2
    assert first.guards == second.guards
    assert all(map(has_ended, [*started, template]))
    assert not Path(workspace).exists()


def test_a_worker_has_the_path_that_a_lone_grader_would_give_it(tmp_path, monkeypatch):
    """That is with what a package adds as it is imported, and without the caller's own folders."""
    library = {"library/extends.py": "import sys; sys.path.append('/added')", "own/notes.py": ""}
    write_files(tmp_path, library)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "library"))
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "library"), str(tmp_path / "own")])
    course = small_course(tmp_path / "course", WORK, TESTS, 'preload = ["extends"]')
    layout = Layout(course, "small")
    assignment, key = load_current(layout)
    check = f"'/added' in sys.path and {str(tmp_path / 'own')!r} not in sys.path"
    write_files(tmp_path, {"work/work.py": f"import sys\ndef act(x):\n    return int({check})"})
    with GraderPool(assignment, "cpu", layout.secrets, jobs=2) as pool:
        assert grade(pool.grader(), key, tmp_path / "work").cents == 1000
