"""Turn Otter's ways of marking a solution into regions, with the prompts that it would leave."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from tensormark._support.errors import CourseError
from tensormark._support.text import indent_of, is_code
from tensormark_tools._course.markers import BEGIN, END, STARTER

_IGNORED = re.compile(
    r"(?ims)^[ \t]*#\s*BEGIN\s*IGNORE.*?(?:# END IGNORE[ \t]*$\n?|\Z)|^[^\n]*# IGNORE[ \t]*$\n?"
)
_EDGE = re.compile(r"(?:^|(?<=[\s;\"']))#\s*(BEGIN|END) (SOLUTION|PROMPT)( NO PROMPT)?\s*$")
_SOLUTION_LINE = re.compile(r"(.*?)\s*# ?SOLUTION( NO PROMPT\s*$)?")
_TARGET = re.compile(r"\s*[\w.]+(?:\[[^=]*\])?(?:,\s*[\w.]+(?:\[[^=]*\])?)*\s*=(?!=)")
_Pair = tuple[str | None, str | None]  # A line of the reference, and one of the starter.


def without_ignored(text: str) -> str:
    return _IGNORED.sub("", text)


def with_our_markers(text: str, where: str) -> str:
    lines = []
    for is_given, run in groupby(_pairs(text, where), key=lambda pair: pair[0] == pair[1]):
        pairs = list(run)
        solution = [line for line, _ in pairs if line is not None]
        prompt = [line for _, line in pairs if line is not None]
        if is_given or not any(map(is_code, solution)):
            lines += prompt
            continue
        margin = indent_of(next(filter(is_code, solution)))
        # Otter's bare `...` says less than our own stub does.
        is_bare = [line.strip() for line in prompt] == ["..."]
        starter = [] if is_bare else [_as_starter(line, margin) for line in prompt or [""]]
        lines += [margin + BEGIN, *solution, *starter, margin + END]
    return "\n".join(lines)


def _as_starter(line: str, margin: str) -> str:
    margin = margin if line.startswith(margin) else ""
    return f"{margin}{STARTER} {line.removeprefix(margin)}".rstrip()


def _pairs(text: str, where: str) -> Iterator[_Pair]:
    block = ""
    for line in text.split("\n"):
        if edge := _EDGE.search(re.sub(r"#+", "#", line)):
            if block != ("" if edge[1] == "BEGIN" else edge[2]):
                raise CourseError(f'{where}: "{line.strip()}" has no partner.')
            block = edge[2] if edge[1] == "BEGIN" else ""
            if block == "SOLUTION" and not edge[3]:
                yield None, f"{indent_of(line)}..."
        elif block == "PROMPT":
            yield None, line
        elif found := _SOLUTION_LINE.match(line):
            target = _TARGET.match(found[1])
            blank = f"{target[0]} ..." if target else f"{indent_of(line)}..."
            yield found[1], None if block or found[2] else blank
        else:
            yield line, None if block else line
    if block:
        raise CourseError(f"{where}: BEGIN {block} is never closed.")
