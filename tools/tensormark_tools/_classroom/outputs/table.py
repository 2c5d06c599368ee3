"""grades.csv: a row for each student."""

from __future__ import annotations

from tensormark._support.text import points
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._output.files import table_bytes

_BEFORE = ("id", "name", "email", "status", "score", "max_score")
_AFTER = ("late", "submitted", "group", "mistakes")
_SUMS = ("tests_score", "days_late", "late_penalty", "unmarked", "adjustments")


def grades_csv(grades: list[Grade], rules: ClassRules) -> bytes:
    """Columns that itemise the score are there only if it is more than a sum of tests."""
    sums = _SUMS if any(map(_is_itemised, grades)) else ()
    commit = ["commit"] if any(grade.handin.commit for grade in grades) else []
    taken = (*commit, *_BEFORE, *_AFTER, *sums, "held")
    problems = [problem.id for problem in rules.folder.assignment.problems]
    header = [
        *_BEFORE,
        *(f"problem {id_}" if id_ in taken else id_ for id_ in problems),
        *_AFTER,
        *(f"question {one.id}" if one.id in taken else one.id for one in rules.by_hand),
        *sums,
        *commit,
        "held",
    ]
    table = [header]
    for grade in grades:
        cells = _cells(grade, problems, bool(sums))
        if commit:
            cells.append(grade.handin.commit)
        table.append([*cells, " | ".join(hold.text for hold in grade.holds)])
    return table_bytes(table)


def _is_itemised(grade: Grade) -> bool:
    return bool(grade.by_hand or grade.lateness.days or grade.lateness.percent or grade.adjustments)


def _cells(grade: Grade, problems: list[str], with_sums: bool) -> list[str]:
    student = grade.student
    earned = {part.id: part.cents for part in grade.problems}
    cells = [student.id, student.name, student.email, grade.status]
    cells += map(_number, (grade.cents, grade.max_cents, *map(earned.get, problems)))
    group = grade.handin.group or (grade.partner.id if grade.partner else "")
    cells += ["yes" if grade.lateness.is_late else "", grade.sight.submitted, group]
    cells += [" ".join(grade.mistakes), *(_number(part.cents) for part in grade.by_hand)]
    if with_sums:
        days = "" if grade.lateness.days is None else str(grade.lateness.days)
        cells += [_number(grade.tests_cents), days, _number(grade.penalty_cents)]
        cells += [" ".join(grade.unmarked), " | ".join(grade.adjustments)]
    return cells


def _number(cents: int | None) -> str:
    return "" if cents is None else points(cents)
