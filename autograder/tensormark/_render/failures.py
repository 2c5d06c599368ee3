"""A problem's failures for the terminal: the one to look at first, or else all of them."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator

import click

from tensormark._model.report import CaseResult, ProblemResult
from tensormark._render.repeats import without_repeats

_WIDTH = 100
_MESSAGE_LINES, _PRINTED_LINES, _OTHER_FAILURES = 9, 4, 3
_NUMBER = re.compile(r"(?<![\w.])-?\d[\d.]*(e[-+]?\d+)?")


def first_failure(problem: ProblemResult, most_lines: int, with_trace: bool = True) -> list[str]:
    """Show one failure and name the others. Its trace gets the lines that are left."""
    first, *others = problem.failed
    message = without_repeats(problem.message_of(first), set())
    lines = block(_title(first), 6, fg="red")
    lines += _shortened(block(_without_variations(message), 10), _MESSAGE_LINES)
    ending = _printed(without_repeats(first.output, set()), _PRINTED_LINES)
    if others:
        named = [_title(one) for one in others[:_OTHER_FAILURES]]
        if len(others) > _OTHER_FAILURES:
            named[-1] = f"... and {len(others) - len(named) + 1} more"
        ending += [click.style(f"      {title}", fg="red") for title in named]
    if with_trace and not problem.mistake:
        room = most_lines - len(lines) - len(ending)
        lines += _code(problem.call_of(first, room) or first.call)
    return lines + ending


def every_failure(problem: ProblemResult, seen: set[str]) -> Iterator[str]:
    """`seen` has the warnings and hints that were shown before."""
    alike: dict[str, list[CaseResult]] = {}
    for result in problem.failed:
        alike.setdefault(result.message, []).append(result)
    for first, *others in alike.values():
        more = f" (and {len(others)} more like it)" if others else ""
        yield from block(_title(first) + more, 6, fg="red")
        yield from block(without_repeats(first.message, seen), 10)
        yield from _code(problem.call_of(first) or first.call)
        yield from _printed(without_repeats(first.output, seen))
    for result in problem.results:
        if result.passed and (output := without_repeats(result.output, seen)):
            yield from block(f"Passed: {result.case.name}", 6, fg="green")
            yield from _printed(output)


def _title(result: CaseResult) -> str:
    return f"x {result.case.name}{'' if result.case.public else ' [hidden]'}"


def _without_variations(message: str) -> str:
    """A test that checks step after step says the same of each, with other numbers."""
    kept: dict[str, str] = {}
    for line in message.splitlines():
        is_place = line.startswith(" ")
        kept.setdefault(line if is_place else _NUMBER.sub("", line.partition(". ")[0]), line)
    return "\n".join(kept.values())


def _shortened(lines: list[str], most: int | None) -> list[str]:
    """A hint, or the last thing printed, comes at the end, so the middle goes."""
    if most is None or len(lines) <= most:
        return lines
    gap = f"{' ' * 10}[... {len(lines) - most + 1} more lines ...]"
    return [*lines[: most // 2], gap, *lines[len(lines) - (most - 1) // 2 :]]


def _printed(output: str, most_lines: int | None = None) -> list[str]:
    lines = _shortened(block(textwrap.indent(output, "  "), 10, dim=True), most_lines)
    return [*block("Your code printed:", 10, dim=True), *lines] if lines else []


def _code(text: str) -> list[str]:
    """A trace is never wrapped, and its marked lines stand out."""
    return [
        " " * 6 + (click.style(line, bold=True) if line.startswith(">") else line)
        for line in text.splitlines()
    ]


def block(
    text: str, indent: int, fg: str | None = None, bold: bool = False, dim: bool = False
) -> list[str]:
    lines = []
    for line in text.splitlines():
        # Indented lines are code or output, which must stay as they are.
        wrap = not line.startswith(" ")
        lines += (
            textwrap.wrap(line, _WIDTH - indent, break_long_words=False, break_on_hyphens=False)
            if wrap
            else [line]
        )
    styled = fg or bold or dim
    return [
        " " * indent
        + (click.style(line, fg, bold=bold or None, dim=dim or None) if styled else line)
        for line in lines
    ]
