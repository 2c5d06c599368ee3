"""`Course` does the commands' work, in silence."""

import shutil
import sys

import pytest

import tensormark_tools
from helpers import run, tensormark
from tensormark import CourseError
from tensormark_tools import Course


def test_a_class_is_graded_without_printing(course, tmp_path, capfd):
    opened, steps = Course(str(course)), []
    opened.build()
    shutil.copytree(course / "starter/demo", tmp_path / "download/ann")
    (tmp_path / "download/bo").mkdir()
    shutil.copy(course / "solutions/demo/losses.py", tmp_path / "download/bo")
    places = str(tmp_path / "download"), str(tmp_path / "out")
    result = opened.grade_class("demo", *places, on_progress=lambda *step: steps.append(step))
    assert {one.id: one.score for one in result.students} == {"ann": 0, "bo": 100}
    assert (result.max_score, steps[-1]) == (100, (2, 2))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda course: Course(course.path / "solutions"), "is not a course"),
        (lambda course: course.build("nope"), "This course has: demo"),
        (lambda course: course.audit("demo", seeds=-1), "0 or more"),
        (lambda course: course.grade("demo", "nowhere.zip"), "nowhere.zip does not exist"),
        (lambda course: course.grade("demo", ".", device="gpu"), 'no device "gpu"'),
        (lambda course: course.grade_class("demo", ".", "out", jobs=0), "1 or more"),
    ],
)
def test_a_wrong_argument_is_named(course, call, message):
    with pytest.raises(CourseError, match=message):
        call(Course(course))


def test_everything_public_has_a_docstring():
    members = [name for name in vars(Course) if not name.startswith("_")]
    assert tensormark_tools.__all__ == ["Course"]
    assert members == ["assignments", "build", "audit", "grade", "grade_class"]
    assert all(getattr(Course, name).__doc__ for name in members)


def test_grading_in_an_unchanged_course_imports_nothing_heavy(course):
    assert tensormark("build", cwd=course).returncode == 0
    code = (
        "import sys, tensormark_tools._cli; from tensormark_tools import Course\n"
        "print(Course().grade('demo', 'starter/demo').status)\n"
        "print({'pydantic', 'jinja2', 'rich', 'numpy'}.intersection(sys.modules))"
    )
    assert run(sys.executable, "-c", code, cwd=course).stdout == "graded\nset()\n"
