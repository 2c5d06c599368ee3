"""A report as one page, which has no script and loads nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape

import click

from tensormark._model.report import CaseResult, ProblemResult, Report
from tensormark._render.drawing import draw
from tensormark._render.results import recognised, without_repeats
from tensormark._render.terminal import totals, verdict

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --line: #8885; --tint: #8881; }
body { max-width: 960px; margin: 0 auto; padding: 8px 14px 48px; overflow-wrap: break-word;
  font: 16px/1.5 system-ui, sans-serif; }
h1 { font-size: 1.4em; line-height: 1.25; }
p { margin: 8px 0; white-space: pre-wrap; }
pre { padding: 10px; border-radius: 6px; background: var(--tint); overflow-x: auto;
  font: 13px/1.4 ui-monospace, Menlo, Consolas, monospace; }
body > details { border-top: 1px solid var(--line); }
details details { margin: 6px 0 12px; padding-left: 12px; border-left: 3px solid var(--line); }
summary { padding: 6px 0; cursor: pointer; }
summary small { float: right; margin-left: 12px; font-size: 1em; }
summary::after { content: ""; display: block; clear: both; }
.red { color: #e5484d; } .green { color: #2a9d5c; } .yellow { color: #b8860b; }
.advice { padding: 8px 12px; border-radius: 6px; background: #2d8fc422; }
figure { margin: 12px 0; }
figcaption { font-size: 0.9em; opacity: 0.8; }
.panels { display: flex; flex-wrap: wrap; gap: 8px 16px; margin-bottom: 8px; }
.panels svg { display: block; max-width: 280px; max-height: 280px; }
rect { stroke: #8886; }
text { font-size: 11px; text-anchor: middle; pointer-events: none; }
.curve { max-width: 520px; fill: none; stroke-width: 2; }
.curve text { font-size: 13px; fill: currentColor; }
.axes { stroke: var(--line); } .got { stroke: #e8720c; }
.expected { stroke: #3b82f6; stroke-dasharray: 6 4; }
</style>
"""


def results_page(report: Report, ending: str) -> bytes:
    """`ending` has the warnings, and what to do next."""
    title = escape(report.title)
    parts = [_HEAD, f"<title>{title}</title><h1>{title}</h1>"]
    parts += _paragraphs([*totals(report), *ending.splitlines()])
    parts += _paragraphs((f"Note: {note}" for note in report.notes), "advice")
    for problem in report.problems if report.status != "no_submission" else ():
        parts += _problem(problem)
    return "\n".join(parts).encode(errors="replace")


def _problem(problem: ProblemResult) -> Iterator[str]:
    word, colour, score = verdict(problem)
    is_open = word == "FAIL" and not problem.advice
    yield "<details open>" if is_open else "<details>"
    heading = escape(f"{problem.id}: {problem.problem.label}")
    yield f'<summary><b class="{colour}">{word}</b> {heading}<small>{score}</small></summary>'
    suspect = problem.suspect.advice if problem.suspect else ""
    yield from _paragraphs([recognised(problem), suspect, problem.advice], "advice")
    for result in (*problem.failed, *(one for one in problem.tests if one.passed)):
        yield from _test(problem, result)
    yield "</details>"


def _test(problem: ProblemResult, result: CaseResult) -> Iterator[str]:
    mark = '<b class="green">&check;</b>' if result.passed else '<b class="red">&cross;</b>'
    if result.passed and not result.output:
        yield f"<p>{mark} {escape(result.name)}</p>"
        return
    drawn = [one for one in problem.failed if one.picture]
    yield "<details open>" if result in (*problem.failed[:1], *drawn[:1]) else "<details>"
    yield f"<summary>{mark} {escape(result.name)}</summary>"
    yield from _paragraphs([without_repeats(problem.message_of(result), set()).rstrip()])
    if result.picture:
        yield draw(result.picture)
    if call := problem.call_of(result):
        yield f"<pre>{escape(call)}</pre>"
    if result.output:
        yield f"<p>Your code printed:</p><pre>{escape(result.output)}</pre>"
    yield "</details>"


def _paragraphs(texts: Iterable[str], kind: str = "") -> list[str]:
    return [f'<p class="{kind}">{escape(click.unstyle(text))}</p>' for text in texts if text]
