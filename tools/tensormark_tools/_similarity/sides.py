"""Lay two hand-ins side by side, function by function, with the lines that they share marked."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from tensormark._support.graphs import reachable
from tensormark._support.text import printable
from tensormark_tools._similarity.findings import Code
from tensormark_tools._similarity.flow import Routine
from tensormark_tools._similarity.fragments import MAX_TEXT, Starter, shapes_in
from tensormark_tools._similarity.terms import Expression

_MOST_ROWS = 40
_MOST_LINES = 150  # Of one function.
_LONGEST_LINE = 300
_CONTEXT = 2  # Lines shown around a marked one.
_MOST_HOLDERS = 20  # Of the functions with one fragment. Pairing them all could take minutes.


class ShownLine(NamedTuple):
    number: int  # 0 where lines are left out.
    text: str
    is_shared: bool


@dataclass(frozen=True)
class Excerpt:
    file: str
    function: str
    lines: list[ShownLine]


class Side:
    def __init__(self, starter: Starter, code: Code) -> None:
        self.code = starter.changed(code)
        self.routines = starter.routines(code)[0]
        self.shapes = [shapes_in([routine]) for routine in self.routines]
        self._lines = {name: printable(code[name][:MAX_TEXT]).split("\n") for name in self.code}

    def excerpt(self, at: int, shared: set[int]) -> Excerpt:
        routine = self.routines[at]
        text, marked = self._lines[routine.file], _lines_with(routine, shared)
        near = {line + step for line in marked for step in range(-_CONTEXT, _CONTEXT + 1)}
        near |= {routine.lines.start} if routine.name else set()
        shown = sorted(line for line in near if line in routine.lines)[:_MOST_LINES]
        lines: list[ShownLine] = []
        for is_shown, run in groupby(routine.lines, set(shown).__contains__):
            numbers = list(run)
            if is_shown or len(numbers) == 1:
                lines += [ShownLine(n, text[n - 1][:_LONGEST_LINE], n in marked) for n in numbers]
            else:
                lines.append(ShownLine(0, f"{len(numbers)} lines left out", False))
        return Excerpt(routine.file, routine.name, lines)


def rows(first: Side, second: Side, weights: dict[int, int]) -> list[tuple[Excerpt, Excerpt]]:
    """Pair functions by the weight of what they share, the heaviest first."""
    holders = defaultdict(list)
    for other, shapes in enumerate(second.shapes):
        for shape in shapes & weights.keys():
            holders[shape].append(other)
    totals: Counter[tuple[int, int]] = Counter()
    for one, shapes in enumerate(first.shapes):
        for shape in shapes & weights.keys():
            for other in holders[shape][:_MOST_HOLDERS]:
                totals[one, other] += weights[shape]
    found: list[tuple[Excerpt, Excerpt]] = []
    unshown = set(weights)
    for one, other in sorted(totals, key=lambda pair: (-totals[pair], pair)):
        shared = first.shapes[one] & second.shapes[other] & weights.keys()
        if shared & unshown:  # Or else a better pair of functions has shown all of it.
            unshown -= shared
            found.append((first.excerpt(one, shared), second.excerpt(other, shared)))
        if not unshown or len(found) == _MOST_ROWS:
            break
    return found


def _lines_with(routine: Routine, shared: set[int]) -> set[int]:
    """A fragment may span the statements that an expression was split into."""

    def below(fragment: tuple[Expression, int]) -> list[tuple[Expression, int]]:
        term, depth = fragment
        return [(child, depth - 1) for child in term.children if depth > 1]

    own = set(routine.terms)
    tops = ((term, depth) for term in own for shape, depth in term.fragments() if shape in shared)
    return {term.line for term, _ in reachable(tops, below) if term in own} - {0}
