"""From marks, adjustments and lateness to the total, the gradebook and the student's page."""

import io
import json
import shutil
import zipfile

import pytest

from helpers import ANSWERS, PNG, REPOSITORY, add_questions, edit, tensormark, unzip, write_files
from tensormark import CourseError
from tensormark_tools._classroom.outputs.publishing import update_class
from tensormark_tools._classroom.store.answers import as_addresses
from tensormark_tools._classroom.store.locking import open_class
from tensormark_tools._course.questions import without_answers

STARTER = without_answers(ANSWERS.split("\n"), "")[1]
HEADER = "id,problem,points,days_late,reason,extension_days,partner_of,void\n"
SHEET = "Student,ID,Section,hw (7)\nAnn,101,A,\nBo,102,A,\nCy,103,A,\nDi,104,A,\n"
LATE = "[late]\npercent_per_day = 10\ngrace_minutes = 5\ndue = 2026-03-02T12:00:00-05:00\n"


def answered(*answers):
    text = STARTER
    for answer in answers:
        text = text.replace("*Your answer here.*", answer, 1)
    return text


@pytest.fixture(scope="module")
def written(class_course, tmp_path_factory):
    course = class_course.copy(tmp_path_factory.mktemp("written") / "course")
    add_questions(course.folder, "hw", LATE)
    return course


@pytest.fixture(scope="module")
def canvas(written, tmp_path_factory, write_zip):
    """Ann answered both, Bo the first, in Ann's words and late, and Cy none."""
    top = tmp_path_factory.mktemp("canvas")
    packed = io.BytesIO()
    write_zip(packed, {"losses.py": written.summed, "answers.md": STARTER})
    files = {
        "ann_101_501_losses.py": written.right,
        "ann_101_502_answers.md": answered("Outliers, $x^2$ <script>", "![](plots/mine.png)"),
        "ann_101_503_mine.png": PNG,
        "bo_LATE_102_504_losses.py": written.right,
        "bo_LATE_102_505_answers-1.md": answered("Outliers, $x^2$ <script>  ").replace(
            "\n", "\r\n"
        ),
        "cy_103_506_submission.zip": packed.getvalue(),
    }
    write_zip(top / "download.zip", files)
    (top / "sheet.csv").write_text(SHEET)
    written.grade_class(top / "download.zip", top / "out", "--gradebook", top / "sheet.csv")
    return top


@pytest.fixture
def out(canvas, tmp_path):
    return shutil.copytree(canvas / "out", tmp_path / "out")


def totals(out, rows="", **options):
    (out / "adjustments.csv").write_text(HEADER + rows)
    return {one.id: one.score for one in update_class(out, **options).students}


MARKED = "101,why,6,,\n101,plot,4,,\n102,why,5,,\n"


def test_the_folder_holds_what_marking_needs(out):
    folder = open_class(out)
    why, plot = folder.terms.questions
    assert why.prompt == "Why is the error squared, and what does that cost?"
    assert why.model_answer == "Large errors count for more, so outliers dominate $L^2$."
    assert why.rubric == [("Names outliers", 4), ("Names smoothness", 2)]
    assert plot.model_answer == "![The curve](figure-1.png)"
    assert plot.figures == as_addresses({"figure-1.png": PNG})
    ann, bo, cy = map(folder.answers, folder.download.students)
    assert ann["why"].hash == bo["why"].hash != cy["why"].hash
    assert (ann["plot"].figures, bo["plot"].state) == ({"figure-1.png": PNG}, "untouched")
    assert [folder.report(one).score for one in folder.download.students] == [100, 100, 58.33]


def test_totals_wait_for_marks_and_follow_the_rubric(written, canvas, out, decide):
    assert written.scores(out) == {"101": "", "102": "", "103": "58.33"}
    assert written.grades(out)["101"]["unmarked"] == "why plot"
    assert "Ann" not in (out / "gradebook.csv").read_text()
    folder = open_class(out)
    ann = folder.answers(folder.download.students[0])
    item = {"text": "Close", "points": 3}
    decide(out, ("item", "why", "close"), item)
    decide(out, ("mark", "why", ann["why"].hash), {"ticked": {"close": item}})
    on_time = "102,,,0,"
    assert totals(out, on_time) == {"101": None, "102": 103, "103": 58.33}
    decide(out, ("mark", "plot", ann["plot"].hash), {"award": "full"})
    decide(out, ("item", "why", "close"), item | {"points": 3.5})
    decide(out, ("override", "103", "loss"), {"points": 40, "reason": "Nearly"})
    expected = {"101": 107.5, "102": 103.5, "103": 90}
    assert totals(out, on_time) == expected
    assert "Ann,101,A,107.5\n" in (out / "gradebook.csv").read_text()

    written.grade_class(canvas / "download.zip", out, "--regrade")
    assert {id_: float(score) for id_, score in written.scores(out).items()} == expected
    assert totals(out, "102,why,1,0,")["102"] == 101
    decide(out, ("item", "why", "close"), item)
    (hold,) = update_class(out).students[1].held
    assert "gives 1, and a marker has given 3 since" in hold


def test_adjustments_set_points_lateness_partners_and_void_tests(written, out):
    assert totals(out, MARKED + "102,,,2,Email") == {"101": 110, "102": 84, "103": 58.33}
    bo = written.grades(out)["102"]
    parts = [bo[name] for name in ("max_score", "tests_score", "why", "days_late", "late_penalty")]
    assert parts == ["110", "100", "5", "2", "21"]
    assert totals(out, MARKED + "102,,,2,\n102,,,,Ill,1")["102"] == 94.5
    assert totals(out, MARKED + "104,,,,,,101")["104"] == 110
    assert "Di,104,A,110\n" in (out / "gradebook.csv").read_text()
    folder = open_class(out)
    failed = next(
        one for one in folder.report(folder.download.students[2]).results if not one.passed
    )
    voided = totals(out, MARKED + f",,,,Faulty,,,{failed.case.id}")
    assert (voided["101"], voided["103"]) == (110, 91.67)
    regained = next(case.id for case in folder.key.cases if case.problem == "gradient")
    assert totals(out, f",,,,,,,{regained}")["103"] == 58.33  # It was carried forward already.


@pytest.mark.parametrize(
    "content",
    [
        'Title\r\n;;\r\nID;Problem;Points;Days late;Reason\r\n0102;WHY;2,5;0;"é;"\r\n;;'.encode(
            "cp1252"
        ),
        "reason\tpoints\tproblem\tid\tdays-late\né\t2.50\tWhy squared?\t102.0\t0\n".encode(
            "utf-16"
        ),
        b"\xef\xbb\xbfid, problem, points, days_late\n102, why, 2.5\n102, why, 2.50, 0\n101, why",
    ],
)
def test_adjustments_are_read_as_spreadsheets_save_them(out, content):
    (out / "adjustments.csv").write_bytes(content)
    assert [one.score for one in update_class(out).students] == [None, 102.5, 58.33]
    assert (out / "adjustments.csv").read_bytes() == content


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("999,why,1", 'no student has the id "999"'),
        ("101,whyy,1", 'there is no problem "whyy"'),
        ("101,why,2", "it disagrees with row 2"),
        ("101,plot,40", "plot is out of 4"),
        ("101,plot,+1", "should be a number"),
        ("101,,,-1", "should be a number"),
        ("101,,3", "it has points, and no problem"),
        (",,,,,,,test_nothing", "there is no test"),
        ("101,,,,,,,test_loss", "a test is voided for everybody"),
        ("101,,,,,,101", "cannot share"),
    ],
)
def test_a_bad_row_is_named_and_changes_nothing(out, row, message):
    before = (out / "grades.csv").read_bytes()
    with pytest.raises(CourseError, match=f"row 3: .*{message}"):
        totals(out, f"101,why,1\n{row}")
    assert (out / "grades.csv").read_bytes() == before


def test_a_page_shows_nothing_hidden_until_grades_are_final(out):
    hidden = next(case.name for case in open_class(out).key.cases if not case.public)
    secrets = [hidden, "Good point", "94.5", "<math"]
    page = out / "students/102/feedback.html"
    totals(out, "102,why,5,1,Good point")
    assert [text for text in secrets if text in page.read_text()] == []
    assert "58.33" not in (out / "students/103/feedback.html").read_text()
    update_class(out, final=True)
    assert "credit for what an earlier error" in (out / "students/103/feedback.html").read_text()
    update_class(out)
    assert [text for text in secrets if text not in page.read_text()] == []
    assert "<script" not in page.read_text()
    assert "outliers dominate" not in page.read_text()
    assert hidden not in (out / "students/101/feedback.html").read_text()  # Ann is unmarked.
    with zipfile.ZipFile(out / "feedback.zip") as archive:
        names = ["ann_101_502_feedback.md", "bo_102_505_feedback.md", "cy_103_506_feedback.zip"]
        assert archive.namelist() == names
        assert b"Good point" in archive.read(names[1])
        assert zipfile.ZipFile(archive.open(names[2])).namelist() == ["feedback.html"]
    update_class(out, final=False)
    assert hidden not in page.read_text()


def test_a_downloads_times_are_priced_and_its_feedback_is_named(written, tmp_path):
    times = {"1-9 - Ann A": "Mar 2, 2026 1205 PM", "2-9 - Bo_B": "Mar 3, 2026 1206 PM"}
    files = {f"{who} - {time}/losses.py": written.right for who, time in times.items()}
    written.grade_class(write_files(tmp_path / "brightspace", files), tmp_path / "b")
    assert written.scores(tmp_path / "b") == {"1": "100", "2": "80"}
    names = zipfile.ZipFile(tmp_path / "b/feedback.zip").namelist()
    assert names == ["1-9 - Ann A/feedback.html", "2-9 - Bo B/feedback.html"]

    files = {"Ann_A_31_assignsubmission_file/losses.py": written.right}
    sheet = "Identifier,Full name,Status,Grade\nParticipant 31,Ann A,Submitted for grading,\n"
    options = "--gradebook", write_files(tmp_path, {"sheet.csv": sheet}) / "sheet.csv"
    written.grade_class(write_files(tmp_path / "moodle", files), tmp_path / "m", *options)
    names = zipfile.ZipFile(tmp_path / "m/feedback.zip").namelist()
    assert names == ["Ann A_31_assignsubmission_file/feedback.html"]


def test_what_gradescope_charged_is_not_charged_again(written, tmp_path):
    metadata = """\
    submission_1:
      :submitters:
      - :sid: ann
      :created_at: 2026-03-06 12:00:00.000000000 -05:00
      :results:
        extra_data:
          late:
            days: 1
            percent: 10
    """
    files = {"submission_metadata.yml": metadata, "submission_1/losses.py": written.right}
    written.grade_class(write_files(tmp_path / "export", files), tmp_path / "out")
    assert totals(tmp_path / "out") == {"ann": 90}
    assert totals(tmp_path / "out", "ann,,,2") == {"ann": 80}
    assert totals(tmp_path / "out", "ann,,,,,1") == {"ann": 100}


def test_extra_credit_is_left_out_of_the_maximum(class_course, tmp_path):
    course = class_course.copy(tmp_path / "course")
    edit(
        course.folder / "assignments/hw/assignment.toml",
        'id = "gradient"',
        'id = "gradient"\nextra_credit = true',
    )
    download = write_files(
        tmp_path / "download", {"a/losses.py": course.right, "b/losses.py": course.halved}
    )
    course.grade_class(download, tmp_path / "out", "--final")
    rows = course.grades(tmp_path / "out").values()
    assert [(row["score"], row["max_score"]) for row in rows] == [("100", "50"), ("50", "50")]
    results = json.loads((tmp_path / "out/students/a/results.json").read_text())
    sums = [sum(test[key] for test in results["tests"]) for key in ("score", "max_score")]
    assert (results["score"], sums) == (100, pytest.approx([100, 50]))
    assert "Score: 100 / 50" in course.invoke("grade", "hw", download / "a").output


_MORE = """
from gradescope_utils.autograder_utils.decorators import visibility

@tags("gradient")
@visibility("hidden")
def test_never_shown(student, expect):
    \"\"\"A secret for good.\"\"\"
    import numpy as np
    expect.like_reference(student.losses.squared_error(np.ones(3), np.zeros(3)))
"""


def test_a_test_that_is_hidden_for_good_stays_so(class_course, tmp_path):
    course = class_course.copy(tmp_path / "course")
    tests = course.folder / "assignments/hw/tests/hidden/test_other_batches.py"
    tests.write_text(tests.read_text() + _MORE)
    download = write_files(tmp_path / "download", {"a/losses.py": course.summed, "b/losses.py": ""})
    course.grade_class(download, tmp_path / "out", "--final")
    assert "A secret for good" in (tmp_path / "out/students/a/results.json").read_text()
    page = (tmp_path / "out/students/a/feedback.html").read_text()
    assert "Regained" in page and "tests that are not shown" in page
    assert "A secret for good" not in page


def test_results_of_format_1_can_be_marked(class_course, tmp_path, decide):
    out = unzip(REPOSITORY / "tests/released/format_1.zip", tmp_path) / "results"
    assert totals(out) == {"ann": 115, "bo": 109, "cy": 39.99}
    decide(out, ("override", "bo", "scaler"), {"points": 10, "reason": "Nearly"})
    decide(out, ("manual", "bo"), {"points": 7})
    assert totals(out, "ann,manual,8", final=True) == {"ann": 123, "bo": 120, "cy": None}
    assert "Nearly" in (out / "students/bo/feedback.html").read_text()
    rerun = ["grade-class", "demo", tmp_path / "download", "--out", out]
    assert tensormark(*rerun, cwd=tmp_path / "course").returncode == 0
    bo = class_course.grades(out)["bo"]
    assert (bo["score"], bo["max_score"]) == ("120", "123")
