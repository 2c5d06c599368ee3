"""`init --empty` and `tensormark test`."""

import subprocess
import sys
from pathlib import Path

import pytest

from helpers import edit, small_course, tensormark, write_files

pytestmark = pytest.mark.slow

SOLUTION = """\
from pathlib import Path

def scaled(x):
    # BEGIN SOLUTION
    print("scaling", x)
    if x < 0:
        return 1 / 0
    return x * int((Path(__file__).resolve().parent / "data/factor.txt").read_text())
    # END SOLUTION
"""
TESTS = """\
def test_like(student, expect):
    expect.like_reference(student.work.scaled(2))

def test_negative(student):
    student.work.scaled(-1)

def test_wrong(student, expect):
    found = student.work.scaled(1)
    expect.close(found, 4)

def test_adapter(student):
    student.adapters.broken()
"""
OTHERS = {
    "data/factor.txt": "3",
    "adapters.py": "def broken():\n    assert False\n",
    "tests/hidden/test_work.py": "def test_secret(student): assert student.work.scaled(1) == 3",
    "tests/calling.py": "from work import scaled",
    "tests/hidden/test_suite.py": "from .calling import scaled\ndef test_a(): assert scaled(2)",
}


@pytest.fixture
def course(tmp_path):
    return small_course(tmp_path / "course", SOLUTION, TESTS, 'data = ["factor.txt"]', **OTHERS)


def test_an_empty_course_takes_a_new_assignment(tmp_path):
    assert tensormark("init", "--empty", tmp_path / "mine").returncode == 0
    assert tensormark("new", "first", cwd=tmp_path / "mine").returncode == 0
    assert [path.name for path in (tmp_path / "mine/solutions").glob("[!.]*")] == ["first"]


def test_all_tests_run_on_a_failing_reference_and_show_the_authors_lines(course):
    done = tensormark("test", "small", cwd=course)
    assert done.returncode == 1 and "3 failed, 3 passed" in done.stdout, done.stdout + done.stderr
    shown = ("scaling 2", "solutions/small/work.py:7", "test_work.py:9", "adapters.py:2")
    assert [text for text in shown if text not in done.stdout] == [], done.stdout
    assert not list(course.glob("[!.]*/**/__pycache__"))


def test_another_folder_is_compared_with_the_reference(course, tmp_path):
    other = write_files(tmp_path / "other", {"work.py": "def scaled(x):\n    return 3 * x * x\n"})
    chosen = ["tests/test_work.py::test_like", "assignments/small/tests/hidden/test_work.py"]
    done = tensormark("test", "small", "--submission", other, *chosen, cwd=course)
    assert "1 failed, 1 passed" in done.stdout, done.stdout + done.stderr
    assert "test_like" in done.stdout and "12" in done.stdout


def test_a_second_interpreter_finds_the_work(course):
    check = "expect.repeatable(lambda fresh: fresh.work.scaled(1))"
    edit(course / "assignments/small/tests/test_work.py", "expect.close(found, 4)", check)
    done = tensormark("test", "small", "-k", "wrong", cwd=course)
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout + done.stderr


def test_coverage_is_of_the_authors_file(course):
    done = tensormark(
        "test", "small", "-k", "secret", "--cov", "--cov-report=term-missing", cwd=course
    )
    (row,) = (line for line in done.stdout.splitlines() if "small/work.py" in line)
    assert row.split()[1:] == ["6", "1", "83%", "7"], done.stdout


def test_the_debugger_stops_at_the_check_that_failed(course):
    command = [
        Path(sys.executable).with_name("tensormark"),
        "test",
        "small",
        "-k",
        "wrong",
        "--pdb",
    ]
    done = subprocess.run(
        command, cwd=course, input="p found * 111\nq\n", capture_output=True, text=True
    )
    assert "333" in done.stdout, done.stdout + done.stderr


def test_build_shows_the_authors_lines_too(course):
    (course / "assignments/small/tests/hidden/test_suite.py").unlink()
    edit(course / "assignments/small/tests/test_work.py", "expect.close(found, 4)", "nowhere")
    errors = tensormark("build", cwd=course).stderr
    shown = ("work.py:7", "test_work.py:9", "adapters.py:2", "tensormark test")
    assert [text for text in shown if text not in errors] == [], errors
