"""The tutorial's commands and keys give what it says."""

import os
import re
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from helpers import REPOSITORY, run


def test_the_tutorial_goes_from_download_to_feedback(tmp_path, serve, page):
    text = (REPOSITORY / "docs/guide/finishing-a-class.md").read_text()
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    before, after = script.split("tensormark mark results\n")
    environment = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = run("bash", "-ec", before, cwd=tmp_path, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr

    server = serve(tmp_path / "course/results")
    page.goto(server.address)
    page.get_by_text("The number is smaller.").wait_for()
    for typed, points in (("1mThink of the gradient.", "6"), ("e1-3\n", "7")):
        page.keyboard.type(typed)
        page.keyboard.press("Escape")
        expect(page.locator("#score b")).to_have_text(points, timeout=30_000)
    server.stop()

    result = run("bash", "-ec", after, cwd=tmp_path / "course", env=environment)
    assert result.stdout.endswith(re.search(r"```text\n(.*?)```", text, re.DOTALL)[1]), result
    with zipfile.ZipFile(tmp_path / "course/results/feedback.zip") as returned:
        feedback = returned.read("s2/feedback.html").decode()
    for part in ("96.3", "Does not mention the batch size", "Think of the gradient.", "a day late"):
        assert part in feedback
