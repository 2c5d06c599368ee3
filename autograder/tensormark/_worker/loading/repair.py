"""Turn source that does not compile into source that does, with every line where it was.

The file is cut into blocks by indentation, and each is compiled alone. A damaged function or method
becomes one that raises its own SyntaxError when called. Any other damaged statement is dropped.
"""

from __future__ import annotations

import itertools
import re
import sys

from tensormark._source.parsing import quietly
from tensormark._support.text import is_code

_DEFINITION = re.compile(r"\s*(?:async\s+)?(def|class)\s+([^\W\d]\w*)")
_CONTINUATION = re.compile(r"\s*(?:(?:else|elif|except|finally)\b|[)\]}])")
_INCOMPLETE = re.compile(r"unterminated triple|never closed|unexpected EOF|expected 'except'")
# f-strings, t-strings, type parameters, `type`, `except*`, `except A, B` and a starred index.
_MAY_BE_NEWER = re.compile(
    r"""f-string|\b[rR]?[fFt][rR]?["']|\b(?:def|class) +\w+\[|\btype +\w|\bexcept *\*"""
    r"|must be parenthesized|[\[,] *\*\w[\w.]*(?:\]|,[^()]*\])"
)
_MAX_JOINS = 200  # Bounds the search for the end of a string or bracket that spans blocks.

Damage = tuple[int, str]  # A line, and what is wrong and lost there.


def repair(source: str, filename: str) -> tuple[str, list[Damage]]:
    if _error_in(source) is None:
        return source, []
    repairer = _Repairer(source.split("\n"), filename)
    repairer.mend_blocks(0, len(repairer.lines), 0, "")
    for _ in range(10):  # What is wrong only in context, such as a late `from __future__`.
        error = _error_in("\n".join(repairer.lines))
        if error is None:
            return "\n".join(repairer.lines), repairer.damage
        line = min(error.lineno or 1, len(repairer.lines))
        repairer.damage.append((line, f"{_message(error)}. That was skipped."))
        repairer.lines[line - 1] = ""
    return "", repairer.damage


def _error_in(source: str) -> SyntaxError | None:
    try:
        with quietly():
            compile(source, "<block>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "this is too deeply nested")
    return None


def _message(error: SyntaxError) -> str:
    # Line numbers inside Python's message count from the block's start, and would mislead.
    text = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    if _MAY_BE_NEWER.search(f"{error.msg}\n{error.text or ''}"):
        text += " (this is Python {}.{}, which may be older than yours)".format(*sys.version_info)
    return f"{type(error).__name__}: {text}"


def _indent(line: str) -> int:
    expanded = line.expandtabs(4)
    return len(expanded) - len(expanded.lstrip(" "))


class _Repairer:
    def __init__(self, lines: list[str], filename: str) -> None:
        self.lines = lines
        self.filename = filename
        self.damage: list[Damage] = []

    def error(self, start: int, end: int, level: int) -> SyntaxError | None:
        """Compile some lines alone. The error's `lineno` counts in the whole file."""
        opening = ["class _:"] if level else []
        error = _error_in("\n".join([*opening, *self.lines[start:end], ""]))
        if error is not None:
            error.lineno = max(start + 1, min(end, start + (error.lineno or 1) - len(opening)))
        return error

    def block_starts(self, start: int, end: int, level: int) -> list[int]:
        starts, decorated = [], False
        for index in range(start, end):
            line = self.lines[index]
            if not is_code(line) or _indent(line) > level or _CONTINUATION.match(line):
                continue
            if not decorated:
                starts.append(index)
            decorated = line.lstrip().startswith("@")
        return starts if starts[:1] == [start] else [start, *starts]

    def mend_blocks(self, start: int, end: int, level: int, owner: str) -> None:
        edges = [*self.block_starts(start, end, level), end]
        blocks: list[tuple[int, int]] = []
        position = 0
        while position < len(edges) - 1:
            following, error = self.extent(edges, position, level)
            first, last = edges[position], edges[following]
            if error and blocks and self.is_stray_body(first, blocks[-1][0], level, error):
                first = blocks.pop()[0]
            blocks.append((first, last))
            position = following
        for first, last in blocks:
            self.mend(first, last, level, owner)

    def extent(self, edges: list[int], position: int, level: int) -> tuple[int, SyntaxError | None]:
        """Find where a block ends: a string or a bracket can run past an unindented line."""
        error = first_error = self.error(edges[position], edges[position + 1], level)
        following = position + 1
        last_try = min(len(edges) - 1, position + _MAX_JOINS)
        while error and _INCOMPLETE.search(error.msg) and following < last_try:
            following += 1
            error = self.error(edges[position], edges[following], level)
        return (position + 1, first_error) if error else (following, None)

    def is_stray_body(self, first: int, previous: int, level: int, error: SyntaxError) -> bool:
        """Tell whether a damaged block is a piece of the definition above, indented too little."""
        if self.header(first) is not None or self.header(previous) is None:
            return False
        return (
            "outside function" in error.msg
            or "unexpected indent" in error.msg
            or _indent(self.lines[first]) < level
        )

    def header(self, start: int) -> int | None:
        """Return the index of the block's `def` or `class` line."""
        decorated = False
        for index in range(start, len(self.lines)):
            line = self.lines[index]
            if _DEFINITION.match(line):
                return index
            decorated = decorated or line.lstrip().startswith("@")
            if is_code(line) and not decorated:
                break
        return None

    def mend(self, start: int, end: int, level: int, owner: str) -> None:
        error = self.error(start, end, level)
        if error is None:
            return
        header = self.header(start)
        if header is not None and header >= end:
            header = None
        stray = self.stray_definition(start if header is None else header, end, level)
        if stray is not None:
            self.mend(start, stray, level, owner)
            name = self.name_at(stray)
            self.replace(stray, end, level, IndentationError("unexpected indent"), owner, name)
        elif header is None:
            self.replace(start, end, level, error, owner, None)
        elif level or not self.mend_class(start, header, end):
            self.replace(start, end, level, error, owner, self.name_at(header))

    def name_at(self, header: int) -> str | None:
        match = _DEFINITION.match(self.lines[header])
        return match[2] if match else None

    def stray_definition(self, header: int, end: int, level: int) -> int | None:
        """Find a `def` that is indented a little too far, and so seems part of the block above."""
        body = [index for index in range(header + 1, end) if is_code(self.lines[index])]
        for before, index in itertools.pairwise([header, *body]):
            depth = _indent(self.lines[index])
            if not _DEFINITION.match(self.lines[index]) or depth <= level:
                continue
            first_in_block = before == header and self.error(header, index, level) is None
            if first_in_block or depth < _indent(self.lines[body[0]]):
                return index
        return None

    def mend_class(self, start: int, header: int, end: int) -> bool:
        """Mend a class method by method. Return False if that is not enough."""
        body = [index for index in range(header + 1, end) if is_code(self.lines[index])]
        if not self.lines[header].startswith("class") or not body:
            return False
        level = _indent(self.lines[body[0]])
        saved, known = self.lines[start:end], len(self.damage)
        if level:
            self.mend_blocks(body[0], end, level, f"{self.name_at(header)}.")
        if self.error(start, end, 0) is None:
            return True
        self.lines[start:end] = saved
        del self.damage[known:]
        return False

    def replace(
        self, start: int, end: int, level: int, error: SyntaxError, owner: str, name: str | None
    ) -> None:
        line, message = error.lineno or start + 1, _message(error)
        lost = f"{owner}{name} cannot run" if name else "That was skipped"
        self.damage.append((line, f"{message}. {lost}."))
        margin = ("\t" if self.lines[start].startswith("\t") else " " * level) if level else ""
        raised = f"SyntaxError({message!r}, ({self.filename!r}, {line}, 0, None))"
        statement = f"def {name}(*_, **__): raise {raised}" if name else "pass"
        is_property = name and self.lines[start].strip() == "@property"
        kept = [f"{margin}@property"] if is_property else []
        self.lines[start:end] = [*kept, margin + statement] + [""] * (end - start - len(kept) - 1)
