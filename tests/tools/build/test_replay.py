"""A release works from what it holds, or `build` refuses it and says why."""

import sys

import pytest

from helpers import edit, run, small_course, unzip, write_files
from tensormark._grading.grader import Grader
from tensormark._support.errors import CourseError
from tensormark._support.requirements import importable_names
from tensormark_tools import Course

pytestmark = pytest.mark.slow

AT = "assignments/small/"
SOLUTION = "def scale(x):\n    # BEGIN SOLUTION\n    return 3 * x\n    # END SOLUTION\n"


def checking(value, top=""):
    check = f"expect.like_reference(student.work.scale({value}))"
    return f"import pathlib\nHERE = pathlib.Path(__file__).parent\n{top}\n" + (
        f"def test_a(student, expect, data):\n    {check}\n"
    )


def computing(expression):
    return {"solutions/small/work.py": SOLUTION.replace("3 * x", expression)}


def public(value, top=""):
    return {AT + "tests/test_work.py": checking(value, top)}


@pytest.fixture
def small(tmp_path):
    return small_course(tmp_path / "course", SOLUTION, checking(2.0))


EACH_FILE = """
def test_a(student, expect, data):
    for path in data.glob("*.txt"):
        expect.like_reference(student.work.scale(len(path.read_text())))
"""


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (computing("x + __import__('numpy').random.default_rng().random()"), "unseeded"),
        (computing("x + len(__import__('yaml').dump(1))"), "has no yaml. Add its package"),
        (public(2.0, "import yaml"), "has no yaml. Add its package"),
        (
            public("N", "N = __import__('fol' + 'der').N")
            | {AT + "tests/folder/__init__.py": "N=1"},
            "helper folder is not shipped",
        ),
        (public("len((data / 'x.txt').read_text())") | {AT + "data/x.txt": "a"}, "`data`"),
        ({AT + "tests/test_work.py": EACH_FILE, AT + "data/x.txt": "a"}, "makes 0 checks"),
        (public("len(open('COURSE/x.txt').read())") | {"x.txt": "a"}, "No such file in the"),
        (public("len(open('COURSE/../x.txt').read())") | {"../x.txt": "a"}, "No such file in the"),
        (
            public("N", "from secret import N") | {AT + "tests/hidden/secret.py": "N = 1"},
            "(?s)student.zip.*a public test cannot use",
        ),
    ],
)
def test_a_release_that_would_not_work_is_refused(small, files, cause):
    write_files(small, {name: text.replace("COURSE", str(small)) for name, text in files.items()})
    with pytest.raises(CourseError, match=cause):
        Course(small).build()
    assert not (small / "dist").exists()


def test_a_public_test_cannot_read_hidden_data(small):
    write_files(small, public("len((HERE / 'hidden/data/x.txt').read_text())"))
    write_files(small, {AT + "tests/hidden/data/x.txt": "a"})
    edit(small / AT / "assignment.toml", "files =", 'hidden_data = ["x.txt"]\nfiles =')
    with pytest.raises(CourseError, match=r"student\.zip grades it"):
        Course(small).build()


def test_what_tests_use_is_shipped_as_it_is(small, tmp_path, monkeypatch):
    value = "N + len((data / 'deep/linked/x.txt').read_bytes())"
    write_files(small, public(value, "import yaml\nfrom shapes import N"))
    packages = {
        "shapes/__init__.py": "from shapes.sizes import N",
        "shapes/sizes.py": "N = 1",
        "for_hidden/__init__.py": "N = 2",
        "unused/notes.py": "",
        "hidden/test_work.py": checking("N", "from for_hidden import N"),
    }
    write_files(small / AT / "tests", packages)
    write_files(small, {"corpus/x.txt": b"a\r\nb\r\n", AT + "data/deep/y.txt": ""})
    (small / AT / "data/deep/linked").symlink_to(small / "corpus")
    (small / "corpus/loop").symlink_to(small / AT / "data")
    settings = 'data = ["**/*.txt"]\nrequirements = ["PyYAML"]\nfiles ='
    edit(small / AT / "assignment.toml", "files =", settings)
    (built,) = Course(small).build()
    student = unzip(built.student_zip, tmp_path / "student")
    grader = unzip(built.autograder_zip, tmp_path / "grader")
    assert (student / "data/deep/linked/x.txt").read_bytes() == b"a\r\nb\r\n"
    assert (student / "tests/shapes/sizes.py").exists()
    assert (grader / "tests/for_hidden").exists()
    assert not any(p.exists() for p in (student / "tests/for_hidden", grader / "tests/unused"))

    monkeypatch.setattr(Grader, "run", None)  # An unchanged build runs nothing.
    assert Course(small).build() == [built]


@pytest.mark.parametrize(("target", "cause"), [("private", "behind a link"), ("gone", "not exist")])
def test_tests_behind_a_link_are_refused(small, target, cause):
    write_files(small, {"private/test_work.py": checking(5.0)})
    (small / AT / "tests/hidden").symlink_to(small / target)
    with pytest.raises(CourseError, match=cause):
        Course(small).build()


def test_under_plain_pytest_a_test_with_no_recording_fails(small, tmp_path):
    release = unzip(Course(small).build()[0].student_zip, tmp_path / "release")
    write_files(release, {"work.py": SOLUTION, "tests/test_mine.py": checking(2.0)})
    output = run(sys.executable, "-m", "pytest", cwd=release).stdout
    assert "FAILED tests/test_mine.py::test_a" in output
    assert "1 failed, 1 passed" in output


def test_a_requirement_brings_what_it_depends_on():
    names = set(importable_names(["jinja2", "rich; python_version < '3'", "PyYAML"]))
    assert names >= {"jinja2", "markupsafe", "yaml"}
    assert not names & {"rich", "babel", "numpy"}
