"""Find solution regions, and cut them out. When in doubt, refuse."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from tensormark._source import parsing
from tensormark._source.definitions import (
    Definition,
    ImportStatement,
    first_line,
    functions,
    variables,
)
from tensormark._support.errors import CourseError
from tensormark._support.text import indent_of, is_code

_MARKER = re.compile(r"\s*#+\s*(BEGIN|END)\s+SOLUTION\s*#*\s*")
BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
STARTER = "# STARTER:"  # Inside a region, it starts a line that students get in its place.
_STARTER_LINE = re.compile(rf"(\s*){STARTER} ?(.*)")
_PROMPT = "# YOUR CODE HERE"
_COMMENT = re.compile(r"#+([^#]*)")
_QUOTED_MARKER = re.compile(r"^\W*((?:BEGIN|END)\W+SOLUTION)\W*$")
_OPENERS = ("begin", "end", "start", "stop")
_SUBJECTS = ("solution", "answer", "hidden", "soln", "sol", "prompt", "secret")
# As in "END OF YOUR CODE", which tells students where to write, and hides nothing.
_FOR_STUDENTS = frozenset({"your", "code", "student", "todo", "implementation", "here"})
# Prose and data can hold any words, so other files are held to a narrower rule than code is.
_SHOUTED = re.compile(r"(?:BEGIN|END)(?:[^\w\n]|_){0,9}(?:SOLUTION|HIDDEN TESTS)")
_SHORT_COMMENT = re.compile(
    r"(?:<!--|/\*|//|%|\\|^[ \t]*(?:#|--|;|\.\.))[^\w\n]{0,80}"
    r"([A-Za-z][A-Za-z _{-]{7,24})(?=[^\w\n]{0,80}$|-->|\*/)",
    re.MULTILINE,
)
_SQUASHED = [a + b for a in _OPENERS for b in ("solution", "answer", "hiddentests")]


@dataclass(frozen=True)
class Region:
    first: int  # The markers' own line numbers.
    last: int
    stub: str | None  # The qualified name of the function around it, if there is one.
    variables: tuple[str, ...] = ()  # The qualified names that a region outside a function binds.
    only_defines: bool = False  # If so it may hold the solution's own helpers, and no exercise.


@dataclass(frozen=True)
class Stripped:
    starter: str
    regions: list[Region]
    variables: list[str]  # The variables that are answers. The starter keeps their names.

    @property
    def stubs(self) -> list[str]:
        owners = (region.stub for region in self.regions if region.stub)
        return list(dict.fromkeys([*owners, *self.variables]))


def parse(source: str, where: str) -> ast.Module:
    try:
        with parsing.quietly():
            compile(source, where, "exec", dont_inherit=True)  # It finds more errors than parsing.
        return parsing.parse(source)
    except SyntaxError as error:
        raise CourseError(f"{where}, line {error.lineno or 1}: {error.msg}.") from error
    except ValueError as error:
        raise CourseError(f"{where}: {error}.") from error


def with_usual_markers(text: str, own: Sequence[str]) -> str:
    """Replace a course's own pair of markers, line for line."""
    usual = dict(zip(map(marker_key, own), (BEGIN, END), strict=False))
    return "\n".join(
        indent_of(line) + usual[marker_key(line)] if marker_key(line) in usual else line
        for line in text.split("\n")
    )


def marker_key(line: str) -> str | None:
    """Reduce a comment to what tells markers apart, since their spacing and case vary."""
    is_comment = line.lstrip().startswith("#")
    return "".join(line.replace("#", "").lower().split()) if is_comment else None


def resembles_marker(line: str) -> bool:
    """Tell whether a comment on this line is, or may have been meant as, a marker."""
    for comment in _COMMENT.findall(line) + _QUOTED_MARKER.findall(line):
        words = re.findall(r"[^\W_]+", comment)
        lower = [word.lower() for word in words]
        squashed = "".join(lower)
        if difflib.get_close_matches(squashed, ["beginsolution", "endsolution"], 1, 0.85):
            return True
        if words in (["BEGIN"], ["END"]) or words[:1] == ["SOLUTION"]:
            return True
        shouts = words[:1] in (["BEGIN"], ["END"])
        if shouts and not _FOR_STUDENTS.intersection(lower):
            return True
        opens = shouts or (len(words) <= 4 and _has(lower, _OPENERS, 0.75))
        if opens and _has(lower[:4], _SUBJECTS):
            return True
    return False


def marker_lines(text: str) -> Iterator[int]:
    """Yield the lines of any kind of file that hold a marker, in whatever syntax for comments."""
    starts = [found.start() for found in _SHOUTED.finditer(text)]
    starts += [found.start() for found in _SHORT_COMMENT.finditer(text) if _is_marker(found[1])]
    yield from sorted({text.count("\n", 0, start) + 1 for start in starts})


def _is_marker(comment: str) -> bool:
    words = [word for word in re.findall(r"[a-z]+", comment.lower()) if word not in ("of", "the")]
    both_ways = ("".join(words), "".join(reversed(words)))
    return any(difflib.get_close_matches(one, _SQUASHED, 1, 0.9) for one in both_ways)


def _has(words: list[str], wanted: tuple[str, ...], likeness: float = 0.8) -> bool:
    return any(difflib.get_close_matches(word, wanted, 1, likeness) for word in words)


def strip(
    source: str, where: str, python: str | None = None, asked: Collection[str] = ()
) -> Stripped:
    """For a notebook's cell, `python` is the source with its magics neutralised, line for line.

    A variable is an answer only if `asked` names it. Any other is private to the solution.
    """
    lines = source.split("\n")
    spans = marked_spans(lines, where)
    tree = parse(source if python is None else python, where)
    regions = [_region(first, last, lines, tree, where) for first, last in spans]
    answers = [name for region in regions for name in region.variables if name in asked]
    # A notebook's cell with no other prompt would reach students empty.
    is_bare_cell = python is not None and not (answers or any(one.stub for one in regions))
    for region in reversed(regions):
        stub = _stub(region, lines[region.first : region.last - 1], asked, is_bare_cell)
        end = region.last
        while not stub and end < len(lines) - 1 and not lines[end].strip():
            end += 1
        lines[region.first - 1 : end] = stub
    starter = "\n".join(lines).rstrip("\n") + "\n"
    if python is None:
        parse(starter, f"The starter made from {where}")
    return Stripped(starter, regions, list(dict.fromkeys(answers)))


def _stub(region: Region, inside: list[str], asked: Collection[str], prompt: bool) -> list[str]:
    """Return the lines that students get for a region."""
    if given := [found[1] + found[2] for found in map(_STARTER_LINE.fullmatch, inside) if found]:
        return [line.rstrip() for line in given] if any(map(str.strip, given)) else []
    margin = indent_of(next(filter(is_code, inside)))
    if region.stub:
        return [margin + _PROMPT, f'{margin}raise NotImplementedError("{region.stub}")']
    if names := [name.rpartition(".")[2] for name in region.variables if name in asked]:
        return [f"{margin}{name} = ...  {_PROMPT}" for name in names]
    if prompt or not region.only_defines:
        return [f"{margin}pass  {_PROMPT}" if margin else _PROMPT]
    return [f"{margin}pass"] if margin else []


def marked_spans(lines: list[str], where: str, holds_code: bool = True) -> list[tuple[int, int]]:
    spans, opened = [], None
    for number, line in enumerate(lines, 1):
        marker, problem = _MARKER.fullmatch(line), ""
        if marker is None:
            if _STARTER_LINE.fullmatch(line) and opened:
                continue
            if resembles_marker(line):
                problem = f'"{line.strip()}" {_advice_on(line)}'
        elif marker[1] == "BEGIN" and opened:
            problem = f"BEGIN SOLUTION inside the region opened at line {opened}. Close that first"
        elif marker[1] == "BEGIN":
            opened = number
        elif opened is None:
            problem = "END SOLUTION has no BEGIN SOLUTION above it"
        elif holds_code and not any(map(is_code, lines[opened : number - 1])):
            problem = "this solution region holds no code"
        else:
            spans.append((opened, number))
            opened = None
        if problem:
            raise CourseError(f"{where}, line {number}: {problem}.")
    if opened:
        raise CourseError(
            f"{where}, line {opened}: BEGIN SOLUTION is never closed by END SOLUTION."
        )
    return spans


def lines_inside(spans: Iterable[tuple[int, int]], lines: list[str], where: str) -> dict[str, str]:
    """Map each line between these markers to its place."""
    numbers = (number for first, last in spans for number in range(first + 1, last))
    return {lines[number - 1]: f"{where}, line {number}" for number in numbers}


def _advice_on(line: str) -> str:
    if re.search(r"(?i)hidden\W+test", line):
        return (
            "marks hidden tests, which belong in tests/hidden/. "
            "For a notebook of nbgrader's, `tensormark import` moves them there"
        )
    return (
        f'is nearly a marker. Write "{BEGIN}" or "{END}" on a line of its own, '
        "declare your own `markers` in assignment.toml, or reword the comment"
    )


def _region(first: int, last: int, lines: list[str], tree: ast.Module, where: str) -> Region:
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    begun = [node for node in statements if first < first_line(node) < last]
    owner = next(
        (name for name, node in functions(tree) if node.lineno < first < (node.end_lineno or 0)),
        None,
    )
    if not begun or any((node.end_lineno or 0) > last for node in begun):
        if any(map(_STARTER_LINE.fullmatch, lines[first:last])):
            return Region(first, last, owner)
        raise CourseError(f"{where}, line {last}: a solution region must hold whole statements.")
    if min(node.col_offset for node in begun) < min(begun, key=first_line).col_offset:
        raise CourseError(f"{where}, line {first}: this region runs past the end of its block.")
    if owner:
        return Region(first, last, owner)
    classes = (node for node in statements if isinstance(node, ast.ClassDef))
    prefix = "".join(
        f"{one.name}." for one in classes if one.lineno < first < (one.end_lineno or 0)
    )
    margin = min(node.col_offset for node in begun)
    outermost = sorted((node for node in begun if node.col_offset == margin), key=first_line)
    bound = (prefix + name for node in outermost for name in variables(node) if "." not in name)
    defining = Definition | ImportStatement | ast.Assign | ast.AnnAssign
    only_defines = all(isinstance(node, defining) for node in outermost)
    return Region(first, last, None, tuple(dict.fromkeys(bound)), only_defines)
