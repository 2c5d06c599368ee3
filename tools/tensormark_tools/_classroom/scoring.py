"""Go through a class once: add each student up, write their pages, and gather the notices."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from tensormark._intake.written.answers import Answer
from tensormark._model.report import Report
from tensormark._render.results import to_results
from tensormark._support.files import json_bytes
from tensormark._support.text import points
from tensormark_tools._classroom.adjustments import ADJUSTMENTS, Adjustments
from tensormark_tools._classroom.downloads.handins import Handin, folder_names
from tensormark_tools._classroom.feedback import final_page, provisional_page
from tensormark_tools._classroom.folder import MANUAL, ClassFolder
from tensormark_tools._classroom.notices import Notice, listed
from tensormark_tools._classroom.returning import PAGE, FeedbackZip
from tensormark_tools._classroom.store import refresh
from tensormark_tools._classroom.tally import Row, Tally
from tensormark_tools._classroom.totals import Totaller, after_penalty


class ClassScoring:
    """Records are read in a fixed order, so that the output is the same however it was run."""

    def __init__(self, folder: ClassFolder, adjustments: Adjustments, final: bool) -> None:
        self._folder, self._adjustments, self._final = folder, adjustments, final
        self.roster = adjustments.with_partners(folder.roster)
        self.totaller = Totaller(folder, adjustments)
        self.tally = Tally()
        self.feedback = FeedbackZip(self.roster.platform)
        self._names = folder_names(adjustments.people) | folder.names
        self._passed_over: list[str] = []
        self._left_out: list[str] = []
        self._doubts: dict[str, list[str]] = {}  # With whom each concerns.
        self._answer_notes: list[str] = []
        self._unanswered: list[str] = []
        for handin in self.roster.handins:
            self._add(handin)

    def _add(self, handin: Handin) -> None:
        first = handin.students[0]
        report, record = self._folder.graded(first)
        report = self.totaller.without_voided(report, record.run.carried if record else {})
        answers = self._folder.answers(first)
        submitted = handin.attempts[record.attempt if record else 0].submitted
        results, rows = to_results(report), []
        for student in handin.students:
            total = self.totaller.total(student, handin, submitted, report, answers)
            rows.append(Row.of(student, handin, submitted, self._names[student.id], report, total))
            self._write(rows[-1], report, results, answers)
        self.tally.add(rows, report)
        if record and record.attempt:
            self._passed_over.append(f"{first.label}: that of {submitted} was graded")
        if record:
            notes = (note for note in record.left_out if note not in record.run.arrival.notes)
            self._left_out += [f"{first.id}: {note}" for note in notes]
        for doubt in report.doubts:
            self._doubts.setdefault(doubt, []).append(first.id)
        for id_, answer in answers.items():
            self._answer_notes += [f"{first.id}, {id_}: {note}" for note in answer.notes]
        parts = (part for part in rows[0].total.by_hand if part.id in answers and not part.earned)
        if empty := [f"{p.id} is {answers[p.id].state}" for p in parts if answers[p.id].is_empty]:
            self._unanswered.append(f"{first.id}: {', '.join(empty)}")

    def _write(
        self, row: Row, report: Report, results: dict[str, Any], answers: Mapping[str, Answer]
    ) -> None:
        if percent := row.total.lateness.percent:
            late = {"percent": percent, "score_before": results["score"]}
            score = after_penalty(report.earned, report.possible, percent) / 100
            results = results | {
                "score": score,
                "extra_data": results["extra_data"] | {"late": late},
            }
        if self._final and row.cents is not None:
            page = final_page(row, report, results, answers, self._adjustments)
        else:
            page = provisional_page(row, report, answers)
        folder = self._folder.path / "students" / row.folder
        refresh(folder / "results.json", json_bytes(results))
        refresh(folder / PAGE, page)
        self.feedback.add(row.student, row.handin, row.folder, page)

    def notices(self) -> list[Notice]:
        roster = self.roster
        doubts = [f"{', '.join(ids)}: {doubt}" for doubt, ids in self._doubts.items()]
        return [
            *self._about_tests(),
            *roster.notices,
            *self._about_marks(),
            *self._about_lateness(),
            *self._about_adjustments(),
            *listed("To look into", doubts, whole=True),
            *listed("The latest attempt holds no work that can be read", self._passed_over, True),
            *listed("Graded without a file of the download", self._left_out),
            *listed("Not assigned to any student", roster.unassigned),
            *listed("Replaced by a later attempt", roster.superseded),
            *(self.feedback.notices if self._final else ()),
        ]

    def _about_tests(self) -> list[Notice]:
        empty = self.tally.with_status("no_submission")
        failed = [row for row in self.tally.with_status("grader_error") if row.cents is None]
        return [
            notice
            for heading, rows in (
                ("Nothing to grade, so the score is 0", [row for row in empty if row.cents == 0]),
                ("No code to grade, so the tests give 0", [row for row in empty if row.cents != 0]),
                ("The grader failed, so the score is blank until another run succeeds", failed),
            )
            for notice in listed(heading, [f"{row.student.id}: {row.remark}" for row in rows])
        ]

    def _about_marks(self) -> list[Notice]:
        rows, manual = self.tally.rows, self._folder.terms.manual_points
        waiting = Counter(id_ for row in rows for id_ in row.total.unmarked)
        counts = [f"{id_}: {count} of {len(rows)} students" for id_, count in waiting.items()]
        conflicts = [
            f"{row.student.id}, {part.id}: {part.conflict}"
            for row in rows
            for part in (*row.total.problems, *row.total.by_hand)
            if part.conflict
        ]
        notices = [
            *listed("Still to be marked with `tensormark mark`, so totals are blank", counts, True),
            *listed("Conflicts to settle with `tensormark mark`", conflicts),
            *listed("Written answers that need a look", self._answer_notes),
            *listed("No written answer, so 0 for it", self._unanswered),
        ]
        is_begun = any(part.id == MANUAL for part in self.totaller.by_hand)
        if manual and not is_begun:
            text = f"Staff grade {manual:g} more points by hand. The scores leave them out until "
            notices.append(Notice(f"{text}some are given, in `tensormark mark` or {ADJUSTMENTS}."))
        if manual is None and is_begun:
            text = "These results do not say what [manual] is out of, so max_score leaves it out."
            notices.append(Notice(f"{text} Run grade-class again to add it."))
        return notices

    def _about_lateness(self) -> list[Notice]:
        terms = self._folder.terms
        charged, kept, unknown, free = list[str](), list[str](), [], []
        for row in self.tally.rows:
            late, label = row.total.lateness, row.student.label
            if late.percent and row.cents != 0:
                change = f"less {late.percent:g}%"
                if row.cents is not None:
                    before = points(row.total.cents_before_penalty or 0)
                    change = f"{before} -> {points(row.cents)}, {change}"
                is_kept = late.percent == row.handin.late_percent
                (kept if is_kept else charged).append(f"{label}: {change}")
            elif late.days is None and (row.handin.late or (terms.due and row.submitted)):
                unknown.append(label)
            elif late.days and not terms.late:
                free.append(label)
        notices = [
            *listed("Late penalties that Gradescope charged, taken off here too", kept),
            *listed("Late penalties", charged),
            *listed(f"Late by an unknown time, so free until {ADJUSTMENTS} has days_late", unknown),
            *listed("Late at no cost, since no [late] policy is known", free),
        ]
        untimed = (row.submitted and row.total.lateness.days is None for row in self.tally.rows)
        if terms.late and not terms.due and any(untimed):
            notices.append(Notice("[late] has no `due`, so the download's times cost nothing."))
        return notices

    def _about_adjustments(self) -> list[Notice]:
        ruled = self._adjustments
        replaced = [
            f"{ruled.people[id_].label}: has the grade of {ruling.value}"
            for id_, ruling in ruled.partners.items()
            if id_ in self._folder.names
        ]
        overruled = self.totaller.disagreements
        return [
            *ruled.notices,
            *listed(f"{ADJUSTMENTS} counts, and not the mark", overruled, whole=True),
            *listed("Partners whose own hand-in does not count", replaced, whole=True),
            *listed("Voided, so all who handed in have the points", list(ruled.voided)),
        ]
