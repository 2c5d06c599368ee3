"""A notebook on its way in: its cells in our markers, and the problems and questions in it."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tensormark._intake.notebook.cells import join_cells
from tensormark._intake.notebook.reading import NotebookCell
from tensormark._intake.notebook.ungraded import as_python
from tensormark._source.parsing import statements_of
from tensormark._support.errors import CourseError
from tensormark_tools._course.markers import (
    BEGIN,
    END,
    STARTER,
    Region,
    marked_spans,
    resembles_marker,
    strip,
)

NOT_GRADED = "# NOT GRADED"
BEGIN_ANSWER, END_ANSWER = "<!-- BEGIN SOLUTION -->", "<!-- END SOLUTION -->"


@dataclass
class DraftCell:
    kind: str
    text: str
    number: int = 0  # In the original notebook, if it comes from there.
    attachments: dict[str, Any] = field(default_factory=dict)

    def as_stored(self) -> dict[str, Any]:
        cell: dict[str, Any] = {"cell_type": self.kind, "source": self.text}
        if self.attachments and self.kind != "code":
            cell["attachments"] = self.attachments
        return cell


@dataclass(frozen=True)
class DraftTest:
    cell: int  # In the original notebook.
    title: str
    runs: list[dict[str, Any]]  # The arguments of each call of `run_cell`.
    weight: float
    is_hidden: bool


@dataclass(frozen=True)
class DraftProblem:
    id: str
    covers: list[str]
    tests: list[DraftTest]

    @property
    def points(self) -> float:
        return round(sum(test.weight for test in self.tests), 2)


@dataclass
class DraftNotebook:
    origin: Path
    module: str
    ids: set[str]  # Those in use, in all the assignment's notebooks.
    cells: list[DraftCell] = field(default_factory=list)
    problems: list[DraftProblem] = field(default_factory=list)
    questions: dict[str, float] = field(default_factory=dict)  # Each one's points, by its id.
    notes: list[str] = field(default_factory=list)
    _regions: list[Region] = field(default_factory=list)  # Those since the last problem.

    @property
    def has_answers(self) -> bool:
        return any(BEGIN in cell.text or BEGIN_ANSWER in cell.text for cell in self.cells)

    def note(self, number: int, text: str) -> None:
        self.notes.append(f"{self.origin.name}, cell {number}: {text}")

    def error(self, number: int, cause: str) -> CourseError:
        return CourseError(f"{self.origin}, cell {number}: {cause}.")

    def add(self, cell: NotebookCell, text: str) -> None:
        stored = cell.stored or {}
        if cell.is_code and BEGIN in text:
            text = self._with_usable_regions(text, cell.number)
        attachments = stored.get("attachments") or {}
        self.cells.append(DraftCell(stored["cell_type"], text, cell.number, attachments))

    def add_problem(self, name: str, tests: list[DraftTest]) -> None:
        """The problem covers the answers since the one before. Its check cell goes here."""
        tested = set(re.findall(r"\w+", " ".join(r["source"] for t in tests for r in t.runs)))
        names = [region.stub for region in self._regions if region.stub]
        names += (name for region in self._regions for name in region.variables if name in tested)
        covers = [f"{self.module}.{name}" for name in dict.fromkeys(names)]
        self.problems.append(DraftProblem(id_ := self._new_id(name), covers, tests))
        self.cells.append(DraftCell("code", f'check("{id_}")'))
        self._regions = []

    def remove_test(self, problem: DraftProblem, test: DraftTest) -> None:
        problem.tests.remove(test)
        if not problem.tests:
            self.problems.remove(problem)
            self.cells.remove(DraftCell("code", f'check("{problem.id}")'))

    def open_question(self, name: str, points: float, start: int) -> None:
        """Make a written question of the cells from the index `start` on."""
        self.questions[id_ := self._new_id(name)] = points
        if not any(BEGIN_ANSWER in cell.text for cell in self.cells[start:]):
            self.cells.append(DraftCell("markdown", as_answer("See the cells above.")))
        if self.cells[start].kind != "markdown":
            self.cells.insert(start, DraftCell("markdown", ""))
        self.cells[start].text = f"<!-- QUESTION {id_} -->\n{self.cells[start].text}"

    def _new_id(self, name: str) -> str:
        """Ids also name files and functions, so they are plain and differ in more than case."""
        stem = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:80] or "question"
        id_, count = stem, 1
        while id_.lower() in self.ids:
            count += 1
            id_ = f"{stem}_{count}"
        self.ids.add(id_.lower())
        return id_

    def _with_usable_regions(self, text: str, number: int) -> str:
        """If the regions cannot be cut out cleanly, keep the whole cell from students."""
        try:
            text = _with_whole_statements(text)
            self._regions += strip(text, "its text", "\n".join(as_python(text))).regions
        except CourseError as error:
            self.note(number, f"students get none of it until you mark it anew, since in {error}")
            return as_region([line for line in text.split("\n") if not resembles_marker(line)])
        return text


def _with_whole_statements(text: str) -> str:
    """Move each END down past a block that its region begins, unless it has its own starter."""
    lines, tops = text.split("\n"), statements_of("\n".join(as_python(text)))
    statements = [node for top in tops for node in ast.walk(top) if isinstance(node, ast.stmt)]
    spans = marked_spans(lines, "its text") if STARTER not in text else []
    reached = 0  # The last line of the region that is open.
    for first, last in spans:
        if first < reached:  # The region before has grown over this one's start.
            lines[first - 1] = ""
            lines[reached - 1] = lines[reached - 1].rpartition("\n")[0]
        else:
            end_marker = lines[last - 1]
        lines[last - 1] = ""
        ends = (node.end_lineno or 0 for node in statements if first < node.lineno < last)
        reached = max(reached, last, *ends)
        lines[reached - 1] += f"\n{end_marker}" if lines[reached - 1] else end_marker
    return "\n".join(lines)


def as_region(lines: list[str]) -> str:
    return "\n".join([BEGIN, *lines, END])


def as_answer(text: str) -> str:
    return f"{BEGIN_ANSWER}\n{text}\n{END_ANSWER}"


def plain_python(text: str) -> str:
    """Translate a cell's magics, as grading does."""
    return join_cells([NotebookCell(1, True, text)], skip_ungraded=False).text.strip("\n")
