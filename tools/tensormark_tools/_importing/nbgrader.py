"""Read a notebook from nbgrader's source folder."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import Any, NamedTuple

from tensormark._intake.notebook.reading import NotebookCell
from tensormark._source.parsing import try_parsing
from tensormark._support.text import indent_of, is_code
from tensormark_tools._course.layout import read_text
from tensormark_tools._course.markers import BEGIN, END
from tensormark_tools._importing.draft import (
    BEGIN_ANSWER,
    END_ANSWER,
    NOT_GRADED,
    DraftCell,
    DraftNotebook,
    DraftTest,
    as_answer,
    as_region,
    plain_python,
)
from tensormark_tools._importing.replays import Replays

# By the word that nbgrader's settings have for each, as in `begin_test_delimeter`.
_REGIONS = {"solution": "SOLUTION", "test": "HIDDEN TESTS", "mark_scheme": "MARK SCHEME"}
_SETTING = re.compile(r"""(?m)^\s*c\.\w+\.(begin|end)_(\w+)_delim[ei]ter\s*=\s*(["'])(.+?)\3""")
_AUTOTEST = re.compile(r"\s*#+\s*(HASHED\s+)?AUTOTEST\b")


class _CellLine(NamedTuple):
    text: str
    region: str  # A key of `_REGIONS`, or nothing.
    edge: str = ""  # "begin" or "end", for a delimiter.


def read_nbgrader(draft: DraftNotebook, cells: list[NotebookCell]) -> None:
    reader = _NbgraderReader(draft)
    for cell in cells:
        reader.read(cell)


def _delimiters(notebook: Path) -> dict[str, tuple[str, str]]:
    """Map each delimiter to its region and edge. A course may add its own to the usual ones."""
    found = {
        f"{edge.upper()} {words}": (region, edge)
        for region, words in _REGIONS.items()
        for edge in ("begin", "end")
    }
    configs = (folder / "nbgrader_config.py" for folder in notebook.resolve().parents)
    if config := next(filter(Path.is_file, configs), None):
        settings = _SETTING.findall(read_text(config))
        found |= {text: (region, edge) for edge, region, _, text in settings if region in _REGIONS}
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))  # One may hold another.


class _NbgraderReader:
    def __init__(self, draft: DraftNotebook) -> None:
        self.draft = draft
        self.delimiters = _delimiters(draft.origin)
        self.public, self.hidden = Replays(), Replays()
        self.shown_tests: dict[int, DraftCell] = {}

    def read(self, cell: NotebookCell) -> None:
        meta = ((cell.stored or {}).get("metadata") or {}).get("nbgrader") or {}
        lines, name = self.lines_of(cell), str(meta.get("grade_id") or f"cell_{cell.number}")
        is_answer = bool(meta.get("solution")) or any(one.region == "solution" for one in lines)
        is_by_hand = meta.get("task") or (meta.get("grade") and (is_answer or not cell.is_code))
        if meta.get("grade") and not is_by_hand:
            self.add_test(cell, lines, name, self.points_of(cell, meta))
            return
        if _text(lines, "test").strip():
            self.draft.note(cell.number, "its hidden tests are left out, since it is no test cell.")
        start = len(self.draft.cells)
        above = self.draft.cells[-1] if self.draft.cells else DraftCell("code", "")
        if is_answer and above.kind == "markdown" and BEGIN_ANSWER not in above.text:
            start -= 1  # That cell asks the question.
        text = self.with_our_markers(cell, lines) if is_answer else _text(lines, "")
        self.draft.add(cell, text)
        if cell.is_code:
            self.follow_code(plain_python(text))
        scheme = _text(lines, "mark_scheme").strip()
        if is_by_hand and (points := self.points_of(cell, meta)):
            self.draft.open_question(name, points, start)
            model = self.draft.cells[-1]
            before, _, after = model.text.rpartition(END_ANSWER)
            if scheme:
                model.text = f"{before}\nMark scheme:\n\n{scheme}\n{END_ANSWER}{after}"
        elif is_by_hand or scheme:
            self.draft.note(cell.number, "it has no points to mark by hand, so it is no question.")

    def points_of(self, cell: NotebookCell, meta: dict[str, Any]) -> float:
        try:
            return max(float(meta.get("points") or 0), 0)
        except (TypeError, ValueError):
            raise self.draft.error(
                cell.number, f"its points are {meta['points']!r}, and no number"
            ) from None

    def lines_of(self, cell: NotebookCell) -> list[_CellLine]:
        lines, opened = [], list[str]()
        for text in cell.source.split("\n"):
            found = (meaning for words, meaning in self.delimiters.items() if words in text)
            region, edge = next(found, ("", ""))
            if edge == "begin" and region not in opened:
                opened.append(region)
            elif edge and (edge == "begin" or opened[-1:] != [region]):
                raise self.draft.error(cell.number, f'"{text.strip()}" has no partner')
            lines.append(_CellLine(text, opened[-1] if opened else "", edge))
            if edge == "end":
                opened.pop()
        if opened:
            raise self.draft.error(cell.number, f"BEGIN {_REGIONS[opened[-1]]} is never closed")
        return lines

    def with_our_markers(self, cell: NotebookCell, lines: list[_CellLine]) -> str:
        if not any(line.region == "solution" for line in lines):
            text = _text(lines, "")
            if not cell.is_code:
                return as_answer(text)
            if not any(map(is_code, text.split("\n"))):
                return "# YOUR CODE HERE"
            self.draft.note(cell.number, "it has no markers, so as in nbgrader all is solution.")
            return as_region(text.split("\n"))
        begin, end = (BEGIN, END) if cell.is_code else (BEGIN_ANSWER, END_ANSWER)
        ours = {"begin": begin, "end": end}
        kept = (line for line in lines if line.region in ("", "solution"))
        return "\n".join(
            indent_of(line.text) + ours[line.edge] if line.edge else line.text for line in kept
        )

    def follow_code(self, source: str) -> None:
        """A test cell that computes a value for a later cell has to run in grading too."""
        for step in self.public.needed_by(source):
            if not step.is_definition and (shown := self.shown_tests.pop(step.cell, None)):
                shown.text = shown.text.removeprefix(f"{NOT_GRADED}\n")
                cells = self.draft.cells
                at = cells.index(shown)
                cells[at], cells[at + 1] = cells[at + 1], shown  # Its check must not see it run.
        self.public.follow(source)
        self.hidden.follow(source)

    def add_test(
        self, cell: NotebookCell, lines: list[_CellLine], name: str, points: float
    ) -> None:
        """All of a cell's points go with its hidden part, if it has one, as in nbgrader."""
        if any(_AUTOTEST.match(line.text) for line in lines):
            lines = [line for line in lines if not _AUTOTEST.match(line.text)]
            self.draft.note(cell.number, "its AUTOTEST lines are left out. Write them as asserts.")
        visible = _text(lines, "")
        public, whole = plain_python(visible), plain_python(_text(lines, "", "test"))
        tree = try_parsing(public) or ast.Module([], [])
        title = (ast.get_docstring(tree) or name).partition("\n")[0]
        if not _does_something(whole):
            self.draft.note(cell.number, f"it has no test, so its {points:g} points are left out.")
            return
        tests, is_split = [], public != whole
        if _does_something(public):
            run = _run(public, self.public, points)
            tests.append(
                DraftTest(cell.number, title, [run], 0 if is_split else points, is_hidden=False)
            )
            self.draft.add(cell, f"{NOT_GRADED}\n{visible}")
            self.shown_tests[cell.number] = self.draft.cells[-1]
        if is_split:
            run = _run(whole, self.hidden, points)
            tests.append(DraftTest(cell.number, f"{title} (hidden)", [run], points, is_hidden=True))
        self.draft.add_problem(re.sub(r"^test[_-]", "", name), tests)
        self.public.follow(public, cell.number)
        self.hidden.follow(whole, cell.number)


def _text(lines: list[_CellLine], *regions: str) -> str:
    return "\n".join(line.text for line in lines if line.region in regions and not line.edge)


def _does_something(source: str) -> bool:
    tree = try_parsing(source)
    return tree is None or len(tree.body) > (ast.get_docstring(tree) is not None)


def _run(source: str, earlier: Replays, points: float) -> dict[str, Any]:
    before = "\n".join(ast.unparse(step.statement) for step in earlier.needed_by(source))
    return {"source": source, "before": before, "points": points}
