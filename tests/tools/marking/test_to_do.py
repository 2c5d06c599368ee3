"""A Canvas class, taken from its first hold to its upload."""

import html
import io
import json
import shutil
import zipfile
from urllib.error import HTTPError

import pytest
from PIL import Image
from playwright.sync_api import expect

from browsing import agree, find, open_tab, press, says, shows, visit
from helpers import edit, write_files

GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,hw (77)
"    Points Possible",,,,,110
"O'Brien, Zoë",1,,,A,
"Late, Lu",2,,,A,
"Paper, Pat",3,,,A,
"Typed, Ty",4,,,A,80
"Møller, Søren",5,,,A,
"Absent, Al",6,,,A,
"""


def pdf():
    Image.new("RGB", (60, 80), "blue").save(content := io.BytesIO(), "PDF")
    return content.getvalue()


@pytest.fixture(scope="module")
def canvas_once(graded_once, graded_class, tmp_path_factory):
    folder = tmp_path_factory.mktemp("canvas")
    shutil.copytree(graded_once / "course", folder / "course")
    config = folder / "course/assignments/hw/assignment.toml"
    config.write_text(config.read_text() + "\n[late]\npercent_per_day = 10\n")
    right = (graded_once / "download/s2/losses.py").read_text()
    answers = (graded_once / "download/s2/answers.md").read_text()
    files = {"paperpat_3_13_losses.py": right, "paperpat_3_23_report.pdf": pdf()}
    for name in ("obrienzoe_1", "latelu_LATE_2", "typedty_4", "someone_55"):
        code = right.replace("np.mean", "np.sum") if name == "obrienzoe_1" else right
        files |= {f"{name}_11_losses.py": code, f"{name}_12_answers.md": answers}
    files["obrienzoe_1_13_plot.html"] = "<script>alert(1)</script>"
    write_files(folder, {f"download/{name}": one for name, one in files.items()})
    (folder / "export.csv").write_text(GRADEBOOK, "utf-8")
    graded_class(folder).grade()
    return folder


@pytest.fixture
def canvas(canvas_once, graded_class, tmp_path):
    return graded_class(shutil.copytree(canvas_once, tmp_path / "class"))


def page_of(canvas, id_):
    return html.unescape((canvas.out / f"students/{id_}/feedback.html").read_text("utf-8"))


def click(within, name):
    within.get_by_role("button", name=name).first.click()


@pytest.mark.slow
def test_from_the_first_hold_to_final_by_mouse(canvas, serve, page):
    page.goto(serve(canvas.out).address)
    late, unmatched = page.locator("#hold-late"), page.locator("#hold-unmatched")
    late.get_by_label("Days").fill("two")
    click(late, "Set the days late")
    expect(late).to_contain_text('"two" in days_late should be a number')
    assert not (canvas.out / "adjustments.csv").exists()
    late.get_by_label("Days").fill("2")
    late.get_by_label("Reason").fill("Sent on Thursday")
    unmatched.get_by_role("combobox").select_option(label="Møller, Søren (5)")
    click(unmatched, "This is them")
    expect(unmatched).to_have_count(0)
    click(late, "Set the days late")  # What was typed there has stayed.
    expect(late).to_have_count(0)

    pdfs = 0
    for points in ("6", "4"):
        click(page.locator("#hold-unmarked"), "Mark")
        for _ in range(3):
            expect(page.locator("#score")).to_contain_text("Not marked")
            expect(page.locator("#answer > *").first).to_be_visible()
            if "report.pdf" in page.locator("#answer").inner_text():
                click(page, "Files")
                expect(page.locator("#answer img.page")).to_be_visible()
                click(page, "Files")
                pdfs += 1
            click(page, "Full marks")
            shows(page, points)
            click(page, "Next unmarked")
        open_tab(page, "To do")
    says(page, "Everything is marked")
    assert pdfs == 2

    click(page, "Make the grades final")
    agree(page, "4 students. Still held, and left out: 1.")
    expect(page.locator("#finish")).to_contain_text("Re-upload submissions")
    assert "not here yet" in page_of(canvas, "4") and "in all" in page_of(canvas, "1")
    click(page, "Undo")
    expect(page.locator("#finish")).to_contain_text("They are not final")
    assert "in all" not in page_of(canvas, "1")
    click(page, "Redo")
    expect(page.locator("#finish")).to_contain_text("They are final")

    page.locator("#hold-gradebook").get_by_label("Points").fill("80")
    click(page, "Set the total")
    expect(page.locator("#finish")).to_contain_text("5 ready, 0 held")
    with page.expect_download() as download:
        page.get_by_role("link", name="gradebook.csv").click()
    rows = download.value.path().read_text("utf-8").splitlines()[1:]
    assert [row.rpartition(",")[2] for row in rows] == ["68.33", "88", "110", "80", "110"]
    assert "Sent on Thursday" in page_of(canvas, "2")
    assert "Thursday" not in page_of(canvas, "1")


@pytest.mark.slow
def test_an_absent_student_gets_0_only_when_staff_give_it(canvas, serve, page):
    server = serve(canvas.out)
    page.goto(server.address)
    assert "6" not in canvas.column()
    page.locator("#absent summary").click()
    click(page.locator("#absent .hold", has_text="Absent, Al"), "Give 0")
    says(page, "Saved in adjustments.csv")
    server.stop()
    assert canvas.column()["6"] == "0"
    assert canvas.column("hw (77)", "gradebook.csv")["Absent, Al"] == "0"


@pytest.mark.slow
def test_a_student_is_found_and_shown_whole(canvas, serve, page):
    server = serve(canvas.out)
    visit(page, server.address, "Class")
    report = page.frame_locator("#report")
    report.get_by_role("link", name="squared_error is the mean").first.click()
    expect(report.locator("#students tbody tr:visible")).to_have_count(1)
    report.locator("#students").get_by_text("O'Brien, Zoë").click()
    problems = page.locator("#problems")
    expect(problems.locator(".test").first).to_contain_text("✗")
    expect(problems).to_contain_text("credit for what an earlier error cost")
    page.locator(".line", has_text="np.sum").get_by_role("button").click()
    page.keyboard.type("Take the <mean>.\nNot the sum.")
    press(page, "Control+Enter")
    page.locator("#files").get_by_text("plot.html").click()
    expect(page.locator("#files pre")).to_have_text("<script>alert(1)</script>")
    click(page, "Mark it")
    press(page, "t")
    expect(page.locator("#answer pre")).to_have_text("It is smaller.")
    page.go_back()
    page.go_back()
    expect(report.locator("#filter")).to_contain_text("who failed")

    for typed, name in (("zoe obrien", "Zoë"), ("MOLLER, soren", "Søren"), ("al absent", "Al")):
        find(page, typed)
        expect(page.locator("#who")).to_contain_text(name)
    expect(page.locator("#summary")).to_contain_text("Nothing was handed in")
    page.get_by_text("Grant an extension").click()
    page.locator("[name=extension_days]").fill("3")
    click(page, "Grant")
    expect(page.locator("#summary")).to_contain_text("extension_days 3")

    server.ask("decide", {"id": "1", "stands": "unmarked"})
    assert "Take the" not in page_of(canvas, "1")
    server.ask("final", {"final": True})
    seen = page_of(canvas, "1")
    assert '** 2))</mark></pre>\n    <p class="hint typed">Take the <mean>.\nNot the sum.' in seen
    assert "Take the" not in page_of(canvas, "2")


def test_a_comment_on_a_line_is_never_moved_to_another(canvas, serve):
    server = serve(canvas.out)
    work = server.ask("work", student="1")
    (file,) = work["files"]
    server.save(["line", "1", file["name"], "3"], {"comment": "Why?", "text": file["lines"][2]})
    server.ask("decide", {"id": "1", "stands": "unmarked"})
    server.stop()
    (marks,) = (canvas.out / "marks").iterdir()
    assert json.loads(marks.read_text())["format"] == 2
    edit(canvas.folder / "download/obrienzoe_1_11_losses.py", "import numpy", "\nimport numpy")
    server = serve(canvas.out)
    canvas.grade(final=True)
    assert "Some of it is not marked yet." in page_of(canvas, "1")
    with pytest.raises(HTTPError) as refusal:  # This decision is about the earlier work.
        seen = work["summary"].split('data-seen="')[1].split('"')[0]
        server.ask("decide", {"id": "1", "stands": "unmarked"}, seen=seen)
    assert b"have just changed" in refusal.value.read()
    server.ask("decide", {"id": "1", "stands": "unmarked"})
    server.stop()
    assert "in an earlier hand-in" in page_of(canvas, "1")
    assert "<mark>import numpy as np</mark>" in page_of(canvas, "1")


def test_files_are_kept_and_leave_only_as_downloads(canvas, serve):
    server = serve(canvas.out)
    with server.open("download", student="3", place=0) as reply:
        assert reply.read() == (canvas.folder / "download/paperpat_3_23_report.pdf").read_bytes()
        assert reply.headers["Content-Disposition"] == "attachment; filename=report.pdf"
        assert reply.headers["Content-Security-Policy"].startswith("sandbox")
    with zipfile.ZipFile(canvas.out / "students/3/files.zip", "w") as archive:
        archive.writestr("0", "%PDF-1.4 and no more")
    assert "could not be drawn" in server.ask("file", student="3", place=0)["html"]
    token = server.address.rpartition("=")[2]
    for path in ("out/wrong/report.html", f"out/{token}/class.json", "download"):
        with pytest.raises(HTTPError, match=r"40[34]"):
            server.open(path, student="3", place=9)
