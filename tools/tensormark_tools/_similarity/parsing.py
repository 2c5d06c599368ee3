"""Parse as much of a hand-in as can be parsed, in pieces too small to crash Python's parser."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from tensormark._source.parsing import statements_of
from tensormark._support.text import printable

MAX_CHARACTERS = 200_000  # Of one hand-in's code, without comments, docstrings and indentation.
MAX_LINES = 10_000  # Of one file.
_MAX_TEXT = 1_000_000
_LONGEST_LINE = 2000  # A longer one is data.
_DEEPEST_BLOCK = 8
# No quote needs its closing one, so that the search never starts again.
_COMMENT_OR_STRING = re.compile(
    r"#.*"
    r'|"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*(?:""")?'
    r"|'''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*(?:''')?"
    r'|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
    r"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?"
)
_CONTINUATION = re.compile(r"\s*(?:[)\]}]|(?:else|elif|except|finally)\b)")
_FUNCTION = re.compile(r"\s*(?:async\s+)?def\s+(\w+)")


@dataclass(frozen=True)
class ParsedFile:
    name: str
    lines: list[str]  # Without comments, or the text of strings that span lines.
    statements: list[ast.stmt]
    is_whole: bool  # False if it is past a limit, and only its start was read.


def lines_of(text: str) -> list[str]:
    return printable(text[:_MAX_TEXT]).split("\n")


def parse_files(files: dict[str, str]) -> Iterator[ParsedFile]:
    room = MAX_CHARACTERS
    for name, text in files.items():
        code = _COMMENT_OR_STRING.sub(_without_prose, printable(text[:_MAX_TEXT])).split("\n")
        lines = []
        for line in code[:MAX_LINES]:
            kept = line.rstrip() if len(line) <= _LONGEST_LINE else ""
            if (room := room - len(kept.lstrip())) < 0:
                break
            lines.append(kept)
        is_whole = len(lines) == len(code) and len(text) <= _MAX_TEXT
        yield ParsedFile(name, lines, _statements(lines, 0, len(lines), 0), is_whole)


def _without_prose(match: re.Match[str]) -> str:
    """Keep the number of lines. Prose would be taken for code when a file is cut into blocks."""
    if match[0].startswith("#"):
        return ""
    breaks = match[0].count("\n")
    return '""' + '\\\n""' * breaks if breaks else match[0]


def _statements(lines: list[str], start: int, end: int, depth: int) -> list[ast.stmt]:
    """Parse these lines whole, or else block by block, or else without their first line."""
    start = next((at for at in range(start, end) if lines[at]), end)
    if start == end or depth > _DEEPEST_BLOCK:
        return []
    is_indented = lines[start][0].isspace()
    text = "\n".join(lines[start:end])
    if parsed := statements_of(f"if 1:\n{text}" if is_indented else text):
        if shift := start - is_indented:
            for statement in parsed:
                ast.increment_lineno(statement, shift)
        first = parsed[0]
        return [*first.body, *parsed[1:]] if is_indented and isinstance(first, ast.If) else parsed
    starts = list(_block_starts(lines, start, end))
    if len(starts) > 1:
        blocks = pairwise([*starts, end])
        return [one for block in blocks for one in _statements(lines, *block, depth)]
    body = _statements(lines, start + 1, end, depth + 1)
    if not (header := _FUNCTION.match(lines[start])):
        return body
    (function,) = statements_of("def f(): pass")
    vars(function).update(name=header[1], body=body, lineno=start + 1, end_lineno=end)
    return [function]


def _block_starts(lines: list[str], start: int, end: int) -> Iterator[int]:
    outer = _LONGEST_LINE
    for at in range(start, end):
        line = lines[at]
        indent = len(line) - len(line.lstrip())
        if not line or indent > outer:
            continue
        if at == start or not (_CONTINUATION.match(line) or lines[at - 1].endswith("\\")):
            outer = indent
            yield at
