"""Turn source into a syntax tree, even if the source is damaged."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from tensormark._support.text import indent_of

# Students' code is parsed in the scorer, and a longer text could nest deeply enough to crash it.
MAX_PARSED = 20_000
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# Early releases of Python 3.11 raise SystemError if two threads build syntax trees at once.
_PARSING = threading.RLock()
_MAX_LINES = 50_000
_DEEPEST_BLOCK = 8
# The closing quotes are optional, so that an unclosed string is not searched a second time.
_COMMENT_OR_STRING = re.compile(
    r"#.*"
    r'|"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*(?:""")?'
    r"|'''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*(?:''')?"
    r'|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
    r"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?"
)
_CONTINUATION = re.compile(r"\s*(?:[)\]}]|(?:else|elif|except|finally)\b)")
_HEADING = re.compile(r"\s*(?:async\s+)?(def|class)\s+(\w+)")


def parse(text: str | bytes, filename: str = "<unknown>") -> ast.Module:
    with quietly():
        return ast.parse(text, filename)


@contextmanager
def quietly() -> Iterator[None]:
    """Compile without showing warnings about the source, and in one thread at a time."""
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def try_parsing(text: str | bytes) -> ast.Module | None:
    try:
        return parse(text)
    except UNPARSABLE:
        return None


def statements_of(text: str) -> list[ast.stmt]:
    """Return the statements of a student's text, or none if it is too long or does not parse."""
    tree = try_parsing(text) if len(text) <= MAX_PARSED else None
    return tree.body if tree else []


def salvage(text: str) -> ast.Module:
    """Parse all that can be parsed of a student's module. Statements keep their line numbers."""
    lines = code_lines(text)[:_MAX_LINES]
    return ast.Module(salvage_lines(lines, 0, len(lines)), [])


def code_lines(text: str) -> list[str]:
    """Blank comments and multi-line strings, whose prose could be taken for a block of code."""
    return [line.rstrip() for line in _COMMENT_OR_STRING.sub(_blanked, text).split("\n")]


def _blanked(match: re.Match[str]) -> str:
    if match[0].startswith("#"):
        return ""
    breaks = match[0].count("\n")
    return '""' + '\\\n""' * breaks if breaks else match[0]


def salvage_lines(lines: list[str], start: int, end: int, depth: int = 0) -> list[ast.stmt]:
    """Parse some `code_lines` whole, or else block by block, or else without the first line."""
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
        return [one for block in blocks for one in salvage_lines(lines, *block, depth)]
    body = salvage_lines(lines, start + 1, end, depth + 1)
    if not (heading := _HEADING.match(lines[start])):
        return body
    (definition,) = statements_of(f"{heading[1]} name(): pass")
    vars(definition).update(name=heading[2], body=body, lineno=start + 1, end_lineno=end)
    return [definition]


def _block_starts(lines: list[str], start: int, end: int) -> Iterator[int]:
    yield start
    outer = len(indent_of(lines[start]))
    for at in range(start + 1, end):
        line, indent = lines[at], len(indent_of(lines[at]))
        continues = _CONTINUATION.match(line) or lines[at - 1].endswith("\\")
        if line and indent <= outer and not continues:
            outer = indent
            yield at
