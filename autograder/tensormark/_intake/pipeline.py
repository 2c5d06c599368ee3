"""List the submission, choose its modules, stage them, and say what was done."""

import stat
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from .choice import Choice, choose
from .files import File, Parts, shallowest_first
from .folders import disk_file, list_folder
from .limits import MAX_ARCHIVE_DEPTH, Budget, Refusal, Unreadable
from .names import declares_code, module_of
from .notes import MAX_NOTE_LENGTH, bounded, listed, printable
from .result import Intake
from .sources import Reader
from .staging import Stage

_DOCUMENT_SUFFIXES = (".docx", ".odt", ".pages", ".pptx", ".xlsx")  # They are zips inside.


def take_in(
    submission: Path,
    wanted: Mapping[str, Sequence[str]],
    into: Path,
    reserved: Collection[str] = (),
) -> Intake:
    """Stage the student's modules, helpers and small data files in the empty folder `into`.

    `wanted` maps each required file to the qualified names of its stubs. `reserved` holds the
    top-level names that belong to the release. Nothing in a submission makes this raise.
    After a refusal, whatever `into` holds must not be graded.
    """
    with ExitStack() as streams:
        try:
            return _take_in(_Listing(submission, streams), wanted, into, reserved)
        except Refusal as refusal:
            return Intake({}, tuple(wanted), refusal=printable(str(refusal), 2 * MAX_NOTE_LENGTH))


class _Listing:
    """The files seen so far, shallowest first. Inner archives are opened only on request."""

    def __init__(self, submission: Path, streams: ExitStack) -> None:
        self.notes: list[str] = []
        self._streams, self._budget = streams, Budget()
        self.files = sorted(self._list(submission), key=shallowest_first)

    def open_archives(self, archives: Sequence[File]) -> None:
        opened = set(archives)
        files = [file for file in self.files if file not in opened]
        for archive in archives:
            files += self._unpack(archive, archive.parts)
        self.files = sorted(files, key=shallowest_first)

    def _list(self, submission: Path) -> list[File]:
        try:
            status = submission.stat()
        except OSError as error:
            raise Refusal(f"{submission.name} could not be read: {error.strerror}.") from error
        if stat.S_ISDIR(status.st_mode):
            return list_folder(submission, self._budget, self.notes)
        if not stat.S_ISREG(status.st_mode):
            raise Refusal(f"{submission.name} is neither a folder nor a regular file.")
        file = disk_file(str(submission), (submission.name,), status.st_size, self._budget)
        return [file] if file.name.lower().endswith(_DOCUMENT_SUFFIXES) else self._unpack(file, ())

    def _unpack(self, file: File, prefix: Parts) -> list[File]:
        if not (file.is_archive or file.packing):
            return [file]
        from .archives import list_archive  # Folders do not pay for this.

        try:
            if file.packing in ("RAR", "7z"):
                raise Unreadable(f"it is a {file.packing} archive, and only zip and tar are opened")
            return list_archive(file, prefix, self._budget, self._streams, self.notes)
        except Unreadable as error:
            self.notes.append(f"{file.shown} could not be read: {error}.")
        return []


def _take_in(
    listing: _Listing, wanted: Mapping[str, Sequence[str]], into: Path, reserved: Collection[str]
) -> Intake:
    reader = Reader()
    choice = _search(listing, wanted, reserved, reader)
    missing = tuple(module for module in wanted if module not in choice.taken)
    if wanted and not choice.taken:
        causes = listing.notes + list(reader.failures.values())
        raise Refusal(_nothing_found(missing, listing.files, causes))
    stage = Stage(into, reserved, reader)
    stage.fill(choice, listing.files)
    notes = [f"{module} is missing from the submission." for module in missing]
    notes += _choice_notes(choice)
    notes += [note for file, note in reader.failures.items() if declares_code(file.name)]
    notes += listing.notes + stage.notes
    for module, source in choice.taken.items():
        notes += source.notes_on(wanted[module])
    if unopened := [file.shown for file in _inner_archives(listing, reserved)]:
        notes.append(f"Not opened, since your work was found elsewhere: {listed(unopened)}.")
    modules = {module_of(name): module_of(name) for name in choice.taken}
    return Intake(stage.origins, missing, bounded(notes), modules=modules)


def _search(
    listing: _Listing,
    wanted: Mapping[str, Sequence[str]],
    reserved: Collection[str],
    reader: Reader,
) -> Choice:
    """Open one more layer of archives for as long as some of the work has not turned up."""
    for _ in range(MAX_ARCHIVE_DEPTH + 1):
        choice = choose(listing.files, wanted, reserved, reader)
        if choice.settled or not (archives := _inner_archives(listing, reserved)):
            return choice
        listing.open_archives(archives)
    raise Refusal(
        f"The submission nests archives past the limit of {MAX_ARCHIVE_DEPTH}. "
        "Hand in your files in one zip."
    )


def _inner_archives(listing: _Listing, reserved: Collection[str]) -> list[File]:
    return [
        file
        for file in listing.files
        if file.is_archive and not any(part in reserved for part in file.parts)
    ]


def _choice_notes(choice: Choice) -> list[str]:
    notes = []
    spread = len({source.file.folder for source in choice.taken.values()}) > 1
    for module, source in choice.taken.items():
        name, used = module.rpartition("/")[2], f"{source.file.shown} was graded"
        if source.file.shown != module:
            used += f" as {module}"
        if others := [file.shown for file in choice.passed_over[module]]:
            notes.append(f"{used}, and not {listed(others)}. Hand in only the one you want graded.")
        elif source.file.name not in (name, module_of(name)) or (spread and source.file.folder):
            notes.append(f"{used}.")
    return notes


def _nothing_found(missing: Sequence[str], files: Sequence[File], causes: Sequence[str]) -> str:
    if causes:
        detail = " ".join(causes[:3])
    elif files:
        detail = f"It holds {listed([file.shown for file in files])}."
    else:
        detail = "It is empty."
    return f"The submission is missing {', '.join(missing)}. {detail}"
