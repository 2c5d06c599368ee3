"""grade-class from end to end, on this machine."""

import errno
import io
import json
import os
import shutil
import zipfile

import pytest

from helpers import valid_results, write_files
from tensormark._grading.scoring import make_report
from tensormark._model.jobs import Run
from tensormark_tools._classroom import local, store
from tensormark_tools._classroom.roster import Roster
from tensormark_tools._course.layout import Layout
from tensormark_tools._runs.keys import load_current


@pytest.fixture(scope="module")
def finished(class_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    work = {"ann": class_course.right, "bo": class_course.summed, "=cy;@é": class_course.halved}
    write_files(folder / "in", {f"{id_}/losses.py": text for id_, text in work.items()})
    write_files(folder / "in", {"dee/essay.txt": "", "stray.txt": ""})
    return folder, class_course.grade_class(folder / "in", folder / "out")


@pytest.fixture
def places(finished, tmp_path):
    """A download, and the output of a finished run on it."""
    shutil.copytree(finished[0], tmp_path, dirs_exist_ok=True)
    return tmp_path / "in", tmp_path / "out"


def test_grades_open_in_a_spreadsheet(class_course, finished):
    out = finished[0] / "out"
    assert (out / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    columns = ("status", "score", "max_score", "loss", "gradient", "mistakes")
    rows = {id_: [row[name] for name in columns] for id_, row in class_course.grades(out).items()}
    assert rows.pop("bo")[::5] == ["graded", "sum_for_mean"]
    assert rows == {
        "ann": ["graded", "100", "100", "50", "50", ""],
        "'=cy;'@é": ["graded", "50", "100", "50", "0", ""],
        "dee": ["no_submission", "0", "100", "0", "0", ""],
    }
    assert valid_results(out / "students/ann/results.json")["score"] == 100
    assert "Not assigned to any student (1):\n  stray.txt" in finished[1]


def test_only_changed_work_is_graded_again(class_course, places):
    download, out = places
    before = (out / "grades.csv").read_bytes()
    write_files(download, {"ann/__pycache__/x.pyc": "junk"})
    (out / "students/ann/results.json").unlink()
    assert "0 graded now, 4 unchanged" in class_course.grade_class(download, out)
    assert (out / "grades.csv").read_bytes() == before
    assert valid_results(out / "students/ann/results.json")["score"] == 100

    write_files(download, {"ann/losses.py": class_course.halved})
    (out / "students/bo/record.json").write_text('{"format": 1, "sta')
    shutil.rmtree(download / "dee")
    printed = class_course.grade_class(download, out, "--jobs", 1)
    assert "2 graded now, 1 unchanged" in printed
    assert "Scores that moved (1):\n  ann: 100 -> 50\n" in printed
    assert "kept only under students/ (1):\n  dee" in printed
    assert "dee" not in class_course.grades(out) and (out / "students/dee/results.json").exists()


def test_a_changed_assignment_regrades_everyone(class_course, places, tmp_path):
    course = class_course.copy(tmp_path / "course")
    config = course.folder / "assignments/hw/assignment.toml"
    config.write_text(config.read_text().replace("points = 50", "points = 10", 1))
    printed = course.grade_class(*places, "--jobs", 1)
    assert "4 graded now" in printed and "ann: 100 -> 60" in printed


def test_a_grader_error_is_blank_and_retried(class_course, places, monkeypatch):
    download, out = places
    write_files(download, {"ann/notes.txt": "new"})
    with monkeypatch.context() as patch:
        patch.setattr(
            local,
            "grade",
            lambda grader, key, _: make_report(grader.assignment, key, Run(fault="Oh")),
        )
        assert "ann: Oh" in class_course.grade_class(download, out)
    row = class_course.grades(out)["ann"]
    assert [row[name] for name in ("status", "score", "loss")] == ["grader_error", "", ""]
    assert "1 graded now" in class_course.grade_class(download, out)
    assert class_course.scores(out)["ann"] == "100"


def test_a_full_disk_keeps_what_is_graded(class_course, places, tmp_path, monkeypatch):
    write, records = store.write_atomically, []

    def fill_up(path, content):
        records.extend([path] if path.name == "record.json" else [])
        if len(records) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(store, "write_atomically", fill_up)
        assert "The disk is full" in class_course.refusal(places[0], tmp_path / "new", "--jobs", 1)
    printed = class_course.grade_class(places[0], tmp_path / "new", "--jobs", 1)
    assert "2 graded now, 2 unchanged" in printed
    assert class_course.grades(tmp_path / "new") == class_course.grades(places[1])


def test_bad_entries_cost_only_their_own_student(class_course, tmp_path, write_zip):
    inner = write_zip(io.BytesIO(), {"hw/losses.py": class_course.right}).getvalue()
    work = {f"{id_}/losses.py": class_course.right for id_ in ("ok", "torn", "bomb", "out", "big")}
    work |= {"out/../../x.py": "", "../y/losses.py": "", "nested.zip": inner}
    work |= {"big/model.pt": bytes(33 << 20), "exits/losses.py": "import os\nos._exit(3)"}
    download = tmp_path / "in.zip"
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in work.items():
            archive.writestr(name, content)
        archive.getinfo("bomb/losses.py").file_size = 1 << 40
        torn = archive.getinfo("torn/losses.py").header_offset
    with download.open("r+b") as stream:
        stream.seek(torn + 60)
        stream.write(bytes(20))
    printed = class_course.grade_class(download, tmp_path / "out")
    scores = class_course.scores(tmp_path / "out")
    assert scores == dict.fromkeys(("ok", "nested", "big"), "100") | dict.fromkeys(
        ("torn", "bomb", "out", "exits"), "0"
    )
    for text in ("is damaged", "more than the limit", "points outside", "student (1):\n  ..\n"):
        assert text in printed
    assert "model.pt was left out" in (tmp_path / "out/students/big/feedback.html").read_text()


def test_a_group_is_graded_once_for_all_of_its_members(class_course, tmp_path):
    metadata = "submission_1:\n  :submitters:\n  - :sid: 1\n  - :sid: 2\n"
    files = {"submission_metadata.yml": metadata, "submission_1/losses.py": class_course.halved}
    printed = class_course.grade_class(write_files(tmp_path / "in", files), tmp_path / "out")
    rows = class_course.grades(tmp_path / "out").values()
    assert "1 graded now" in printed
    assert [(row["score"], row["group"]) for row in rows] == [("50", "submission_1")] * 2
    assert valid_results(tmp_path / "out/students/2/results.json")["score"] == 50


def test_canvas_to_gradebook(class_course, tmp_path):
    gradebook = "Student,ID,Section,hw (9)\nDoe,1001,A,\nRoe,1002,A,3\n"
    files = {"in/doe_LATE_1001_50001_losses-1.py": class_course.halved, "book.csv": gradebook}
    write_files(tmp_path, files)
    out = tmp_path / "out"
    printed = class_course.grade_class(tmp_path / "in", out, "--gradebook", tmp_path / "book.csv")
    assert 'filled 1 of 2 rows of "hw (9)"' in printed
    assert (out / "gradebook.csv").read_text() == gradebook.replace("1001,A,", "1001,A,50")
    assert (tmp_path / "book.csv").read_text() == gradebook
    assert class_course.grades(out)["1001"]["late"] == "yes"
    assert "is from an earlier run" in class_course.grade_class(tmp_path / "in", out)


def test_a_second_run_on_one_folder_is_refused(class_course, places):
    with store.open_store(places[1], "hw", Roster("", [], [])) as first:
        assert "Another grade-class" in class_course.refusal(*places)
        assert first.scratch.exists()
    assert "4 unchanged" in class_course.grade_class(*places)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2"),
        ({"assignment": "x"}, "results of x"),
        ({"cents": 1}, "damaged"),
    ],
)
def test_other_results_are_not_overwritten(class_course, places, change, message):
    path = places[1] / "class.json"
    state = json.dumps(json.loads(path.read_bytes()) | change)
    path.write_text(state)
    assert message in class_course.refusal(*places)
    assert path.read_text() == state


def test_bad_arguments(class_course, places):
    download, out = places
    assert "neither a folder nor a whole zip" in class_course.refusal(download / "stray.txt", out)
    assert "--out somewhere else" in class_course.refusal(download, download / "out")
    assert "--gradebook FILE too" in class_course.refusal(download, out, "--column", "hw")
    assert "overwritten" in class_course.refusal(download, out, "--gradebook", out / "grades.csv")


def test_default_jobs_follow_affinity(class_course, monkeypatch):
    assignment, _ = load_current(Layout(class_course.folder, "hw"))
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {5}, raising=False)
    assert local.default_jobs(assignment) == 1
