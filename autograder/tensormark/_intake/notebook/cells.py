"""Join a notebook's code cells into one module, keeping each cell's line numbers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from tensormark._intake.notebook.lines import LineState
from tensormark._intake.notebook.magics import (
    CellMagic,
    built_ins_for,
    cell_magic,
    without_line_magics,
    without_top_level_await,
)
from tensormark._intake.notebook.reading import NotebookCell
from tensormark._intake.notebook.ungraded import without_ungraded
from tensormark._intake.result import CellStart
from tensormark._support.text import indent_of, is_code

_FUTURE = re.compile(r"from __future__ import [\w, ]+(?:#.*)?$")
_DEFINITION = re.compile(r"(?:async +)?def |class |@")
_METHOD = re.compile(r"\bdef +\w+ ?\(\s*(?:self|cls)\b|@staticmethod")
_EXIT = re.compile(r"(?:return|raise)\b")


class WrittenFile(NamedTuple):
    text: str
    cells: tuple[CellStart, ...]
    is_whole: bool  # False if the notebook only appends to it.


class Joined(NamedTuple):
    text: str
    cells: tuple[CellStart, ...]
    written: dict[str, WrittenFile]
    unknown_magics: list[tuple[int, str]]  # With their cells' numbers.


@dataclass
class _Tail:
    """The end of the code so far, which decides whether an indented cell continues it."""

    head: str = ""  # The last statement at the margin.
    body_indent: str = ""
    last: str = ""
    opens_block: bool = False

    def follow(self, statement: str) -> None:
        if not (indent := indent_of(statement)):
            self.head, self.body_indent = statement, ""
        elif not self.body_indent:
            self.body_indent = indent
        self.last = statement

    def goes_on_with(self, lines: list[str], first: str) -> bool:
        if self.opens_block:
            return len(indent_of(first)) > len(indent_of(self.last))
        indent = indent_of(first)
        if not (_DEFINITION.match(self.head) and self.body_indent):
            return False
        if not indent.startswith(self.body_indent):
            return False
        if self.head.startswith("class"):
            return indent != self.body_indent or bool(_METHOD.search("\n".join(lines)))
        if indent != self.body_indent or any(line.startswith(f"{indent}return") for line in lines):
            return True
        finished = indent_of(self.last) == indent and _EXIT.match(self.last.lstrip())
        return not finished and not any(_DEFINITION.match(line, len(indent)) for line in lines)


def join_cells(
    cells: Sequence[NotebookCell], merged: Collection[str] | None = None, skip_ungraded: bool = True
) -> Joined:
    """`merged` names the `%%writefile` modules to keep in the text too. None keeps them all."""
    graded = without_ungraded(cells) if skip_ungraded else cells
    code = [cell for cell in graded if cell.is_code and cell.source.strip()]
    joined: list[str] = []
    written: dict[str, WrittenFile] = {}
    starts, futures, unknown = [], [], []
    context, tail = LineState(), _Tail()
    for cell in code:
        lines = cell.source.removesuffix("\n").split("\n")
        if context.is_open and reduce(LineState.after, lines, context).is_open:
            # The last cell left a string or bracket open. Close it, so that only that cell fails.
            joined.append(f"{context.quote} <- this cell ends in mid-statement")
            context = LineState()
        if not context.is_open:
            if magic := cell_magic(lines):
                if path := magic.written_path:
                    written[path] = _after_writing(written.get(path), magic, lines, cell.number)
                if not magic.is_known:
                    unknown.append((cell.number, magic.name))
                is_apart = path is not None and merged is not None and path not in merged
                lines = magic.commented(lines, keep_body=magic.holds_python and not is_apart)
            first = next(filter(is_code, lines), "")
            if indent_of(first) and not tail.goes_on_with(lines, first):
                margin = indent_of(first)
                lines = [line.removeprefix(margin) for line in lines]
        starts.append(CellStart(len(joined) + 1, cell.number))
        for line in without_top_level_await(without_line_magics(lines, context)):
            if not context.is_open and is_code(line):
                if _FUTURE.match(line):  # Any cell may have this, but a module must begin with it.
                    futures.append(line.partition("#")[0].strip())
                    line = f"# {line}"
                else:
                    tail.follow(line)
            context = context.after(line)
            if is_code(line):
                tail.opens_block = line.partition("#")[0].rstrip().endswith(":")
            joined.append(line)
    if top := [*dict.fromkeys(futures), *built_ins_for("\n".join(filter(is_code, joined)))]:
        joined.insert(0, "; ".join(top))
        starts = [start._replace(staged_line=start.staged_line + 1) for start in starts]
    return Joined("".join(f"{line}\n" for line in joined), tuple(starts), written, unknown)


def _after_writing(
    before: WrittenFile | None, magic: CellMagic, lines: list[str], number: int
) -> WrittenFile:
    if before is None or not magic.appends:
        before = WrittenFile("", (), is_whole=not magic.appends)
    first = before.text.count("\n") + 1
    body = "".join(f"{line}\n" for line in lines[magic.line + 1 :])
    start = CellStart(first, number, magic.line + 2)
    return WrittenFile(before.text + body, (*before.cells, start), before.is_whole)
