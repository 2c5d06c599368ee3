"""What e03d7bb stored still opens, with the same scores."""

import csv
import json
import shutil
import sys
from pathlib import Path

import pytest

from helpers import run, tensormark, unzip
from tensormark_tools._classroom.store.locking import open_class

pytestmark = pytest.mark.slow

# e03d7bb rounded each test's points before it added them, and so gave cy 39.99.
STORED = {"ann": 115, "bo": 109, "cy": 39.99}
EXACT = {**STORED, "cy": 40}


@pytest.fixture
def stored(tmp_path):
    return unzip(Path(__file__).with_name("format_1.zip"), tmp_path)


def scores(folder):
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as grades:
        return {row["id"]: float(row["score"]) for row in csv.DictReader(grades)}


def test_the_course_and_its_cache_give_the_same_scores(stored):
    course = stored / "course"
    assert (course / ".tensormark/demo/key.json").exists()
    result = tensormark("grade", "demo", "../download/bo", "--json", "bo.json", cwd=course)
    assert "Score: 109 / 115" in result.stdout, result.stderr
    new = json.loads((course / "bo.json").read_text())
    old = json.loads((stored / "results/students/bo/results.json").read_text())
    for key in ("name", "number", "status", "tags", "visibility"):
        assert [test[key] for test in new["tests"]] == [test[key] for test in old["tests"]]
    assert new["leaderboard"] == old["leaderboard"]
    assert "115 / 115 on 11 tests" in tensormark("build", cwd=course).stdout
    audit = tensormark("audit", cwd=course)
    assert (audit.returncode, "1 waived" in audit.stdout) == (0, True), audit.stdout


def test_class_results_open_whole_and_are_brought_up_to_date(stored):
    results = stored / "results"
    assert scores(results) == STORED
    folder = open_class(results)
    for student in folder.download.students:
        report = folder.report(student)
        assert (report.score, report.max_score) == (STORED[student.id], 115)
        assert len(report.results) == 11 and report.leaderboard
    assert "sum_for_mean" in {problem.mistake for problem in report.problems}
    command = ["grade-class", "demo", "../download", "--out", results]
    result = tensormark(*command, cwd=stored / "course")
    assert "unmarked (3): manual 3" in result.stdout  # e03d7bb left those points out.
    rows = "".join(f"{id_},manual,0\n" for id_ in STORED)
    (results / "adjustments.csv").write_text(f"id,problem,points\n{rows}")
    result = tensormark(*command, cwd=stored / "course")
    assert scores(results) == EXACT, result.stderr
    assert "39.99" in result.stdout


def test_what_an_old_release_packs_is_graded(stored):
    release = unzip(stored / "student.zip", stored / "release")
    shutil.copy(stored / "download/bo/losses.py", release)
    assert run(sys.executable, "check.py", "--pack", cwd=release).returncode == 0
    result = tensormark("grade", "demo", release / "submission.zip", cwd=stored / "course")
    assert "Score: 109 / 115" in result.stdout
