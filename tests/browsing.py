"""Steps that the tests of the marking page share."""

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def fill_form(page, *values):
    expect(page.locator("main:visible form:not(.decision) input").first).to_be_focused()
    for at, value in enumerate(values):
        if at:
            press(page, "Tab")
        page.keyboard.type(value)
    press(page, "Control+Enter")


def open_tab(page, title):
    tab = page.locator(".tab", has_text=title)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "true")


def visit(page, address, tab="Why the mean"):
    page.goto(address)
    open_tab(page, tab)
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


def says(page, text):
    expect(page.locator("#toast")).to_contain_text(text)


def agree(page, text):
    expect(page.locator("#confirm[open]")).to_contain_text(text)
    page.get_by_role("button", name="Go ahead").click()


def find(page, name):
    press(page, "/")
    page.keyboard.type(name)
    press(page, "Enter")
    expect(page.locator("#summary > *").first).to_be_visible()
