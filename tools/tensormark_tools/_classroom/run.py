"""Grade whatever in a download is new or changed, and bring the output folder up to date."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark._support.files import remove_tree
from tensormark_tools._classroom.downloads.handins import Download, Handin
from tensormark_tools._classroom.downloads.items import open_download
from tensormark_tools._classroom.downloads.layouts import read_download
from tensormark_tools._classroom.grades.rules import ClassPeople, ClassRules
from tensormark_tools._classroom.outputs.publishing import ClassResult, in_term_order, publish
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.running import guarding
from tensormark_tools._classroom.running.batch import DISK_FULL, Batch, Options
from tensormark_tools._classroom.running.earlier import class_works, earlier_works, open_earlier
from tensormark_tools._classroom.running.recording import RecordKeeper
from tensormark_tools._classroom.store.folder import (
    GIVEN_GRADEBOOK,
    GRADEBOOK,
    ClassFolder,
    StoredDownload,
    former_students,
    read_class,
)
from tensormark_tools._classroom.store.locking import locked
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._classroom.store.state import ClassState, StaffChoices
from tensormark_tools._classroom.store.terms import Terms, current_terms
from tensormark_tools._classroom.store.upgrade import moved_marks
from tensormark_tools._course.layout import Layout
from tensormark_tools._output.files import file_digest, refresh
from tensormark_tools._runs.keys import load_current
from tensormark_tools._similarity.findings import Similarities, find_similar


def grade_class(layout: Layout, download: Path, out: Path, options: Options) -> ClassResult:
    """Grade a download into the folder `out`. This prints nothing."""
    _check_places(download, out, options)
    graded: set[str] = set()
    try:
        with in_term_order(out):
            if not (result := _one_pass(layout, download, out, options, graded, is_last=False)):
                # The download is read again too, since a change to it can make the grader fail.
                options.on_message("The grader failed on some submissions. Trying those once more.")
                options = replace(options, regrade=False)
                result = _one_pass(layout, download, out, options, graded, is_last=True)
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
    for path in map(Path.resolve, options.earlier):
        if download.is_relative_to(path) or path.is_relative_to(download):
            raise CourseError(
                f"--earlier {path} overlaps the download, so students would match themselves."
            )
    given = options.gradebook and options.gradebook.resolve()
    # On macOS and Windows, Grades.csv is grades.csv.
    if given and given.parent == out and given.name.lower() == "grades.csv":
        raise CourseError(f"{options.gradebook} would be overwritten. Give it another name.")
    if (options.column or options.points) and not (given or (out / GIVEN_GRADEBOOK).exists()):
        raise CourseError("--column and --points are about a gradebook. Pass --gradebook FILE too.")


def _one_pass(
    layout: Layout, source: Path, out: Path, options: Options, graded: set[str], is_last: bool
) -> ClassResult | None:
    """Add to `graded` the ids that are graded now. Return None if it takes another pass."""
    assignment, key = load_current(layout)
    about, scratch = (list(assignment.hand_in), assignment.name), out / ".scratch"
    with ExitStack() as stack:
        download = read_download(stack.enter_context(open_download(source)), *about, str(source))
        earlier = open_earlier(options.earlier, *about, stack)
        state = stack.enter_context(locked(out, assignment.name))
        remove_tree(scratch)  # What a killed run left.
        scratch.mkdir(0o700)
        stack.callback(remove_tree, scratch)
        if options.gradebook and file_digest(options.gradebook) == state.written.get(GRADEBOOK):
            # Our own upload lacks the rows that we did not fill.
            options = replace(options, gradebook=None)
        secrets = (*layout.secrets, source, out, *options.earlier)
        batch = Batch(layout, assignment, key, options, secrets, scratch)
        before = _earlier_class(out)
        folder, added = _new_class(batch, out, download, before, state)
        keeper = RecordKeeper(batch, folder, download.handins, added)
        stale = [one for one in download.handins if options.regrade or not keeper.reuse(one)]
        graded.update(handin.id for handin in stale)
        if stale and not _grade(keeper, stale) and not is_last:
            return None
        _keep(keeper, before, state)

        def compare(tally: Tally) -> Similarities:
            people = {grade.student.id: grade.student for grade in tally.grades}
            works, older = class_works(folder, people), earlier_works(batch, earlier)
            wrong = [(one.problem, one.ids) for one in tally.shared_answers()]
            return find_similar(layout, assignment.title, out, works, older, wrong)

        now = sum(handin.id in graded for handin in download.handins)
        first = f"Submissions: {now} graded now, {len(download.handins) - now} unchanged."
        return publish(folder, state, first, compare)


def _earlier_class(out: Path) -> ClassFolder | None:
    """Open the last run's class, and fix where its marks count from before a rubric changes."""
    with suppress(CourseError):
        before = read_class(out)
        journal = Journal(out)
        journal.append(before.marks(journal.read()).missing_starts(before.terms.questions))
        return before
    return None


def _new_class(
    batch: Batch, out: Path, download: Download, before: ClassFolder | None, state: ClassState
) -> tuple[ClassFolder, dict[str, str]]:
    """Add staff's hand-ins to the download. A wrong file is refused now, before grading."""
    options, given = batch.options, batch.options.gradebook
    choices = StaffChoices.read_or_new(out)
    remembered = out / GIVEN_GRADEBOOK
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
    terms = current_terms(batch.layout, before.terms if before else Terms())
    stored = StoredDownload.of(download)
    folder = ClassFolder(out, batch.assignment, batch.key, terms, stored, choices)
    if before:
        stored.former = former_students(before, folder, {}, state)
    people = ClassPeople(folder, given)
    if given and people.gradebook and choices.column not in people.gradebook.sheet.headings:
        choices.column = options.column  # The platform has renamed it.
    rules = ClassRules(people, Journal(out).read())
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
    return replace(folder, download=StoredDownload.of(download)), added


def _keep(keeper: RecordKeeper, before: ClassFolder | None, state: ClassState) -> None:
    """Store all that marking and totals need of the course, the download and the gradebook."""
    folder, found = keeper.folder, keeper.records.items()
    records = {student.id: record for handin, record in found for student in handin.students}
    folder.download.stamps = {id_: record.stamp for id_, record in sorted(records.items())}
    folder.download.moved_marks = moved_marks(folder)
    if before:
        works = {id_: record.work for id_, record in records.items()}
        folder.download.former = former_students(before, folder, works, state)
    if given := keeper.batch.options.gradebook:
        refresh(folder.path / GIVEN_GRADEBOOK, given.read_bytes())
    if not folder.choices.contents and (folder.path / GIVEN_GRADEBOOK).exists():
        folder.choices.contents = {id_: one.content for id_, one in sorted(records.items())}
    folder.save()


def _grade(keeper: RecordKeeper, stale: list[Handin]) -> bool:
    """Grade under the best guards that can be had, and tell whether every record is final."""
    batch, unguarded = keeper.batch, keeper.folder.choices.unguarded
    if batch.options.scheduler and not unguarded:
        guarding.require_private_scheduler(batch.options.scheduler)
    count = len(keeper.folder.download.handins)
    batch.options.on_progress(count - len(stale), count)
    grade = partial(keeper.grade, stale)
    return guarding.under_best_guards(grade, batch.assignment, batch.secrets, unguarded)
