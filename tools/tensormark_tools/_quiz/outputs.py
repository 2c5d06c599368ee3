"""The files of a quiz, and the summary that staff read."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tensormark._support.text import listing, printable
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.store.locking import SET_ASIDE, locked
from tensormark_tools._output.files import refresh, table_bytes
from tensormark_tools._output.pages import render_page
from tensormark_tools._quiz.examiner import Syllabus
from tensormark_tools._quiz.questions import LETTERS, QuizQuestion


@dataclass(frozen=True)
class QuizSheet:
    student: Person
    questions: list[QuizQuestion]
    cause: str  # Why it is short, if it is.

    @property
    def notes(self) -> list[tuple[str, str]]:
        """They stand together, since those of one question would hint at its answer."""
        notes = (one.notes.items() for one in self.questions)
        return sorted({(name, note) for own in notes for name, note in own if note})


def quiz_files(syllabus: Syllabus, sheets: list[QuizSheet]) -> dict[str, bytes]:
    rows = [
        (sheet.student.id, one.kind, one.file, str(one.asked[-1].line), one.answer)
        for sheet in sheets
        for one in sheet.questions
    ]
    values = {"syllabus": syllabus, "sheets": sheets, "letters": LETTERS}
    return {
        "sheets.html": render_page("quiz/sheets", **values),
        "key.html": render_page("quiz/key", **values),
        "key.csv": table_bytes([("id", "kind", "file", "line", "answer"), *rows]),
    }


def write_outputs(
    path: Path, syllabus: Syllabus, sheets: list[QuizSheet], people: Iterable[Person]
) -> str:
    sheets = sorted(sheets, key=lambda one: (one.student.label.casefold(), one.student.id))
    folder, files = path / "quiz", quiz_files(syllabus, sheets)
    with locked(path):
        earlier = _keep_earlier(folder, files)
        for name, content in files.items():
            refresh(folder / name, content)
    lines = [f"Wrote {listing(list(files))} in {folder}, with seed {syllabus.seed}."]
    if earlier:
        lines.append(f"The quiz that was there is now in {earlier}.")
    return printable("\n".join([*lines, *_summary(syllabus, sheets, people)]))


def _keep_earlier(folder: Path, files: dict[str, bytes]) -> Path | None:
    """Students may have sat the quiz that is there, so its sheets and key move away together."""
    present = [folder / name for name in files if (folder / name).exists()]
    if all(file.read_bytes() == files[file.name] for file in present):
        return None
    places = (folder / SET_ASIDE / str(number) for number in itertools.count(1))
    place = next(one for one in places if not one.exists())
    place.mkdir(parents=True)
    for file in present:
        file.rename(place / file.name)
    return place


def _summary(syllabus: Syllabus, sheets: list[QuizSheet], people: Iterable[Person]) -> list[str]:
    plan = syllabus.plan
    full = [sheet for sheet in sheets if len(sheet.questions) == len(plan)]
    usual = sum([(one.problem, one.kind) for one in sheet.questions] == plan for sheet in full)
    lines = [
        f"Questions: {', '.join(f'{problem} ({kind})' for problem, kind in plan if problem)}.",
        f"Sheets: {usual} with these, {len(full) - usual} with others in the place of some, "
        f"{len(sheets) - len(full)} short.",
    ]
    lines += [
        f"  {one.student.label} has {len(one.questions)} of {len(plan)}: {one.cause}."
        for one in sheets
        if len(one.questions) < len(plan)
    ]
    present = {sheet.student.id for sheet in sheets}
    if absent := sorted(one.label for one in people if one.id not in present):
        lines.append(f"No hand-in, and so no sheet: {listing(absent)}.")
    return lines
