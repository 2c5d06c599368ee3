"""One marker's view of a class's folder, kept in step with regrades and with other markers."""

from __future__ import annotations

import threading
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.store.marks.changes import ManualValue, MarkChange, OverrideValue
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._marking.cohort import Cohort, class_version
from tensormark_tools._marking.sheets import CODE, Sheets
from tensormark_tools._marking.totals import TotalsUpdater


class Desk:
    def __init__(self, folder: Path, marker: str, totals: TotalsUpdater) -> None:
        self.folder, self.marker, self._totals = folder, marker, totals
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
        if self._changes:  # Results that nobody has marked are left as they are.
            self._totals.request()

    def sheet(self, tab: str, known: str = "") -> dict[str, Any] | None:
        """Return a tab, or None if the page knows this version of it."""
        sheets, version = self.refresh()
        warning = self._trouble or self._totals.failure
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
            lines += [f"{tab or 'Code and tests'}: {', '.join(parts)}."] if parts else []
        return "\n".join(lines)

    def save(self, sent: list[dict[str, Any]]) -> list[str]:
        """Store the changes that are sound, and return why each of the others is not."""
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
        with self._lock:
            marks = self.cohort.marks(self._changes + changes)
            self._journal.append(changes + marks.missing_starts(self.cohort.guides.values()))
        return refusals

    def _check(self, change: MarkChange) -> None:
        """A mark is stored even if its answer has just gone, since that may come back."""
        change.model_dump_json()  # Raises for text that is not Unicode.
        if isinstance(change.value, OverrideValue | ManualValue):
            cohort, (_, student, *problem) = self.cohort, change.key
            manual = cohort.folder.terms.manual_points  # None if that is not known.
            if student not in cohort.students or not cohort.problems.keys() >= set(problem):
                raise ValueError(f"This class has no {' / '.join(change.key[1:])} to give points.")
            most = cohort.problems[problem[0]] if problem else manual
            if most is not None and float(change.value.points) > round(float(most), 4):
                raise ValueError(f"{change.value.points} points are more than {float(most):g}.")
