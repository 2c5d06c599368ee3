"""A student's functions with what each line made, ready to be shown."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field

_CODE_WIDTH, _WIDTH = 52, 110
_LEAST_LINES = 4  # A function is not begun with less room than this.


@dataclass(frozen=True)
class TraceRow:
    number: int | None  # None for more on the line above.
    code: str
    note: str
    is_marked: bool = False  # It raised, made the first NaN, or the like.


@dataclass(frozen=True)
class TraceBlock:
    name: str
    place: str
    arguments: list[str]
    lines: list[TraceRow]
    is_covered: bool  # By the problem. Otherwise it is a helper, or on the way to a marked line.
    is_earlier: bool  # It ran before the call that failed, as a constructor does.


@dataclass(frozen=True)
class Trace:
    """The failure that a problem's feedback leads with. It is always a public test's."""

    problem: str
    test: str
    functions: list[TraceBlock] = field(default_factory=list)  # The most telling first.
    is_cut_short: bool = False

    def text(self, most_lines: int = 200) -> str:
        lines = ["So many lines ran that the trace stops early."] if self.is_cut_short else []
        for function in self.functions:
            heading = _heading(function)
            room = most_lines - len(lines) - len(heading)
            if room >= min(len(function.lines), _LEAST_LINES):
                lines += [*heading, *_body(function.lines, room)]
        return "\n".join(lines) if self.functions else ""


def _heading(function: TraceBlock) -> list[str]:
    start = f"{function.place}  {'earlier, ' if function.is_earlier else ''}in {function.name}("
    # Lines break between arguments only.
    arguments = ", ".join(one.replace(" ", "\0") for one in function.arguments)
    text = f"{start.replace(' ', chr(0))}{arguments})"
    lines = textwrap.wrap(
        text, _WIDTH, subsequent_indent=" " * 8, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]


def _body(lines: list[TraceRow], room: int) -> list[str]:
    """A function that is too long keeps the lines that lead up to its mark, or to its end."""
    width = min(max((len(line.code) for line in lines), default=0), _CODE_WIDTH)
    rows = [_row(line, width) for line in lines]
    if len(rows) <= room:
        return rows
    marked = max((at for at, line in enumerate(lines) if line.is_marked), default=len(rows))
    end = min(max(marked + 1, room - 1), len(rows))
    left_out = f"      ... {len(rows) - room + 1} more lines"
    kept = rows[end - room + 1 : end]
    return [left_out, *kept] if end >= room else [*kept, left_out]


def _row(line: TraceRow, width: int) -> str:
    if line.number is None:
        return f"{'':8}{line.note}"
    code = line.code if len(line.code) <= width else f"{line.code[: width - 3]}..."
    return f"{'>' if line.is_marked else ' '}{line.number:>4} {code:<{width}}  {line.note}".rstrip()
