"""grades.csv: a row for each student, which a spreadsheet opens as it is."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable

from tensormark._model import Problem
from tensormark._support import points, printable
from tensormark_tools._classroom.tally import Row

_BEFORE = ("id", "name", "email", "status", "score", "max_score")
_AFTER = ("late", "submitted", "group", "mistakes")
# Where Excel splits at semicolons, a formula can also start after one.
_FORMULA_START = re.compile(r"(^|[;\t\n])(?=[\s\"]*[-=+@])")


def grades_csv(rows: Iterable[Row], problems: list[Problem], max_cents: int) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    ids = [f"problem {p.id}" if p.id in _BEFORE + _AFTER else p.id for p in problems]
    writer.writerow([*_BEFORE, *map(as_text, ids), *_AFTER])
    for row in rows:
        student, handin = row.student, row.handin
        numbers = [row.cents, max_cents, *row.problem_cents]
        writer.writerow(
            [
                *map(as_text, (student.id, student.name, student.email)),
                row.status,
                *("" if cents is None else points(cents) for cents in numbers),
                "yes" if handin.late else "",
                *map(as_text, (row.submitted, handin.group, " ".join(row.mistakes))),
            ]
        )
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read accents.


def as_text(cell: str) -> str:
    return _FORMULA_START.sub(r"\1'", printable(cell))
