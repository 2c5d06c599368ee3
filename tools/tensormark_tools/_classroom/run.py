"""Grade whatever in a download is new or changed, and bring the output folder up to date."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tensormark._protocol.guards import UnguardedError
from tensormark._support.errors import CourseError
from tensormark._support.files import remove_tree
from tensormark_tools._classroom.downloads.handins import Download, Handin
from tensormark_tools._classroom.downloads.items import open_download
from tensormark_tools._classroom.downloads.layouts import read_download
from tensormark_tools._classroom.grades.rules import ClassPeople, ClassRules
from tensormark_tools._classroom.outputs.publishing import ClassResult, in_term_order, publish
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.outputs.upload import GRADEBOOK
from tensormark_tools._classroom.running import guarding
from tensormark_tools._classroom.running.batch import DISK_FULL, Batch
from tensormark_tools._classroom.running.earlier import class_works, earlier_works, open_earlier
from tensormark_tools._classroom.running.local import run_locally
from tensormark_tools._classroom.running.recording import RecordKeeper, Runner
from tensormark_tools._classroom.store.folder import (
    CHOICES_PATH,
    GIVEN_GRADEBOOK,
    ClassFolder,
    StoredHandins,
    former_students,
    read_class,
)
from tensormark_tools._classroom.store.locking import locked
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._classroom.store.state import ClassState, Points, StaffChoices
from tensormark_tools._classroom.store.terms import Terms, current_terms
from tensormark_tools._classroom.store.upgrade import moved_marks
from tensormark_tools._course.layout import Layout
from tensormark_tools._output.files import file_digest, refresh
from tensormark_tools._output.pages import compile_templates
from tensormark_tools._runs.keys import load_current
from tensormark_tools._similarity.findings import Similarities, find_similar


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    scheduler: str | None = None
    device: str = "auto"
    gradebook: Path | None = None
    column: str | None = None
    points: Points | None = None
    regrade: bool = False
    unguarded: bool = False
    keep_better: bool | None = None
    final: bool | None = None  # Whether students' pages show totals. None leaves that as it was.
    earlier: Sequence[Path] = ()  # Downloads whose code the class is compared with.
    importer: int | None = None  # From `import_early`.
    # Called with the submissions that are done, and all of them, before and after each is graded.
    on_progress: Callable[[int, int], None] = lambda done, total: None
    on_message: Callable[[str], None] = lambda message: None  # Told why grading waits or repeats.


def grade_class(layout: Layout, download: Path, out: Path, options: Options) -> ClassResult:
    """Grade a download into the folder `out`. This prints nothing."""
    _check_places(download, out, options)
    graded: set[str] = set()
    try:
        with in_term_order(out):
            if not (result := _Pass(layout, download, out, options).run(graded, is_last=False)):
                # The download is read again too, since a change to it can make the grader fail.
                options.on_message("The grader failed on some submissions. Trying those once more.")
                options = replace(options, regrade=False)
                result = _Pass(layout, download, out, options).run(graded, is_last=True)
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
    given = options.gradebook and options.gradebook.resolve()
    # On macOS and Windows, Grades.csv is grades.csv.
    if given and given.parent == out and given.name.lower() == "grades.csv":
        raise CourseError(f"{options.gradebook} would be overwritten. Give it another name.")
    if (options.column or options.points) and not (given or (out / GIVEN_GRADEBOOK).exists()):
        raise CourseError("--column and --points are about a gradebook. Pass --gradebook FILE too.")


def _prepare_outputs() -> None:
    """Load what writing the results needs. Until the graders are ready, a core is free for it."""
    importlib.import_module("tensormark_tools._similarity.comparison")
    compile_templates("page", "tests", "feedback", "report", "readiness", "similar")


class _Pass:
    """One reading of the download, and the grading of what it holds."""

    def __init__(self, layout: Layout, download: Path, out: Path, options: Options) -> None:
        self._layout, self._download, self._out, self._options = layout, download, out, options
        self._assignment, self._key = load_current(layout)
        self._gradebook = options.gradebook

    def run(self, graded: set[str], is_last: bool) -> ClassResult | None:
        """Add to `graded` the ids that are graded now. Return None if it takes another pass."""
        assignment, options, scratch = self._assignment, self._options, self._out / ".scratch"
        about = list(assignment.hand_in), assignment.name
        with ExitStack() as stack:
            root = stack.enter_context(open_download(self._download))
            download = read_download(root, *about, str(self._download))
            earlier = stack.enter_context(open_earlier(options.earlier, self._download, *about))
            state = stack.enter_context(locked(self._out, assignment.name))
            remove_tree(scratch)  # What a killed run left.
            scratch.mkdir(0o700)
            stack.callback(remove_tree, scratch)
            before = self._earlier_class()
            folder, added = self._new_class(download, before, state)
            secrets = (*self._layout.secrets, self._download, self._out, *options.earlier)
            batch = Batch(self._layout, assignment, self._key, options.device, secrets, scratch, ())
            keeper = RecordKeeper(batch, folder, download.handins, added)
            stale = [one for one in download.handins if options.regrade or not keeper.reuse(one)]
            graded.update(handin.id for handin in stale)
            if not self._grade(batch, folder, keeper, stale) and not is_last:
                return None
            self._keep(folder, before, keeper, state)

            def compare(tally: Tally) -> Similarities:
                people = {grade.student.id: grade.student for grade in tally.grades}
                works, older = class_works(folder, people), earlier_works(batch, earlier)
                wrong = [(one.problem, one.ids) for one in tally.wrong_answers.shared()]
                return find_similar(self._layout, assignment.title, self._out, works, older, wrong)

            now = sum(handin.id in graded for handin in download.handins)
            first = f"Submissions: {now} graded now, {len(download.handins) - now} unchanged."
            return publish(folder, state, first, compare)

    def _earlier_class(self) -> ClassFolder | None:
        """Open the last run's class, and fix where its marks count from before a rubric changes."""
        with suppress(CourseError):
            before = read_class(self._out)
            journal = Journal(self._out)
            journal.append(before.marks(journal.read()).missing_starts(before.terms.questions))
            return before
        return None

    def _new_class(
        self, download: Download, before: ClassFolder | None, state: ClassState
    ) -> tuple[ClassFolder, dict[str, str]]:
        """Add staff's hand-ins to the download. A wrong file is refused now, before grading."""
        options, given = self._options, self._gradebook
        choices = StaffChoices.read_or_new(self._out / CHOICES_PATH)
        if given and file_digest(given) == state.written.get(GRADEBOOK):
            self._gradebook = given = None  # Our own upload lacks the rows that we did not fill.
        remembered = self._out / GIVEN_GRADEBOOK
        if given and not (remembered.exists() and file_digest(remembered) == file_digest(given)):
            choices.may_replace, choices.contents = False, {}
        column = choices.column
        if options.column:
            choices.column, choices.may_replace = options.column, True
        choices.points = options.points or choices.points
        choices.unguarded |= options.unguarded
        if options.keep_better is not None:
            choices.keep_better = options.keep_better
        choices.final = choices.final if options.final is None else options.final
        terms = current_terms(self._layout, before.terms if before else Terms())
        stored = StoredHandins.of(download)
        folder = ClassFolder(self._out, self._assignment, self._key, terms, stored, choices)
        if before:
            stored.former = former_students(before, folder, {}, state)
        people = ClassPeople(folder, given)
        if given and people.gradebook and choices.column not in people.gradebook.sheet.headings:
            choices.column = options.column  # The platform has renamed it.
        rules = ClassRules(people, Journal(self._out).read())
        if rules.misfit:
            raise rules.misfit
        rules.clock.require_times()
        if rules.target:
            choices.column = rules.target.column.heading
        if column and column != choices.column:
            state.cells = {}
        added = {id_: ruling.value for id_, ruling in people.rulings.handins.items()}
        for id_ in sorted(added.keys() - people.directory.handins.keys()):
            download.handins.append(Handin([people.directory.people[id_]], [], is_added=True))
        return replace(folder, stored=StoredHandins.of(download)), added

    def _grade(
        self, batch: Batch, folder: ClassFolder, keeper: RecordKeeper, stale: list[Handin]
    ) -> bool:
        """Tell whether every record is final."""
        if not stale:
            return True
        options, count = self._options, len(folder.download.handins)
        choices = guarding.sufficient_guards(batch.assignment, batch.secrets)
        if folder.choices.unguarded:
            choices = [()]
        elif options.scheduler:
            guarding.require_private_scheduler(options.scheduler)
        options.on_progress(count - len(stale), count)
        done = itertools.count(count - len(stale) + 1)
        for guards in choices:
            try:
                run = self._runner(replace(batch, guards=guards))
                return keeper.grade(stale, run, lambda: options.on_progress(next(done), count))
            except UnguardedError as error:
                refusal = error
        raise guarding.refusal(refusal)

    def _runner(self, batch: Batch) -> Runner:
        options = self._options
        if options.scheduler is None:
            return partial(run_locally, batch, options.jobs, options.importer, _prepare_outputs)
        try:
            from tensormark_tools._classroom.running.cluster import run_on_cluster
        except ModuleNotFoundError as error:
            raise CourseError(
                "--scheduler needs Dask. Install it with: pip install distributed"
            ) from error
        return partial(run_on_cluster, batch, options.scheduler, options.jobs, options.on_message)

    def _keep(
        self,
        folder: ClassFolder,
        before: ClassFolder | None,
        keeper: RecordKeeper,
        state: ClassState,
    ) -> None:
        """Store all that marking and totals need of the course, the download and the gradebook."""
        found = keeper.records.items()
        records = {student.id: record for handin, record in found for student in handin.students}
        folder.stored.stamps = {id_: record.stamp for id_, record in sorted(records.items())}
        folder.stored.moved_marks = moved_marks(folder)
        if before:
            works = {id_: record.work for id_, record in records.items()}
            folder.stored.former = former_students(before, folder, works, state)
        if self._gradebook:
            refresh(self._out / GIVEN_GRADEBOOK, self._gradebook.read_bytes())
        if not folder.choices.contents and (self._out / GIVEN_GRADEBOOK).exists():
            folder.choices.contents = {id_: one.content for id_, one in sorted(records.items())}
        folder.save()
