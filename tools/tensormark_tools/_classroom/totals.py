"""A student's final total, and what it is made of: tests, marks, adjustments and lateness."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from tensormark._gradescope.lateness import cents_after_penalty
from tensormark._intake.written.answers import Answer
from tensormark._model.jobs import Outcome
from tensormark._model.report import CarriedCredit, ProblemResult, Report
from tensormark._model.rounding import exact, score_cents, to_cents, total
from tensormark._support.text import points
from tensormark_tools._classroom.adjustments import ADJUSTMENTS, Adjustments
from tensormark_tools._classroom.downloads.handins import Handin, Person
from tensormark_tools._classroom.folder import MANUAL, ClassFolder
from tensormark_tools._classroom.lateness import Lateness, lateness_of

if TYPE_CHECKING:
    from tensormark_tools._classroom.marks.ledger import HandMark

_MANUAL_TITLE = "Marked by hand"


@dataclass(frozen=True)
class TotalPart:
    """A problem, a written question, or `[manual]`."""

    id: str
    title: str
    maximum: Fraction | None  # None for `[manual]` in results of format 1.
    earned: Fraction | None = None  # None while the total waits for it.
    is_set: bool = False  # By staff, in adjustments.csv or as an override.
    comment: str = ""  # The marker's, or the reason why it is set.
    items: tuple[tuple[str, int], ...] = ()  # What the marker ticked, with its cents.
    conflict: str = ""

    @property
    def cents(self) -> int | None:
        return None if self.earned is None else score_cents(self.earned, self.maximum or Fraction())

    @property
    def max_cents(self) -> int | None:
        return None if self.maximum is None else to_cents(self.maximum)


@dataclass(frozen=True)
class Total:
    problems: list[TotalPart]
    by_hand: list[TotalPart]
    lateness: Lateness
    tests_maximum: Fraction
    maximum: Fraction
    partner: str  # Whose hand-in it is, if staff named this student as their partner.

    @cached_property
    def _earned(self) -> Fraction | None:
        return _sum([*self.problems, *self.by_hand])

    @property
    def tests_cents(self) -> int | None:
        earned = _sum(self.problems)
        return None if earned is None else score_cents(earned, self.tests_maximum)

    @property
    def cents_before_penalty(self) -> int | None:
        return None if self._earned is None else score_cents(self._earned, self.maximum)

    @cached_property
    def cents(self) -> int | None:
        """None while a part is unmarked, in conflict, or lost to a fault of the grader."""
        if self._earned is None:
            return None
        return after_penalty(self._earned, self.maximum, self.lateness.percent)

    @property
    def penalty_cents(self) -> int | None:
        return None if self.cents is None else (self.cents_before_penalty or 0) - self.cents

    @property
    def max_cents(self) -> int:
        return to_cents(self.maximum)

    @property
    def unmarked(self) -> list[str]:
        waiting = (part for part in self.problems if part.conflict)
        return [part.id for part in (*waiting, *self.by_hand) if part.earned is None]

    @property
    def adjustments(self) -> list[str]:
        """What staff changed, in words."""
        changed = [
            f"{part.id} set to {points(part.cents or 0)}" + f": {part.comment}" * bool(part.comment)
            for part in (*self.problems, *self.by_hand)
            if part.is_set
        ]
        partner = [f"Partner of {self.partner}"] if self.partner else []
        return [*changed, *self.lateness.reasons, *partner]


def _sum(parts: list[TotalPart]) -> Fraction | None:
    known = [part.earned for part in parts if part.earned is not None]
    return total(known) if len(known) == len(parts) else None


def after_penalty(earned: Fraction, maximum: Fraction, percent: float) -> int:
    cents = score_cents(earned, maximum)
    return min(cents_after_penalty(earned, percent), cents) if percent else cents


class Totaller:
    """Reads the marks once, and adds up one student at a time."""

    def __init__(self, folder: ClassFolder, adjustments: Adjustments) -> None:
        self._folder, self._adjustments, terms = folder, adjustments, folder.terms
        self.disagreements: list[str] = []
        self._marks = None
        if (folder.path / "marks").exists():
            from tensormark_tools._classroom.marks.ledger import read_marks  # Slow to import.

            self._marks = read_marks(folder.path)
            rubric = self._marks.rubric
            self._rubrics = {q.id: rubric(q.id, q.points, q.rubric) for q in terms.questions}
        self.by_hand = [TotalPart(one.id, one.title, exact(one.points)) for one in terms.questions]
        if self._is_manual_begun():
            maximum = exact(terms.manual_points) if terms.manual_points else None
            self.by_hand.append(TotalPart(MANUAL, _MANUAL_TITLE, maximum))
        self.tests_maximum = folder.assignment.maximum(folder.key.cases)
        self.maximum = self.tests_maximum + total(one.maximum or Fraction() for one in self.by_hand)

    def _is_manual_begun(self) -> bool:
        """Until some are given here, staff may be keeping `[manual]`'s points somewhere else."""
        if self._folder.terms.manual_points == 0:
            return False
        is_problem = any(problem.id == MANUAL for problem in self._folder.assignment.problems)
        latest = self._marks.latest.items() if self._marks else ()
        return any(key[0] == MANUAL and any(one.value for one in last) for key, last in latest) or (
            not is_problem and any(problem == MANUAL for _, problem in self._adjustments.points)
        )

    def without_voided(self, report: Report, second_run: Mapping[str, Outcome]) -> Report:
        """A voided test gives its points to everybody who handed in work."""
        voided = self._adjustments.voided
        if not voided or report.status == "no_submission":
            return report
        problems = [
            replace(
                problem,
                results=[
                    replace(one, points=one.possible, passed=True, cause="", message="", output="")
                    if one.case.id in voided
                    else one
                    for one in problem.results
                ],
                carried=_less_regained(
                    problem, {t: second_run[t] for t in voided if t in second_run}
                ),
            )
            for problem in report.problems
        ]
        mended = replace(report, problems=problems)
        if any(map(_has_fault, report.problems)) and not any(map(_has_fault, problems)):
            return replace(mended, status="graded", faults=[])
        return mended

    def total(
        self,
        student: Person,
        handin: Handin,
        submitted: str,
        report: Report,
        answers: dict[str, Answer],
    ) -> Total:
        ruled, marks = self._adjustments, self._marks
        # A partner has what the hand-in's owner has, unless a row of their own says otherwise.
        partner = ruled.partners.get(student.id)
        owner = ruled.people[partner.value] if partner else student
        ids = list(dict.fromkeys([student.id, owner.id]))
        code = self._folder.code_hash(owner) if marks else ""
        problems = []
        is_lost = report.status == "grader_error" and not any(map(_has_fault, report.problems))
        for one in report.problems:
            earned = None if is_lost or _has_fault(one) else one.earned
            part = TotalPart(one.id, one.problem.label, one.possible, earned)
            override = marks and marks.override(owner.id, one.id, code, one.possible)
            if override and override.state != "unmarked":
                part = replace(_marked(part, override), is_set=override.state == "marked")
            problems.append(self._adjusted(part, ids, is_marked=part.is_set))
        by_hand = []
        for part in self.by_hand:
            if answer := answers.get(part.id):
                is_empty = answer.is_empty
                mark = marks and marks.answer(self._rubrics[part.id], answer.hash, owner.id)
            else:
                is_empty = report.status == "no_submission" and part.id == MANUAL
                mark = (
                    marks.manual(owner.id, code, part.maximum)
                    if marks and part.id == MANUAL
                    else None
                )
            is_marked = bool(mark and mark.state != "unmarked")
            if mark and is_marked:
                part = _marked(part, mark)
            elif is_empty:
                part = replace(part, earned=Fraction())
            is_problem = any(one.id == part.id for one in problems)  # One may be called "manual".
            by_hand.append(part if is_problem else self._adjusted(part, ids, is_marked))
        days = next((ruled.days_late[id_] for id_ in ids if id_ in ruled.days_late), None)
        lateness = lateness_of(handin, submitted, days, self._folder.terms, ruled)
        partner_of = owner.id if partner else ""
        return Total(problems, by_hand, lateness, self.tests_maximum, self.maximum, partner_of)

    def _adjusted(self, part: TotalPart, ids: list[str], is_marked: bool) -> TotalPart:
        rulings = (self._adjustments.points.get((id_, part.id)) for id_ in ids)
        if (ruling := next(filter(None, rulings), None)) is None:
            return part
        ruled = TotalPart(part.id, part.title, part.maximum, ruling.value, True, ruling.reason)
        if is_marked and part.cents is not None and part.cents != ruled.cents:
            self.disagreements.append(
                f"{ids[0]}, {part.id}: marked {points(part.cents)}, but row {ruling.row} of "
                f"{ADJUSTMENTS} gives {points(ruled.cents or 0)}"
            )
        return ruled


def _less_regained(problem: ProblemResult, voided: Mapping[str, Outcome]) -> CarriedCredit | None:
    """What a voided test regained in the second run must not count twice."""
    if problem.carried is None:
        return None
    gains = (
        max(one.possible * exact(voided[one.case.id].credit) - one.earned, Fraction())
        for one in problem.results
        if one.case.id in voided
    )
    return replace(problem.carried, points=max(problem.carried.points - total(gains), Fraction()))


def _has_fault(problem: ProblemResult) -> bool:
    return any(result.cause == "fault" for result in problem.results)


def _marked(part: TotalPart, mark: HandMark) -> TotalPart:
    items = [(item.text, to_cents(item.points)) for item in mark.items]
    items += [("Adjustment", to_cents(mark.adjustment))] if mark.adjustment else []
    return replace(
        part, earned=mark.points, comment=mark.comment, items=tuple(items), conflict=mark.conflict
    )
