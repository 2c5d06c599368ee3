"""What 4ac63dc stored still opens, with the same totals wherever those were right."""

import csv
from pathlib import Path

import pytest

from helpers import edit, unzip
from tensormark_tools import Course
from tensormark_tools._classroom.outputs.publishing import update_class

STORED = {"101": 110, "107": 110, "102": 91.2, "103": 91, "104": 94, "105": 104, "106": 113}


@pytest.fixture
def stored(tmp_path):
    return unzip(Path(__file__).with_name("format_2.zip"), tmp_path)


def scores(result):
    return {one.id: one.score for one in result.students}


def regrade(stored):
    download, gradebook = stored / "download.zip", stored / "export.csv"
    course = Course(stored / "course")
    return course.grade_class("demo", download, stored / "results", gradebook=gradebook)


def test_results_open_without_the_course(stored):
    with (stored / "results/grades.csv").open(encoding="utf-8-sig", newline="") as grades:
        assert {row["id"]: float(row["score"]) for row in csv.DictReader(grades)} == STORED
    # 106 was late, and was charged nothing.
    assert scores(update_class(stored / "results")) == STORED | {"106": None}
    assert "Say why." in (stored / "results/students/101/feedback.html").read_text()
    assert "Quiz" not in (stored / "results/gradebook.csv").read_text()


def test_marks_outlast_a_regrade_and_a_new_rubric_item(stored):
    config = stored / "course/assignments/demo/assignment.toml"
    edit(config, "-4 }", '-4 }, { text = "An example", points = 1 }')
    # 105 had 0 for an answer in a PDF that nobody read.
    for _ in range(2):
        assert scores(regrade(stored)) == STORED | {"105": None, "106": None}


def test_an_adjustment_is_tied_to_the_work_that_was_stored(stored):
    download = unzip(stored / "download.zip", stored / "again")
    (download / "di_104_531_losses.py").write_bytes(
        (download / "ann_101_501_losses.py").read_bytes()
    )
    result = Course(stored / "course").grade_class("demo", download, stored / "results")
    (di,) = (one for one in result.students if one.id == "104")
    assert di.score is None and "row 3 of adjustments.csv gives 40" in di.held[0]
