"""One marker's view of a class's folder, kept in step with regrades and with other markers."""

from __future__ import annotations

import threading
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.grades.adjustments_file import COLUMNS
from tensormark_tools._classroom.grades.assessment import assess
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.rules import ClassRules, Work
from tensormark_tools._classroom.store.folder import MANUAL
from tensormark_tools._classroom.store.marks.changes import ManualValue, MarkChange, OverrideValue
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._classroom.store.state import ClassState
from tensormark_tools._marking.cohort import Cohort, class_version
from tensormark_tools._marking.decisions import FROM_THE_PAGE, add_row
from tensormark_tools._marking.sheets import CODE, Sheets
from tensormark_tools._marking.totals import TotalsUpdater


class Desk:
    def __init__(self, folder: Path, marker: str) -> None:
        self.folder, self.marker, self.totals = folder, marker, TotalsUpdater(folder)
        self.cohort = Cohort(folder)
        self._journal = Journal(folder)
        self._lock = threading.Lock()
        self._changes = self._journal.read()
        self._trouble = ""  # Why the folder could not be read again.
        self._fold()

    def refresh(self) -> tuple[Sheets, str]:
        """Take in what has changed on the disk. Return the sheets, and a hash of their state."""
        with self._lock:
            before = self.cohort, self._changes
            try:
                self._changes = self._journal.read()
                if class_version(self.folder) != self.cohort.version:
                    self.cohort = Cohort(self.folder)
                self._trouble = ""
            except CourseError as error:  # A regrade may be half done.
                self._trouble = f"This page may be out of date: {error}"
            if (self.cohort, self._changes) != before:
                self._fold()
            return self._sheets, self._version

    def _fold(self) -> None:
        self._sheets = Sheets(self.cohort, self.cohort.marks(self._changes))
        self._version = digest([self.cohort.version, "".join(one.id for one in self._changes)])
        self.totals.request()

    def rules(self) -> ClassRules:
        self.refresh()
        return ClassRules(self.cohort.people, self._changes)

    def grades(self, rules: ClassRules) -> list[Grade]:
        """Everybody's, as the next update will write them."""
        if self.cohort.trouble:
            raise CourseError(self.cohort.trouble)
        state, works = ClassState.read(self.folder), rules.people.works()
        return [grade for work in works for grade in assess(work, rules, state)]

    def graded(self, rules: ClassRules, id_: str) -> tuple[Work | None, Grade | None]:
        """A student who handed in nothing has neither. A team's member has the team's."""
        for wanted in (id_, rules.people.owner_of(id_)):
            for work in rules.people.works(only=[wanted]):
                grades = assess(work, rules, ClassState.read(self.folder))
                return work, next(one for one in grades if one.student.id == wanted)
        return None, None

    def decide(self, cells: dict[str, str], seen: str) -> dict[str, str]:
        """Add a row to adjustments.csv, and return it. `seen` is what staff saw of its student."""
        grade = self.graded(self.rules(), cells["id"])[1] if cells.get("id") else None
        if grade and seen and seen != seen_of(grade):
            raise CourseError("This student's work or marks have just changed. Look again.")
        # A decision is taken to be about the grades as they were last written.
        if grade and ClassState.read(self.folder).sights.get(grade.student.id) != grade.sight:
            self.totals.request()
            self.totals.update()
        now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        notes = " ".join(f"{FROM_THE_PAGE} by {self.marker} at {now}".split())
        row = {"notes": notes} | cells  # A row that is put back keeps its notes.
        add_row(self.cohort.folder, {name: row[name] for name in COLUMNS if row.get(name)})
        return row

    def marks_moved(self, question: str, sent: list[dict[str, Any]]) -> int:
        """Count the students whose points for a question these changes would move."""
        sheets, cohort = self.refresh()[0], self.cohort
        after = Sheets(cohort, cohort.marks(self._changes + self._sound(sent)[0]))
        return len(after.points(question).items() - sheets.points(question).items())

    def sheet(self, tab: str, known: str = "") -> dict[str, Any] | None:
        """Return a tab, or None if the page knows this version of it."""
        sheets, version = self.refresh()
        warning = self._trouble or self.totals.failure
        if (version := digest([version, warning])) == known:
            return None
        # A regrade may have dropped the question.
        sheet = sheets.as_json(tab if tab in sheets.progress() else CODE)
        return sheet | {"version": version, "course": self.cohort.version, "warning": warning}

    def summary(self) -> str:
        """What is marked, and what is left."""
        lines = []
        for tab, counts in self.refresh()[0].progress().items():
            parts = [f"{counts['done']} of {counts['total']} marked"] if counts["total"] else []
            parts += [f"{counts['conflicts']} in conflict"] if counts["conflicts"] else []
            lines += [f"{tab or 'Students'}: {', '.join(parts)}."] if parts else []
        return "\n".join(lines)

    def save(self, sent: list[dict[str, Any]]) -> list[str]:
        """Store the changes that are sound, and return why each of the others is not."""
        changes, refusals = self._sound(sent)
        with self._lock:
            marks = self.cohort.marks(self._changes + changes)
            self._journal.append(changes + marks.missing_starts(self.cohort.guides.values()))
        return refusals

    def _sound(self, sent: list[dict[str, Any]]) -> tuple[list[MarkChange], list[str]]:
        changes, refusals = [], []
        for one in sent:
            fields = {name: one.get(name) for name in ("id", "key", "value", "replaces")}
            now = datetime.now(timezone.utc).isoformat(timespec="microseconds")
            # A change that a browser kept through a crash is still its first marker's.
            fields |= {"marker": one.get("marker") or self.marker, "time": now}
            try:
                change = MarkChange.model_validate(fields)
                self._check(change)
                changes.append(change)
            except ValidationError as error:
                first = error.errors()[0]
                refusals.append(f"{'.'.join(map(str, first['loc'])) or 'change'}: {first['msg']}.")
            except ValueError as error:
                refusals.append(str(error))
        return changes, refusals

    def _check(self, change: MarkChange) -> None:
        """A mark is stored even if its answer has just gone, since that may come back."""
        change.model_dump_json()  # Raises for text that is not Unicode.
        if isinstance(change.value, OverrideValue | ManualValue):
            folder, (_, student, *problem) = self.cohort.folder, change.key
            maxima = folder.problem_maxima if problem else folder.maxima_by_hand
            part = problem[0] if problem else MANUAL
            if student not in self.cohort.students or part not in maxima:
                raise ValueError(f"This class has no {student} / {part} to give points.")
            most = maxima[part]
            if most is not None and float(change.value.points) > round(float(most), 4):
                raise ValueError(f"{change.value.points} points are more than {float(most):g}.")


def seen_of(grade: Grade) -> str:
    """Sent back with a decision, so that none is made about work that staff have not seen."""
    return digest([ascii(grade.sight)])
