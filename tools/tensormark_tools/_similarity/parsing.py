"""Parse as much of a hand-in as can be parsed, in pieces too small to crash Python's parser."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from tensormark._source.parsing import code_lines, salvage_lines
from tensormark._support.text import printable

MAX_CHARACTERS = 200_000  # Of one hand-in's code, without comments, docstrings and indentation.
MAX_LINES = 10_000  # Of one file.
_MAX_TEXT = 1_000_000
_LONGEST_LINE = 2000  # A longer one is data.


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
        code = code_lines(printable(text[:_MAX_TEXT]))
        lines = []
        for line in code[:MAX_LINES]:
            kept = line if len(line) <= _LONGEST_LINE else ""
            if (room := room - len(kept.lstrip())) < 0:
                break
            lines.append(kept)
        is_whole = len(lines) == len(code) and len(text) <= _MAX_TEXT
        yield ParsedFile(name, lines, salvage_lines(lines, 0, len(lines)), is_whole)
