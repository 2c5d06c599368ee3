"""The report and the feedback pages, for a made-up class."""

import html
import json
import random
import re
import shutil
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest

from helpers import write_files
from tensormark._model.assignment import Problem
from tensormark._model.report import CaseResult, ProblemResult, Report
from tensormark._render.shares import shares_of
from tensormark_tools._classroom.outputs.problems import shown_problems
from tensormark_tools._classroom.outputs.publishing import update_class

MARKUP = "<img src=x onerror=document.title=1><script>document.title=1"
HIDDEN_TEST = '''
from gradescope_utils.autograder_utils.decorators import leaderboard, tags


@tags("loss")
@leaderboard("Loss", "asc")
def test_board(student, rng, set_leaderboard_value=None):
    """The secret test."""
    set_leaderboard_value(student.losses.squared_error(*rng.normal(size=(2, 64))))
'''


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


def test_a_page_says_where_to_look_and_what_may_come(out):
    page = feedback(out, 3)
    assert re.search(r"Look in squared_error \(losses\.py:\d+\)", page)
    assert "may give its points back" in page and "points back" not in feedback(out, 4)


def test_a_final_page_leads_with_what_was_lost_and_its_tests_add_up(out, tmp_path):
    out = shutil.copytree(out, tmp_path / "out")
    assert "They are not final" in (out / "report.html").read_text("utf-8")
    update_class(out, final=True)
    assert "ready to upload" in (out / "report.html").read_text("utf-8")
    page = feedback(out, 4)
    assert re.findall(r'<section id="(\w+)"', page) == ["total", "gradient", "loss"]
    for section in page.split("<section")[2:]:
        heading, *tests = re.findall(r'class="number \w+">([\d.]+) / ([\d.]+)<', section)
        for side in (0, 1):
            assert sum(Decimal(test[side]) for test in tests) == Decimal(heading[side])


def test_a_final_page_without_code_accounts_for_every_point(class_course, tmp_path):
    download = write_files(tmp_path / "in", {"ann.py": class_course.right, "bo/notes.txt": "-"})
    out = write_files(
        tmp_path / "out", {"adjustments.csv": "id,problem,points,absent\ncy,loss,0,yes"}
    )
    class_course.grade_class(download, out)
    update_class(out, final=True)
    pages = {id_: (out / f"students/{id_}/feedback.html").read_text() for id_ in ("bo", "cy")}
    for page in pages.values():
        lost = page.partition("Where points were lost")[2].partition("</section>")[0]
        assert re.findall(r'bad">(.*?)</b>', lost) == ["0 / 50", "0 / 50"]
        assert all(f'id="{part}"' in page for part in re.findall(r'href="#(\w+)"', lost))
    assert ["Nothing was handed in" in page for page in pages.values()] == [False, True]


def test_both_pages_show_a_terms_late_days(class_course, tmp_path):
    files = {
        "in/ann/losses.py": class_course.right,
        "term/term.toml": 'format = 1\n[late_days]\nbudget = 3\n[[assignments]]\nname = "hw"\n',
        "term/roster.csv": "id,name\nann,Ann X\n",
        "term/hw/adjustments.csv": "id,days_late\nann,1\n",
    }
    out = write_files(tmp_path, files) / "term/hw"
    for options in ((), ("--final",)):
        class_course.grade_class(tmp_path / "in", out, *options)
        page = (out / "students/ann/feedback.html").read_text("utf-8")
        assert "Late days: 1 used on this, and 2 left." in page


@pytest.mark.slow
def test_report_in_a_browser(out, page):
    def words(selector):
        return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]

    def ids():
        return " ".join(words("#students tbody tr:visible td:nth-child(2)"))

    page.goto((out / "report.html").as_uri())
    assert page.title() == "hw: class report" and page.locator("img").count() == 0
    assert MARKUP in words("#students bdi")
    assert words(".bin b") == ["1", "", "", "", "", "4", "", "", "1", "", "1"]
    assert words("#pass-rates p .number")[0] == "71%"
    assert words("#mistakes summary") == ["sum_for_mean Mean squared error 1"]
    assert words("#shared summary") == ["Its gradient 2"]
    assert words(".leaderboard td:first-child") == ["1", "1", "1", "1", "5"]
    links = page.locator("a:not([data-tests])").evaluate_all("(all) => all.map((a) => a.href)")
    assert all(Path(unquote(urlsplit(link).path)).is_file() for link in links)

    for order in ("#7 #4 #5 #6 #3 #2 #1", "#1 #2 #3 #4 #5 #6 #7"):
        page.locator("#students").get_by_role("button", name="Score").click()
        assert ids() == order
    for text, found in (("zoe", "#1"), ("sum_for", "#3"), ("nobody", ""), ("Too, Half", "#5")):
        page.locator("#search").fill(text)
        assert ids() == found
    page.get_by_role("link", name="squared_error is the mean").first.click()
    assert ids() == "#3 #7"
    page.locator("#search").fill("sum")
    page.locator("#students").get_by_role("link", name="Sum").click()
    page.get_by_text("Recognised mistake").wait_for()
    page.go_back()
    assert (ids(), page.locator("#search").input_value()) == ("#3", "sum")

    page.set_viewport_size({"width": 400, "height": 700})
    page.locator("#roll .scroll").evaluate("(box) => box.scrollTo(999, 0)")
    assert page.locator("#students tbody tr:visible td").first.bounding_box()["x"] > 0


def test_whole_hundredths_are_shown_as_dealing_them_out_would():
    rng, problem = random.Random(0), Problem("p", "P", 1, [], [])
    for _ in range(300):
        results = []
        for at in range(rng.randrange(1, 6)):
            most = Fraction(rng.randrange(300), rng.choice([100, 100, 100, 3]))
            visibility = rng.choice(["visible", "hidden"])
            case = SimpleNamespace(id=str(at), points=most, visibility=visibility)
            earned = rng.choice([most, Fraction(), Fraction(int(most * 50), 100)])
            results.append(CaseResult(case, earned, earned == most, "", "", ""))
        one = ProblemResult(problem, results, Fraction(), "", None, "", {})
        report = Report("T", "graded", [one], [], "cpu", [], 0)
        assert shown_problems(report)[0].shares == shares_of(report)
