"""A browser, for the tests of pages."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    options = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=options)


@pytest.fixture
def new_page(browser):
    """Gives pages at a laptop's width, on which a script's error or a dialog fails the test."""
    contexts, errors = [], []

    def on_dialog(dialog):
        errors.extend([] if dialog.type == "beforeunload" else [dialog.message])
        dialog.accept()

    def make():
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("dialog", on_dialog)
        return page

    yield make
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()
