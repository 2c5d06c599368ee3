"""A corrected release reaches a student's folder, and none of their work is lost."""

import itertools
import json
import os
import shutil
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import add_questions, edit, run, unzip, write_files
from tensormark._model.key import load_release
from tensormark._model.shipment import SHIPMENT_PATH, shipped_digest, stamp_of
from tensormark._student.live import Checker
from tensormark._student.update import UnusableRelease, require_whole, update
from tensormark._support.errors import CourseError
from tensormark_tools import Course
from tensormark_tools._course.scaffold import new_assignment

pytestmark = pytest.mark.slow

TESTS = "tests/test_losses.py"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Two releases. The second changes a test, the starter and some supplied files."""
    course = tmp_path_factory.mktemp("course")
    new_assignment(course, "demo")
    add_questions(course, "demo")
    config, solution = course / "assignments/demo/assignment.toml", course / "solutions/demo"
    write_files(solution, dict.fromkeys(("util.py", "plots.py", "gone.py"), "A = 1\n"))
    edit(config, "\nfiles =", '\nsupplied = ["util.py", "plots.py", "gone.py"]\nfiles =')
    (first,) = Course(course).build(out=course / "first")
    write_files(solution, dict.fromkeys(("util.py", "plots.py", "added.py"), "A = 2\n"))
    edit(config, "gone.py", "added.py")
    for path in course / "assignments/demo" / TESTS, solution / "losses.py":
        path.write_text(path.read_text() + "\n# Corrected.\n")
    (second,) = Course(course).build(out=course / "second")
    return SimpleNamespace(
        course=course,
        first=first.student_zip,
        second=second.student_zip,
        autograder=second.autograder_zip,
    )


@pytest.fixture
def folder(built, tmp_path):
    folder = unzip(built.first, tmp_path / "demo")
    right = (built.course / "solutions/demo/losses.py").read_text().replace("# Corrected.", "")
    work = {"losses.py": right, "answers.md": "Mine", "plots.py": "A = 3", "added.py": "A = 4"}
    return write_files(folder, {**work, "w.npz": b"\0", TESTS: "print()", "_grader/notes": "n"})


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def check(folder, *arguments):
    return run(sys.executable, "check.py", *arguments, cwd=folder)


def version(folder):
    return load_release(folder)[1].release


def test_an_update_brings_the_tests_and_keeps_all_work(built, folder):
    before, old = contents(folder), version(folder)
    result = check(folder, "--update", built.second)
    after = contents(folder)
    assert result.returncode == 0, result.stderr
    assert set(before.values()) <= set(after.values())
    for name in "losses.py", "answers.md", "plots.py", "added.py", "w.npz":
        assert after[name] == before[name]
    assert b"Corrected" in after[TESTS] and after["util.py"] == b"A = 2\n"
    assert "gone.py" not in after
    assert after[f".updates/1/old/{TESTS}"] == b"print()"
    assert b"Corrected" in after[".updates/1/new/losses.py"]
    assert "Your edited copy is now" in result.stdout and "Kept your losses.py" in result.stdout
    assert "answers.md" not in result.stdout
    checked = check(folder)
    assert checked.returncode == 0
    assert version(folder) != old and f"(release {version(folder)})" in checked.stdout
    assert check(folder, "--update", built.second).stdout == "You already have that release.\n"


def test_an_earlier_release_is_refused_unless_it_is_downloaded_again(built, folder, tmp_path):
    old = version(folder)
    update(folder, built.second)
    with pytest.raises(UnusableRelease, match="already replaced"):
        update(folder, built.first)
    again = Path(shutil.copy(built.first, tmp_path))
    os.utime(again, (2**32, 2**32))
    update(folder, again)
    assert version(folder) == old


def test_a_release_that_is_still_loaded_is_not_mixed_with_the_new_one(built, folder, capsys):
    checker = Checker(folder)
    update(folder, built.second)
    checker.check()
    assert "The release was updated" in capsys.readouterr().err


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_release_may_be_unpacked_or_zipped_again(built, folder, tmp_path):
    unpacked, twin = unzip(built.second, tmp_path / "new"), shutil.copytree(folder, tmp_path / "b")
    files = {f"student/{name}": content for name, content in contents(unpacked).items()}
    update(folder, unpacked)
    update(twin, zipped(tmp_path / "again.zip", {"__MACOSX/x": "", **files}))
    assert contents(folder) == contents(twin) and version(twin) == version(unpacked)


def test_a_bad_or_foreign_zip_changes_nothing(built, folder, tmp_path):
    whole, files = built.second.read_bytes(), contents(unzip(built.second, tmp_path / "new"))
    shipment = json.loads(files[SHIPMENT_PATH])
    shipment["digests"]["../outside.py"] = shipped_digest(b"x")
    manifest = files["_grader/assignment.json"].replace(b'"demo"', b'"other"')
    changes = [
        {"_grader/assignment.json": manifest},
        {"losses.py": b"A classmate's work"},
        {SHIPMENT_PATH: b"[]"},
        {SHIPMENT_PATH: json.dumps(shipment), "../outside.py": b"x"},
    ]
    bad = [zipped(tmp_path / f"{n}.zip", files | change) for n, change in enumerate(changes)]
    bad += [zipped(tmp_path / "work.zip", {"losses.py": ""}), built.autograder, built.course]
    middle = len(whole) // 2
    for n, content in enumerate([b"", whole[:middle], whole[:middle] + b"x" + whole[middle + 1 :]]):
        bad.append(write_files(tmp_path, {f"cut{n}.zip": content}) / f"cut{n}.zip")
    before = contents(folder)
    for source in bad:
        with pytest.raises(UnusableRelease, match=r"is for other|nothing was changed"):
            update(folder, source)
    assert contents(folder) == before and not (tmp_path / "outside.py").exists()


def test_an_update_may_be_interrupted_at_any_step(built, folder, tmp_path, monkeypatch):
    before, finished = contents(folder), shutil.copytree(folder, tmp_path / "finished")
    update(finished, built.second)

    def outside_updates(place):
        return {name: one for name, one in contents(place).items() if name[0] != "."}

    def stop_after(move, steps):
        def moved(path, target):
            move(path, target)
            if "new/_grader/" not in target.as_posix() and next(steps) == 0:
                raise KeyboardInterrupt

        return moved

    for step in itertools.count():
        place, steps = shutil.copytree(folder, tmp_path / str(step)), itertools.count(step, -1)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stop_after(Path.replace, steps))
            patch.setattr(Path, "rename", stop_after(Path.rename, steps))
            try:
                update(place, built.second)
                break
            except KeyboardInterrupt:
                pass
        assert set(before.values()) <= set(contents(place).values())
        if outside_updates(place) != outside_updates(finished):
            with pytest.raises(CourseError, match="interrupted"):
                require_whole(place)
            update(place, built.second)
        assert outside_updates(place) == outside_updates(finished)
    assert step > 8


def test_a_notebooks_first_cell_takes_the_latest_zip(built, folder, tmp_path):
    cells = json.loads((folder / "colab.ipynb").read_text())["cells"]
    (tmp_path / "cell.py").write_text("".join(cells[1]["source"]) + "\ncheck()")
    os.utime(shutil.copy(built.first, tmp_path / "student.zip"), (0, 0))
    shutil.copy(built.second, tmp_path / "student (1).zip")
    zipped(tmp_path / "data.zip", {"a.txt": ""})
    first, again = (run(sys.executable, "cell.py", cwd=tmp_path).stdout for _ in range(2))
    assert f"Updated {TESTS}" in first and "Updated" not in again
    assert stamp_of(version(folder)) in first and "Done: 2 of 2" in first


def test_results_name_an_older_release(built, folder, tmp_path):
    def notes(work):
        return " ".join(Course(built.course).grade("demo", work).notes)

    old = version(folder)
    check(folder, "--pack")
    source = (folder / "losses.py").read_text()
    output = {"output_type": "stream", "name": "stdout", "text": stamp_of(old)}
    cell = {"cell_type": "code", "metadata": {}, "source": source, "outputs": [output]}
    notebook = tmp_path / "losses.ipynb"
    notebook.write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}))
    for work in folder, folder / "submission.zip", notebook:
        assert f"checked against release {old}" in notes(work)
    assert notes(folder / "losses.py") == ""
    graded = load_release(unzip(built.autograder, tmp_path / "source"))[1].release
    download = tmp_path / "download"
    write_files(download, {"ann/submission.zip": (folder / "submission.zip").read_bytes()})
    Course(built.course).grade_class("demo", download, tmp_path / "out", jobs=1)
    pages = [path.read_text() for path in (tmp_path / "out").rglob("feedback.html")]
    assert pages and all(f"the current one is {graded}" in page for page in pages)
    update(folder, built.second)
    assert version(folder) == graded and "release" not in notes(folder)
