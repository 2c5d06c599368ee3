"""A term's three files: its table, its gradebook and its report."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark._support.text import points
from tensormark_tools._classroom.gradebook.columns import find_target
from tensormark_tools._classroom.outputs.notices import Notice, listed
from tensormark_tools._classroom.outputs.upload import make_upload
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.sheets import read_sheet
from tensormark_tools._classroom.people.term import Term
from tensormark_tools._classroom.store.standing import Entry, Standing
from tensormark_tools._classroom.store.state import TermState
from tensormark_tools._output.files import table_bytes
from tensormark_tools._output.pages import render_page
from tensormark_tools._term.totals import TermGrade

_BEFORE, _AFTER = ("id", "name"), ("late_days_used", "total", "held")
_MOST_MISTAKES = 15
_TITLES = ("term total", "term")  # Of the gradebook's column.
_FULL_CENTS = 100 * 100


@dataclass(frozen=True)
class _Recurring:
    name: str
    hint: str
    counts: Counter[str] = field(default_factory=Counter)  # Of students, by assignment.
    repeaters: list[str] = field(default_factory=list)  # Who made it in several.


def term_table(term: Term, grades: list[TermGrade]) -> bytes:
    names = [f"assignment {one}" if one in _BEFORE + _AFTER else one for one in term.names]
    table = [[*_BEFORE, *names, *_AFTER]]
    for grade in grades:
        scores = (_cell(grade.entries.get(name)) for name in term.names)
        total = "" if grade.cents is None else points(grade.cents)
        sums = str(grade.late_days_used), total, " | ".join(grade.holds)
        table.append([grade.student.id, grade.student.name, *scores, *sums])
    return table_bytes(table)


def _cell(entry: Entry | None) -> str:
    if entry and entry.is_excused:
        return "EX"
    return "" if entry is None or entry.cents is None else points(entry.cents)


def term_upload(
    path: Path, term: Term, grades: list[TermGrade], state: TermState
) -> tuple[bytes, list[Notice]]:
    """A cell that we did not write is left alone. This notes in `state` what we write."""
    gradebook = ClassList(read_sheet(path), may_be_worksheet=False)
    titles = (*_TITLES, term.config.title or _TITLES[0])
    target = find_target(gradebook, state.column, titles, _FULL_CENTS, state.points)
    rows_by_id, cents, kept, lacking = _rows_by_id(gradebook, term), {}, [], []
    for grade in grades:
        if len(rows := rows_by_id.get(grade.student.id, [])) != 1:
            lacking.append(grade.student.label)
        elif grade.cents is not None:
            ours, theirs = target.uploaded(grade.cents), target.cents_in(rows[0])
            known = set(state.cells.get(grade.student.id, ()))
            if theirs == 0 and not known:  # Platforms give that by themselves for missing work.
                known = {0}
            if theirs not in (None, ours, *known):
                kept.append(
                    f"{grade.student.label}: {target.cell(rows[0])}, and {points(ours)} here"
                )
            else:
                cents[rows[0]] = grade.cents
                if theirs:  # An upload has replaced the platform's 0, so a later 0 was typed.
                    known.discard(0)
                state.cells[grade.student.id] = sorted({*known, ours})
    content, notices = make_upload(target, cents)
    notices += listed("Left as they were typed on the platform", kept)
    return content, notices + listed("With no one row in the gradebook", lacking)


def _rows_by_id(gradebook: ClassList, term: Term) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row in gradebook.rows:
        found = term.roster.candidates(gradebook.ids(row), gradebook.names.get(row, ""))
        if len(found) == 1:
            rows.setdefault(min(found), []).append(row)
    if not rows:
        raise CourseError(f"Nobody on the roster has a row in {gradebook.sheet.path}.")
    return rows


def term_report(
    term: Term, standings: Mapping[str, Standing], grades: list[TermGrade], notices: list[Notice]
) -> bytes:
    means = {}
    for name in standings:
        if shares := [float(one.shares[name]) for one in grades if name in one.shares]:
            means[name] = f"{statistics.fmean(shares):.0%}"
    totals = [grade.cents for grade in grades if grade.cents is not None]
    return render_page(
        "term",
        title=term.config.title or term.path.resolve().name,
        term=term,
        standings=standings,
        grades=grades,
        means=means,
        median=round(statistics.median(totals)) if totals else None,
        mistakes=_recurring(standings, grades),
        notices=notices,
    )


def _recurring(standings: Mapping[str, Standing], grades: list[TermGrade]) -> list[_Recurring]:
    """Return the mistakes that were made more than once, those of several assignments first."""
    found: dict[str, _Recurring] = {}
    for grade in grades:
        made = [(one, name) for name, entry in grade.entries.items() for one in entry.mistakes]
        for mistake, name in made:
            hint = standings[name].hints.get(mistake, "")
            found.setdefault(mistake, _Recurring(mistake, hint)).counts[name] += 1
        for mistake, count in Counter(mistake for mistake, _ in made).items():
            if count > 1:
                found[mistake].repeaters.append(grade.student.name or grade.student.id)
    often = (one for one in found.values() if one.counts.total() > 1)
    return sorted(often, key=lambda one: (-len(one.counts), -one.counts.total()))[:_MOST_MISTAKES]
