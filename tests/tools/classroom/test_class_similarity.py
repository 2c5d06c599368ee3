"""similar.csv and the pairs' pages, as grade-class writes them."""

import csv
import html
import json
import re

import pytest

from helpers import write_files
from tensormark_tools import Course
from tensormark_tools._similarity import comparison

MARKUP = "</pre><script>document.title=1</script>"
LOOPS = f"""import numpy as np
def squared_error(predictions, targets):
    total = 0.0
    for at in range(len(targets)):
        total += abs(predictions[at] - targets[at]) ** 2  # {MARKUP}
    return total / max(len(targets), 1)
def squared_error_gradient(predictions, targets):
    return np.array([3 * (p - t) for p, t in zip(predictions, targets)]) / targets.shape[0]
"""
DISGUISED = """import numpy
def squared_error_gradient(predictions, targets):
    parts = [(a - b) * 3 for a, b in zip(predictions, targets)]
    unused = sorted(parts)
    return numpy.array(parts) / targets.shape[0]
def squared_error(predictions, targets):
    count, s = len(targets), 0.0
    for i in range(count):
        gap = predictions[i] - targets[i]
        s = s + abs(gap) ** 2
    return s / max(count, 1)
"""
DOTS = """import numpy as np
def squared_error(predictions, targets):
    gap = np.subtract(predictions, targets).ravel()
    return gap.dot(gap).item() / gap.size
def squared_error_gradient(predictions, targets):
    return np.subtract(predictions, targets).__mul__(2.0 / np.size(targets))
"""
STUBS = """def squared_error(predictions, targets):
    raise NotImplementedError
def squared_error_gradient(predictions, targets):
    raise NotImplementedError
"""


def notebook(code):
    cell = {"cell_type": "code", "source": code, "metadata": {}, "outputs": []}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def pairs(out):
    with (out / "similar.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    assert header == ["first", "second", "score"]
    return [(first, second) for first, second, _ in rows]


@pytest.fixture(scope="module")
def graded(class_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("similarity")
    owners = {1: ["ann", "=al"], 2: ["bo"], 3: ["cy"], 4: ["di"], 5: ["ed"]}
    records = {
        f"submission_{number}": {":submitters": [{":sid": id_, ":name": MARKUP} for id_ in ids]}
        for number, ids in owners.items()
    }
    files = {
        "submission_metadata.yml": json.dumps(records),
        "submission_1/losses.py": LOOPS,
        "submission_2/losses.ipynb": notebook(DISGUISED),
        "submission_3/losses.py": "from mine.sums import *",
        "submission_3/mine/sums.py": DOTS,
        "submission_4/losses.py": STUBS,
        "submission_5/losses.py": STUBS,
    }
    write_files(folder / "in", files)
    class_course.grade_class(folder / "in", folder / "out")
    return folder / "in", folder / "out"


def test_only_the_copy_is_listed_once_for_each_member(graded):
    assert sorted(map(sorted, pairs(graded[1]))) == [["'=al", "bo"], ["ann", "bo"]]


def test_code_is_kept_as_graded(graded):
    stored = json.loads((graded[1] / "students/cy/code.json").read_text())
    assert stored["format"] == 1 and list(stored["files"]) == ["losses.py", "mine/sums.py"]
    assert stored["files"]["mine/sums.py"].strip() == DOTS.strip()


def test_the_view_marks_shared_lines_and_keeps_text_as_text(graded):
    report, page = (
        (graded[1] / name).read_text("utf-8") for name in ("report.html", "similar/1.html")
    )
    assert 'href="similar/1.html"' in report and MARKUP not in report
    assert "never a verdict" in report and "never a verdict" in page
    assert "<script" not in page and "script-src" not in page and MARKUP in html.unescape(page)
    assert "same wrong values in: Its gradient" in page
    marked = "\n".join(re.findall(r"<mark><i>.*?</mark>", page))
    assert "gap = predictions[i]" in marked and "total += abs" in marked
    assert "unused" in page and "unused" not in marked


def test_a_rerun_compares_again_only_if_it_must(class_course, graded, monkeypatch):
    download, out = graded
    written = [out / name for name in ("similar.csv", "similar/1.html", "report.html")]
    before = [path.read_bytes() for path in written]
    with monkeypatch.context() as patch:
        patch.delattr(comparison, "Comparison")
        class_course.grade_class(download, out)
    for damaged in (*written[:2], out / "similar/pairs.json", out / "students/bo/code.json"):
        damaged.write_text("[]")
        regraded = int(damaged.name == "code.json")  # Work is read only when it is graded.
        assert f"{regraded} graded now" in class_course.grade_class(download, out)
        assert [path.read_bytes() for path in written] == before


def test_earlier_years_are_compared_and_not_graded(class_course, graded, tmp_path, write_zip):
    download, out = graded
    before = pairs(out), class_course.grades(out)
    for year in ("2024", "2025"):
        (tmp_path / year).mkdir()
    canvas = {"doejane_1001_50001_losses.py": DOTS, "roejo_1002_50002_essay.pdf": "%PDF"}
    other = STUBS.replace("raise NotImplementedError", "return sorted(set(targets))[::-1].pop()")
    earlier = [
        write_zip(tmp_path / "2024/hw.zip", canvas),
        write_zip(tmp_path / "2025/hw.zip", {f"{n}/losses.py": other for n in "xy"}),
    ]
    result = Course(class_course.folder).grade_class("hw", download, out, earlier=earlier)
    assert set(pairs(out)) == {*before[0], ("cy", "2024/hw.zip/1001")}
    assert any("(2024/hw.zip/1002): no work was found" in warning for warning in result.warnings)
    assert class_course.grades(out) == before[1] and len(list(out.glob("students/*"))) == 6

    class_course.grade_class(download, out, "--earlier", earlier[0])
    assert ("cy", "hw.zip/1001") in pairs(out)
    class_course.grade_class(download, out)
    assert pairs(out) == before[0] and not (out / "similar/2.html").exists()


def test_a_wrong_earlier_download_is_refused_before_grading(class_course, graded, tmp_path):
    write_files(tmp_path, {"notes.zip": "no zip", "old/a/losses.py": DOTS})
    for earlier, out, cause in [
        (graded[0], "out", "students would match themselves"),
        (tmp_path / "notes.zip", "out", "neither a folder nor a whole zip"),
        (tmp_path / "old", "old/out", "would mix with earlier hand-ins"),
    ]:
        assert cause in class_course.refusal(graded[0], tmp_path / out, "--earlier", earlier)
        assert not (tmp_path / out).exists()
