"""Find where a notebook's `check("problem")` cells stand, in the module that it amounts to."""

import re
from collections.abc import Iterator

# A string and not a comment, so that it stays in place when the module's tree is rewritten.
_MARK = re.compile(r"""["']+checked here: ([\w. -]+)["']+""")


def mark_for(call: str) -> str | None:
    """Return the statement that stands for a call of `check`, if that names any problem."""
    problems = _named_in(call)
    return f'"checked here: {" ".join(problems)}"' if problems else None


def place_of(problem: str, module: str) -> int | None:
    """Return the line at which a problem is tested.

    Students copy check cells. So it is the problem's last check before one of another problem.
    """
    place = None
    for line, problems in checks(module):
        if problem in problems:
            place = line
        elif place:
            break
    return place


def with_latest_checks(cells: list[str]) -> list[str]:
    """In a kernel's history, leave each problem's name only in its latest call of `check`."""
    seen, kept = set[str](), []
    for cell in reversed(cells):
        lines = cell.split("\n")
        for index, line in reversed(list(enumerate(lines))):
            if line.startswith("check(") and (named := set(_named_in(line))):
                lines[index] = f"check({', '.join(map(repr, sorted(named - seen)))})"
                seen |= named
        kept.append("\n".join(lines))
    return kept[::-1]


def _named_in(call: str) -> list[str]:
    return re.findall(r"""[(,]\s*["'](\w[\w.-]*)["']""", call.partition("#")[0])


def checks(module: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each check's line, with the problems that it names."""
    for number, line in enumerate(module.split("\n"), 1):
        if mark := _MARK.fullmatch(line):
            yield number, mark[1].split()
