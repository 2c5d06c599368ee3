"""Written questions, from the instructor's files to the student's `check.py`."""

import json
import sys
import zipfile

import pytest

from helpers import ANSWERS, PNG, add_questions, edit, run, tensormark, unzip
from tensormark import CourseError
from tensormark._model.key import load_release
from tensormark._model.shipment import STAMP_PATH
from tensormark_tools import Course
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source


def test_students_get_the_questions_and_are_told_which_are_unanswered(course, tmp_path):
    add_questions(course, "demo", "[manual]\npoints = 2\n")
    assert "Staff grade 12 more points by hand." in tensormark("build", cwd=course).stdout
    for name in ("student.zip", "autograder.zip"):
        with zipfile.ZipFile(course / "dist/demo" / name) as archive:
            shipped = b"".join(map(archive.read, archive.namelist()))
        assert [s for s in (b"outliers dominate", b"Names outliers", PNG) if s in shipped] == []
    source = unzip(course / "dist/demo/autograder.zip", tmp_path / "source")
    assert load_release(source)[0].points_by_hand == 12

    release = unzip(course / "dist/demo/student.zip", tmp_path / "release")
    (release / "losses.py").write_bytes((course / "solutions/demo/losses.py").read_bytes())
    assert (release / "answers.md").read_text().count("*Your answer here.*") == 2
    checked = run(sys.executable, "check.py", cwd=release)
    assert checked.returncode == 0
    assert "Staff grade 12 more points by hand." in checked.stdout
    assert "as last saved: why (Why squared?) and plot (The curve)." in checked.stdout

    edit(release / "answers.md", "*Your answer here.*", "![](plots/a.png) ![](../b.png)")
    (release / "plots").mkdir()
    (release / "plots/a.png").write_bytes(PNG)
    packed = run(sys.executable, "check.py", "--pack", cwd=release).stdout
    assert "as last saved: plot (The curve)." in packed
    assert "The figure ../b.png cannot be shown" in packed
    with zipfile.ZipFile(release / "submission.zip") as archive:
        assert set(archive.namelist()) == {"answers.md", "losses.py", "plots/a.png", STAMP_PATH}

    results = tmp_path / "results.json"
    tensormark("grade", "demo", release / "submission.zip", "--json", results, cwd=course)
    stored = json.loads(results.read_text())
    assert (stored["score"], stored["extra_data"]["manual_points"]) == (100, 12)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("answers.md", "QUESTION why", "QUESTION whyy", r'no \[\[written\]\] table.*mean "why"'),
        ("answers.md", "<!-- QUESTION plot -->", "", "has <!-- QUESTION plot -->"),
        ("answers.md", "QUESTION plot", "QUESTION why", '"why" is opened twice'),
        ("answers.md", "Why is", "<!-- QUESTION plot -->\nWhy is", '"why" has no answer'),
        ("answers.md", "Large errors", "<!-- QUESTION x -->", "opens inside this solution"),
        ("answers.md", "<!-- END SOLUTION -->", "", "BEGIN SOLUTION inside"),
        ("answers.md", ANSWERS, "Nothing.", "would ship as it is"),
        ("assignment.toml", 'id = "plot"', 'id = "why"', '"why" is used twice'),
        ("assignment.toml", 'id = "plot"', 'id = "loss"', '"loss" is used twice'),
        ("assignment.toml", '"losses.py", ', "", "at least one should be a module"),
    ],
)
def test_a_broken_question_is_refused(course, file, old, new, message):
    add_questions(course, "demo")
    edit(next(course.glob(f"*/demo/{file}")), old, new)
    with pytest.raises(CourseError, match=message):
        read_source(Layout(course, "demo"))


def test_a_figure_of_a_model_answer_is_not_supplied(course):
    add_questions(course, "demo")
    edit(
        course / "assignments/demo/assignment.toml", "files =", 'supplied = ["curve.png"]\nfiles ='
    )
    with pytest.raises(CourseError, match=r"curve\.png is a figure of the model answer to plot"):
        Course(course).build()


def test_a_model_answer_in_the_handout_is_a_leak(course):
    add_questions(course, "demo")
    (course / "assignments/demo/README.md").write_text(
        "Large errors count\nfor more, so outliers dominate $L^2$."
    )
    with pytest.raises(
        CourseError, match=r"README\.md repeats the solution in answers\.md, line 6"
    ):
        Course(course).build()
