"""A reference that is a notebook: the module that it amounts to, and its cells for students."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensormark._intake.notebook.cells import join_cells
from tensormark._intake.notebook.reading import NotebookCell
from tensormark._intake.notebook.ungraded import as_python, is_ungraded
from tensormark._support.errors import CourseError
from tensormark_tools._course.layout import read_text
from tensormark_tools._course.markers import marked_spans, strip
from tensormark_tools._course.questions import without_answers

_ATTACHED = re.compile(r"!\[([^\]]*)\]\(attachment:[^)]*\)|<img\b[^>]*attachment:[^>]*>")


@dataclass(frozen=True)
class Notebook:
    name: str
    module: str
    starter_cells: list[tuple[str, str]]  # Each one's type and text, and nothing else of it.
    solution_lines: dict[str, str]  # With where each is.


def read_notebook(path: Path, asked: Collection[str] = ()) -> Notebook:
    """`asked` is as for `strip`."""
    cells = _read_cells(path)
    starter, secret = [], {}
    for number, (kind, text) in enumerate(cells, 1):
        where, lines = f"{path}, cell {number}", text.split("\n")
        if kind != "code":
            spans, blank = without_answers(lines, where)
            blank = _ATTACHED.sub(lambda image: image[1] or "", blank)
        elif is_ungraded(NotebookCell(number, True, text)):
            spans, blank = marked_spans(lines, where), text
            if spans:
                raise CourseError(f"{where} is NOT GRADED, so it cannot hold a solution region.")
        else:
            spans = marked_spans(lines, where)
            blank = strip(text, where, "\n".join(as_python(text)), asked).starter.rstrip("\n")
        for line in (line for first, last in spans for line in range(first + 1, last)):
            secret[lines[line - 1]] = f"{path.name}, cell {number}, line {line}"
        starter.append((kind, blank))
    return Notebook(path.name, _module(cells), starter, secret)


def notebook_as_module(path: Path) -> str:
    return _module(_read_cells(path))


def _module(cells: list[tuple[str, str]]) -> str:
    numbered = enumerate(cells, 1)
    return join_cells([NotebookCell(n, kind == "code", text) for n, (kind, text) in numbered]).text


def _read_cells(path: Path) -> list[tuple[str, str]]:
    import nbformat  # A quarter of a second, which assignments without a notebook are spared.

    text = read_text(path)
    try:
        parsed = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        raw = [(cell["cell_type"], cell["source"], cell.get("metadata")) for cell in parsed.cells]
        cells = [(kind, re.sub(r"\r\n?", "\n", source)) for kind, source, _ in raw]
    except Exception as error:  # nbformat trips over a broken schema with any type of exception.
        cause = str(error).partition("\n")[0][:100]
        raise CourseError(f"{path} is not a notebook that can be read ({cause}).") from error
    for number, (kind, source, metadata) in enumerate(raw, 1):
        if kind not in ("code", "markdown", "raw"):
            raise CourseError(f'{path}, cell {number}: "{kind}" is not a type of cell.')
        if _claims_a_solution(metadata) and not re.search(r"BEGIN\s+SOLUTION", source):
            raise CourseError(
                f"{path}, cell {number}: its metadata calls it a solution, but only markers are "
                "stripped. Put BEGIN SOLUTION and END SOLUTION around the answer."
            )
    return cells


def _claims_a_solution(metadata: Any) -> bool:
    """nbgrader, and scripts that go by tags, would empty such a cell."""
    metadata = metadata if isinstance(metadata, dict) else {}
    nbgrader = metadata.get("nbgrader")
    tagged = "solution" in str(metadata.get("tags", "")).lower()
    return tagged or (isinstance(nbgrader, dict) and bool(nbgrader.get("solution")))
