"""Write gradebook.csv from the grades that are ready, and remember what it held."""

from __future__ import annotations

from tensormark_tools._classroom.gradebook.target import Target
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.outputs.notices import Notice, listed
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.outputs.upload import GRADEBOOK, make_upload
from tensormark_tools._classroom.store.state import ClassState
from tensormark_tools._output.files import refresh


def write_upload(rules: ClassRules, tally: Tally, state: ClassState) -> list[Notice]:
    path, target, rows = rules.folder.path / GRADEBOOK, rules.target, rules.people.directory.rows
    if target is None:
        path.unlink(missing_ok=True)  # It is ours, and out of date.
        return []
    cents, corrected = dict[int, int](), list[int]()
    for grade in tally.grades:
        own = rows.get(grade.student.id, [])
        if _note_cells(grade, own, target, state):
            corrected += own
        if grade.cents is not None and not rules.people.is_excused(grade.student.id):
            cents |= dict.fromkeys(own, grade.cents)
    upload = make_upload(target, cents, set(corrected))
    refresh(path, upload.content)
    graded = {row for grade in tally.grades for row in rows.get(grade.student.id, ())}
    absent = [target.gradebook.describe(row) for row in target.gradebook.rows if row not in graded]
    count = f"{upload.count} of {len(target.gradebook.rows)} rows"
    filled = Notice(f'Gradebook: filled {count} of "{target.column.heading}".')
    return [filled, *upload.notices, *listed("In the gradebook, with no hand-in", absent)]


def _note_cells(grade: Grade, rows: list[int], target: Target, state: ClassState) -> bool:
    """Remember what the platform may have from us. Tell whether we have since changed it."""
    id_ = grade.student.id
    theirs = [cents for row in rows if (cents := target.cents_in(row)) is not None]
    if grade.cents is None:
        if not theirs:
            state.cells.setdefault(id_, [])
        return False
    if not state.cells.get(id_) or (
        id_ in state.sights and state.sights[id_].cell != grade.sight.cell
    ):
        state.cells[id_] = theirs.copy()  # A new export says which of our grades went up.
    if (ours := target.uploaded(grade.cents)) not in state.cells[id_]:
        state.cells[id_].append(ours)
    return bool(set(state.cells[id_]) - {ours, *theirs})
