"""Grade whatever in a download is new or changed, and bring the output folder up to date."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tensormark._model import Report, cents_of
from tensormark._render import to_results
from tensormark._support import CourseError, digest, json_bytes
from tensormark_tools._classroom import pages
from tensormark_tools._classroom.download import open_download
from tensormark_tools._classroom.gradebook import Filled, Gradebook, read_gradebook
from tensormark_tools._classroom.grades import grades_csv
from tensormark_tools._classroom.local import grade_locally
from tensormark_tools._classroom.marking import DISK_FULL, Marking
from tensormark_tools._classroom.parcels import fingerprint
from tensormark_tools._classroom.platforms import read_roster
from tensormark_tools._classroom.progress import announce, progress_bar
from tensormark_tools._classroom.roster import Handin, Roster
from tensormark_tools._classroom.store import Store, open_store, refresh
from tensormark_tools._classroom.tally import Tally
from tensormark_tools._course import Layout
from tensormark_tools._runs import load_current


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    scheduler: str | None = None
    device: str = "auto"
    gradebook: Path | None = None
    column: str | None = None


@dataclass(frozen=True)
class ClassResult:
    roster: Roster
    tally: Tally
    max_cents: int
    graded_now: int  # Submissions. The others' results were already there.
    last_cents: dict[str, int]
    filled: Filled | None
    written: list[Path]


def grade_class(layout: Layout, download: Path, out: Path, options: Options) -> ClassResult:
    _check_places(download, out, options)
    assignment, key = load_current(layout)
    modules = [PurePosixPath(name).name for name in assignment.hand_in]
    with open_download(download) as root:
        roster = read_roster(root, modules, str(download))
        gradebook = None
        if options.gradebook:  # Now, so that a wrong file is refused before hours of grading.
            titles = (assignment.name, assignment.title)
            gradebook = read_gradebook(options.gradebook, options.column, titles, roster)
        try:
            with open_store(out, assignment.name, roster) as store:
                secrets = (*layout.secrets, download, out)
                marking = Marking(layout, assignment, key, options.device, secrets, store.scratch)
                stamps = {one: digest([key.sources, fingerprint(one)]) for one in roster.handins}
                graded_now = _grade_missing(marking, store, stamps, options)
                return _publish(marking, store, roster, stamps, gradebook, graded_now)
        except OSError as error:
            if error.errno not in DISK_FULL:
                raise
            raise CourseError(
                f"The disk is full. What has been graded is kept in {out}. "
                "Make room, and run the same command to go on."
            ) from error


def _check_places(download: Path, out: Path, options: Options) -> None:
    download, out = download.resolve(), out.resolve()
    if out.is_relative_to(download) or download.is_relative_to(out / "students"):
        raise CourseError("The results would mix with the submissions. Put --out somewhere else.")
    if options.gradebook and options.gradebook.resolve() == out / "grades.csv":
        raise CourseError(f"{options.gradebook} would be overwritten. Give it another name.")
    if options.column and not options.gradebook:
        raise CourseError("--column names a column of the gradebook. Pass --gradebook FILE too.")


def _grade_missing(
    marking: Marking, store: Store, stamps: dict[Handin, str], options: Options
) -> int:
    missing = []
    for handin, stamp in stamps.items():
        reports = [store.load(student, stamp) for student in handin.students]
        report = next((one for one in reports if one and one.status != "grader_error"), None)
        if report is None:
            missing.append(handin)
            continue
        if any(other != report for other in reports):  # A group has a new member.
            _save(store, handin, stamp, report)
        _write_feedback(store, handin, report)
    if missing:
        announce(len(missing), len(stamps))
        with (
            closing(_grade(marking, missing, options)) as finished,
            progress_bar(len(missing), len(stamps)) as advance,
        ):
            for handin, report in finished:
                _save(store, handin, stamps[handin], report)
                _write_feedback(store, handin, report)
                advance()
    return len(missing)


def _grade(
    marking: Marking, handins: Sequence[Handin], options: Options
) -> Generator[tuple[Handin, Report], None, None]:
    if options.scheduler is None:
        return grade_locally(marking, handins, options.jobs)
    try:
        from tensormark_tools._classroom.cluster import grade_on_cluster
    except ModuleNotFoundError as error:
        raise CourseError(
            "--scheduler needs Dask. Install it with: pip install distributed"
        ) from error
    return grade_on_cluster(marking, handins, options.scheduler, options.jobs)


def _save(store: Store, handin: Handin, stamp: str, report: Report) -> None:
    for student in handin.students:
        store.save(student, stamp, report)


def _write_feedback(store: Store, handin: Handin, report: Report) -> None:
    results = json_bytes(to_results(report))
    for student in handin.students:
        refresh(store.folder_of(student) / "results.json", results)
        refresh(store.folder_of(student) / "feedback.html", pages.feedback(student, handin, report))


def _publish(
    marking: Marking,
    store: Store,
    roster: Roster,
    stamps: dict[Handin, str],
    gradebook: Gradebook | None,
    graded_now: int,
) -> ClassResult:
    """Read the records back in a fixed order, so that the output is the same however it was run."""
    tally = Tally()
    for handin, stamp in stamps.items():
        if (report := store.load(handin.students[0], stamp)) is None:
            folder = store.folder_of(handin.students[0])
            raise CourseError(f"{folder} changed during the run. Run the same command again.")
        tally.add(handin, report, store.names)
    assignment, cases = marking.assignment, marking.key.cases
    max_cents = cents_of(cases)
    files = {
        "grades.csv": grades_csv(tally.rows, assignment.problems, max_cents),
        "report.html": pages.class_report(assignment, cases, roster, tally),
    }
    filled = gradebook.fill(tally.cents, max_cents) if gradebook else None
    if filled:
        files["gradebook.csv"] = filled.content
    for name, content in files.items():
        refresh(store.folder / name, content)
    store.remember(tally.cents)
    written = [store.folder / name for name in files]
    return ClassResult(roster, tally, max_cents, graded_now, store.last_cents, filled, written)
