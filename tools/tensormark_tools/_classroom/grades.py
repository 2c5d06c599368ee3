"""grades.csv: a row for each student, which a spreadsheet opens as it is."""

from __future__ import annotations

import csv
import io
import re

from tensormark._support.text import points, printable
from tensormark_tools._classroom.tally import Tally
from tensormark_tools._classroom.totals import TotalPart

_BEFORE = ("id", "name", "email", "status", "score", "max_score")
_AFTER = ("late", "submitted", "group", "mistakes")
_SUMS = ("tests_score", "days_late", "late_penalty", "unmarked", "adjustments")
# Where Excel splits at semicolons, a formula can also start after one.
_FORMULA_START = re.compile(r"(^|[;\t\n])(?=[\s\"]*[-=+@])")


def grades_csv(tally: Tally) -> bytes:
    """Columns that itemise the score come last, and only if it is more than a sum of tests."""
    text = io.StringIO()
    writer, first = csv.writer(text), tally.rows[0].total
    sums = _SUMS if tally.is_itemised else ()

    def headings(parts: list[TotalPart], kind: str) -> list[str]:
        taken = (*_BEFORE, *_AFTER, *sums)
        return [as_text(f"{kind} {one.id}" if one.id in taken else one.id) for one in parts]

    problems, by_hand = headings(first.problems, "problem"), headings(first.by_hand, "question")
    writer.writerow([*_BEFORE, *problems, *_AFTER, *by_hand, *sums])
    for row in tally.rows:
        student, total = row.student, row.total
        cells = [
            *map(as_text, (student.id, student.name, student.email)),
            row.status,
            *map(_number, (row.cents, total.max_cents, *row.problem_cents)),
            "yes" if row.is_late else "",
            *map(as_text, (row.submitted, row.handin.group, " ".join(row.mistakes))),
            *(_number(part.cents) for part in total.by_hand),
        ]
        if sums:
            days = total.lateness.days
            cells += [_number(total.tests_cents), "" if days is None else str(days)]
            cells += [_number(total.penalty_cents), as_text(" ".join(total.unmarked))]
            cells.append(as_text(" | ".join(total.adjustments)))
        writer.writerow(cells)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read accents.


def _number(cents: int | None) -> str:
    return "" if cents is None else points(cents)


def as_text(cell: str) -> str:
    return _FORMULA_START.sub(r"\1'", printable(cell))
