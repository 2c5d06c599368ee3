"""A reference that is a notebook: the module that it amounts to, and its cells for students."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tensormark._intake.notebook.cells import join_cells
from tensormark._intake.notebook.reading import NotebookCell
from tensormark._intake.notebook.ungraded import as_python, is_ungraded
from tensormark._support.errors import CourseError
from tensormark._support.text import with_lf
from tensormark_tools._course.layout import read_text
from tensormark_tools._course.markers import marked_spans, strip, with_usual_markers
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


def read_notebook(path: Path, asked: Collection[str] = (), markers: Sequence[str] = ()) -> Notebook:
    """`asked` is as for `strip`, and `markers` are the course's own."""
    cells = [
        cell._replace(source=with_usual_markers(cell.source, markers)) for cell in load_cells(path)
    ]
    for cell in cells:
        has_marker = re.search(r"BEGIN\s+SOLUTION", cell.source)
        if _claims_a_solution((cell.stored or {}).get("metadata")) and not has_marker:
            raise CourseError(
                f"{path}, cell {cell.number}: its metadata calls it a solution, but only markers "
                "are stripped. Put BEGIN SOLUTION and END SOLUTION around the answer."
            )
    starter, secret = [], {}
    for cell in cells:
        number, text, stored = cell.number, cell.source, cell.stored or {}
        where, lines = f"{path}, cell {number}", text.split("\n")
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
        for line in (line for first, last in spans for line in range(first + 1, last)):
            secret[lines[line - 1]] = f"{path.name}, cell {number}, line {line}"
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
