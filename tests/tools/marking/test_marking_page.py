"""The marking page in Chromium, from the keyboard."""

import csv

import pytest
from playwright.sync_api import expect

from browsing import agree, fill_form, find, go_to, open_tab, press, says, shows, visit
from helpers import REPOSITORY, edit, unzip

pytestmark = pytest.mark.slow


def test_a_class_is_marked_repriced_restarted_and_regraded(graded, serve, page):
    server = serve(graded.out, "--marker", "ta1")
    visit(page, server.address)
    expect(page.locator("#model")).to_contain_text("one learning rate serves")
    expect(page.locator(".tab").nth(1)).to_contain_text("0 / 4")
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
    agree(page, "3 students")
    expect(page.locator("#rubric")).not_to_contain_text("1.5")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert page.title() == "hw: marking"
    assert "why: 4 of 4 marked." in server.stop()
    totals = {"s1": "108.5", "s2": "106", "s3": "106", "s4": "91", "s5": "100"}
    assert graded.column() == graded.column("hw", "gradebook.csv") == totals

    visit(page, serve(graded.out, "--marker", "ta1").address)
    expect(page.locator(".tab").nth(1)).to_contain_text("4 / 4")
    edit(graded.folder / "download/s3/answers.md", "It is smaller.", "Batch size matters.")
    graded.grade(regrade=True)
    assert graded.column() == totals | {"s3": ""}
    expect(page.locator(".tab").nth(1)).to_contain_text("3 / 4")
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
    agree(page, "1 student.")
    shows(page, "1.5")
    press(page, "u")
    shows(page, "2.5")
    press(page, "y")
    shows(page, "1.5")
    press(page, "Control+z")
    shows(page, "2.5")

    press(page, "e", "2")
    page.get_by_role("button", name="Remove").click()
    agree(page, "1 student.")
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
    says(page, "Redone.")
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
    expect(page.locator("#comment")).to_have_value("Typed meanwhile")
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
    visit(page, server.address, "To do")
    find(page, "bo")
    expect(page.locator("#who")).to_contain_text("These results hold no code")
    press(page, "3")
    fill_form(page, "10", "Appeal upheld")
    press(page, "m")
    fill_form(page, "7.5")
    expect(page.locator("#problems")).to_contain_text("7.5")
    expect(page.locator("#saved")).to_have_text("Saved")
    server.stop()
    grades = (out / "grades.csv").read_text(encoding="utf-8-sig").splitlines()
    assert {row["id"]: row["score"] for row in csv.DictReader(grades)}["bo"] == "120.5"


def test_slips_of_the_hand_lose_nothing(graded, serve, page):
    server = serve(graded.out)
    visit(page, server.address)
    go_to(page, "The sum grows")
    page.get_by_role("button", name="Full marks").first.dblclick()
    shows(page, "6")
    page.locator(".tick", has_text="learning rate").dblclick()
    shows(page, "4.5")

    page.locator("#adjustment").fill("1/2")
    page.get_by_role("button", name="Next", exact=False).first.click()
    says(page, "Finish what you typed")
    page.locator("#adjustment").fill("0.5")
    press(page, "Enter")
    shows(page, "5")
    assert server.entry("why", "s1")["points"] == 5

    press(page, "c", "1")
    page.locator("#problems input.points").fill("4")
    page.locator(".tab", has_text="To do").click()
    expect(page.locator("#problems input.points")).to_be_focused()
    expect(page.locator("#problems input.points")).to_have_value("4")
    press(page, "Escape")
    says(page, "dropped")

    open_tab(page, "The loss curve")  # It counts from zero once it has an item that adds.
    for item in (("3", "Falls"), ("-0.5", "No axes")):
        press(page, "r")
        fill_form(page, *item)
    go_to(page, "It falls.")
    press(page, "f", "2")
    shows(page, "3.5")
    press(page, "Delete", "1")
    shows(page, "3")
    page.locator("#start").click()
    expect(page.locator("#confirm")).to_contain_text("the points of 2 students")
    press(page, "Escape")
    expect(page.locator("#start")).to_have_text("Items count from zero")

    page.locator("#filter").select_option(label="With: Falls")
    press(page, "n")
    says(page, "hides 2 more to mark")
    page.wait_for_function("() => history.state.filter")
    page.reload()
    expect(page.locator("#answer")).to_have_text("It falls.")
    expect(page.locator("#filter option:checked")).to_have_text("With: Falls")


def test_every_kind_of_change_is_undone_and_redone(graded, serve, page):
    config = graded.folder / "course/assignments/hw/assignment.toml"
    config.write_text(config.read_text() + "\n[manual]\npoints = 5\n")
    graded.grade()
    server = serve(graded.out)
    visit(page, server.address)
    go_to(page, "It is smaller.")

    def stored():
        expect(page.locator("#saved")).to_have_text("Saved")
        why, students = (server.ask("sheet", question=tab) for tab in ("why", ""))
        values = {str(key): last[0]["value"] for key, last in students["changes"]}
        adjustments = graded.out / "adjustments.csv"
        return (
            [(one["students"], one["points"], one["ticked"]) for one in why["entries"]],
            (why["rubric"], why["comments"]),
            {key: value for key, value in values.items() if value},
            adjustments.read_text().splitlines()[1:] if adjustments.exists() else [],
        )

    def changes():
        for keys in ("1", "mVague.", "p-1\n", "a", "f", "x", "a"):
            page.keyboard.type(keys)
            yield press(page, "Escape")
        press(page, "r")
        yield fill_form(page, "-1", "New")
        page.keyboard.type("e1-3\n")
        yield agree(page, "2 students")
        page.locator("#start").click()
        yield agree(page, "2 students")
        press(page, "e", "2")
        page.get_by_role("button", name="Remove").click()
        yield expect(page.locator("#rubric")).not_to_contain_text("learning rate")
        find(page, "s4")
        press(page, "2")
        yield fill_form(page, "40", "Nearly")
        press(page, "m")
        yield fill_form(page, "3")
        page.locator(".line button").nth(2).click()
        page.keyboard.type("Why this?")
        yield press(page, "Control+Enter")
        page.get_by_text("Grant an extension").click()
        page.locator("[name=extension_days]").fill("2")
        page.get_by_role("button", name="Grant").click()
        yield says(page, "Saved in adjustments.csv")
        page.locator("#summary").get_by_role("button", name="Remove").click()
        yield says(page, "Removed from adjustments.csv")

    states = [stored()]
    for _ in changes():
        expect(page.locator("main:visible form:not(.decision), dialog[open]")).to_have_count(0)
        page.evaluate("() => new Promise(setTimeout)")  # A dialog's answer comes a moment later.
        states.append(stored())
        assert states[-1] != states[-2]
    for key, word, wanted in (("u", "Undone.", states[-2::-1]), ("y", "Redone.", states[1:])):
        for state in wanted:
            page.locator("#toast").evaluate("(toast) => (toast.textContent = '')")
            press(page, key)
            says(page, word)
            assert stored() == state
