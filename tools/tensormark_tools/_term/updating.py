"""Bring every assignment of a term up to date, and write the term's own files."""

from __future__ import annotations

from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark._support.text import listing, printable
from tensormark_tools._classroom.outputs.notices import Notice, listed
from tensormark_tools._classroom.outputs.publishing import current_standing
from tensormark_tools._classroom.people.term import Term, read_term, term_above
from tensormark_tools._classroom.store.folder import GIVEN_GRADEBOOK, GRADEBOOK
from tensormark_tools._classroom.store.locking import set_aside
from tensormark_tools._classroom.store.state import ClassState, Points, TermState
from tensormark_tools._output.files import file_digest, refresh
from tensormark_tools._term.outputs import term_report, term_table, term_upload
from tensormark_tools._term.totals import TermGrade, term_grades

_NAMED = 3


def update_term(
    path: Path,
    gradebook: Path | None = None,
    column: str | None = None,
    points: Points | None = None,
) -> str:
    """Return the summary. The gradebook and the choices about it are remembered."""
    term = read_term(path)
    for found in path.glob(f"*/{ClassState.FILE}"):
        term_above(found.parent)  # Refuses an assignment that term.toml does not list.
    state = TermState.read_or_new(path)
    if column not in (None, state.column):  # Another column may hold the platform's own zeros.
        state.cells = {id_: [0, *cents] for id_, cents in state.cells.items()}
    state.column, state.points = column or state.column, points or state.points
    if gradebook and file_digest(gradebook) == state.written.get(GRADEBOOK):
        gradebook = None  # Our own upload lacks the rows that we did not fill.
    given = gradebook or path / GIVEN_GRADEBOOK
    if (column or points) and not given.exists():
        raise CourseError("--column and --points are about a gradebook. Pass --gradebook FILE too.")
    standings = {name: one for name in term.names if (one := current_standing(term, name))}
    grades = term_grades(term, standings)
    strangers = [f"{name}: {id_}" for name, one in standings.items() for id_ in one.unmatched]
    notices, files = listed("Hand-ins that fit no one student of the roster", strangers), {}
    if waiting := [name for name in term.names if name not in standings]:
        notices.insert(0, Notice(f"Not graded yet, so left out of the totals: {listing(waiting)}."))
    if given.exists():
        files[GRADEBOOK], about_upload = term_upload(given, term, grades, state)
        notices += about_upload
        refresh(path / GIVEN_GRADEBOOK, given.read_bytes())
    files["grades.csv"] = term_table(term, grades)
    files["report.html"] = term_report(term, standings, grades, notices)
    kept = [str(place) for name in files for place in set_aside(path / name, state.written)]
    for name, content in files.items():
        refresh(path / name, content)
        state.written[name] = file_digest(path / name)
    state.write(path)
    return _summary(term, grades, notices + listed("Your own files, moved away", kept), list(files))


def _summary(term: Term, grades: list[TermGrade], notices: list[Notice], files: list[str]) -> str:
    held = [f"{grade.student.label}: {grade.holds[0]}" for grade in grades if grade.holds]
    ready = sum(grade.cents is not None for grade in grades)
    lines = [f"Students: {len(grades)}. Totals: {ready} ready, {len(held)} held."]
    for notice in listed("Held", held) + notices:
        lines.append(f"{notice.heading} ({len(notice.lines)}):" if notice.lines else notice.heading)
        lines += [f"  {line}" for line in notice.lines[:_NAMED]]
        if len(notice.lines) > _NAMED:
            lines.append("  The rest are in report.html.")
    return printable("\n".join([*lines, "Wrote:", *(f"  {term.path / name}" for name in files)]))
