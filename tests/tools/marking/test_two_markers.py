"""Two markers with one answer open, each acting after the other's change has reached their page."""

import pytest
from playwright.sync_api import expect

from browsing import fill_form, go_to, press, says, shows, visit

pytestmark = pytest.mark.slow


@pytest.fixture
def markers(graded, serve, new_page):
    pages = new_page(), new_page()
    for page, name in zip(pages, ("ta1", "ta2"), strict=True):
        visit(page, serve(graded.out, "--marker", name).address)
        go_to(page, "The sum grows")
    return pages


def test_the_same_key_agrees_and_another_conflicts(markers):
    first, second = markers
    press(first, "f")
    expect(second.locator("#conflicts")).to_contain_text("ta1 has just marked this")
    press(second, "f")
    expect(first.locator("#score")).to_contain_text("by ta2")
    shows(first, "6")
    press(second, "u")  # Theirs stands.
    says(second, "Undone.")
    shows(second, "6")

    for page in markers:
        go_to(page, "It is smaller.")
    press(first, "1")
    shows(second, "4")
    press(second, "2")
    for page in markers:
        expect(page.locator("#score")).to_contain_text("In conflict")
    press(second, "u")
    shows(first, "4")

    go_to(second, "The sum grows")
    go_to(second, "It is smaller.")
    press(second, "1")
    says(second, "ta1 has ticked this already")
    shows(second, "4")


def test_undo_leaves_what_another_marker_has_added(markers):
    first, second = markers
    press(first, "1", "p")
    first.keyboard.type("-1\n")
    shows(second, "3")
    second.get_by_role("button", name="Edit it").click()
    second.keyboard.type("2mSay why.")
    press(second, "Escape")
    expect(first.locator("#conflicts")).to_contain_text("Say why.")
    for key, points in (("u", "2.5"), ("u", "4.5"), ("y", "2.5")):
        press(first, key)
        shows(first, points)
        expect(first.locator("#comment")).to_have_value("Say why.")

    press(first, "r")
    fill_form(first, "-1", "New")
    expect(second.locator("#rubric")).to_contain_text("New")
    go_to(second, "It is smaller.")
    press(second, "3")
    shows(second, "5")
    press(first, "u")
    says(first, "so it stays")
    expect(first.locator("#rubric")).to_contain_text("New")
