"""List the submission, choose its modules, stage them, and say what was done."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from tensormark._intake.artifacts import find_artifacts
from tensormark._intake.choice import Choice, choose
from tensormark._intake.files import File
from tensormark._intake.limits import MAX_ARCHIVE_DEPTH, Refusal
from tensormark._intake.listing import Listing, may_be_archive
from tensormark._intake.names import declares_code, module_of
from tensormark._intake.notes import MAX_NOTE_LENGTH, bounded, listed, missing_note, printable
from tensormark._intake.packages import Arrangement, arrange
from tensormark._intake.result import Intake
from tensormark._intake.sources import CodeReader
from tensormark._intake.staging import Stager


def take_in(
    submission: Path,
    wanted: Mapping[str, Sequence[str]],
    into: Path,
    reserved: Collection[str] = (),
    assignment: str = "",
    artifacts: Sequence[str] = (),
) -> Intake:
    """Stage the student's whole folder in the empty folder `into`.

    `wanted` maps each required file to the qualified names of its stubs. `reserved` holds the
    top-level names that belong to the release. A folder named for `assignment` is preferred.
    `artifacts` are other files to find, and to stage by these paths from the work's home.
    Nothing in a submission makes this raise. After a refusal, `into` must not be graded.
    """
    with ExitStack() as streams:
        try:
            listing, reader = Listing(submission, streams), CodeReader()
            choice = search(listing, wanted, reserved, reader, assignment)
            missing = tuple(module for module in wanted if module not in choice.taken)
            if wanted and not choice.taken:
                causes = listing.notes + list(reader.failures.values())
                raise Refusal(_nothing_found(missing, listing.files(), causes))
            files = listing.files(only_around=[code.file for code in choice.taken.values()])
            arrangement = arrange(
                choice.taken, choice.base, files, reader, submission.stem, reserved
            )
            stager = Stager(into, arrangement, reserved, reader)
            made = find_artifacts(artifacts, files, choice.base)
            stager.fill(choice, files, made)
        except Refusal as refusal:
            return Intake({}, tuple(wanted), refusal=printable(str(refusal), 2 * MAX_NOTE_LENGTH))
        notes = [missing_note(name) for name in (*missing, *artifacts) if name not in made]
        notes += _choice_notes(choice, arrangement, reader, reserved)
    notes += [note for file, note in reader.failures.items() if declares_code(file.name)]
    notes += listing.notes + stager.notes
    for module, source in choice.taken.items():
        notes += source.notes_on(wanted[module])
    if closed := [
        file.shown
        for file in files
        if file.is_archive
        and not (listing.is_tried(file) or _is_reserved(file, reserved) or file in made.values())
    ]:
        notes.append(
            f"Not searched for code, since your work was found elsewhere: {listed(closed)}."
        )
    return Intake(
        stager.origins,
        missing,
        bounded(notes),
        home=stager.path_of(arrangement.home),
        modules={module_of(name): stager.path_of(p) for name, p in arrangement.modules.items()},
        doubts=bounded(_doubts(choice)),
    )


def search(
    listing: Listing,
    wanted: Mapping[str, Sequence[str]],
    reserved: Collection[str],
    reader: CodeReader,
    assignment: str,
) -> Choice:
    """Open one more layer of archives for as long as some of the work has not turned up."""
    for _ in range(MAX_ARCHIVE_DEPTH + 1):
        files = listing.files()
        choice = choose(files, wanted, reserved, reader, assignment)
        if choice.started == len(wanted):
            return choice
        archives = [
            file
            for file in files
            # Beside work, an archive under data/ or tests/ is data.
            if not (choice.started and any(part in reserved for part in file.folder))
            and not listing.is_tried(file)
            and may_be_archive(file)
        ]
        if not archives:
            return choice
        for archive in archives:
            listing.open_archive(archive, may_refuse=not choice.started)
    raise Refusal(
        f"The submission nests archives past the limit of {MAX_ARCHIVE_DEPTH}. "
        "Hand in your files in one zip."
    )


def _is_reserved(file: File, reserved: Collection[str]) -> bool:
    return any(part in reserved for part in file.parts)


def _choice_notes(
    choice: Choice, arrangement: Arrangement, reader: CodeReader, reserved: Collection[str]
) -> list[str]:
    """Mention renamed and moved files, and in one note all the copies that differ."""
    notes, used, unused = [], [], []
    for module, source in choice.taken.items():
        file = source.file
        others = [
            other.shown
            for other in choice.passed_over[module]
            if not any(part in reserved for part in other.folder[len(choice.base) :])
            and not (other.size == file.size and _same_text(reader, other, file))
        ]
        is_moved = arrangement.place(file.folder) != arrangement.modules[module][:-1]
        is_renamed = file.name not in (module.rpartition("/")[2], arrangement.modules[module][-1])
        shown = f"{file.shown} was graded as {module}"
        if others and not (is_renamed or is_moved):
            used.append(file.shown)
            unused += others
        elif others:
            notes.append(f"{shown}, and not {listed(others)}. Hand in only what you want graded.")
        elif is_renamed or is_moved:
            notes.append(f"{shown}.")
    if used:
        verb = "was" if len(used) == 1 else "were"
        notes.append(
            f"{listed(used)} {verb} graded, and not {listed(unused)}. "
            "Hand in only what you want graded."
        )
    return notes


def _same_text(reader: CodeReader, first: File, second: File) -> bool:
    one, other = reader.source(first), reader.source(second)
    return one is not None and other is not None and one.text == other.text


def _doubts(choice: Choice) -> list[str]:
    namesakes: dict[tuple[File, str], list[str]] = {}
    for module, code in choice.taken.items():
        namesakes.setdefault((code.file, module.rpartition("/")[2]), []).append(module)
    return [
        f"{file.shown} was graded as {listed(modules)}, since nothing says which it is."
        for (file, _), modules in namesakes.items()
        if len(modules) > 1
    ] + [
        f"{choice.taken[module].file.shown} was graded as {module}, but "
        f"{listed([file.shown for file in rivals])} may be what was meant."
        for module, rivals in choice.doubted.items()
        if rivals
    ]


def _nothing_found(missing: Sequence[str], files: Sequence[File], causes: Sequence[str]) -> str:
    if causes:
        detail = " ".join(causes[:3])
    elif files:
        detail = f"It holds {listed([file.shown for file in files])}."
    else:
        detail = "It is empty."
    return f"The submission is missing {', '.join(missing)}. {detail}"
