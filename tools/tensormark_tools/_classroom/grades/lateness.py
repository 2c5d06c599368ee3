"""How late a hand-in is, and what that costs. The prices are those on Gradescope."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tensormark._gradescope.lateness import hours_late, percent_for
from tensormark._model.policies import Late
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Download, Handin
from tensormark_tools._classroom.downloads.platforms import canvas, moodle
from tensormark_tools._classroom.downloads.times import clock_changes, stored_time
from tensormark_tools._classroom.gradebook.worksheet import WorksheetRow
from tensormark_tools._classroom.grades.adjustments import Ruling
from tensormark_tools._classroom.grades.adjustments_file import ADJUSTMENTS
from tensormark_tools._classroom.store.records import Record
from tensormark_tools._classroom.store.terms import Terms

_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Lateness:
    hours: float | None = None  # After any extension. None if nothing says.
    percent: float = 0
    doubt: str = ""  # Why it may be late, by a time that is not known.
    is_marked_late: bool = False  # By the platform.
    other_hours: tuple[float, ...] = ()  # What `hours` would be if the clocks changed meanwhile.
    # The rest is for a term that has late days.
    spends_days: bool = False
    late_days_used: int = 0
    late_days_left: int | None = None

    @property
    def days(self) -> int | None:
        """A day that has begun counts whole."""
        return None if self.hours is None else math.ceil(self.hours / 24)

    @property
    def late_days_text(self) -> str:
        if self.late_days_left is None:
            return ""
        return f"Late days: {self.late_days_used} used on this, and {self.late_days_left} left."

    @property
    def is_late(self) -> bool:
        return self.is_marked_late if self.hours is None else self.hours > 0


class Clock:
    """Reads lateness from whatever one class's files say."""

    def __init__(
        self, terms: Terms, download: Download, worksheet: Mapping[int, WorksheetRow]
    ) -> None:
        self._late, self._due, self._download = terms.late, stored_time(terms.due), download
        self._worksheet = worksheet
        self._has_times = any(one.submitted for each in download.handins for one in each.attempts)
        dues = [r.submitted - r.late_by[0] for r in worksheet.values() if r.submitted and r.late_by]
        self._moodles_due = min(dues, default=None)
        # Gradescope's due date is the earliest deadline, since extensions only add to it.
        deadlines = filter(None, (stored_time(one.deadline) for one in download.handins))
        self._gradescopes_due = min(deadlines, default=None)

    def require_times(self) -> None:
        """Stop if `[late]` asks for lateness, and it cannot be worked out for the class."""
        due, platform = self._due, self._download.platform
        handins = [one for one in self._download.handins if not one.is_added]
        if platform == canvas.PLATFORM:  # Canvas marks those who are late.
            return
        texts = [one.attempts[0].submitted for one in handins if one.late_days is None]
        if due is None:
            is_counted = self._worksheet or len(texts) < len(handins)  # By the platform.
            if self._late and any(texts) and not is_counted:
                raise CourseError(
                    "[late] has no `due`, so late work would cost nothing. Add the deadline to it "
                    "in assignment.toml, as in due = 2026-03-02T23:59:00-05:00."
                )
            return
        if texts and not any(texts) and not self._worksheet:
            advice = f"Remove `due`, and give `days_late` in {ADJUSTMENTS}"
            if platform == moodle.PLATFORM:
                advice = "Pass the assignment's grading worksheet with --gradebook"
            raise CourseError(f"[late] has `due`, but nothing says when work came in. {advice}.")
        times = [*map(stored_time, texts), *(row.submitted for row in self._worksheet.values())]
        zones = {bool(time.tzinfo) for time in times if time}
        if True in zones and not due.tzinfo:
            raise CourseError(
                f"{platform}'s times are not local ones, so `due` in [late] needs its offset, as "
                "in 2026-03-02T23:59:00-05:00."
            )
        if False in zones and _is_utc(due) and not self._moodles_due:
            raise CourseError(
                f"{platform}'s times are local, and `due` in [late] is in UTC. Write it as the "
                "local time, with no offset, as in 2026-03-02T23:59:00."
            )

    def lateness(
        self,
        handin: Handin,
        record: Record,
        rows: Sequence[WorksheetRow],
        given: Ruling[int] | None,
        extension_hours: float,
        taken_off: float,
    ) -> Lateness:
        """`rows` are the hand-in's in Moodle's worksheet.

        `extension_hours` move the deadline, and `taken_off` hours count against `given` too.
        """
        is_marked = (handin.late and record.late) or any(row.late_by for row in rows)
        if given:
            found = Lateness(24 * given.value)
        elif record.added:
            found = Lateness(doubt="staff added this hand-in, and gave no `days_late`")
        elif handin.late_days is not None or handin.late_percent:
            found = self._by_gradescope(handin, record, extension_hours)
        elif rows:
            found = self._by_worksheet(rows[0], extension_hours)
        elif self._due and (record.submitted or (self._has_times and record.work)):
            found = self._by_time(stored_time(record.submitted), self._due, extension_hours)
        elif self._late and record.submitted:
            # Gradescope's autograder left no count, and this student may have a later date there.
            due, time = self._gradescopes_due, stored_time(record.submitted)
            found = self._by_time(time, due, extension_hours) if due else Lateness()
            if found.hours or not due:
                found = Lateness(doubt="it may be late, and the platform counted no days")
        elif is_marked:
            found = Lateness(doubt=f"{self._download.platform} marks it late, and gives no time")
        else:
            found = Lateness()
        if self._depends_on_the_clocks(found, taken_off):
            found = replace(found, doubt="the clocks may have changed since the deadline")
        if found.doubt and extension_hours:
            found = replace(found, doubt=f"{found.doubt}. Count from the end of its extension")
        found = replace(found, is_marked_late=is_marked)
        if found.hours is None:
            return found
        found = replace(found, hours=max(found.hours - taken_off, 0))
        if self._late:
            return replace(found, percent=self.percent(found, 0))
        return found if found.days == handin.late_days else replace(found, percent=0)

    def percent(self, lateness: Lateness, late_days: int) -> float:
        """Price the time that `late_days` do not cover."""
        hours = max((lateness.hours or 0) - 24 * late_days, 0)
        return percent_for(self._late, hours) if self._late else 0

    def _depends_on_the_clocks(self, found: Lateness, taken_off: float) -> bool:
        """Tell whether a change of the clocks would alter the days, or hours, that are charged."""
        unit = 1 if self._late and self._late.percent_per_hour else 24
        readings = (found.hours or 0, *found.other_hours)
        return len({math.ceil(max(hours - taken_off, 0) / unit) for hours in readings}) > 1

    def _by_gradescope(self, handin: Handin, record: Record, extension: float) -> Lateness:
        """Start from what Gradescope charged. An extension may have been granted since."""
        days = handin.late_days
        charged = Lateness(None if days is None else 24 * days, handin.late_percent)
        own, time = stored_time(handin.deadline), stored_time(record.submitted)
        due = self._due if self._due and self._due.tzinfo else self._gradescopes_due
        if due and time and days and (extension or own):
            deadline = max(filter(None, (own, due + extension * _HOUR if extension else None)))
            hours = self._by_time(time, deadline, 0).hours or 0
            return replace(charged, hours=min(hours, 24 * days))
        if extension and (days or charged.percent):
            return replace(charged, doubt="Gradescope may have charged it before its extension")
        return charged

    def _by_worksheet(self, row: WorksheetRow, extension: float) -> Lateness:
        due = self._due.replace(tzinfo=None) if self._due and not _is_utc(self._due) else None
        if due and row.submitted and (row.extension or not row.has_extension):
            is_past_moodles = self._moodles_due and row.submitted > self._moodles_due
            if is_past_moodles and row.is_understood and not row.late_by:
                return Lateness(0)  # Moodle has given this student another date.
            if row.extension and row.extension > due + extension * _HOUR:
                return self._by_time(row.submitted, row.extension, 0)
            return self._by_time(row.submitted, due, extension)
        if not row.is_understood:
            return Lateness(doubt="the worksheet does not say when this came. Pass a fresh one")
        if row.late_by is None:
            return Lateness(0)
        least, most = (Lateness(self._hours(late, extension)) for late in row.late_by)
        if least.days != most.days:
            return Lateness(doubt="the worksheet's lateness is too close to a whole day to tell")
        return most

    def _by_time(self, time: datetime | None, due: datetime, extension: float) -> Lateness:
        if time is None or (time.tzinfo and not due.tzinfo):
            return Lateness(doubt="its time is missing, or is not understood")
        overdue = time.replace(tzinfo=time.tzinfo or due.tzinfo) - due
        # A local time does not say where it is, so the time that passed may differ by an hour.
        changes = clock_changes(due, time) if overdue > timedelta() and not time.tzinfo else set()
        others = tuple(sorted(self._hours(overdue - change, extension) for change in changes))
        return Lateness(self._hours(overdue, extension), other_hours=others)

    def _hours(self, overdue: timedelta, extension: float) -> float:
        return max(hours_late(self._late or Late(), overdue) - extension, 0)


def _is_utc(time: datetime) -> bool:
    return time.utcoffset() == timedelta()
