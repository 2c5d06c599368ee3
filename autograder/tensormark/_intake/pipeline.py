"""List the submission, choose its modules, stage them, and say what was done."""

import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tensormark._intake.artifacts import find_artifacts
from tensormark._intake.choice import Choice, choose
from tensormark._intake.code_notes import notes_on
from tensormark._intake.files import File, shallowest_first
from tensormark._intake.limits import MAX_ARCHIVE_DEPTH, Refusal, Unreadable
from tensormark._intake.listing import Intake, may_be_archive
from tensormark._intake.names import declares_code, module_of
from tensormark._intake.notes import (
    MAX_NOTE_LENGTH,
    ONLY_ONE_COPY,
    bounded,
    listed,
    missing_note,
    one_line,
    unread_note,
)
from tensormark._intake.packages import Arrangement, arrange
from tensormark._intake.result import Submission
from tensormark._intake.staging import Stager
from tensormark._model.assignment import Assignment
from tensormark._model.shipment import STAMP_PATH, release_in
from tensormark._support.files import remove_tree


@contextmanager
def read_submission(
    assignment: Assignment, path: Path, with_answers: bool = False
) -> Iterator[Submission]:
    """Take a submission in. Its staged folder lasts as long as the block."""
    folder = Path(tempfile.mkdtemp(prefix="tensormark-"))
    try:
        yield take_in(assignment, path, folder, with_answers)
    finally:
        remove_tree(folder)


def take_in(
    assignment: Assignment, path: Path, into: Path, with_answers: bool = False
) -> Submission:
    """Stage the student's whole folder in the empty folder `into`.

    Nothing in a submission makes this raise. After a refusal, `into` must not be graded.
    """
    files: dict[str, int] = {}
    with ExitStack() as streams:
        try:
            intake = Intake(assignment, path, streams)
            choice = _search(intake)
            files = {"/".join(file.parts): file.size for file in intake.files()}
            if assignment.stubs and not choice.taken:
                submission = _no_work(intake, into)
            else:
                submission = _stage(intake, choice, into)
        except Refusal as refusal:
            submission = _refused(into, assignment.hand_in, path.name, refusal)
        if with_answers and assignment.questions:
            # Imported late, since most gradings read no answers.
            from tensormark._intake.written.answers import read_answers, unread_answers

            if submission.failure == "refused":
                answers = unread_answers(assignment.questions, str(submission.refusal))
            else:
                answers = read_answers(intake, choice)
            submission = replace(submission, answers=answers)
        release = "" if submission.failure else _release_of(intake, choice)
        return replace(submission, files=files, release=release)


def _release_of(intake: Intake, choice: Choice) -> str:
    """This is read last, so that it never takes from what the work may read."""
    place = (*choice.base, *STAMP_PATH.split("/"))
    stamps = [file for file in intake.files() if file.parts == place]
    stamps += [code.file for code in choice.taken.values() if code.is_notebook]
    with suppress(Refusal, Unreadable):
        return release_in(stamps[0].read()) if stamps else ""
    return ""


def _refused(into: Path, wanted: Collection[str], name: str, refusal: Refusal) -> Submission:
    reason = one_line(str(refusal), 2 * MAX_NOTE_LENGTH)
    unread = (unread_note(one_line(name), reason.rstrip(".")),)
    return Submission(into, missing=tuple(wanted), failure="refused", refusal=reason, unread=unread)


def _stage(intake: Intake, choice: Choice, into: Path) -> Submission:
    assignment = intake.assignment
    missing = tuple(module for module in intake.wanted if module not in choice.taken)
    files = intake.files(only_around=[code.file for code in choice.taken.values()])
    arrangement = arrange(choice.taken, choice.base, files, intake)
    stager = Stager(intake, arrangement, into)
    made = find_artifacts(assignment.artifacts, files, choice.base)
    if absent := [name for name in assignment.artifacts if name not in made]:
        for archive in _closed_archives(files, intake, made):
            intake.open_archive(archive, may_refuse=False)
        inner = sorted(set(intake.files()) - set(files), key=shallowest_first)
        made |= find_artifacts(absent, inner, choice.base)
    stager.fill(choice, files, made)
    notes = [missing_note(name) for name in (*missing, *absent) if name not in made]
    notes += _choice_notes(intake, choice, arrangement)
    unread = [failure for file, failure in intake.failures.items() if declares_code(file.name)]
    unread += intake.unread
    notes += unread + stager.notes
    unread += [
        unread_note(file.shown, "it is past the limit on kept files") for file in stager.too_much
    ]
    for module, source in choice.taken.items():
        notes += notes_on(source, intake.wanted[module])
    if closed := [file.shown for file in _closed_archives(files, intake, made)]:
        notes.append(
            f"Not searched for code, since your work was found elsewhere: {listed(closed)}."
        )
    return Submission(
        into,
        stager.origins,
        missing,
        bounded(notes),
        home=stager.path_of(arrangement.home),
        modules={module_of(name): stager.path_of(p) for name, p in arrangement.modules.items()},
        unread=tuple(unread),
        artifacts=tuple(stager.artifacts),
        doubts=bounded(choice.doubts),
    )


def _closed_archives(
    files: Sequence[File], intake: Intake, artifacts: dict[str, File]
) -> list[File]:
    own = (file for file in files if file.is_archive and not file.is_reserved(intake.reserved))
    return [file for file in own if not intake.is_tried(file) and file not in artifacts.values()]


def _search(intake: Intake) -> Choice:
    """Open one more layer of archives for as long as some of the work has not turned up."""
    for _ in range(MAX_ARCHIVE_DEPTH + 1):
        choice = choose(intake)
        if choice.started == len(intake.assignment.stubs):
            return choice
        archives = [
            file
            for file in intake.files()
            # Beside work, an archive under data/ or tests/ is data.
            if not (choice.started and any(part in intake.reserved for part in file.folder))
            and not intake.is_tried(file)
            and may_be_archive(file)
        ]
        if not archives:
            return choice
        for archive in archives:
            intake.open_archive(archive, may_refuse=not choice.started)
    raise Refusal(
        f"The submission nests archives past the limit of {MAX_ARCHIVE_DEPTH}. "
        "Hand in your files in one zip."
    )


def _choice_notes(intake: Intake, choice: Choice, arrangement: Arrangement) -> list[str]:
    """Mention renamed and moved files, and in one note all the copies that differ."""
    notes, used, unused = [], [], []
    for module, source in choice.taken.items():
        file = source.file
        others = [
            other.shown
            for other in choice.passed_over[module]
            if not any(part in intake.reserved for part in other.folder[len(choice.base) :])
            and not _is_released(other, intake.assignment)
            and not (other.size == file.size and _same_text(intake, other, file))
        ]
        is_moved = arrangement.place(file.folder) != arrangement.modules[module][:-1]
        is_renamed = file.name not in (module.rpartition("/")[2], arrangement.modules[module][-1])
        shown = f"{file.shown} was graded as {module}"
        if others and not (is_renamed or is_moved):
            used.append(file.shown)
            unused += others
        elif others:
            notes.append(f"{shown}, and not {listed(others)}. {ONLY_ONE_COPY}")
        elif is_renamed or is_moved:
            notes.append(f"{shown}.")
    if used:
        verb = "was" if len(used) == 1 else "were"
        notes.append(f"{listed(used)} {verb} graded, and not {listed(unused)}. {ONLY_ONE_COPY}")
    return notes


def _is_released(file: File, assignment: Assignment) -> bool:
    """Tell the course's own namesake of a module by its folder, though outer ones may be lost."""
    tails = (tuple(path.split("/"))[-2:] for path in (*assignment.supplied, *assignment.data))
    return any(file.parts[-len(tail) :] == tail for tail in tails)


def _same_text(intake: Intake, first: File, second: File) -> bool:
    one, other = intake.source(first), intake.source(second)
    return one is not None and other is not None and one.text == other.text


def _no_work(intake: Intake, into: Path) -> Submission:
    wanted, files = tuple(intake.wanted), intake.files()
    unread = (*intake.unread, *intake.failures.values())
    if unread:
        detail = " ".join(unread[:3])
    elif files:
        detail = f"It holds {listed([file.shown for file in files])}."
    else:
        detail = "No file was handed in."
    reason = one_line(
        f"The submission is missing {', '.join(wanted)}. {detail}", 2 * MAX_NOTE_LENGTH
    )
    return Submission(into, missing=wanted, failure="no work", refusal=reason, unread=unread)
