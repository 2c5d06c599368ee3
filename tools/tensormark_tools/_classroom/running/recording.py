"""Bring each hand-in's record up to date, grading only what is new or changed."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from tensormark._intake.result import Submission
from tensormark._model.jobs import Run
from tensormark._protocol.guards import Guard
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Attempt, Handin
from tensormark_tools._classroom.downloads.items import DiskItem
from tensormark_tools._classroom.downloads.times import stored_time
from tensormark_tools._classroom.downloads.unpacking import HandinFiles
from tensormark_tools._classroom.running.batch import DISK_FULL, Batch
from tensormark_tools._classroom.running.local import run_locally
from tensormark_tools._classroom.running.reading import HandinReading, files_handed_in, read_handin
from tensormark_tools._classroom.store.answers import StoredAnswers
from tensormark_tools._classroom.store.files import keep_files
from tensormark_tools._classroom.store.folder import ClassFolder
from tensormark_tools._classroom.store.records import Record, StoredCode
from tensormark_tools._course.layout import own_digest, packages_digest

_CHANGED = "The download changed while this was being graded."


class RecordKeeper:
    def __init__(
        self, batch: Batch, folder: ClassFolder, handins: list[Handin], added: dict[str, str]
    ) -> None:
        """`added` has the path of each hand-in that staff added, by the student's id."""
        self.batch, self.folder = batch, folder
        self._added, self._snapshots = dict[Handin, str](), dict[Handin, HandinFiles]()
        for handin in handins:
            path = next(filter(None, (added.get(one.id) for one in handin.students)), "")
            latest = [Attempt.of(DiskItem((folder.path / path).resolve(), path))] if path else []
            self._added[handin] = path
            self._snapshots[handin] = HandinFiles([*latest, *handin.attempts])
        self.records: dict[Handin, Record] = {}  # Without their outcomes.
        assignment, tests = batch.assignment, batch.key.tests_digest or batch.key.sources
        self._asked = sorted(f"{one.id} {one.file}" for one in assignment.questions)
        settings = repr((assignment.find_line, bool(assignment.manual_points), self._asked))
        self._conditions = digest(
            [tests, own_digest(), packages_digest(), settings, *_device(batch.options.device)]
        )

    def reuse(self, handin: Handin) -> bool:
        """Keep the stored record, if it is what grading again would give."""
        for student in handin.students:
            own = self.folder.folder_of(student)
            record = Record.try_reading(own)
            if not (record and record.is_final and StoredCode.try_reading(own)):
                return False
            if record.stamp != self._stamp(handin, record.left_out):
                return False
            if self._asked and not StoredAnswers.try_reading(own):
                return False
        assert record  # A hand-in has at least one student.
        self._keep(handin, record)
        return True

    def grade(self, handins: Sequence[Handin], guards: tuple[Guard, ...]) -> bool:
        """Save a record for each, and tell whether all of them are final."""
        batch = replace(self.batch, guards=guards)
        pending: dict[Path, tuple[Handin, HandinReading, ExitStack]] = {}

        def submissions() -> Iterator[Submission]:
            for handin in handins:
                own = cleanup.enter_context(ExitStack())
                try:
                    reading = read_handin(batch, self._snapshots[handin].attempts, own)
                except OSError as error:
                    if error.errno in DISK_FULL:
                        raise
                    self._save(handin, HandinReading(Submission(Path())), Run(fault=repr(error)))
                else:
                    pending[reading.submission.folder] = handin, reading, own
                    yield reading.submission

        with ExitStack() as cleanup, closing(_run(batch, submissions(), len(handins))) as finished:
            for submission, observed in finished:
                handin, reading, own = pending.pop(submission.folder)
                self._keep_files(handin, reading, own)
                own.close()
                is_current = self._snapshots[handin].is_current()
                self._save(handin, reading, observed if is_current else Run(fault=_CHANGED))
        return all(self.records[handin].is_final for handin in handins)

    def _keep_files(self, handin: Handin, reading: HandinReading, cleanup: ExitStack) -> None:
        files = files_handed_in(reading, cleanup)
        origins = {
            name: one for name, one in reading.submission.origins.items() if name in reading.code
        }
        for student in handin.students:
            keep_files(self.folder.folder_of(student), files, origins)

    def _stamp(self, handin: Handin, left_out: list[str]) -> str:
        """A file that could not be read may be whole in the next copy of the download."""
        snapshot = self._snapshots[handin]
        when = repr((handin.late, [one.submitted for one in handin.attempts], self._added[handin]))
        copy = snapshot.copy if left_out else ""
        return digest([self._conditions, snapshot.fingerprint, when, copy])

    def _save(self, handin: Handin, reading: HandinReading, run: Run) -> None:
        folders = list(map(self.folder.folder_of, handin.students))
        first = next((one for one in folders if (one / Record.FILE).exists()), folders[0])
        record, code = Record.of(run), StoredCode(files=reading.code)
        record.stamp, record.added = self._stamp(handin, reading.left_out), self._added[handin]
        record.fingerprint = self._snapshots[handin].fingerprint
        if record.added:
            record.fingerprint = HandinFiles(handin.attempts).fingerprint
        record.left_out, record.unread = reading.left_out, reading.unread
        record.artifacts, record.submitted = reading.artifacts, reading.submitted
        record.late = handin.late
        record.work = digest([ascii(code.texts), reading.artifacts]) if reading.code else ""
        before = Record.try_reading(first)
        if before and _is_same_work(before, StoredCode.try_reading(first), record, code):
            record.work = before.work
        answers = self._answers(handin, reading, first)
        hashes = sorted(one["hash"] for one in answers.answers.values())
        record.content = digest([record.work, *hashes])
        if before and before.content == record.content and not self.batch.assignment.manual_points:
            _keep_earlier_time(before, record)
        for folder in folders:  # The record goes last, since it says that all is done.
            code.write(folder)
            if answers.answers:
                answers.write(folder)
            record.write(folder)
        self._keep(handin, record)
        self.batch.options.on_progress(len(self.records), len(self._snapshots))

    def _answers(self, handin: Handin, reading: HandinReading, folder: Path) -> StoredAnswers:
        before = StoredAnswers.try_reading(folder) or StoredAnswers()
        if not reading.answers:  # Nothing could be read this time, or nothing is asked.
            return before if self._asked else StoredAnswers()
        fingerprint = self._snapshots[handin].fingerprint
        stamp = digest([fingerprint, *reading.left_out])  # The next copy may be whole.
        older_stamp = digest([fingerprint, *self._asked])
        return before.updated(reading.answers, stamp, older_stamp, self.folder.terms.renamed)

    def _keep(self, handin: Handin, record: Record) -> None:
        faults = [one for one in record.outcomes if one.fault]
        self.records[handin] = record.model_copy(update={"outcomes": faults, "carried": []})


def _run(
    batch: Batch, submissions: Iterator[Submission], count: int
) -> Generator[tuple[Submission, Run], None, None]:
    if (address := batch.options.scheduler) is None:
        return run_locally(batch, submissions, count)
    try:
        from tensormark_tools._classroom.running.cluster import run_on_cluster
    except ModuleNotFoundError as error:
        raise CourseError(
            "--scheduler needs Dask. Install it with: pip install distributed"
        ) from error
    return run_on_cluster(batch, address, submissions)


def _is_same_work(before: Record, old: StoredCode | None, now: Record, code: StoredCode) -> bool:
    """Points given by hand stay tied to work that a new tensormark only reads differently."""
    if old is None and not before.work:  # Format 1 kept no code, so the tests have to tell.
        passed = [{one.test for one in each.outcomes if one.credit == 1} for each in (before, now)]
        return not before.arrival.empty and passed[0] == passed[1]
    if old and old.texts == code.texts and before.artifacts in ("", now.artifacts):
        return True
    is_whole = not (before.added or now.added or before.unread or before.fault)
    return is_whole and before.fingerprint == now.fingerprint


def _keep_earlier_time(before: Record, now: Record) -> None:
    """The same work, sent again after the deadline, is not late."""
    now.late = now.late and before.late
    earlier, later = stored_time(before.submitted), stored_time(now.submitted)
    if earlier and later and bool(earlier.tzinfo) == bool(later.tzinfo) and earlier < later:
        now.submitted = before.submitted


def _device(device: str) -> list[str]:
    """Return what decides the device, without the seconds that asking torch would take."""
    gpus = [os.environ.get("CUDA_VISIBLE_DEVICES", "all"), str(os.path.exists("/dev/nvidiactl"))]
    return [device] if device == "cpu" else [device, *gpus]
