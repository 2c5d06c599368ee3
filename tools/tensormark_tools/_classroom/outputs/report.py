"""report.html: the class at a glance, for staff."""

from __future__ import annotations

import statistics
from dataclasses import dataclass

from tensormark._model.rounding import to_cents
from tensormark._support.text import points
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.holds import KINDS
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.outputs.notices import Notice
from tensormark_tools._classroom.outputs.returning import unreturned
from tensormark_tools._classroom.outputs.tally import Board, Tally
from tensormark_tools._output.pages import render_page
from tensormark_tools._similarity.findings import Similarities

_BINS = 10
_HARDEST = 3


@dataclass(frozen=True)
class _Bin:
    label: str
    count: int


@dataclass(frozen=True)
class Readiness:
    """How near a class is to being uploaded."""

    ready: int
    held: int
    is_final: bool
    platform: str
    column: str | None  # Of the gradebook, if one was given.
    unreturned: list[str]  # Whose page the platform has no place for.
    absent: list[Person]  # In the gradebook, with no hand-in and so no grade.


def readiness(rules: ClassRules, grades: list[Grade]) -> Readiness:
    folder, held = rules.folder, sum(bool(grade.holds) for grade in grades)
    column = rules.target.column.heading if rules.target else None
    final, platform = folder.choices.final, folder.download.platform
    unplaced = unreturned(rules.people, grades)
    directory, graded = rules.people.directory, {one.student.id for one in grades}
    others = directory.rows.keys() - graded - directory.teams.keys() - directory.handins.keys()
    absent = [directory.people[id_] for id_ in sorted(others)]
    return Readiness(len(grades) - held, held, final, platform, column, unplaced, absent)


def class_report(
    rules: ClassRules, tally: Tally, notices: list[Notice], similar: Similarities | None
) -> bytes:
    scores, graded, cases = tally.scores, len(tally.with_status("graded")), rules.folder.key.cases
    max_cents = to_cents(rules.maximum if tally.is_marked else rules.tests_maximum)
    failed = [case for case in cases if tally.passes[case.id] < graded]
    return render_page(
        "report",
        assignment=rules.folder.assignment,
        cases=cases,
        platform=rules.folder.download.platform,
        kinds=KINDS,
        readiness=readiness(rules, tally.grades),
        has_late_policy=rules.folder.terms.late is not None,
        numbers={case.id: number for number, case in enumerate(cases)},
        address_of=str,
        tally=tally,
        notices=notices,
        similar=similar,
        by_id={grade.student.id: grade for grade in tally.grades},
        graded=graded,
        parts=[*rules.folder.assignment.problems, *rules.by_hand],
        mean=round(statistics.fmean(scores)) if scores else None,
        median=round(statistics.median(scores)) if scores else None,
        max_cents=max_cents,
        bins=_histogram(scores, max_cents),
        hardest=sorted(failed, key=lambda case: tally.passes[case.id])[:_HARDEST],
        mistakes=sorted(tally.mistakes.values(), key=lambda one: (-len(one.ids), one.name)),
        shared=tally.wrong_answers.shared(),
        boards={name: _ranked(board) for name, board in tally.boards.items()},
    )


def _histogram(scores: list[int], max_cents: int) -> list[_Bin]:
    """Each bin holds its lower edge. Full marks, and more, have a bin of their own."""
    counts = [0] * (_BINS + 1)
    for cents in scores:
        counts[min(cents * _BINS // max(max_cents, 1), _BINS)] += 1
    return [_Bin(points(max_cents * at // _BINS), count) for at, count in enumerate(counts)]


def _ranked(board: Board) -> list[tuple[int, str, list[str]]]:
    """Return rank, value and ids. Ties share a rank, and text comes after numbers."""
    sign = 1 if board.ascending else -1
    numbers = [(value, ids) for value, ids in board.entries if not isinstance(value, str)]
    texts = [(value, ids) for value, ids in board.entries if isinstance(value, str)]
    ordered: list[tuple[float | str, list[str]]] = [
        *sorted(numbers, key=lambda entry: sign * entry[0]),
        *sorted(texts, key=lambda entry: entry[0], reverse=not board.ascending),
    ]
    ranks: dict[float | str, int] = {}
    return [
        (ranks.setdefault(value, place), value if isinstance(value, str) else f"{value:.6g}", ids)
        for place, (value, ids) in enumerate(ordered, 1)
    ]
