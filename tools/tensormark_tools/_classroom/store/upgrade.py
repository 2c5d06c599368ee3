"""Convert the results of earlier releases, once."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

from tensormark._intake.written.answers import NO_ANSWER
from tensormark._model.assignment import Assignment, Problem
from tensormark._model.jobs import Arrival, Outcome, Run
from tensormark._model.key import Case, Key
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Attempt, Handin, Person
from tensormark_tools._classroom.downloads.platforms import folders
from tensormark_tools._classroom.people.sheets import read_sheet
from tensormark_tools._classroom.store.folder import (
    GIVEN_GRADEBOOK,
    ClassFolder,
    StoredDownload,
    read_class,
)
from tensormark_tools._classroom.store.marks.changes import ChangeKey
from tensormark_tools._classroom.store.records import Record
from tensormark_tools._classroom.store.state import ClassState, Sight, StaffChoices
from tensormark_tools._classroom.store.terms import Terms
from tensormark_tools._output.files import file_digest, refresh

_ESCAPE = re.compile(r"""(^|;)'(?=[\s"]*[-=+@])""")  # What keeps a spreadsheet from running text.


def is_older(path: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads((path / ClassState.FILE).read_bytes())["format"] < ClassState.FORMAT)
    return False


def upgrade(path: Path, state: ClassState) -> None:
    """Each step can be repeated, and class.json is written last, so a stop loses nothing."""
    if not (path / StoredDownload.FILE).exists():
        # A run that never finished has nothing to convert: it is graded again.
        with suppress(CourseError, OSError, ValueError, LookupError):
            _from_format_1(path, state.assignment).save()
    if (path / StoredDownload.FILE).exists():
        folder = read_class(path)
        for handin in folder.download.handins:
            for student in handin.students:
                with suppress(CourseError, OSError, ValueError, LookupError):
                    _upgrade_student(folder, handin, student, state)
        folder.choices.may_replace = True
        folder.save()
    for name in ("report.html", "feedback.zip", "similar.csv"):  # Staff may have edited the others.
        with suppress(OSError):
            state.written[name] = file_digest(path / name)
    state.write(path)


def moved_marks(folder: ClassFolder) -> list[tuple[ChangeKey, ChangeKey]]:
    """Follow answers whose hashes changed with an upgrade.

    A shared mark follows only if its answers are still the same as each other.
    """
    moves: dict[ChangeKey, set[ChangeKey]] = {}
    for student in folder.download.students:
        stored = folder.stored_answers(student)
        for question, older in stored.older_hashes.items():
            old = ("mark", question, older)
            new = ("mark", question, stored.answers[question]["hash"])
            moves[(*old, student.id)] = {(*new, student.id)}
            if older != NO_ANSWER:
                moves.setdefault(old, set()).add(new)
    return [(old, min(new)) for old, new in moves.items() if len(new) == 1 and old not in new]


def _upgrade_student(
    folder: ClassFolder, handin: Handin, student: Person, state: ClassState
) -> None:
    path = folder.folder_of(student)
    stored = json.loads((path / Record.FILE).read_bytes())
    record = _record_of(stored["report"]) if "report" in stored else Record.read(path)
    if stored["format"] < Record.FORMAT:
        code = folder.code(student)  # Marks of format 1 are tied to this hash of it.
        record.work = digest([ascii(sorted(code.items()))]) if code else ""
        record.submitted = handin.attempts[stored.get("attempt", 0)].submitted
        record.late = handin.late
        record.write(path)
    folder.download.stamps.setdefault(student.id, record.stamp)
    state.best[student.id] = state.sights[student.id] = Sight(
        record.work,
        answers={id_: answer.hash for id_, answer in folder.answers(student).items()},
        tests={one.id: one.cents for one in folder.report(student).problems},
    )


def _from_format_1(path: Path, name: str) -> ClassFolder:
    """Format 1 has only grades.csv, and a whole report for each student."""
    sheet, handins = read_sheet(path / "grades.csv"), []
    for cells in sheet.rows[sheet.header + 1 :]:
        row = dict(zip(sheet.headings, (_ESCAPE.sub(r"\1", cell) for cell in cells), strict=False))
        if row.get("id"):
            student = Person(row["id"], row["name"], row["email"])
            attempt = Attempt(submitted=row["submitted"])
            handins.append(Handin([student], [attempt], row["group"], bool(row["late"])))
    first = sorted(path.glob(f"students/*/{Record.FILE}"))[0]
    report = json.loads(first.read_bytes())["report"]
    problems = [Problem(**one["problem"]) for one in report["problems"]]
    assignment = Assignment(name, report["title"], path, path, {}, [], [], [], problems)
    cases = [_case(one["case"]) for problem in report["problems"] for one in problem["results"]]
    if (path / "gradebook.csv").exists():
        refresh(path / GIVEN_GRADEBOOK, (path / "gradebook.csv").read_bytes())
    stored = StoredDownload(platform=_platform(path), handins=handins)
    terms = Terms(manual_points=None)
    return ClassFolder(path, assignment, Key("", cases, {}), terms, stored, StaffChoices())


def _case(stored: dict[str, Any]) -> Case:
    rest = {name: value for name, value in stored.items() if name != "cents"}
    return Case(**rest, points=Fraction(stored["cents"], 100))


def _record_of(report: dict[str, Any]) -> Record:
    outcomes = {}
    for one in (one for problem in report["problems"] for one in problem["results"]):
        test, most = one["case"]["id"], one["case"]["cents"]
        credit = one["cents"] / most if most else float(one["passed"])
        outcomes[test] = Outcome(test, credit, output=one["output"])
        if one["cause"] == "fault":
            outcomes[test].fault = one["message"]
        elif not one["passed"]:
            outcomes[test].failures = [one["message"]]
    for outcome, entry in zip(outcomes.values(), report["leaderboard"], strict=False):
        outcome.leaderboard = tuple(entry)
    is_empty = report["status"] == "no_submission"
    arrival = Arrival(report["notes"], is_empty, report["device"], report["guards"])
    record = Record.of(Run(arrival, outcomes, "\n".join(report["faults"]), report["seconds"]))
    named = (one for one in report["problems"] if one["mistake"])
    record.named = {one["problem"]["id"]: (one["mistake"], one["hint"]) for one in named}
    return record


def _platform(path: Path) -> str:
    with suppress(OSError):
        if found := re.search(r"Layout: ([\w ]+)\.", (path / "report.html").read_text("utf-8")):
            return found[1]
    return folders.PLATFORM
