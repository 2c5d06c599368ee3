"""Measure how soon the marking page shows the next answer in a large class.

    python benchmarks/marking.py --json marking.json

One student is graded, and copied with other answers. Two of three questions are already marked.
In headless Chromium, each step ticks an item and presses "next". Its time runs from that key's
event to the frame after the answer and its figure are in the page. Meanwhile the server saves
and brings the grades up to date, as it always does.
"""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import expect, sync_playwright
from workload import TENSORMARK

from tensormark._support.digests import digest
from tensormark_tools import Course
from tensormark_tools._classroom.store.locking import open_class
from tensormark_tools._classroom.store.marks.changes import MarkChange, MarkValue
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._course.scaffold import new_assignment

_QUESTIONS = ("first", "second", "third")
_ANSWER = r"""The gradient of the mean, $\frac{2}{B} \sum_i (p_i - t_i) x_i$, keeps its scale.

$$\mathbb{E}[\nabla L] = \nabla \mathbb{E}[L], \quad \mathrm{Var}[\nabla L] = \frac{\sigma^2}{B}$$

""" + ("A larger batch lowers the noise and leaves the step as it was. " * 12 + "![](loss.svg)")
_CURVE = " ".join(f"{x / 5},{300 - 280 * 0.998**x:.2f}" for x in range(2000))
_FIGURE = f'<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"><polyline points="{_CURVE}"/></svg>'  # noqa: E501
_TIME_NEXT = """() => { window.timed = new Promise((resolve) =>
  addEventListener("keydown", (event) => {
    const pane = document.getElementById("answer"), old = pane.querySelector("img");
    const look = () => {
      const image = pane.querySelector("img");
      if (!image || image === old || !image.complete) return requestAnimationFrame(look);
      setTimeout(() => resolve(performance.now() - event.timeStamp));
    };
    requestAnimationFrame(look);
  }, {once: true, capture: true})); }"""


@click.command(help=__doc__)
@click.option("--json", "output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--students", type=click.IntRange(min=10), default=1000, show_default=True)
@click.option("--steps", type=click.IntRange(min=2), default=100, show_default=True)
@click.option("--pause", default=0.3, show_default=True, help="Seconds spent on each answer.")
def main(output: Path | None, students: int, steps: int, pause: float) -> None:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise click.ClickException("This needs Chromium on the PATH.")
    with tempfile.TemporaryDirectory(prefix="tensormark-marking-") as folder:
        out = _grade_one(Path(folder))
        _multiply(out, students)
        started = time.perf_counter()
        with subprocess.Popen([*TENSORMARK, "mark", out], stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().split()[-1].decode()
                start_seconds = time.perf_counter() - started
                times = _step_through(chromium, address, min(steps, students - 1), pause)
            finally:
                server.terminate()
                server.communicate()
    measured = {
        "start_seconds": start_seconds,
        "median_ms": statistics.median(times),
        "95th_percentile_ms": statistics.quantiles(times, n=20, method="inclusive")[-1],
        "longest_ms": max(times),
    }
    click.echo(f"{students} students, {len(times)} steps")
    for name, value in measured.items():
        click.echo(f"{name:20}{value:8.1f}")
    if output:
        output.write_text(json.dumps(measured, indent=1) + "\n")


def _grade_one(folder: Path) -> Path:
    course, work = folder / "course", folder / "download" / "s0"
    new_assignment(course, "hw")
    config = course / "assignments/hw/assignment.toml"
    text = config.read_text().replace('"losses.py"', '"losses.py", "answers.md"')
    for id_ in _QUESTIONS:
        text += f'[[written]]\nid = "{id_}"\ntitle = "{id_}"\npoints = 5\n'
        text += 'rubric = [{ text = "Too vague", points = -1 }]\n'
    config.write_text(text)
    shutil.copytree(course / "solutions/hw", work, ignore=lambda *_: ["mistakes", "alternatives"])
    model = "<!-- BEGIN SOLUTION -->\nIt keeps its scale.\n<!-- END SOLUTION -->"
    for place, answer in ((course / "solutions/hw", model), (work, _ANSWER)):
        sections = (f"<!-- QUESTION {id_} -->\nWhy?\n\n{answer}\n\n" for id_ in _QUESTIONS)
        (place / "answers.md").write_text("".join(sections))
    (work / "loss.svg").write_text(_FIGURE)
    Course(course).grade_class("hw", work.parent, folder / "out", jobs=1)
    return folder / "out"


def _multiply(out: Path, students: int) -> None:
    folder, marks = open_class(out), []
    for id_ in (f"s{number}" for number in range(1, students)):
        own = Path(shutil.copytree(out / "students/s0", out / "students" / id_))
        stored = json.loads((own / "answers.json").read_bytes())
        for question, answer in stored["answers"].items():
            answer |= {"text": f"{answer['text']}\n\n{id_}", "hash": digest([id_, question])}
            if question != _QUESTIONS[0]:
                key, value = ("mark", question, answer["hash"]), MarkValue(award="full")
                marks.append(MarkChange(id=key[2], marker="ta", time="", key=key, value=value))
        (own / "answers.json").write_text(json.dumps(stored))
        folder.stored.handins.append(folder.stored.handins[0] | {"students": [{"id": id_}]})
        folder.stored.stamps[id_] = folder.stored.stamps["s0"]
    folder.save()
    Journal(out).append(marks)


def _step_through(chromium: str, address: str, steps: int, pause: float) -> list[float]:
    times = []
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=chromium, args=options)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        page.locator("#answer img").wait_for(timeout=120_000)
        for _ in range(steps):
            time.sleep(pause)
            page.keyboard.press("1")
            page.evaluate(_TIME_NEXT)
            page.keyboard.press("j")
            times.append(page.evaluate("window.timed"))
        expect(page.locator(".tab").first).to_contain_text(f"{steps} / ", timeout=120_000)
    return times


if __name__ == "__main__":
    main()
