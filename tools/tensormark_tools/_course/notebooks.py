"""A reference that is a notebook: its module, its cells for students, and where it is tested."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tensormark._intake.notebook.cells import join_cells
from tensormark._intake.notebook.reading import NotebookCell
from tensormark._intake.notebook.ungraded import as_python, is_ungraded
from tensormark._source.covers import holds_cover, is_covered
from tensormark._source.definitions import bindings
from tensormark._source.parsing import parse
from tensormark._source.places import place_of
from tensormark._support.errors import CourseError
from tensormark._support.modules import import_name
from tensormark._support.text import with_lf
from tensormark_tools._course.config import ProblemConfig
from tensormark_tools._course.layout import Layout, read_text
from tensormark_tools._course.markers import lines_inside, marked_spans, strip, with_usual_markers
from tensormark_tools._course.questions import without_answers

_ATTACHED = re.compile(
    r"!\[(?P<text>[^\]]*)\]\(attachment:(?P<name>[^)]*?)(?: +\"[^)]*)?\)"
    r"|<img\b[^>]*attachment:(?P<source>[^>\"']*)[^>]*>"
)
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")


@dataclass(frozen=True)
class Notebook:
    name: str
    module: str
    starter_cells: list[tuple[str, str]]  # Each one's type and text, and nothing else of it.
    solution_lines: dict[str, str]  # Maps each line to its place.

    @property
    def set_up_position(self) -> int:
        """The release's set-up cell goes under the title, if there is one."""
        return 1 if self.starter_cells[0][0] == "markdown" else 0


def read_notebook(path: Path, asked: Collection[str] = (), markers: Sequence[str] = ()) -> Notebook:
    """`asked` is as for `strip`, and `markers` are the course's own."""
    cells = [
        cell._replace(source=with_usual_markers(cell.source, markers)) for cell in load_cells(path)
    ]
    starter, secret = [], dict[str, str]()
    for cell in cells:
        number, text, stored = cell.number, cell.source, cell.stored or {}
        where, lines = f"{path}, cell {number}", text.split("\n")
        if _claims_a_solution(stored.get("metadata")) and not re.search(r"BEGIN\s+SOLUTION", text):
            raise CourseError(
                f"{where}: its metadata calls it a solution, but only markers are stripped. "
                "Put BEGIN SOLUTION and END SOLUTION around the answer."
            )
        if not cell.is_code:
            spans, blank = without_answers(lines, where)
            blank = _ATTACHED.sub(partial(_embedded, stored.get("attachments") or {}), blank)
        elif is_ungraded(cell):
            spans, blank = marked_spans(lines, where), text
            if spans:
                raise CourseError(f"{where} is NOT GRADED, so it cannot hold a solution region.")
        else:
            spans = marked_spans(lines, where)
            blank = strip(text, where, "\n".join(as_python(text)), asked).starter.rstrip("\n")
        secret |= lines_inside(spans, lines, f"{path.name}, cell {number}")
        starter.append((stored["cell_type"], blank))
    return Notebook(path.name, join_cells(cells).text, starter, secret)


def notebook_as_module(path: Path) -> str:
    return join_cells(load_cells(path)).text


def _embedded(attachments: dict[str, dict[str, str]], image: re.Match[str]) -> str:
    """Put an attached image into the text, since the release keeps no cell's attachments."""
    name = image["name"] or image["source"] or ""
    formats = attachments.get(name) or attachments.get(unquote(name)) or {}
    kind = next((kind for kind in _IMAGES if kind in formats), None)
    if kind is None:
        return image["text"] or ""
    encoded = "".join(formats[kind].split())
    return image[0].replace(f"attachment:{name}", f"data:{kind};base64,{encoded}")


def load_cells(path: Path) -> list[NotebookCell]:
    import nbformat  # A quarter of a second, which assignments without a notebook are spared.

    text = read_text(path)
    try:
        parsed = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        cells = [
            NotebookCell(number, cell["cell_type"] == "code", with_lf(cell["source"]), cell)
            for number, cell in enumerate(parsed.cells, 1)
        ]
    except Exception as error:  # nbformat trips over a broken schema with any type of exception.
        cause = str(error).partition("\n")[0][:100]
        raise CourseError(f"{path} is not a notebook that can be read ({cause}).") from error
    for number, cell in enumerate(parsed.cells, 1):
        if (kind := cell["cell_type"]) not in ("code", "markdown", "raw"):
            raise CourseError(f'{path}, cell {number}: "{kind}" is not a type of cell.')
    return cells


def notebook_bytes(cells: Iterable[dict[str, Any]], **metadata: object) -> bytes:
    """Each cell has a `cell_type`, a `source` that is one string, and perhaps `attachments`."""
    stored = []
    for number, cell in enumerate(cells, 1):
        lines = cell["source"].splitlines(keepends=True)
        stored.append(cell | {"id": f"cell-{number}", "metadata": {}, "source": lines})
        if cell["cell_type"] == "code":
            stored[-1] |= {"execution_count": None, "outputs": []}
    metadata["kernelspec"] = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {"cells": stored, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def _claims_a_solution(metadata: Any) -> bool:
    """nbgrader, and scripts that go by tags, would empty such a cell."""
    metadata = metadata if isinstance(metadata, dict) else {}
    nbgrader = metadata.get("nbgrader")
    tagged = "solution" in str(metadata.get("tags", "")).lower()
    return tagged or (isinstance(nbgrader, dict) and bool(nbgrader.get("solution")))


def notebook_to_pause(
    problem: ProblemConfig, notebooks: Mapping[str, tuple[str, list[str]]], layout: Layout
) -> str:
    """Return the notebook in which a problem is tested at its check cell, and not at the end.

    `notebooks` has each one's text and stubs, by its module.
    """
    for file, (text, stubs) in notebooks.items():
        line = place_of(problem.id, text)
        if line and (problem.at_check or _is_bound_again(problem, file, text, stubs, line)):
            return file
    if problem.at_check:
        raise CourseError(
            f'{layout.config}: "{problem.id}" has at_check, but no notebook has a cell with '
            f'check("{problem.id}").'
        )
    return ""


def _is_bound_again(
    problem: ProblemConfig, file: str, text: str, stubs: list[str], line: int
) -> bool:
    """Tell whether an answer that is defined above `line` is defined below it too."""
    bound = [(name, node.lineno) for name, node in bindings(parse(text))]
    again = {name for name, at in bound if at < line} & {name for name, at in bound if at > line}
    answers = (stub for stub in stubs if stub.partition(".")[0] in again)
    names = (f"{import_name(file)}.{stub}" for stub in answers)
    return any(is_covered(one, problem.covers) or holds_cover(one, problem.covers) for one in names)
