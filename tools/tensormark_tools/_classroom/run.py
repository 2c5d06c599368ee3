"""Grade whatever in a download is new or changed, and bring the output folder up to date."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tensormark._model.jobs import Run
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.adjustments import read_adjustments
from tensormark_tools._classroom.answers import keep_answers
from tensormark_tools._classroom.downloads.handins import Attempt, Handin
from tensormark_tools._classroom.downloads.items import open_download
from tensormark_tools._classroom.downloads.platforms import read_roster
from tensormark_tools._classroom.downloads.unpacking import Snapshot
from tensormark_tools._classroom.folder import (
    GIVEN_GRADEBOOK,
    ClassFolder,
    current_terms,
    read_choices,
    save_choices,
    save_class,
)
from tensormark_tools._classroom.gradebook.filling import read_gradebook
from tensormark_tools._classroom.publishing import ClassResult, publish
from tensormark_tools._classroom.records import Record
from tensormark_tools._classroom.running.batch import DISK_FULL, Batch, Finished
from tensormark_tools._classroom.running.local import run_locally
from tensormark_tools._classroom.store import Store, open_store, refresh
from tensormark_tools._classroom.student_code import CODE_FILE, dump_code, load_code, read_code
from tensormark_tools._course.layout import Layout, own_digest, packages_digest
from tensormark_tools._runs.keys import load_current
from tensormark_tools._similarity.findings import find_similar
from tensormark_tools._similarity.works import open_earlier

_CHANGED = "The download changed while this was being graded."


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    scheduler: str | None = None
    device: str = "auto"
    gradebook: Path | None = None
    column: str | None = None
    regrade: bool = False
    final: bool | None = None  # Whether students' pages show totals. None leaves that as it was.
    earlier: Sequence[Path] = ()  # Downloads whose code the class is compared with.
    # Called with the submissions that are done, and all of them, before and after each is graded.
    on_progress: Callable[[int, int], None] = lambda done, total: None
    on_message: Callable[[str], None] = lambda message: None  # Told why grading waits or repeats.


def grade_class(layout: Layout, download: Path, out: Path, options: Options) -> ClassResult:
    """Grade a download into the folder `out`. This prints nothing."""
    _check_places(download, out, options)
    graded: set[str] = set()
    try:
        if result := _one_pass(layout, download, out, options, graded, last=False):
            return result
        # The download is read again too, since a change to it is one way for the grader to fail.
        options.on_message("The grader failed on some submissions. Trying those once more.")
        result = _one_pass(
            layout, download, out, replace(options, regrade=False), graded, last=True
        )
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise CourseError(
            f"The disk is full. What has been graded is kept in {out}. "
            "Make room, and run the same command to go on."
        ) from error
    assert result
    return result


def _check_places(download: Path, out: Path, options: Options) -> None:
    download, out = download.resolve(), out.resolve()
    if out.is_relative_to(download) or download.is_relative_to(out / "students"):
        raise CourseError("The results would mix with the submissions. Put --out somewhere else.")
    if any(out.is_relative_to(path.resolve()) for path in options.earlier):
        raise CourseError("The results would mix with earlier hand-ins. Put --out somewhere else.")
    if options.gradebook and options.gradebook.resolve() == out / "grades.csv":
        raise CourseError(f"{options.gradebook} would be overwritten. Give it another name.")
    if options.column and not options.gradebook:
        raise CourseError("--column names a column of the gradebook. Pass --gradebook FILE too.")


def _one_pass(
    layout: Layout, download: Path, out: Path, options: Options, graded: set[str], last: bool
) -> ClassResult | None:
    """Add to `graded` the ids that are graded now. Return None if it takes another pass."""
    assignment, key = load_current(layout)
    modules = list(assignment.hand_in)
    earlier = open_earlier(options.earlier, download, modules, assignment.name)
    with open_download(download) as root, earlier as earlier_rosters:
        roster = read_roster(root, modules, assignment.name, str(download))
        folder = ClassFolder(out, assignment, key, current_terms(layout, out), roster, {})
        # Now, so that a wrong file is refused before hours of grading.
        everyone = read_adjustments(folder).with_partners(roster)
        if options.gradebook:
            titles = (assignment.name, assignment.title)
            read_gradebook(options.gradebook, options.column, titles, everyone)
        with open_store(out, assignment.name, roster) as store:
            secrets = (*layout.secrets, download, out, *options.earlier)
            batch = Batch(layout, assignment, key, options.device, secrets, store.scratch)
            grading = _Grading(batch, store, roster.handins, options)
            missing = [handin for handin in roster.handins if not grading.reuse(handin)]
            graded.update(handin.students[0].id for handin in missing)
            if not grading.grade(missing) and not last:
                return None
            folder = _keep(folder, grading, options)
            now = sum(handin.students[0].id in graded for handin in roster.handins)
            compare = partial(find_similar, batch, store, roster, earlier_rosters)
            line = f"Submissions: {now} graded now, {len(roster.handins) - now} unchanged."
            return publish(folder, store, options.final, [line], compare)


def _keep(folder: ClassFolder, grading: _Grading, options: Options) -> ClassFolder:
    """Store all that marking and totals need of the course, the download and the gradebook."""
    stamps, superseded = dict[str, str](), list(folder.roster.superseded)
    for handin in folder.roster.handins:
        keep_answers(grading.batch, grading.store, handin, grading.snapshots[handin].fingerprint)
        stamp, attempt = grading.kept[handin]
        stamps |= {student.id: stamp for student in handin.students}
        superseded += [
            item.shown for one in handin.attempts[attempt + 1 :] for _, item in one.items
        ]
    folder = replace(folder, roster=replace(folder.roster, superseded=superseded), stamps=stamps)
    save_class(folder)
    if options.gradebook:
        refresh(folder.path / GIVEN_GRADEBOOK, options.gradebook.read_bytes())
        save_choices(folder.path, replace(read_choices(folder.path), column=options.column))
    return folder


class _Grading:
    """Brings each hand-in's record up to date."""

    def __init__(self, batch: Batch, store: Store, handins: list[Handin], options: Options) -> None:
        self.batch, self.store, self.options = batch, store, options
        self.snapshots = {handin: Snapshot(handin) for handin in handins}
        self.kept: dict[Handin, tuple[str, int]] = {}  # Each record's stamp and attempt.
        tests = batch.key.tests_digest or batch.key.sources
        setting = [*_device(batch.device), *["find_line"] * batch.assignment.find_line]
        self.conditions = digest([tests, own_digest(), packages_digest(), *setting])

    def reuse(self, handin: Handin) -> bool:
        """Keep the stored record, if it is what grading again would give."""
        records = [] if self.options.regrade else list(map(self.store.load, handin.students))
        for record in filter(None, records):
            if record.is_final and record.stamp == self._stamp(handin, record.left_out):
                # A group may have a new member.
                codes = (load_code(self.store.folder_of(one)) for one in handin.students)
                if any(other != record for other in records) or None in codes:
                    self._save(handin, record)
                self.kept[handin] = record.stamp, record.attempt
                return True
        return False

    def grade(self, handins: list[Handin]) -> bool:
        """Save a record for each, and tell whether all of them are final."""
        total, final = len(self.snapshots), True
        if handins:
            self.options.on_progress(total - len(handins), total)
        with closing(self._records(handins)) as records:
            for done, (handin, record) in enumerate(records, total - len(handins) + 1):
                self._save(handin, record)
                self.kept[handin] = record.stamp, record.attempt
                final &= record.is_final
                self.options.on_progress(done, total)
        return final

    def _records(self, handins: list[Handin]) -> Generator[tuple[Handin, Record], None, None]:
        """The latest attempt counts that has work in it, which only grading it can tell."""
        empty: dict[Handin, Record] = {}
        index = 0
        while owners := {handin.attempts[index]: handin for handin in handins}:
            handins = []
            with closing(self._run(list(owners))) as finished:
                for attempt, run, left_out in finished:
                    handin = owners[attempt]
                    if not self.snapshots[handin].is_current():
                        run, left_out = Run(fault=_CHANGED), []
                    record = Record(self._stamp(handin, left_out), index, left_out, run)
                    if not (run.arrival.empty and record.is_final):
                        yield handin, record
                        continue
                    empty.setdefault(handin, record)
                    if attempt is handin.attempts[-1]:
                        yield handin, empty[handin]
                    else:
                        handins.append(handin)
            index += 1

    def _run(self, attempts: Sequence[Attempt]) -> Generator[Finished, None, None]:
        options = self.options
        if options.scheduler is None:
            return run_locally(self.batch, attempts, options.jobs)
        try:
            from tensormark_tools._classroom.running.cluster import run_on_cluster
        except ModuleNotFoundError as error:
            raise CourseError(
                "--scheduler needs Dask. Install it with: pip install distributed"
            ) from error
        return run_on_cluster(
            self.batch, attempts, options.scheduler, options.jobs, options.on_message
        )

    def _stamp(self, handin: Handin, left_out: list[str]) -> str:
        """A file that could not be read may be whole in the next copy of the download."""
        snapshot = self.snapshots[handin]
        return digest([self.conditions, snapshot.fingerprint, snapshot.copy if left_out else ""])

    def _save(self, handin: Handin, record: Record) -> None:
        code = dump_code(read_code(self.batch, handin.attempts[record.attempt]))
        for student in handin.students:  # The record goes last, since it says that all is done.
            refresh(self.store.folder_of(student) / CODE_FILE, code)
            self.store.save(student, record)


def _device(device: str) -> list[str]:
    """Return what decides the device, without the seconds that asking torch would take."""
    gpus = [os.environ.get("CUDA_VISIBLE_DEVICES", "all"), str(os.path.exists("/dev/nvidiactl"))]
    return [device] if device == "cpu" else [device, *gpus]
