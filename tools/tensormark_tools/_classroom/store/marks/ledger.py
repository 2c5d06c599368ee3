"""What the markers' changes come to: rubrics, points and conflicts.

An answer's points start at zero or at full marks. Its ticked items and its adjustment are added,
and the sum is clamped to the question's range. A question starts at zero if the course's rubric
has an item with positive points, and otherwise at full marks, unless a marker chose. The start is
stored with the first mark, so adding an item never changes an answer that does not tick it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from tensormark._model.rounding import exact
from tensormark._support.digests import digest
from tensormark_tools._classroom.store.marks.changes import (
    ChangeKey,
    ItemValue,
    LineValue,
    ManualValue,
    MarkChange,
    MarkValue,
    OverrideValue,
    StartValue,
)
from tensormark_tools._classroom.store.terms import MarkingGuide

WORK_CHANGED = "The work has changed since this was set."


@dataclass(frozen=True)
class RubricLine:
    id: str
    text: str
    points: Fraction
    conflict: str = ""


@dataclass(frozen=True)
class Rubric:
    """One question's rubric, as marking has left it."""

    question: str
    maximum: Fraction
    start: Literal["zero", "full"]
    items: tuple[RubricLine, ...]
    conflict: str = ""


@dataclass(frozen=True)
class HandMark:
    """Points given by hand. A conflict has points only if they were given for other work."""

    state: Literal["marked", "unmarked", "conflict"]
    points: Fraction | None = None
    items: tuple[RubricLine, ...] = ()
    adjustment: Fraction = Fraction(0)
    comment: str = ""
    """The marker's comment, or an override's reason."""
    marker: str = ""
    conflict: str = ""
    """What a marker has to settle, as a sentence."""
    change: str = ""  # The id of the change that gave the points.


@dataclass(frozen=True, order=True)
class LineComment:
    file: str
    number: int
    text: str  # The line as the marker saw it.
    comment: str


class Marks:
    def __init__(
        self, changes: Iterable[MarkChange], key_now: Callable[[ChangeKey], ChangeKey] = tuple
    ) -> None:
        """`key_now` follows a student, a question or an answer that has been given another id."""
        # A synced folder may hold a file twice, and a save that is retried may be stored twice.
        unique = sorted({c.id: c for c in changes}.values(), key=lambda c: (c.time, c.id))
        replaced = {earlier for change in unique for earlier in change.replaces}
        self.latest: dict[ChangeKey, list[MarkChange]] = {}
        """For each key, the changes that none replaces. If their values differ, they conflict."""
        for change in unique:
            standing = self.latest.setdefault(key_now(change.key), [])
            if change.id not in replaced:
                standing.append(change)

    @cached_property
    def line_comments(self) -> dict[str, list[LineComment]]:
        """By student, in the order of the code. Where markers disagree, each comment stands."""
        found: dict[str, set[LineComment]] = {}
        for key, changes in self.latest.items():
            for value in (one.value for one in changes if isinstance(one.value, LineValue)):
                comment = LineComment(key[2], int(key[3]), value.text, value.comment)
                found.setdefault(key[1], set()).add(comment)
        return {student: sorted(comments) for student, comments in found.items()}

    def missing_starts(self, questions: Iterable[MarkingGuide]) -> list[MarkChange]:
        """Return the changes that fix the start of each question that has a mark."""
        marks = [
            (key[1], change, change.value)
            for key, changes in self.latest.items()
            for change in changes
            if isinstance(change.value, MarkValue)
        ]
        marked = {question: change for question, change, _ in marks}
        # With no rubric yet, the first item decides, unless a mark already counts from the start.
        adjusted = {id_ for id_, _, mark in marks if not mark.award and mark.adjustment is not None}
        starts = []
        for question, rubric in self.rubrics(one for one in questions if one.id in marked).items():
            earlier = self.latest.get(key := ("start", question), [])
            if (rubric.items or question in adjusted) and not any(one.value for one in earlier):
                replaces = tuple(change.id for change in earlier)
                id_ = digest([*key, rubric.start, *replaces])  # The same for every marker.
                start = {"id": id_, "key": key, "value": StartValue(start=rubric.start)}
                starts.append(marked[question].model_copy(update=start | {"replaces": replaces}))
        return starts

    def rubric(
        self, question: str, maximum: float, starting: Sequence[tuple[str, float]] = ()
    ) -> Rubric:
        """A question's rubric, given the text and points of the course's items."""
        items: dict[str, RubricLine] = {}
        for text, points in starting:
            # By text, so that the course may reorder and reprice its items.
            name = "course-" + digest([text])[:12]
            while name in items:
                name += "+"
            items[name] = RubricLine(name, text, exact(points))
        start: Literal["zero", "full"] = "zero" if any(p > 0 for _, p in starting) else "full"
        chosen, conflict = self._settled(("start", question))
        if chosen and isinstance(chosen.value, StartValue):
            start = chosen.value.start
        removed = set()
        ticked: dict[str, ItemValue] = {}
        for key, changes in self.latest.items():
            if key[:2] == ("mark", question):
                for change in changes:
                    ticked |= change.value.ticked if isinstance(change.value, MarkValue) else {}
            elif key[:2] == ("item", question):
                values = [c.value for c in changes if isinstance(c.value, ItemValue)]
                if values:
                    items[key[2]] = _line(key[2], values[-1], self._settled(key)[1])
                else:
                    items.pop(key[2], None)
                    removed.add(key[2])
        for name, copy in ticked.items():
            if name not in items and name not in removed:
                items[name] = _line(name, copy, "It is ticked, but is no longer in the rubric.")
        return Rubric(question, exact(maximum), start, tuple(items.values()), conflict)

    def rubrics(self, questions: Iterable[MarkingGuide]) -> dict[str, Rubric]:
        return {one.id: self.rubric(one.id, one.points, one.rubric) for one in questions}

    def mark_key(self, question: str, answer_hash: str, student: str) -> ChangeKey:
        """The student's own key if their answer is marked apart, or else the shared one."""
        apart = ("mark", question, answer_hash, student)
        return apart if any(c.value for c in self.latest.get(apart, ())) else apart[:3]

    def answer(self, rubric: Rubric, answer_hash: str, student: str) -> HandMark:
        """The mark of a student's answer. A comment alone leaves it unmarked."""
        change, conflict = self._settled(self.mark_key(rubric.question, answer_hash, student))
        if conflict:
            return HandMark("conflict", conflict=conflict)
        if change is None or not isinstance(mark := change.value, MarkValue):
            return HandMark("unmarked")
        items = tuple(item for item in rubric.items if item.id in mark.ticked)
        if not items and mark.award is None and mark.adjustment is None:
            return HandMark("unmarked", comment=mark.comment)
        if rubric.conflict and mark.award is None:
            return HandMark("conflict", conflict=f"Where the points start: {rubric.conflict}")
        for item in items:
            if item.conflict:
                return HandMark("conflict", conflict=f'The item "{item.text}": {item.conflict}')
        adjustment = Fraction(mark.adjustment or 0)
        points = rubric.maximum if (mark.award or rubric.start) == "full" else Fraction(0)
        points += sum(item.points for item in items) + adjustment
        points = min(max(points, Fraction(0)), rubric.maximum)
        return HandMark("marked", points, items, adjustment, mark.comment, change.marker)

    def points(self, key: ChangeKey, work: str, maximum: Fraction | None) -> HandMark:
        """An override, or `[manual]`'s points. It is "unmarked" where there is none.

        `work` is the hash of the student's work now, and `maximum` is what a regrade has left.
        """
        change, conflict = self._settled(key)
        if conflict:
            return HandMark("conflict", conflict=conflict)
        if change is None or not isinstance(given := change.value, OverrideValue | ManualValue):
            return HandMark("unmarked")
        points = Fraction(given.points)
        if maximum is not None:
            if points > round(maximum, 4):  # Markers type four decimals at most.
                return HandMark("conflict", conflict="It is above the points to be had now.")
            points = min(points, maximum)
        comment = given.reason if isinstance(given, OverrideValue) else given.comment
        mark = HandMark("marked", points, comment=comment, marker=change.marker, change=change.id)
        if given.code != work:
            return replace(mark, state="conflict", conflict=WORK_CHANGED)
        return mark

    def _settled(self, key: ChangeKey) -> tuple[MarkChange | None, str]:
        """The change that stands, or else the conflict."""
        changes = self.latest.get(key)
        if not changes:
            return None, ""
        if all(_meaning(change) == _meaning(changes[0]) for change in changes[1:]):
            return changes[-1], ""
        markers = sorted({change.marker for change in changes})
        if len(markers) == 1:
            return None, f"{markers[0]} changed it in two windows at once."
        return None, f"{' and '.join(markers)} changed it without seeing each other's change."


def _meaning(change: MarkChange) -> object:
    """A mark's copies of its items do not count, since the rubric prices them."""
    if isinstance(mark := change.value, MarkValue):
        return set(mark.ticked), mark.award, mark.adjustment, mark.comment
    return change.value


def _line(name: str, value: ItemValue, conflict: str) -> RubricLine:
    return RubricLine(name, value.text, Fraction(value.points), conflict)
