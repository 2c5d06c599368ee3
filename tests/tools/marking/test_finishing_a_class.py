"""The tutorial's commands and keys give what it says."""

import zipfile

import pytest
from playwright.sync_api import expect

from browsing import agree, fill_form, find, open_tab, press, says, shows
from helpers import guide_blocks, run_script

pytestmark = pytest.mark.slow


def test_the_tutorial_goes_from_download_to_feedback(tmp_path, serve, page):
    script = "".join(guide_blocks("finishing-a-class.md", "sh"))
    before, after = script.split("tensormark mark results\n")
    result = run_script(before, tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr

    server = serve(tmp_path / "course/results")
    page.goto(server.address)
    page.get_by_role("button", name="Mark", exact=True).click()
    page.get_by_text("The number is smaller.").wait_for()
    page.keyboard.type("1mThink of the gradient.")
    press(page, "Escape")
    shows(page, "6")
    page.keyboard.type("e1-3\n")
    expect(page.locator("#confirm[open]")).to_contain_text("2 students")
    press(page, "Enter")
    shows(page, "7")
    find(page, "s3")
    page.get_by_role("button", name="Override").first.click()
    fill_form(page, "40", "Only the factor of 2 is missing")
    find(page, "s2")
    page.get_by_text("Grant an extension, or set the days late").click()
    page.locator("[name=days_late]").fill("1")
    page.get_by_role("button", name="Set as days late").click()
    says(page, "Saved in adjustments.csv")
    open_tab(page, "To do")
    page.get_by_role("button", name="Make the grades final").click()
    agree(page, "3 students")
    page.get_by_role("link", name="feedback.zip").wait_for()
    server.stop()

    result = run_script(after, tmp_path / "course")
    assert result.stdout.endswith(guide_blocks("finishing-a-class.md", "text")[0]), result
    with zipfile.ZipFile(tmp_path / "course/results/feedback.zip") as returned:
        feedback = returned.read("s2/feedback.html").decode()
    for part in ("96.3", "Does not mention the batch size", "Think of the gradient.", "by 1 day"):
        assert part in feedback
