"""Read and rewrite import statements, by pattern."""

import importlib.machinery
import re
import sys
from collections.abc import Collection, Iterator

from tensormark._intake.limits import MAX_FOLDER_DEPTH
from tensormark._intake.lines import LineState

_IMPORTED = re.compile(r"\n[ \t]*(?:from +(\w+)|import +([\w., ]+))")
_DOTTED = re.compile(
    r"\n[ \t]*(?:from +(\.{0,9})(\w[\w.]*)? *import[ (]\s*([\w, ]*)|import +([\w., ]+))"
)
_FROM = re.compile(r"([ \t]*)from +(\w+) +import\b")
_IMPORT = re.compile(r"([ \t]*)import ([\w., ]+)(?:#.*)?$")
_ALIAS = re.compile(r"\b(\w+) +as +(\w+)")


def imported_names(text: str) -> set[str]:
    """The top-level modules that `text` imports."""
    return {
        clause.strip().partition(" ")[0].partition(".")[0]
        for match in _IMPORTED.finditer(f"\n{text}")
        for clause in (match[1] or match[2]).split(",")
    } - {""}


def dotted_imports(text: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield the level and path of each import: `from ..a import b` gives 2 and ("a", "b")."""
    for match in _DOTTED.finditer(f"\n{text}"):
        start = match[2].split(".") if match[2] else []
        for clause in (match[4] or match[3] or "").split(","):
            path = (*start, *clause.strip().partition(" ")[0].split("."))
            yield len(match[1] or ""), tuple(filter(None, path))[:MAX_FOLDER_DEPTH]


def relative_level(text: str) -> int:
    return max((level for level, _ in dotted_imports(text)), default=0)


def is_installed(name: str) -> bool:
    """Whether the standard library or an installed package has this top-level name."""
    libraries = [folder for folder in sys.path if "-packages" in folder]
    finder = importlib.machinery.PathFinder
    return name in sys.stdlib_module_names or finder.find_spec(name, libraries) is not None


def without_imports_of(modules: Collection[str], text: str) -> str:
    """Make imports of `modules`, whose code is `text` itself, use that code. Lines keep numbers."""
    if imported_names(text).isdisjoint(modules):
        return text
    lines = text.split("\n")
    context, index = LineState(), 0
    while index < len(lines):
        start = index
        while (context := context.after(lines[index])).is_open and index + 1 < len(lines):
            index += 1
        index += 1
        if (rewritten := _rewritten(lines[start:index], modules)) is not None:
            lines[start:index] = [rewritten] + [""] * (index - start - 1)
    return "\n".join(lines)


def _rewritten(statement: list[str], modules: Collection[str]) -> str | None:
    if (match := _FROM.match(statement[0])) and match[2] in modules:
        code, _, rest = " ".join(line.partition("#")[0] for line in statement).partition(";")
        aliases = [f"{alias} = {name}" for name, alias in _ALIAS.findall(code)]
        return match[1] + "; ".join(filter(None, [*(aliases or ["pass"]), rest.strip()]))
    if match := _IMPORT.match(statement[0]):
        clauses = [words for clause in match[2].split(",") if (words := clause.split())]
        if any(words[0] in modules for words in clauses):
            return match[1] + "; ".join(
                f'{words[-1]} = __import__("sys").modules[__name__]'
                if words[0] in modules
                else f"import {' '.join(words)}"
                for words in clauses
            )
    return None
