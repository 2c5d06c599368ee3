"""The term's totals, in a platform's gradebook."""

from __future__ import annotations

from dataclasses import dataclass

from tensormark._support.errors import CourseError
from tensormark._support.text import points
from tensormark_tools._classroom.gradebook.columns import Target, choose_column, scale_of
from tensormark_tools._classroom.outputs.notices import Notice, listed
from tensormark_tools._classroom.outputs.upload import make_upload
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.term import Term
from tensormark_tools._classroom.store.state import TermState
from tensormark_tools._term.totals import TermGrade

_TITLES = ("term total", "term")
_FULL_CENTS = 100 * 100


@dataclass(frozen=True)
class TermUpload:
    target: Target
    rows: dict[str, int]  # By the roster's id.

    @classmethod
    def of(cls, gradebook: ClassList, term: Term, state: TermState) -> TermUpload:
        column = choose_column(gradebook, state.column, (*_TITLES, term.config.title or _TITLES[0]))
        target = Target(gradebook, column, scale_of(gradebook, column, _FULL_CENTS, state.points))
        claims: dict[str, list[int]] = {}
        for row in gradebook.rows:
            found = term.roster.candidates(gradebook.ids(row), gradebook.names.get(row, ""))
            if len(found) == 1:
                claims.setdefault(min(found), []).append(row)
        if not claims:
            raise CourseError(f"Nobody on the roster has a row in {gradebook.sheet.path}.")
        return cls(target, {id_: rows[0] for id_, rows in claims.items() if len(rows) == 1})

    def fill(self, grades: list[TermGrade], state: TermState) -> tuple[bytes, list[Notice]]:
        """A cell that we did not write is left alone. This notes in `state` what we write."""
        target, cents, kept, lacking = self.target, {}, [], []
        for grade in grades:
            if (row := self.rows.get(grade.student.id)) is None:
                lacking.append(grade.student.label)
            elif grade.cents is not None:
                ours, theirs = target.uploaded(grade.cents), target.cents_in(row)
                written = state.cells.setdefault(grade.student.id, [])
                if theirs and theirs != ours and theirs not in written:
                    kept.append(f"{grade.student.label}: {points(theirs)}, and {points(ours)} here")
                else:
                    cents[row] = grade.cents
                    state.cells[grade.student.id] = sorted({*written, ours})
        upload = make_upload(target, cents)
        return upload.content, [
            Notice(f'Gradebook: filled {upload.count} rows of "{target.column.heading}".'),
            *listed("Left as they were typed on the platform", kept),
            *listed("With no one row in the gradebook", lacking),
            *upload.notices,
        ]
