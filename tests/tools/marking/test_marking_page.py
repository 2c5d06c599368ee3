"""The marking page in Chromium, from the keyboard."""

import csv

import pytest
from playwright.sync_api import expect

from helpers import REPOSITORY, edit, unzip

expect.set_options(timeout=30_000)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def fill_form(page, *values):
    expect(page.locator("form input").first).to_be_focused()
    for at, value in enumerate(values):
        if at:
            press(page, "Tab")
        page.keyboard.type(value)
    press(page, "Control+Enter")


def visit(page, address):
    page.goto(address)
    expect(page.locator("#saved")).to_have_text("Saved")


def go_to(page, text):
    """Step from the first answer to the one that has this text."""
    press(page, *"kkkk")
    for _ in range(5):
        expect(page.locator("#answer > *").first).to_be_visible()
        if text in page.locator("#answer").inner_html():
            return
        press(page, "j")
    pytest.fail(f"No answer has {text}.")


def shows(page, points):
    expect(page.locator("#score b")).to_have_text(points)
    expect(page.locator("#saved")).to_have_text("Saved")


def test_a_class_is_marked_repriced_restarted_and_regraded(graded, serve, page):
    server = serve(graded.out, "--marker", "ta1")
    visit(page, server.address)
    expect(page.locator("#model")).to_contain_text("one learning rate serves")
    expect(page.locator(".tab").first).to_contain_text("0 / 4")
    go_to(page, "The sum grows")
    expect(page.locator("#authors h2")).to_contain_text("Student ")
    press(page, "h")
    expect(page.locator("#authors h2")).to_have_text("s1")
    press(page, "2")
    shows(page, "4.5")
    go_to(page, "It is smaller.")
    expect(page.locator("#authors")).to_contain_text("2 identical answers")
    press(page, "1", "2", "m")
    page.keyboard.type("Smaller than what?")
    press(page, "Escape")
    shows(page, "2.5")
    press(page, "n")
    expect(page.locator("#answer")).to_contain_text("<unk> <script>")
    press(page, "f", "u", "r")
    fill_form(page, "5", "Not an answer")  # With no sign, it is asked which is meant.
    press(page, "Home", "-", "Enter")
    press(page, "3", "m", "ArrowDown", "Enter")
    shows(page, "1")
    expect(page.locator("#comment")).to_have_value("Smaller than what?")

    press(page, "c", "2")
    expect(page.locator("#code")).to_contain_text("def squared_error_gradient")
    fill_form(page, "40", "Only the factor of 2")
    press(page, "c")
    expect(page.locator("#authors h2")).to_have_text("s4")

    press(page, "]", "r")  # This question has no rubric, and its first item makes it count up.
    fill_form(page, "3", "Falls")
    go_to(page, "<img")
    assert page.locator("#answer img").evaluate("img => img.decode().then(() => img.width)") == 90
    press(page, "1", "p")
    page.keyboard.type("0,5")
    press(page, "Enter")
    shows(page, "3.5")
    go_to(page, "It falls.")
    press(page, "1")
    shows(page, "3")
    press(page, "n", "x")
    shows(page, "0")
    press(page, "[", "e", "2")
    fill_form(page, "-1")
    expect(page.locator("#rubric")).not_to_contain_text("1.5")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert page.title() == "hw: marking"
    assert "why: 4 of 4 marked." in server.stop()
    totals = {"s1": "108.5", "s2": "106", "s3": "106", "s4": "91", "s5": "100"}
    assert graded.column() == graded.column("hw", "gradebook.csv") == totals

    visit(page, serve(graded.out, "--marker", "ta1").address)
    expect(page.locator(".tab").first).to_contain_text("4 / 4")
    edit(graded.folder / "download/s3/answers.md", "It is smaller.", "Batch size matters.")
    graded.grade(regrade=True)
    assert graded.column() == totals | {"s3": ""}
    expect(page.locator(".tab").first).to_contain_text("3 / 4")
    press(page, "n")
    expect(page.locator("#answer")).to_have_text("Batch size matters.")
    press(page, "2")
    shows(page, "5")
    graded.grade()
    assert graded.column() == graded.column("hw", "gradebook.csv") == totals | {"s3": "108"}


def test_undoing_a_change_to_one_of_the_courses_items_brings_it_back(graded, serve, page):
    server = serve(graded.out)
    visit(page, server.address)
    go_to(page, "The sum grows")
    press(page, "1", "2")
    shows(page, "2.5")
    items = server.ask("sheet", question="why")["rubric"]["items"]

    press(page, "e", "1")
    fill_form(page, "-3", "Reworded")
    shows(page, "1.5")
    press(page, "u")
    shows(page, "2.5")
    press(page, "y")
    shows(page, "1.5")
    press(page, "Control+z")
    shows(page, "2.5")

    press(page, "e", "2")
    page.get_by_role("button", name="Remove").click()
    shows(page, "4")
    press(page, "u")
    shows(page, "2.5")
    assert server.ask("sheet", question="why")["rubric"]["items"] == items


def test_enter_in_a_comment_or_a_reason_starts_a_new_line(graded, serve, page):
    server = serve(graded.out)
    visit(page, server.address)
    go_to(page, "The sum grows")
    press(page, "f", "m")
    page.keyboard.type("Good.\nExplain u and x.")
    press(page, "Escape", "u", "y")
    shows(page, "6")
    assert server.ask("sheet", question="why")["comments"] == [["Good.\nExplain u and x.", 1]]

    press(page, "c", "1")
    fill_form(page, "3", "Checked.\nBut unsure.")
    expect(page.locator("#problems")).to_contain_text("But unsure.")
    expect(page.locator("#saved")).to_have_text("Saved")
    ((_, [override]),) = server.ask("sheet", question="")["changes"]
    assert override["value"]["reason"] == "Checked.\nBut unsure."


def test_a_failed_save_is_shown_and_outlives_the_server_and_the_page(graded, serve, page):
    server = serve(graded.out)
    visit(page, server.address)
    go_to(page, "The sum grows")
    server.kill()
    press(page, "1")
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.locator("#alerts")).to_contain_text("1 change not saved yet")
    server = serve(graded.out)
    visit(page, server.address)
    assert server.entry("why", "s1")["points"] == 4


def test_another_markers_mark_is_a_conflict_until_one_is_kept(graded, serve, page):
    mine, theirs = (serve(graded.out, "--marker", name) for name in ("ta1", "ta2"))
    visit(page, mine.address)
    go_to(page, "It is smaller.")
    press(page, "1", "m")
    key = theirs.entry("why", "s2")["key"]
    theirs.save(key, {"award": "full"})
    page.keyboard.type("Typed meanwhile")
    press(page, "Control+Enter")
    expect(page.locator("#conflicts")).to_contain_text("ta2: Full marks")
    expect(page.locator("#conflicts")).to_contain_text("Typed meanwhile")
    page.locator(".side-of-conflict", has_text="ta2").get_by_role("button").click()
    shows(page, "6")
    press(page, "u")
    expect(page.locator("#score")).to_contain_text("In conflict")
    press(page, "v", "Enter")
    expect(page.locator("#score")).to_contain_text("by ta1")

    press(page, "x", "f", "h", "a", "x")  # One of the two, apart from the other.
    shows(page, "0")
    apart = page.locator("#authors h2").inner_text()
    points = {id_: theirs.entry("why", id_)["points"] for id_ in ("s2", "s3")}
    assert points == {"s2": 6, "s3": 6, apart: 0}


def test_results_of_format_1_can_be_marked(tmp_path, serve, page):
    out = unzip(REPOSITORY / "tests/released/format_1.zip", tmp_path) / "results"
    server = serve(out)
    visit(page, server.address)
    press(page, "h")
    expect(page.locator("#code")).to_contain_text("These results hold no code")
    for _ in range(2):
        if page.locator("#code h2").inner_text() != "bo":
            press(page, "j")
    expect(page.locator("#code h2")).to_have_text("bo")
    press(page, "3")
    fill_form(page, "10", "Appeal upheld")
    press(page, "m")
    fill_form(page, "7.5")
    expect(page.locator("#problems")).to_contain_text("7.5")
    expect(page.locator("#saved")).to_have_text("Saved")
    server.stop()
    grades = (out / "grades.csv").read_text(encoding="utf-8-sig").splitlines()
    assert {row["id"]: row["score"] for row in csv.DictReader(grades)}["bo"] == "120.5"
