"""Put a hand-in's attempts together, and read the work in them."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tensormark._intake.files import ARCHIVE_SUFFIXES, File
from tensormark._intake.limits import MB, Refusal
from tensormark._intake.listing import Listing
from tensormark._intake.pipeline import read_submission
from tensormark._intake.result import Submission
from tensormark._intake.written.answers import Answer, unread_answers
from tensormark._model.assignment import RELEASE_NAMES
from tensormark._support.digests import digest
from tensormark._support.files import remove_tree
from tensormark_tools._classroom.downloads.handins import Attempt
from tensormark_tools._classroom.downloads.items import Item, contents
from tensormark_tools._classroom.downloads.unpacking import path_on_disk, unpack
from tensormark_tools._classroom.running.batch import Batch
from tensormark_tools._output.files import file_digest

_MAX_HELPER_BYTES = 2 * MB  # More is a library that was handed in along with the work.
_CODE = (*ARCHIVE_SUFFIXES, ".7z", ".rar", ".py", ".ipynb")
# In a hand-in with no code, these may be a printout of it, a picture of it, or a link to it.
_MAY_SHOW_CODE = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html", ".htm"),
    *(".png", ".jpg", ".jpeg", ".heic", ".url", ".webloc", ".lnk", ".gdoc"),
)
_Named = tuple[str, Item]


@dataclass(frozen=True)
class HandinReading:
    submission: Submission
    code: dict[str, str] = field(default_factory=dict)  # The required modules, then the helpers.
    artifacts: str = ""  # Their hash.
    answers: dict[str, Answer] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)  # Notes on what the download did not give.
    unread: list[str] = field(default_factory=list)  # What may hold the work.
    submitted: str = ""
    path: Path | None = None  # Of the files as they were handed in.


def read_handin(batch: Batch, attempts: Sequence[Attempt], cleanup: ExitStack) -> HandinReading:
    """The staged work lasts until `cleanup` closes. `attempts` has the latest first."""
    reading, submitted = _combined(batch, attempts, cleanup), attempts[0].submitted
    # A hand-in is as late as the latest file that counts.
    counted = _counted(batch, reading)
    for start in range(1, len(attempts)):
        with ExitStack() as earlier:
            if _counted(batch, _combined(batch, attempts[start:], earlier)) != counted:
                break
        submitted = attempts[start].submitted
    return replace(reading, submitted=submitted)


def files_handed_in(reading: HandinReading, cleanup: ExitStack) -> list[File]:
    """List the files, with archives as folders. They can be read until `cleanup` closes."""
    if reading.path is None or reading.submission.failure == "refused":
        return []
    with suppress(Refusal):
        listing = Listing(reading.path, cleanup)
        for file in listing.files():
            if file.is_archive and set(file.folder).isdisjoint(RELEASE_NAMES):  # Not given data.
                listing.open_archive(file, may_refuse=False)
        return listing.files()
    return []


def _counted(batch: Batch, reading: HandinReading) -> object:
    hashes = {id_: answer.hash for id_, answer in reading.answers.items()}
    # Any file may be what `[manual]`'s points are for.
    files = reading.submission.files if batch.assignment.manual_points else {}
    return set(reading.code.values()), reading.artifacts, hashes, files, reading.unread


def _combined(batch: Batch, attempts: Sequence[Attempt], cleanup: ExitStack) -> HandinReading:
    """Read the latest attempt, and add from earlier ones what it lacks."""
    reading = _read(batch, attempts[0], cleanup)
    items = _files_of(attempts[0]) if len(attempts) > 1 else []
    for attempt in attempts[1:]:
        names = {name.casefold() for name, _ in items}
        more = [one for one in _files_of(attempt) if one[0].casefold() not in names]
        if not (more := [one for one in more if _is_wanted(one, reading)]):
            continue
        both = _read(batch, Attempt(items + more), cleanup)
        answered = {id_: one for id_, one in reading.answers.items() if one.state == "answered"}
        answers = both.answers | answered
        if _modules(reading).items() <= _modules(both).items():
            reading, items = both, items + more
        elif reading.submission.missing:  # An earlier version must not displace the latest.
            note = f"The attempt of {attempt.submitted} may hold the files that the latest lacks."
            reading = replace(reading, unread=[*reading.unread, note])
        reading = replace(reading, answers=answers)
    return reading


def _files_of(attempt: Attempt) -> list[_Named]:
    found = []
    for name, item in attempt.items:
        found += [(name, item)] if name else [(inner.name, inner) for inner in contents(item)]
    return found


def _is_wanted(named: _Named, later: HandinReading) -> bool:
    name, item = named
    if later.submission.missing or not (item.is_folder or name.lower().endswith(_CODE)):
        return True
    imported = re.compile(rf"\b(import|from)\b.*\b{re.escape(name.removesuffix('.py'))}\b")
    if any(map(imported.search, later.code.values())):
        return True
    lacks_answers = any(not answer.file for answer in later.answers.values())
    return lacks_answers and not name.endswith(".py")


def _modules(reading: HandinReading) -> dict[str, str]:
    return {name: reading.code[path] for name, path in reading.submission.modules.items()}


def _read(batch: Batch, attempt: Attempt, cleanup: ExitStack) -> HandinReading:
    path, left_out = path_on_disk(attempt), []
    if path is None:
        path = Path(tempfile.mkdtemp(dir=batch.scratch))
        cleanup.callback(remove_tree, path)
        try:
            left_out = unpack(attempt, path)
        except Refusal as refusal:
            reason, missing = str(refusal), tuple(batch.assignment.hand_in)
            submission = Submission(path, missing=missing, failure="refused", refusal=reason)
            answers = unread_answers(batch.assignment.questions, reason)
            return HandinReading(submission, answers=answers, left_out=[reason], unread=[reason])
    submission = cleanup.enter_context(read_submission(batch.assignment, path, with_answers=True))
    unread = [*left_out, *submission.unread]
    if submission.failure:
        shown = (name for name, size in submission.files.items() if size)
        unread += [
            f"{one} may hold the code." for one in shown if one.lower().endswith(_MAY_SHOW_CODE)
        ]
    answers = submission.answers
    if left_out:
        lost = [one for one in batch.assignment.questions if not answers[one.id].file]
        answers = answers | unread_answers(lost, left_out[0])
    artifacts = digest(file_digest(submission.folder / name) for name in submission.artifacts)
    code = _code(submission)
    return HandinReading(submission, code, artifacts, answers, left_out, unread, path=path)


def _code(submission: Submission) -> dict[str, str]:
    names, room = list(submission.modules.values()), _MAX_HELPER_BYTES
    for name in sorted(submission.origins.keys() - names, key=lambda one: (one.count("/"), one)):
        if (size := (submission.folder / name).stat().st_size) <= room:
            names.append(name)
            room -= size
    return {name: submission.text_of(name) for name in names}
