"""Measure the marking page in a large class, and the memory of --final with photographs.

    python benchmarks/marking.py --json marking.json
    python benchmarks/marking.py --photographs 300

One student is graded, and copied with other answers. Two of three questions are already marked.
In headless Chromium, each step ticks an item and presses "next". Its time runs from that key's
event to the frame after the answer and its figure are in the page. Meanwhile the server saves
and brings the grades up to date, as it always does. A search is timed in the same way, for each
letter of a name, until the list of those found is drawn.

With --photographs, that many students each answer with a photograph of 4 MB, and one run of
`grade-class --final` grades them all. Its peak memory includes every process that it starts.
It needs about 20 MB of disk for each student.
"""

from __future__ import annotations

import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
from playwright.sync_api import expect, sync_playwright
from workload import TENSORMARK

from tensormark._support.digests import digest
from tensormark_tools import Course
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.store.locking import open_class
from tensormark_tools._classroom.store.marks.changes import MarkChange, MarkValue
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._course.scaffold import new_assignment
from tensormark_tools._rehearse.measure import run_measured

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
_TIME_SEARCH = """() => { window.timed = new Promise((resolve) =>
  addEventListener("keydown", (event) => {
    const afterFrame = () => setTimeout(() => resolve(performance.now() - event.timeStamp));
    addEventListener("input", () => requestAnimationFrame(afterFrame), {once: true});
  }, {once: true, capture: true})); }"""
_NAMES = ("Zoë", "Ann", "Søren", "Li", "Noor", "Rui", "Ada", "Min", "Sam", "José")
_SEARCHES = ("soren nunez 2", "zoe s1", "nunez, li")
_PHOTOGRAPH_BYTES = 4_000_000


@click.command(help=__doc__)
@click.option("--json", "output", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--students", type=click.IntRange(min=10), default=1000, show_default=True)
@click.option("--steps", type=click.IntRange(min=2), default=100, show_default=True)
@click.option("--pause", default=0.3, show_default=True, help="Seconds spent on each answer.")
@click.option("--photographs", type=click.IntRange(min=1), help="Measure memory, for this many.")
def main(
    output: Path | None, students: int, steps: int, pause: float, photographs: int | None
) -> None:
    measured = _memory(photographs) if photographs else _times(students, steps, pause)
    for name, value in measured.items():
        click.echo(f"{name:28}{value:8.1f}")
    if output:
        output.write_text(json.dumps(measured, indent=1) + "\n")


def _times(students: int, steps: int, pause: float) -> dict[str, float]:
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise click.ClickException("This needs Chromium on the PATH.")
    with tempfile.TemporaryDirectory(prefix="tensormark-marking-") as folder:
        course, work = _write_one(Path(folder))
        Course(course).grade_class("hw", work.parent, out := Path(folder, "out"), jobs=1)
        _multiply(out, students)
        started = time.perf_counter()
        with subprocess.Popen([*TENSORMARK, "mark", out], stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().split()[-1].decode()
                start_seconds = time.perf_counter() - started
                times, searches = _step_through(chromium, address, min(steps, students - 1), pause)
            finally:
                server.terminate()
                server.communicate()
    return {
        "students": students,
        "start_seconds": start_seconds,
        "next_median_ms": statistics.median(times),
        "next_95th_percentile_ms": statistics.quantiles(times, n=20, method="inclusive")[-1],
        "next_longest_ms": max(times),
        "search_median_ms": statistics.median(searches),
        "search_longest_ms": max(searches),
    }


def _memory(students: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory(prefix="tensormark-photographs-") as name:
        folder, out = Path(name), Path(name, "out")
        course, first = _write_one(folder)
        answers = (first / "answers.md").read_text().replace("loss.svg", "photo.jpg", 1)
        (first / "answers.md").write_text(answers)
        rows = ["id,problem,points"]
        for number in range(students):
            work = first.with_name(f"s{number}")
            if number:
                shutil.copytree(first, work)
            noise = random.Random(number).randbytes(_PHOTOGRAPH_BYTES)  # It does not compress.
            (work / "photo.jpg").write_bytes(b"\xff\xd8\xff\xe0" + noise)
            rows += [f"s{number},{question},5" for question in _QUESTIONS]
        out.mkdir()
        (out / "adjustments.csv").write_text("\n".join(rows))
        command = [*TENSORMARK, "grade-class", "hw", str(first.parent), "--out", str(out)]
        used = run_measured([*command, "--final"], course, dict(os.environ), folder / "log", 3600)
        pages = [path.stat().st_size for path in out.glob("students/*/feedback.html")]
        if len(pages) != students or min(pages) < _PHOTOGRAPH_BYTES:
            raise click.ClickException(
                f"A page lacks its photograph: {(folder / 'log').read_text()}"
            )
    return {"students": students, "peak_mb": used.peak_mb, "seconds": used.wall_seconds}


def _write_one(folder: Path) -> tuple[Path, Path]:
    """Return a course, and one student's folder of its download."""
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
    return course, work


def _multiply(out: Path, students: int) -> None:
    folder, marks = open_class(out), []
    for number in range(1, students):
        id_, name = f"s{number}", f"Núñez, {_NAMES[number % len(_NAMES)]}"
        own = Path(shutil.copytree(out / "students/s0", out / "students" / id_))
        stored = json.loads((own / "answers.json").read_bytes())
        for question, answer in stored["answers"].items():
            answer |= {"text": f"{answer['text']}\n\n{id_}", "hash": digest([id_, question])}
            if question != _QUESTIONS[0]:
                key, value = ("mark", question, answer["hash"]), MarkValue(award="full")
                marks.append(MarkChange(id=key[2], marker="ta", time="", key=key, value=value))
        (own / "answers.json").write_text(json.dumps(stored))
        handin = replace(folder.download.handins[0], students=[Person(id_, name)])
        folder.download.handins.append(handin)
        folder.download.stamps[id_] = folder.download.stamps["s0"]
    folder.save()
    Journal(out).append(marks)


def _step_through(
    chromium: str, address: str, steps: int, pause: float
) -> tuple[list[float], list[float]]:
    times, searches = [], []
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=chromium, args=options)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        page.locator(".tab", has_text=_QUESTIONS[0]).click(timeout=120_000)
        page.locator("#answer img").wait_for(timeout=120_000)
        for _ in range(steps):
            time.sleep(pause)
            page.keyboard.press("1")
            page.evaluate(_TIME_NEXT)
            page.keyboard.press("j")
            times.append(page.evaluate("window.timed"))
        expect(page.locator(".tab").nth(1)).to_contain_text(f"{steps} / ", timeout=120_000)
        for name in _SEARCHES:
            page.keyboard.press("/")
            for letter in name:
                page.evaluate(_TIME_SEARCH)
                page.keyboard.type(letter)
                searches.append(page.evaluate("window.timed"))
            expect(page.locator("#found button").first).to_be_visible()
            page.keyboard.press("Escape")
    return times, searches


if __name__ == "__main__":
    main()
