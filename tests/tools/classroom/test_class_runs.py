"""grade-class from end to end, on this machine."""

import errno
import io
import json
import os
import shutil
import zipfile
from dataclasses import astuple, fields
from pathlib import Path

import pytest

from helpers import edit, valid_results, write_files
from tensormark._model.jobs import Outcome, Run
from tensormark_tools._classroom import run
from tensormark_tools._classroom.running import batch, local, recording
from tensormark_tools._classroom.store import locking, records
from tensormark_tools._course.layout import Layout
from tensormark_tools._output import files as output
from tensormark_tools._runs.keys import load_current

pytestmark = pytest.mark.slow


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
    assert "stray.txt" in (out / "report.html").read_text()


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
    assert "Scores that moved (1): ann: 100 -> 50\n" in printed
    assert "No longer in the download (1)" in printed
    assert "dee" not in class_course.grades(out) and (out / "students/dee/results.json").exists()


def test_new_points_and_a_new_mistake_grade_nobody_again(class_course, places, tmp_path):
    course = class_course.copy(tmp_path / "course")
    edit(course.folder / "assignments/hw/assignment.toml", "points = 50", "points = 10")
    gradient = course.halved[course.halved.index("def squared_error_gradient") :]
    gradient = "".join(line for line in gradient.splitlines(True) if "SOLUTION" not in line)
    write_files(course.folder, {"solutions/hw/mistakes/no_two.py": f'"""Twice."""\n{gradient}'})
    printed = course.grade_class(*places)
    assert "0 graded now" in printed and "ann: 100 -> 60" in printed
    assert course.grades(places[1])["'=cy;'@é"]["mistakes"] == "no_two"


def test_what_makes_results_stale(class_course, tmp_path, monkeypatch):
    course = class_course.copy(tmp_path / "course")
    places = write_files(tmp_path / "in", {"ann.py": course.right}), tmp_path / "out"
    course.grade_class(*places)
    assert "1 graded now" in course.grade_class(*places, "--regrade")
    for name in ("packages_digest", "own_digest"):
        monkeypatch.setattr(recording, name, lambda: "another")
        assert "1 graded now" in course.grade_class(*places)
    edit(course.folder / "assignments/hw/tests/test_losses.py", "\n\n\n", "\nUNUSED = 1\n\n\n")
    assert "1 graded now" in course.grade_class(*places)
    assert "1 graded now" in course.grade_class(*places, "--device", "cpu")


def test_a_grader_error_is_retried_and_then_blank(class_course, places, monkeypatch):
    download, out = places
    write_files(download, {"ann/notes.txt": "new"})
    faults, run_tests = [Run(fault="Oh")] * 3, local.run_tests
    monkeypatch.setattr(
        local, "run_tests", lambda *job: faults.pop() if faults else run_tests(*job)
    )
    assert "ann: Oh" in class_course.grade_class(download, out)
    row = class_course.grades(out)["ann"]
    assert [row[name] for name in ("status", "score", "loss")] == ["grader_error", "", ""]
    assert len(faults) == 1
    assert "1 graded now" in class_course.grade_class(download, out)
    assert class_course.scores(out)["ann"] == "100"


@pytest.mark.parametrize("zipped", [True, False])
def test_a_download_that_changes_meanwhile(class_course, tmp_path, write_zip, monkeypatch, zipped):
    def download(work):
        files = {f"{id_}/losses.py": work for id_ in ("ann", "bo", "cy")}
        return (write_zip if zipped else write_files)(tmp_path / "in", files)

    def run_and_replace(*job):
        monkeypatch.undo()
        observed = local.run_tests(*job)
        download(class_course.right)
        return observed

    monkeypatch.setattr(local, "run_tests", run_and_replace)
    class_course.grade_class(download(class_course.halved), tmp_path / "out", "--jobs", 1)
    assert set(class_course.scores(tmp_path / "out").values()) == {"100"}


def test_a_machine_that_lacks_a_requirement_grades_nobody(class_course, places, tmp_path):
    course = class_course.copy(tmp_path / "course")
    config = course.folder / "assignments/hw/assignment.toml"
    edit(config, "files =", 'requirements = ["not-installed"]\nfiles =')
    assert "not-installed" in course.refusal(places[0], tmp_path / "new")
    assert not list((tmp_path / "new").glob("students/*"))


def test_a_record_keeps_all_that_a_report_is_made_from(tmp_path):
    outcome = Outcome(
        "t", 0.5, ["odd \ud800"], "limit", "", "hi", [True], leaderboard=("a", "1", "asc")
    )
    record = records.Record.of(Run(outcomes={"t": outcome}, seconds=2, replaced=["numpy.all"]))
    record.write(tmp_path)
    assert records.Record.read(tmp_path) == record
    dropped = {one.name for one in fields(Outcome)} - {
        one.name for one in fields(records.StoredOutcome)
    }
    assert dropped == {
        "margins",
        "recording",
        "reached",
        "fed_back",
        "replaced",
        "left_state",
        "probed",
        "picture",  # Only a student's own check.py draws it.
    }


def test_the_result_is_plain_data_and_nothing_is_printed(class_course, places, capfd):
    write_files(places[0], {"ann/notes.txt": "new"})
    progress = []
    options = batch.Options(on_progress=lambda *step: progress.append(step))
    result = run.grade_class(Layout(class_course.folder, "hw"), *places, options)
    assert astuple(result.students[1]) == ("ann", "", "graded", 100, ())
    assert "Files that are nobody's work (1):\n  stray.txt" in result.warnings
    assert [path.name for path in result.written] == ["grades.csv", "report.html", "similar.csv"]
    assert progress == [(3, 4), (4, 4)] and capfd.readouterr() == ("", "")


def test_a_file_that_is_open_elsewhere_is_named(class_course, places, monkeypatch):
    def refuse(draft, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(draft))

    (places[1] / "grades.csv").unlink()
    monkeypatch.setattr(Path, "replace", refuse)
    printed = class_course.refusal(*places)
    assert "grades.csv: it cannot be replaced" in printed and ".tmp" not in printed


def test_the_latest_attempt_with_work_in_it_counts(class_course, tmp_path):
    files = {
        "HW_ann_attempt_2026-03-01-10-00-00_losses.py": class_course.halved,
        "HW_ann_attempt_2026-03-02-10-00-00_losses.py": class_course.right,
        "HW_ann_attempt_2026-03-03-10-00-00_report.pdf": "%PDF",
        "HW_bo_attempt_2026-03-01-10-00-00_first.pdf": "%PDF",
        "HW_bo_attempt_2026-03-03-10-00-00_second.pdf": "%PDF",
    }
    printed = class_course.grade_class(write_files(tmp_path / "in", files), tmp_path / "out")
    rows = class_course.grades(tmp_path / "out").values()
    assert [(row["score"], row["submitted"][:10]) for row in rows] == [
        ("100", "2026-03-02"),
        ("", "2026-03-03"),
    ]
    assert ".pdf may hold the code" in printed


def test_a_full_disk_keeps_what_is_graded(class_course, places, tmp_path, monkeypatch):
    write, saved = output.write_atomically, []

    def fill_up(path, content):
        saved.extend([path] if path.name == "record.json" else [])
        if len(saved) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(output, "write_atomically", fill_up)
        assert "The disk is full" in class_course.refusal(places[0], tmp_path / "new", "--jobs", 1)
    printed = class_course.grade_class(places[0], tmp_path / "new", "--jobs", 1)
    assert "2 graded now, 2 unchanged" in printed
    assert class_course.grades(tmp_path / "new") == class_course.grades(places[1])


def test_bad_entries_cost_only_their_own_student(class_course, tmp_path, write_zip):
    inner = write_zip(io.BytesIO(), {"hw/losses.py": class_course.right}).getvalue()
    work = {f"{id_}/losses.py": class_course.right for id_ in ("ok", "torn", "bomb", "out", "big")}
    work |= {"out/../../x.py": "", "../y/losses.py": "", "nested.zip": inner}
    work |= {"big/model.pt": "", "exits/losses.py": "import os\nos._exit(3)"}
    download = tmp_path / "in.zip"
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in work.items():
            archive.writestr(name, content)
        archive.getinfo("bomb/losses.py").file_size = 1 << 40
        archive.getinfo("big/model.pt").file_size = 1 << 40
        torn = archive.getinfo("torn/losses.py").header_offset
    with download.open("r+b") as stream:
        stream.seek(torn + 60)
        stream.write(bytes(20))
    printed = class_course.grade_class(download, tmp_path / "out")
    scores = class_course.scores(tmp_path / "out")
    held = dict.fromkeys(("torn", "bomb", "out"), "")
    assert scores == dict.fromkeys(("ok", "nested", "big"), "100") | held | {"exits": "0"}
    for text in ("is damaged", "more than the limit", "points outside"):
        assert text in printed
    assert "model.pt was left out" in (tmp_path / "out/students/big/feedback.html").read_text()


def test_a_group_is_graded_once_and_keeps_its_late_penalty(class_course, tmp_path):
    metadata = "submission_1:\n  :submitters:\n  - :sid: 1\n  - :sid: 2\n"
    metadata += "  :results:\n    extra_data:\n      late:\n        percent: 10.0\n"
    files = {"submission_metadata.yml": metadata, "submission_1/losses.py": class_course.halved}
    printed = class_course.grade_class(write_files(tmp_path / "in", files), tmp_path / "out")
    rows = class_course.grades(tmp_path / "out").values()
    assert "1 graded now" in printed
    assert [(row["score"], row["group"]) for row in rows] == [("45", "submission_1")] * 2
    assert valid_results(tmp_path / "out/students/2/results.json")["score"] == 45
    assert "2: 50 -&gt; 45, less 10%" in (tmp_path / "out/report.html").read_text()


def test_canvas_to_gradebook(class_course, tmp_path):
    gradebook = "Student,ID,Section,hw (9)\nDoe,1001,A,\nRoe,1002,A,3\n"
    files = {"in/doe_LATE_1001_50001_losses-1.py": class_course.halved, "book.csv": gradebook}
    write_files(tmp_path, files)
    out = tmp_path / "out"
    printed = class_course.grade_class(tmp_path / "in", out, "--gradebook", tmp_path / "book.csv")
    assert 'filled 1 of 2 rows of "hw (9)"' in printed
    assert (out / "gradebook.csv").read_text() == "Student,ID,Section,hw (9)\nDoe,1001,A,50\n"
    assert (tmp_path / "book.csv").read_text() == gradebook
    assert class_course.grades(out)["1001"]["late"] == "yes"
    (tmp_path / "book.csv").unlink()
    assert "filled 1 of 2 rows" in class_course.grade_class(tmp_path / "in", out)


def test_a_second_run_on_one_folder_is_refused(class_course, places, monkeypatch):
    monkeypatch.setattr(locking, "_WAIT_SECONDS", 0.1)
    with locking.locked(places[1]):
        assert "Another grade-class" in class_course.refusal(*places)
    assert "4 unchanged" in class_course.grade_class(*places)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 4}, "has format 4"),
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
