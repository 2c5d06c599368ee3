"""A rehearsal as text: the student's page, the staff's page, and the settings to choose."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import Any

import click

from tensormark_tools._rehearse.rehearsal import Rehearsal
from tensormark_tools._rehearse.sizing import CONTAINERS, DEFAULT_MINUTES, choose_sizing


def describe(rehearsal: Rehearsal) -> str:
    sections = {
        "What the student sees": _student_view(rehearsal.results),
        "What staff see as well": _staff_view(rehearsal),
        "Gradescope settings": _settings(rehearsal),
    }
    return "\n".join(
        line
        for title, lines in sections.items()
        for line in ("", click.style(f"== {title} ==", bold=True), *lines)
    )


def _student_view(results: dict[str, Any]) -> Iterator[str]:
    visible = [test for test in results["tests"] if test["visibility"] == "visible"]
    if len(visible) == len(results["tests"]):
        yield f"Total: {results['score']:g}"
    else:
        yield "Total: not shown while any test is hidden"
    yield results["output"]
    for test in visible:
        yield _heading(test)
        if test.get("output"):
            yield textwrap.indent(test["output"], " " * 6)
    for row in results.get("leaderboard", []):
        yield f"Leaderboard, {row['name']}: {row['value']}"


def _staff_view(rehearsal: Rehearsal) -> Iterator[str]:
    results, extra = rehearsal.results, rehearsal.results["extra_data"]
    maximum = f" / {extra['max_score']:g}" if "max_score" in extra else ""
    yield f"Total: {results['score']:g}{maximum} ({extra['status']})"
    for test in results["tests"]:
        if test["visibility"] != "visible":
            yield f"{_heading(test)} [{test['visibility']}]"
    yield "The autograder's output:"
    yield textwrap.indent(rehearsal.staff_output.rstrip(), "  ")


def _heading(test: dict[str, Any]) -> str:
    word = "FAIL" if test.get("status") == "failed" else "PASS"
    score = f" ({test.get('score', 0):g} / {test['max_score']:g})" if "max_score" in test else ""
    return f"{word}  {test.get('name', '')}{score}"


def _settings(rehearsal: Rehearsal) -> Iterator[str]:
    usage = rehearsal.usage
    yield f"Peak memory: {usage.peak_mb:.0f} MB, over all processes"
    yield f"CPU time: {usage.cpu_seconds:.1f} s ({usage.wall_seconds:.1f} s on the clock)"
    extra = rehearsal.results["extra_data"]
    if extra["status"] != "graded" or "max_score" not in extra:
        yield "The tests did not all run, so these figures do not tell which settings to choose."
        return
    sizing = choose_sizing(usage, rehearsal.total_seconds)
    container = f"{sizing.cpus:g} CPU, {sizing.memory_mb / 1024:g} GB"
    yield f"Container: {container}{_if_default(sizing.cpus == CONTAINERS[0][0])}"
    yield f"Timeout: {sizing.minutes} minutes{_if_default(sizing.minutes == DEFAULT_MINUTES)}"
    seconds = max(sizing.expected_seconds, 1)
    yield f"Expect about {seconds:.0f} s there, on a processor like this one."
    if not sizing.fits:
        yield "Even these, the largest settings, leave too little room. Make the tests lighter."
    available = 60 * sizing.minutes - 60
    if rehearsal.total_seconds < min(available, 2 * sizing.expected_seconds):
        yield f"Set total_seconds = {available} under [limits], and build again."


def _if_default(default: bool) -> str:
    return " (the default)" if default else ""
