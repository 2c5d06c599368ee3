"""report.html: the class at a glance, for staff."""

from __future__ import annotations

import statistics

from tensormark._model.rounding import to_cents
from tensormark._support.text import points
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


class Readiness:
    """How near a class is to being uploaded."""

    def __init__(self, rules: ClassRules, grades: list[Grade]) -> None:
        self.held = sum(bool(grade.holds) for grade in grades)
        self.ready = len(grades) - self.held
        self.is_final, self.platform = rules.folder.choices.final, rules.folder.download.platform
        self.column = rules.target.column.heading if rules.target else None  # Of the gradebook.
        self.unreturned = unreturned(rules.people, grades)
        directory, graded = rules.people.directory, {one.student.id for one in grades}
        # In the gradebook, with no hand-in and so no grade.
        absent = directory.rows.keys() - graded - directory.teams.keys() - directory.handins.keys()
        self.absent = [directory.people[id_] for id_ in sorted(absent)]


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
        kinds=KINDS,
        readiness=Readiness(rules, tally.grades),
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
        shared=tally.shared_answers(),
        boards={name: _ranked(board) for name, board in tally.boards.items()},
    )


def _histogram(scores: list[int], max_cents: int) -> list[tuple[str, int]]:
    """Return each bin's lower edge and count. Full marks, and more, have a bin of their own."""
    counts = [0] * (_BINS + 1)
    for cents in scores:
        counts[min(cents * _BINS // max(max_cents, 1), _BINS)] += 1
    return [(points(max_cents * at // _BINS), count) for at, count in enumerate(counts)]


def _ranked(board: Board) -> list[tuple[int, str, list[str]]]:
    """Return rank, value and ids. Ties share a rank, and text comes after numbers."""
    numbers = [entry for entry in board.entries if not isinstance(entry[0], str)]
    texts = [entry for entry in board.entries if isinstance(entry[0], str)]
    for entries in numbers, texts:
        entries.sort(key=lambda entry: entry[0], reverse=not board.ascending)
    ranks: dict[float | str, int] = {}
    return [
        (ranks.setdefault(value, place), value if isinstance(value, str) else f"{value:.6g}", ids)
        for place, (value, ids) in enumerate(numbers + texts, 1)
    ]
