"""What one tab of the page shows: a question's distinct answers, or every student's code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from tensormark_tools._classroom.store.folder import MANUAL
from tensormark_tools._classroom.store.marks.changes import ChangeKey, MarkValue
from tensormark_tools._classroom.store.marks.ledger import HandMark, Marks, Rubric
from tensormark_tools._marking.cohort import Cohort

CODE = ""  # The tab of code and tests stands where a question's id would.


@dataclass(frozen=True)
class SheetEntry:
    """What is marked in one go."""

    key: ChangeKey
    hash: str
    students: list[str]
    mark: HandMark
    is_asked: bool  # Whether a total waits for its mark.


class Sheets:
    """All tabs, for one state of the class and its marks."""

    def __init__(self, cohort: Cohort, marks: Marks) -> None:
        self._cohort, self._marks = cohort, marks
        self._rubrics = marks.rubrics(cohort.guides.values())
        self._entries = {id_: list(self._answers(rubric)) for id_, rubric in self._rubrics.items()}
        self._entries[CODE] = [self._code(student) for student in cohort.code_hashes]

    def progress(self) -> dict[str, dict[str, int]]:
        """For each tab, in students."""
        progress = {}
        for tab, entries in self._entries.items():
            asked = [one.mark.state for one in entries if one.is_asked for _ in one.students]
            progress[tab] = {
                "done": asked.count("marked"),
                "total": len(asked),
                "conflicts": sum(one.mark.state == "conflict" for one in entries),
            }
        return progress

    def points(self, tab: str) -> dict[str, Fraction | None]:
        """By student."""
        return {id_: one.mark.points for one in self._entries[tab] for id_ in one.students}

    def as_json(self, tab: str) -> dict[str, Any]:
        entries = self._entries[tab]
        comments = Counter(one.mark.comment for one in entries if one.mark.comment.strip())
        return {
            "question": tab,
            "entries": [_entry_json(one, one.hash in self._cohort.blank) for one in entries],
            "rubric": None if tab == CODE else self._rubric_json(tab),
            "comments": comments.most_common(),
            "progress": self.progress(),
            "changes": [
                (key, [c.model_dump(mode="json", include={"id", "marker", "value"}) for c in last])
                for key, last in self._marks.latest.items()
                if tab == (CODE if key[0] in ("override", "manual", "line") else key[1])
            ],
        }

    def _answers(self, rubric: Rubric) -> Iterator[SheetEntry]:
        blank, groups = self._cohort.blank, self._cohort.groups[rubric.question]
        ruled = self._cohort.rulings.points
        for hash_, students in sorted(groups.items(), key=lambda group: group[0] in blank):
            by_key: dict[ChangeKey, list[str]] = {}
            for student in students:
                key = self._marks.mark_key(rubric.question, hash_, student)
                by_key.setdefault(key, []).append(student)
            for key, same in sorted(by_key.items()):
                mark = self._marks.answer(rubric, hash_, same[0])
                is_ruled = all((student, rubric.question) in ruled for student in same)
                yield SheetEntry(key, hash_, same, mark, hash_ not in blank and not is_ruled)

    def _code(self, student: str) -> SheetEntry:
        cohort, code = self._cohort, self._cohort.code_hashes[student]
        manual = cohort.folder.maxima_by_hand.get(MANUAL)
        is_asked = (
            bool(manual)
            and student not in cohort.without_work
            and (student, MANUAL) not in cohort.rulings.points
        )
        given = [self._marks.points((MANUAL, student), code, manual)]
        given += [
            self._marks.points(("override", student, id_), code, most)
            for id_, most in cohort.folder.problem_maxima.items()
        ]
        # The entry shows a conflict before all else, and an override unless points are awaited.
        shown = ("conflict",) if is_asked else ("conflict", "marked")
        mark = next((one for state in shown for one in given if one.state == state), given[0])
        return SheetEntry(("manual", student), cohort.aliases[student], [student], mark, is_asked)

    def _rubric_json(self, question: str) -> dict[str, Any]:
        rubric = self._rubrics[question]
        uses = Counter[str]()
        for one in self._entries[question]:
            # From what is stored, since a mark that is in conflict has no items yet.
            values = (change.value for change in self._marks.latest.get(one.key, ()))
            for item in {id_ for v in values if isinstance(v, MarkValue) for id_ in v.ticked}:
                uses[item] += len(one.students)
        items = [
            vars(item) | {"points": round(float(item.points), 4), "uses": uses[item.id]}
            for item in rubric.items
        ]
        return {"start": rubric.start, "items": items}


def _entry_json(entry: SheetEntry, is_blank: bool) -> dict[str, Any]:
    mark = entry.mark
    return {
        "key": entry.key,
        "hash": entry.hash,
        "students": entry.students,
        "state": "optional" if mark.state == "unmarked" and not entry.is_asked else mark.state,
        "blank": is_blank,
        "points": None if mark.points is None else float(mark.points),
        "marker": mark.marker,
        "ticked": [item.id for item in mark.items],
    }
