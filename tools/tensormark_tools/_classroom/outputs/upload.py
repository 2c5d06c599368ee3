"""gradebook.csv. A platform takes every cell of an upload as a change, so it has only ours."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from datetime import date, timedelta

from tensormark._support.text import points
from tensormark_tools._classroom.gradebook.columns import Target, is_assignment
from tensormark_tools._classroom.gradebook.worksheet import date_columns
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.outputs.notices import Notice, listed
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.people import headings
from tensormark_tools._classroom.people.sheets import Sheet
from tensormark_tools._classroom.store.folder import GRADEBOOK
from tensormark_tools._classroom.store.state import ClassState
from tensormark_tools._output.files import refresh

_BRIGHTSPACE_IDS = ("orgdefinedid", "org defined id", "username")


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
    content, notices = make_upload(target, cents, set(corrected))
    refresh(path, content)
    graded = {row for grade in tally.grades for row in rows.get(grade.student.id, ())}
    absent = [target.gradebook.describe(row) for row in target.gradebook.rows if row not in graded]
    return notices + listed("In the gradebook, with no hand-in", absent)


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


def make_upload(
    target: Target, cents: Mapping[int, int], corrected: Collection[int] = ()
) -> tuple[bytes, list[Notice]]:
    """`cents` has the grades that are ready, by row. `corrected` rows had another grade from us."""
    gradebook, sheet = target.gradebook, target.gradebook.sheet
    columns, mark = _columns(target), _decimal_mark(sheet)
    dates = date_columns(gradebook) if gradebook.participants else []
    rows = [[sheet.typed(sheet.header, column) for column in columns]]
    replaced, capped, excused = [], [], []
    for row in sorted(cents):
        who, ours = gradebook.describe(row), target.uploaded(cents[row])
        if target.is_excused(row):
            excused.append(who)
            continue
        cells = {target.column.index: points(ours).replace(".", mark)}
        if dates and row in corrected:
            # Moodle skips a row that was graded after this date, as by our earlier upload.
            cells[dates[-1]] = f"{date.today() + timedelta(days=1):%A, %d %B %Y}, 11:59 PM"
        rows.append([cells.get(column, sheet.typed(row, column)) for column in columns])
        if target.cents_in(row) not in (None, ours):
            replaced.append(f"{who}: {target.cell(row)} -> {points(ours)}")
        if ours < target.scaled(cents[row]):
            capped.append(f"{who}: {points(target.scaled(cents[row]))} -> {points(ours)}")
    count = f"{len(rows) - 1} of {len(gradebook.rows)} rows"
    return sheet.saved_alike(rows), [
        Notice(f'Gradebook: filled {count} of "{target.column.heading}".'),
        *listed("Grades that the upload replaces", replaced),
        *listed("Capped at the platform's maximum", capped),
        *listed("Excused on the platform", excused),
    ]


def _columns(target: Target) -> list[int]:
    """Return those that say who a student is, those that the platform requires, and ours."""
    gradebook, sheet = target.gradebook, target.gradebook.sheet
    kept = {*gradebook.columns, *sheet.find(headings.REQUIRED), target.column.index}
    if gradebook.participants:
        kept.update(date_columns(gradebook))
    elif sheet.find(headings.PLATFORM_ID) == [1]:  # Canvas wants its Section, in any language.
        section = next(at for at in range(2, len(sheet.headings) + 1) if at not in kept)
        is_missing = section < target.column.index and not sheet.find({"section"})
        if is_missing and not is_assignment(sheet.headings[section]):
            kept.add(section)
    elif sheet.find({"end-of-line indicator"}) and (ids := sheet.find(_BRIGHTSPACE_IDS)):
        kept = kept - gradebook.columns | set(ids)  # Brightspace takes its own ids, and no names.
    return sorted(kept)


def _decimal_mark(sheet: Sheet) -> str:
    """Follow the file's own numbers. Without any, semicolons imply decimal commas."""
    cells = (cell.strip() for row in sheet.rows for cell in row)
    marks = [match[1] for text in cells if (match := re.fullmatch(r"\d+([.,])\d\d?", text))]
    if marks:
        return max(".,", key=marks.count)
    return "," if sheet.delimiter == ";" else "."
