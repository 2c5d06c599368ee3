"""The report and the feedback pages, for a made-up class."""

import html
import json
import os
import re
import shutil

import pytest

from helpers import run, write_files

MARKUP = "<img src=x onerror=document.title=1><script>document.title=1"
HIDDEN_TEST = '''
from gradescope_utils.autograder_utils.decorators import leaderboard, tags


@tags("loss")
@leaderboard("Loss", "asc")
def test_board(student, rng, set_leaderboard_value=None):
    """The secret test."""
    set_leaderboard_value(student.losses.squared_error(*rng.normal(size=(2, 64))))
'''
# Appended to a copy of the report, to use it as a reader would.
READER = """<script>
const ids = () => [...document.querySelectorAll("#students tbody tr")]
  .filter((row) => row.offsetParent).map((row) => row.cells[0].innerText).join(" ");
const sort = (name) => {
  [...document.querySelectorAll("th button")].find((one) => one.innerText == name).click();
  return ids();
};
const find = (text) => {
  const box = document.querySelector("input");
  box.value = text;
  box.dispatchEvent(new Event("input"));
  return ids();
};
const all = (selector, get) => [...document.querySelectorAll(selector)].map(get);
const words = (selector) => all(selector, (one) => one.textContent.trim().replace(/\\s+/g, " "));
const score = document.querySelector("#students th.number");
document.body.textContent = JSON.stringify({
  scoreInView: score.getBoundingClientRect().right < innerWidth,
  up: sort("Score"), down: sort("Score"),
  found: ["zoe", "sum_for", "nobody"].map(find),
  title: document.title, images: document.images.length,
  names: words("#students bdi"), bins: words(".bin b"), rates: words("#pass-rates p .number"),
  mistakes: words("#mistakes summary"), shared: words("#shared summary"),
  ranks: words(".leaderboard td:first-child"), links: all("a", (a) => a.getAttribute("href")),
});
</script>"""


@pytest.fixture(scope="module")
def out(class_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    course = class_course.copy(folder / "course")
    write_files(course.folder, {"assignments/hw/tests/hidden/test_board.py": HIDDEN_TEST})
    anchor = "    return float("
    on_hidden = course.right.replace(anchor, f"    assert len(targets) == 5, 'SECRET'\n{anchor}")
    work = {
        "Zoë": course.right,
        "Hidden": on_hidden,
        "Sum": course.summed,
        "Half": course.halved,
        "Half too": course.halved.replace("/ len(targets)", "* (1 / targets.size)"),
        "Triple" * 60: course.right.replace("return 2 * ", "return 3 * "),
        MARKUP: f"def squared_error(*_):\n    print({MARKUP!r})\n    raise ValueError({MARKUP!r})",
    }
    records = {
        f"submission_{number}": {":submitters": [{":sid": f"#{number}", ":name": name}]}
        for number, name in enumerate(work, 1)
    }
    files = {f"{one}/losses.py": text for one, text in zip(records, work.values(), strict=True)}
    write_files(folder / "in", files | {"submission_metadata.yml": json.dumps(records)})
    course.grade_class(folder / "in", folder / "out")
    return folder / "out"


def feedback(out, number):
    return (out / f"students/#{number}/feedback.html").read_text("utf-8")


def test_feedback_holds_nothing_of_hidden_tests(out):
    assert "SECRET" in (out / "students/#2/results.json").read_text()
    right, wrong_in_secret = feedback(out, 1), feedback(out, 2)
    assert right.replace("Zoë", "Hidden").replace("(#1)", "(#2)") == wrong_in_secret
    assert "squared_error is the mean over a batch" in right
    for secret in ("secret test", "any batch size", "test_board", "test_other_batches"):
        assert secret not in right


def test_feedback_names_the_mistake_and_keeps_text_as_text(out):
    assert "Should twice as many examples mean twice the loss?" in feedback(out, 3)
    assert "<img" not in feedback(out, 7) and "<script" not in feedback(out, 7)
    assert html.unescape(feedback(out, 7)).count(MARKUP) >= 4  # Title, name, error and print.


def test_report_in_a_browser(out, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    page = tmp_path / "report.html"  # Away from the other files, since it should need none.
    page.write_bytes((out / "report.html").read_bytes() + READER.encode())
    options = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    options += ["--disable-background-networking", "--disable-component-update"]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
    options += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    dom = run(browser, *options, "--dump-dom", page.as_uri()).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))

    assert seen["scoreInView"]
    assert seen["up"] == "#7 #4 #5 #6 #3 #2 #1"
    assert seen["down"] == "#1 #2 #3 #4 #5 #6 #7"
    assert seen["found"] == ["#1", "#3", ""]
    assert (seen["title"], seen["images"]) == ("hw: class report", 0) and MARKUP in seen["names"]
    assert seen["bins"] == ["1", "", "", "", "", "4", "", "", "1", "", "1"]
    assert seen["rates"][0] == "71%"
    assert seen["mistakes"] == ["sum_for_mean Mean squared error 1"]
    assert seen["shared"] == ["Its gradient 2"]
    assert seen["ranks"] == ["1", "1", "1", "1", "5"]
    assert "students/%231/feedback.html" in seen["links"]
    assert all((out / link.replace("%23", "#")).is_file() for link in seen["links"])
