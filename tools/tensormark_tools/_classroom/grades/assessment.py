"""Work out one student's grade, or what holds it. Nothing here writes a file."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from tensormark._model.report import ProblemResult
from tensormark._model.rounding import exact, to_cents
from tensormark._support.text import points
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.gradebook.worksheet import WorksheetRow
from tensormark_tools._classroom.grades import doubts
from tensormark_tools._classroom.grades.adjustments import TOTAL, Ruling
from tensormark_tools._classroom.grades.adjustments_file import ADJUSTMENTS
from tensormark_tools._classroom.grades.grade import Grade, Part
from tensormark_tools._classroom.grades.holds import KINDS, Hold
from tensormark_tools._classroom.grades.lateness import Lateness
from tensormark_tools._classroom.grades.rules import ClassRules, Work
from tensormark_tools._classroom.grades.voiding import has_fault
from tensormark_tools._classroom.store.folder import MANUAL
from tensormark_tools._classroom.store.marks.ledger import HandMark
from tensormark_tools._classroom.store.state import ClassState, Sight

_UNMARKED = HandMark("unmarked")
_PERSONAL = ("unmatched", "gradebook", "late_days")  # Holds that a partner does not share.


def assess(work: Work, rules: ClassRules, state: ClassState) -> list[Grade]:
    """Return a grade for each of the hand-in's students."""
    return [_Assessment(student, work, rules, state).grade() for student in work.students]


class _Assessment:
    def __init__(self, student: Person, work: Work, rules: ClassRules, state: ClassState) -> None:
        self._student, self._work, self._rules, self._state = student, work, rules, state
        self._rulings, self._directory = rules.rulings, rules.people.directory
        # A partner has what the hand-in's owner has, unless a row of their own says otherwise.
        self._owner = rules.people.owner_of(student.id)
        self._ids = list(dict.fromkeys([student.id, self._owner]))
        self._rows = self._directory.rows.get(student.id, [])
        self._holds: list[Hold] = []
        self._decisions: dict[str, Sight] = {}
        self._remarks: list[str] = []
        self._overrides = {one.id: self._override(one) for one in work.report.problems}
        self._marks = {part.id: self._mark(part) for part in rules.by_hand}
        self._now = self._sight()

    def grade(self) -> Grade:
        work, rules, student = self._work, self._rules, self._student
        problems = self._better(list(map(self._problem, work.report.problems)))
        by_hand = list(map(self._by_hand, rules.by_hand))
        lateness = self._lateness()
        if work.handin.is_refused and not work.record.added:
            problems, lateness = [self._kept(problems, by_hand)], Lateness()
        lateness = self._with_late_days(lateness, problems + by_hand)
        if work.handin.commit and not work.record.added:
            time = work.handin.attempts[0].submitted or "no time that could be read"
            self._remarks.append(
                f"Graded at commit {work.handin.commit[:12]}, which claims {time}."
            )
        for comment in self._rulings.comments.get(student.id, ()):
            self._remarks.append(": ".join(filter(None, (comment.value, comment.reason))))
        report, is_graded = work.report, work.report.status == "graded"
        is_empty = report.status == "no_submission"
        grade = Grade(
            student,
            rules.people.folders[student.id],
            work.handin,
            report.status,
            problems,
            by_hand,
            rules.tests_maximum,
            rules.maximum,
            lateness,
            self._now,
            failed=[one.case.id for one in report.results if is_graded and not one.passed],
            mistakes=list(work.mistakes),
            why_empty=report.notes[0][:300] if is_empty and report.notes else "",
            partner=self._directory.people[self._owner] if self._owner != student.id else None,
            remarks=self._remarks,
        )
        self._holds += doubts.about_the_work(grade, work, rules)
        self._check_added_handin()
        if all(part.id != TOTAL for part in grade.parts) and (ruling := self._ruling(TOTAL)):
            self._holds = []  # Staff have given the whole grade.
            total = self._adjusted(Part(TOTAL, "Total", rules.maximum), ruling, _UNMARKED)
            grade = replace(grade, set_total=total)
        self._holds += doubts.about_the_person(grade, rules)
        if not self._unsettled(self._holds):
            self._holds += doubts.about_the_gradebook(grade, rules, self._state)
        return replace(grade, holds=self._unsettled(self._holds), decisions=self._decisions)

    def _hold(self, kind: str, reason: str, part: str = "") -> None:
        self._holds.append(Hold(kind, self._student.id, reason, part))

    def _unsettled(self, holds: list[Hold]) -> list[Hold]:
        """Leave out the holds of which staff have said that the score stands."""
        for ruling in (one for id_ in self._ids for one in self._rulings.stands.get(id_, ())):
            (kind, part), seen = ruling.value, self._seen(ruling.key, ruling.student)
            if kind in _PERSONAL and ruling.student != self._student.id:
                continue
            if all(getattr(seen, one) == getattr(self._now, one) for one in KINDS[kind].about):
                holds = [one for one in holds if one.kind != kind or part not in ("", one.part)]
        return holds

    # What staff saw when they decided

    def _sight(self) -> Sight:
        work, target = self._work, self._rules.target
        marks = (self._marks | self._overrides).items()
        return Sight(
            work.record.work,
            work.record.fingerprint,
            work.record.submitted,
            {id_: work.older_hashes.get(id_, one.hash) for id_, one in work.answers.items()},
            {one.id: one.cents for one in work.report.problems},
            {id_: to_cents(mark.points) for id_, mark in marks if mark.points is not None},
            " ".join(map(target.cell, self._rows)) if target else "",
        )

    def _seen(self, key: str, student: str) -> Sight:
        """A decision that is new was made on the grades as they were last written."""
        seen = self._state.decisions.get(key) or self._state.sights.get(student) or self._now
        return self._decisions.setdefault(key, seen)

    def _check_points(self, part: Part, seen: Sight, source: str) -> None:
        """Hold the grade if points were set on something other than what is here now."""
        now, cents = self._now, part.cents or 0
        if part.id in now.answers:
            has_changed = seen.answers.get(part.id, now.answers[part.id]) != now.answers[part.id]
        else:
            has_changed = seen.work != now.work
        tests, mark = now.tests.get(part.id, 0), now.marks.get(part.id, cents)
        if has_changed or (part.id == TOTAL and seen.answers != now.answers):
            change = "the work has changed since"
        elif tests > max(cents, seen.tests.get(part.id, tests)):
            change = f"the tests now give {points(tests)}"
        elif mark not in (cents, seen.marks.get(part.id)):
            change = f"a marker has given {points(mark)} since"
        else:
            return
        self._hold("changed", f"{source} gives {points(cents)}, and {change}", part.id)

    def _check_added_handin(self) -> None:
        ruling = self._rulings.handins.get(self._owner)
        if ruling and self._seen(ruling.key, self._owner).fingerprint != self._now.fingerprint:
            self._hold("changed", f"{_place(ruling)} adds a hand-in, and another has come since")

    # Points

    def _override(self, problem: ProblemResult) -> HandMark:
        key = ("override", self._owner, problem.id)
        return self._rules.marks.points(key, self._work.record.work, problem.possible)

    def _mark(self, part: Part) -> HandMark:
        marks, work = self._rules.marks, self._work
        if answer := work.answers.get(part.id):
            return marks.answer(self._rules.rubrics[part.id], answer.hash, self._owner)
        if part.id in self._rules.rubrics:
            return _UNMARKED
        return marks.points((MANUAL, self._owner), work.record.work, part.maximum)

    def _problem(self, problem: ProblemResult) -> Part:
        report, override = self._work.report, self._overrides[problem.id]
        part = Part(problem.id, problem.problem.label, problem.possible, problem.earned)
        if ruling := self._ruling(part.id):
            return self._adjusted(part, ruling, override)
        if override.state != "unmarked":
            part = replace(self._marked(part, override), is_set=override.points is not None)
            if override.state == "marked":
                seen = replace(self._seen(override.change, self._owner), work=self._now.work)
                self._check_points(part, seen, "an override")
            return part
        is_lost = report.status == "grader_error" and not any(map(has_fault, report.problems))
        if is_lost or has_fault(problem):
            fault = report.faults[0].strip().rpartition("\n")[2][:300]
            if not any(hold.kind == "error" for hold in self._holds):
                self._hold("error", fault)
            if self._unsettled([Hold("error", self._student.id, fault)]):
                return replace(part, earned=None)
        return part

    def _better(self, problems: list[Part]) -> list[Part]:
        """After a regrade, keep what the tests gave the same work before, if that was more."""
        best = self._state.best.get(self._student.id)
        if not (self._rules.folder.choices.keep_better and best and best.work == self._now.work):
            return problems
        kept = []
        for part in problems:
            if not part.is_set and part.cents not in (None, best.tests.get(part.id, part.cents)):
                earned = min(Fraction(best.tests[part.id], 100), part.maximum or Fraction())
                part = replace(part, earned=earned)
            kept.append(part)
        before, now = (sum(one.cents or 0 for one in parts) for parts in (kept, problems))
        if before <= now:
            return problems
        self._remarks.append("The tests were corrected, and you keep your earlier, better score.")
        return kept

    def _by_hand(self, part: Part) -> Part:
        work, mark = self._work, self._marks[part.id]
        # A problem may be called "manual", and then a row that names it means the problem.
        if part.id not in self._overrides and (ruling := self._ruling(part.id)):
            return self._adjusted(part, ruling, mark)
        if mark.state != "unmarked":
            return self._marked(part, mark)
        if answer := work.answers.get(part.id):
            is_empty, reason = answer.is_empty, next(iter(answer.doubts), "")
        else:
            is_empty, reason = work.report.status == "no_submission" and not work.record.unread, ""
        hold = Hold("unmarked", self._student.id, reason, part.id)
        if is_empty or not self._unsettled([hold]):
            return replace(part, earned=Fraction(), comment=mark.comment)
        self._holds.append(hold)
        return part

    def _marked(self, part: Part, mark: HandMark) -> Part:
        if mark.conflict:
            self._hold("conflict" if mark.points is None else "changed", mark.conflict, part.id)
        items = [(item.text, to_cents(item.points)) for item in mark.items]
        if mark.adjustment:
            items.append(("Adjustment", to_cents(mark.adjustment)))
        earned = part.earned if mark.points is None else mark.points
        return replace(part, earned=earned, comment=mark.comment, items=tuple(items))

    def _ruling(self, part: str) -> Ruling[Fraction] | None:
        rulings = (self._rulings.points.get((id_, part)) for id_ in self._ids)
        return next(filter(None, rulings), None)

    def _adjusted(self, part: Part, ruling: Ruling[Fraction], mark: HandMark) -> Part:
        comment = "\n\n".join(filter(None, (mark.comment, self._reason(ruling))))
        part = Part(part.id, part.title, part.maximum, ruling.value, True, comment)
        self._check_points(part, self._seen(ruling.key, ruling.student), _place(ruling))
        return part

    def _reason(self, ruling: Ruling[Any]) -> str:
        """A reason can be medical, so neither a partner's page nor a team's has it."""
        return ruling.reason if ruling.student == self._student.id and len(self._rows) < 2 else ""

    def _kept(self, problems: list[Part], by_hand: list[Part]) -> Part:
        """Gradescope did not grade this submission, and its export lacks the one that counts."""
        score = self._work.handin.kept_score
        if score is None or by_hand or self._rulings.voided or any(one.is_set for one in problems):
            self._hold("limit", "the export does not have the submission that counts")
        title = "Your last submission within the attempt limit"
        return Part("earlier submission", title, self._rules.tests_maximum, exact(score or 0))

    # Lateness

    def _lateness(self) -> Lateness:
        work, rulings, rules = self._work, self._rulings, self._rules
        given = next(filter(None, map(rulings.days_late.get, self._ids)), None)
        if given:
            self._explain(f"Staff set the days late to {given.value}", given)
            seen, now = self._seen(given.key, given.student), self._now
            is_other = (seen.work, seen.answers) != (now.work, now.answers)
            if is_other and seen.fingerprint != now.fingerprint:
                self._hold("changed", f"{_place(given)} gives days_late, and more came since")
        # A group has its most favoured member's deadline, as on Gradescope.
        group = [
            *self._ids,
            *(one.id for one in work.students),
            *rules.people.members.get(self._owner, ()),
        ]
        granted = filter(None, map(rulings.extension_days.get, group))
        days = 0
        if extension := max(granted, key=lambda ruling: ruling.value, default=None):
            days = extension.value
            self._explain(f"An extension of {days} {'day' if days == 1 else 'days'}", extension)
        hours = max(rulings.extension_hours.get(id_, 0) for id_ in group)
        taken_off = 24.0 * days
        if term := rules.people.term:
            enrolled = filter(None, map(self._directory.enrolled.get, group))
            taken_off += max(
                (term.accommodation(one).extension_hours for one in enrolled), default=0
            )
        rows = self._worksheet()
        return rules.clock.lateness(work.handin, work.record, rows, given, hours, taken_off)

    def _with_late_days(self, lateness: Lateness, parts: list[Part]) -> Lateness:
        """Spend the term's late days first. Only what they do not cover has a price."""
        rules, id_ = self._rules, self._student.id
        if not (rules.late_days and (enrolled := rules.people.enrolled(id_))):
            return lateness
        most, least = rules.late_days.balance(enrolled)
        is_total_set = TOTAL not in self._overrides and self._ruling(TOTAL)
        if all(part.earned == 0 for part in parts) or is_total_set or rules.people.is_excused(id_):
            return replace(lateness, late_days_left=most)  # There is nothing for them to save.
        used, surely = (rules.late_days.spent(lateness.days or 0, left) for left in (most, least))
        percent = rules.clock.percent(lateness, used) if used else lateness.percent
        if rules.clock.percent(lateness, surely) != rules.clock.percent(lateness, used):
            self._hold("late_days", "an earlier assignment may have used the days that this needs")
        return replace(
            lateness,
            percent=percent,
            spends_days=True,
            late_days_used=used,
            late_days_left=most - used,
        )

    def _worksheet(self) -> list[WorksheetRow]:
        work, rules = self._work, self._rules
        if not rules.worksheet or work.handin.is_added or work.record.added:
            return []
        ids = (self._owner, *rules.people.members.get(self._owner, ()))
        rows = [rules.worksheet[row] for id_ in ids for row in self._directory.rows.get(id_, ())]
        listed = rules.folder.choices.contents
        if listed and listed.get(work.owner.id) != work.record.content:
            return [WorksheetRow()]  # The worksheet is older than this hand-in.
        if any(row.is_draft for row in rows):
            self._hold("draft", "Moodle's worksheet says that it was not submitted")
        return sorted(rows, key=lambda row: (not row.has_extension, bool(row.late_by)))

    def _explain(self, change: str, ruling: Ruling[int]) -> None:
        reason = self._reason(ruling)
        self._remarks.append(f"{change}: {reason}" if reason else f"{change}.")


def _place(ruling: Ruling[Any]) -> str:
    return f"row {ruling.row} of {ADJUSTMENTS}"
