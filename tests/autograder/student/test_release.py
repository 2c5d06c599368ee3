"""An unpacked student.zip, used as a student would."""

import shutil
import sys

import pytest

from helpers import REPOSITORY, edit, run, unzip, write_files
from tensormark_tools._build.release import make_release, write_release
from tensormark_tools._course.layout import Layout

pytestmark = pytest.mark.slow

# What Windows lacks, taken away from the check and from the scorer that it starts.
NOT_UNIX = """
import os, signal, sys
del os.fork, os.killpg, signal.SIGKILL, signal.SIGUSR1, signal.SIGALRM
sys.modules["resource"] = None
"""


@pytest.fixture(scope="module")
def student_zip():
    return make_release(Layout(REPOSITORY, "mlp")).student_zip


@pytest.fixture
def release(student_zip, tmp_path):
    (tmp_path / "student.zip").write_bytes(student_zip)
    return unzip(tmp_path / "student.zip", tmp_path / "DL (Fall) [v2]" / "Zoë O'Test")


@pytest.fixture
def solved(release):
    for name in ("util.py", "mlp.py", "optim.py", "train.py"):
        shutil.copy(REPOSITORY / "solutions/mlp" / name, release)
    return release


def check(release, *arguments, env=None):
    return run(sys.executable, release / "check.py", *arguments, cwd=release.parent, env=env)


def test_the_first_check_lists_what_to_do(release):
    result = check(release)
    assert (result.returncode, result.stderr) == (1, "")
    assert "softmax is not implemented yet (mlp.py:" in result.stdout
    assert "Score: 0 / " in result.stdout
    assert "Hidden tests hold" in result.stdout
    assert "FAIL" not in result.stdout
    assert "Note:" not in result.stdout


def test_a_solution_passes_without_fork_signals_or_utf8(solved, tmp_path):
    write_files(tmp_path / "site", {"sitecustomize.py": NOT_UNIX})
    result = check(solved, env={"PYTHONPATH": str(tmp_path / "site"), "PYTHONIOENCODING": "cp1252"})
    assert (result.returncode, result.stderr) == (0, "")
    assert "PASS" in result.stdout
    assert "Guards" not in result.stdout


def test_one_problem_can_be_checked_and_blames_what_it_builds_on(solved):
    edit(solved / "mlp.py", "return scores / scores", "return undefined / scores")
    result = check(solved, "cross_entropy")
    assert result.returncode == 1
    assert "Fix softmax first" in result.stdout
    assert "NameError" in result.stdout
    assert "at mlp.py:" in result.stdout
    assert check(solved, "relu").returncode == 0
    unknown = check(solved, "rleu")
    assert unknown.returncode == 2
    assert 'no problem "rleu"' in unknown.stderr


def test_plain_pytest_works_from_any_folder(solved, tmp_path):
    for folder, chosen in ((solved, "determinism"), (solved / "tests", "relu"), (tmp_path, "relu")):
        result = run(sys.executable, "-m", "pytest", "-q", "-k", chosen, cwd=folder)
        assert result.returncode == 0, result.stdout
        assert " passed" in result.stdout


def test_plain_pytest_reports_checks_and_stops_at_a_breakpoint(solved):
    edit(solved / "mlp.py", "return np.tanh(x)", "return -np.tanh(x)")
    result = run(sys.executable, "-m", "pytest", "-x", "-k", "tanh", cwd=solved)
    assert "It is negated" in result.stdout
    edit(solved / "mlp.py", "return -np.tanh(x)", "breakpoint(); return x")
    result = run(sys.executable, "-m", "pytest", "-x", "-k", "tanh", cwd=solved)
    assert "(Pdb)" in result.stdout
    assert "mlp.py(" in result.stdout


def test_a_damaged_release_gets_one_message(course):
    student, _ = write_release(make_release(Layout(course, "demo")), course / "dist")
    release = unzip(student, course / "unpacked")
    (release / "_grader/key.json").write_text("")
    result = check(release)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "Unpack the zip again" in result.stderr
