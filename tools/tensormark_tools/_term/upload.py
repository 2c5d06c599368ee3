"""The term's totals, in a platform's gradebook."""

from __future__ import annotations

from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark._support.text import points
from tensormark_tools._classroom.gradebook.columns import find_target
from tensormark_tools._classroom.outputs.notices import Notice, listed
from tensormark_tools._classroom.outputs.upload import make_upload
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.sheets import read_sheet
from tensormark_tools._classroom.people.term import Term
from tensormark_tools._classroom.store.state import TermState
from tensormark_tools._term.totals import TermGrade

_TITLES = ("term total", "term")
_FULL_CENTS = 100 * 100


class TermUpload:
    def __init__(self, path: Path, term: Term, state: TermState) -> None:
        gradebook = ClassList(read_sheet(path), may_be_worksheet=False)
        titles = (*_TITLES, term.config.title or _TITLES[0])
        self._target = find_target(gradebook, state.column, titles, _FULL_CENTS, state.points)
        self._rows: dict[str, list[int]] = {}  # By the roster's id.
        for row in gradebook.rows:
            found = term.roster.candidates(gradebook.ids(row), gradebook.names.get(row, ""))
            if len(found) == 1:
                self._rows.setdefault(min(found), []).append(row)
        if not self._rows:
            raise CourseError(f"Nobody on the roster has a row in {path}.")

    def fill(self, grades: list[TermGrade], state: TermState) -> tuple[bytes, list[Notice]]:
        """A cell that we did not write is left alone. This notes in `state` what we write."""
        target, cents, kept, lacking = self._target, {}, [], []
        for grade in grades:
            if len(rows := self._rows.get(grade.student.id, [])) != 1:
                lacking.append(grade.student.label)
            elif grade.cents is not None:
                ours, theirs = target.uploaded(grade.cents), target.cents_in(rows[0])
                written = state.cells.setdefault(grade.student.id, [])
                if theirs and theirs != ours and theirs not in written:
                    kept.append(f"{grade.student.label}: {points(theirs)}, and {points(ours)} here")
                else:
                    cents[rows[0]] = grade.cents
                    state.cells[grade.student.id] = sorted({*written, ours})
        content, notices = make_upload(target, cents)
        notices += listed("Left as they were typed on the platform", kept)
        return content, notices + listed("With no one row in the gradebook", lacking)
