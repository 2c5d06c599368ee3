"""Class results of format 1, which have only grades.csv and a whole report for each student."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path

from tensormark._model.assignment import Assignment
from tensormark._model.key import Key
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import (
    Attempt,
    Handin,
    Person,
    Roster,
    folder_names,
)
from tensormark_tools._classroom.downloads.platforms import folders
from tensormark_tools._classroom.gradebook.sheets import read_sheet
from tensormark_tools._classroom.records import load_format_1

_ESCAPE = re.compile(r"""(^|;)'(?=[\s"]*[-=+@])""")  # What keeps a spreadsheet from running text.


def read_format_1(path: Path) -> tuple[Assignment, Key, Roster]:
    try:
        name = json.loads((path / "class.json").read_bytes())["assignment"]
        handins = _handins(path / "grades.csv")
        names = folder_names(handin.students[0].id for handin in handins)
        first = path / "students" / names[handins[0].students[0].id]
        report = load_format_1((first / "record.json").read_bytes())
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise CourseError(
            f"{path} holds no finished results. Pass the --out folder of `tensormark grade-class`, "
            "after that has run to its end."
        ) from error
    problems = [one.problem for one in report.problems]
    assignment = Assignment(name, report.title, path, path, {}, [], [], [], problems)
    key = Key("", [result.case for result in report.results], {})
    return assignment, key, Roster(_platform(path), handins, [])


def _handins(grades: Path) -> list[Handin]:
    sheet, handins = read_sheet(grades), []
    for cells in sheet.rows[sheet.header + 1 :]:
        row = dict(zip(sheet.headings, (_ESCAPE.sub(r"\1", cell) for cell in cells), strict=False))
        if row.get("id"):
            student = Person(row["id"], row["name"], row["email"])
            attempt = Attempt(submitted=row["submitted"])
            handins.append(Handin([student], [attempt], row["group"], bool(row["late"])))
    return handins


def _platform(path: Path) -> str:
    with suppress(OSError):
        if found := re.search(r"Layout: ([\w ]+)\.", (path / "report.html").read_text("utf-8")):
            return found[1]
    return folders.PLATFORM
