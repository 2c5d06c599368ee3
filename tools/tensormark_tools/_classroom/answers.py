"""A student's answers.json: their written answers and figures, by question."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from tensormark._intake.limits import Refusal
from tensormark._intake.written.answers import Answer, find_answers
from tensormark._model.assignment import RELEASE_NAMES
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Attempt, Handin
from tensormark_tools._classroom.downloads.unpacking import path_on_disk
from tensormark_tools._classroom.running.batch import DISK_FULL, Batch
from tensormark_tools._classroom.store import Store, refresh

_FILE = "answers.json"
_FORMAT = 1


def keep_answers(batch: Batch, store: Store, handin: Handin, fingerprint: str) -> None:
    """Read a hand-in's answers, unless they are stored.

    A reworded question or a new tensormark might cut an answer out otherwise, which would reopen
    its mark. So they are read again only for a new hand-in or new questions.
    """
    if not (questions := batch.assignment.questions):
        return
    stamp = digest([fingerprint, *sorted(f"{one.id} {one.file}" for one in questions)])
    paths = [store.folder_of(student) / _FILE for student in handin.students]
    if all(_stamp_of(path) == stamp for path in paths):
        return
    answers: dict[str, Answer] = {}
    for attempt in handin.attempts:  # Code and answers may have been uploaded apart.
        found, is_whole = _find(batch, attempt, fingerprint)
        stamp = stamp if is_whole else ""  # The next copy of the download may be whole.
        answers = found | {id_: one for id_, one in answers.items() if one.state != "missing"}
        if all(answer.state != "missing" for answer in answers.values()):
            break
    stored = {
        id_: vars(one) | {"figures": as_addresses(one.figures)} for id_, one in answers.items()
    }
    content = json.dumps({"format": _FORMAT, "stamp": stamp, "answers": stored}).encode()
    for path in paths:
        refresh(path, content)


def _stamp_of(path: Path) -> str:
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format"] == _FORMAT:
            return str(stored["stamp"])
    return ""


def _find(batch: Batch, attempt: Attempt, fingerprint: str) -> tuple[dict[str, Answer], bool]:
    """Also tell whether all of the attempt's files got out of the download."""
    assignment, questions = batch.assignment, batch.assignment.questions
    with ExitStack() as cleanup:
        try:
            on_disk = path_on_disk(attempt)
            path, notes = (
                (on_disk, []) if on_disk else cleanup.enter_context(batch.unpacked(attempt))
            )
        except Refusal as refusal:
            return {one.id: Answer("missing", notes=[str(refusal)]) for one in questions}, True
        except OSError as error:
            if error.errno in DISK_FULL:
                raise
            unread = Answer("unclear", hash=fingerprint, notes=[str(error)])
            return {one.id: unread for one in questions}, False
        found = find_answers(path, questions, assignment.hand_in, RELEASE_NAMES, assignment.name)
    for id_, answer in found.items():
        if answer.state == "missing":
            found[id_] = replace(answer, notes=answer.notes + notes[:3])
    return found, not notes


def load_answers(folder: Path) -> dict[str, Answer]:
    """Return what a student's folder holds."""
    try:
        stored = json.loads((folder / _FILE).read_bytes())
        if stored["format"] != _FORMAT:
            raise ValueError("another format")
        return {
            id_: Answer(**one | {"figures": from_addresses(one["figures"])})
            for id_, one in stored["answers"].items()
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{folder / _FILE} is missing or damaged. Run grade-class again: the marks are kept."
        ) from error


def as_addresses(figures: Mapping[str, bytes]) -> dict[str, str]:
    """Give each figure as a `data:` address. Intake names a figure for its type."""
    kinds = {name: name.rpartition(".")[2].replace("svg", "svg+xml") for name in figures}
    return {
        name: f"data:image/{kinds[name]};base64,{base64.b64encode(content).decode()}"
        for name, content in figures.items()
    }


def from_addresses(figures: Mapping[str, str]) -> dict[str, bytes]:
    return {name: base64.b64decode(text.partition(",")[2]) for name, text in figures.items()}
