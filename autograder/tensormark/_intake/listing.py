"""The files of a submission. Archives inside it are opened only on request."""

import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from tensormark._intake.containers.folders import disk_file, files_in_folder
from tensormark._intake.files import File, Parts, shallowest_first
from tensormark._intake.limits import Budget, Refusal, Unreadable
from tensormark._intake.notes import unread_note
from tensormark._intake.sources import StudentCode, read_code
from tensormark._model.assignment import Assignment

# Formats that are zips inside, and hold no hand-in.
_NOT_ARCHIVES = (
    *(".docx", ".odt", ".pages", ".pptx", ".xlsx"),
    *(".ckpt", ".keras", ".npz", ".pt", ".pth"),
    *(".egg", ".whl"),
)


class Listing:
    def __init__(self, submission: Path, streams: ExitStack) -> None:
        self.unread: list[str] = []
        self._streams, self._budget = streams, Budget()
        self._contents: dict[File, list[File]] = {}  # For each inner archive that was tried.
        self._outermost = self._list(submission)

    def files(self, only_around: Collection[File] | None = None) -> list[File]:
        """List the files shallowest first, with opened archives as folders.

        With `only_around`, an archive that holds none of those files stays a file.
        """

        def walk(files: Sequence[File]) -> Iterator[File]:
            for file in files:
                holds_work = only_around is None or any(
                    other.folder[: len(file.parts)] == file.parts for other in only_around
                )
                if self._contents.get(file) and holds_work:
                    yield from walk(self._contents[file])
                else:
                    yield file

        return sorted(walk(self._outermost), key=shallowest_first)

    def is_tried(self, archive: File) -> bool:
        return archive in self._contents

    def open_archive(self, archive: File, may_refuse: bool) -> None:
        """Without `may_refuse`, an archive past the limits is left closed: it may be data."""
        left = [(quota, quota.left) for quota in vars(self._budget).values()]
        self._contents[archive] = []
        try:
            self._contents[archive] = self._unpack(archive, archive.parts)
        except Refusal as refusal:
            if may_refuse:
                raise
            self.unread.append(
                unread_note(archive.shown, f"it was not opened. {refusal}".rstrip("."))
            )
            for quota, amount in left:
                quota.left = amount

    def _list(self, submission: Path) -> list[File]:
        try:
            status = submission.stat()
        except OSError as error:
            raise Refusal(f"{submission.name} could not be read: {error.strerror}.") from error
        if stat.S_ISDIR(status.st_mode):
            return files_in_folder(submission, self._budget, self.unread)
        if not stat.S_ISREG(status.st_mode):
            raise Refusal(f"{submission.name} is neither a folder nor a regular file.")
        file = disk_file(str(submission), (submission.name,), status.st_size, self._budget)
        return self._unpack(file, ()) if may_be_archive(file) else [file]

    def _unpack(self, file: File, prefix: Parts) -> list[File]:
        from tensormark._intake.containers.archives import list_archive  # Folders never need it.

        try:
            if file.packing in ("RAR", "7z"):
                raise Unreadable(f"it is a {file.packing} archive. Hand in a zip instead")
            return list_archive(file, prefix, self._budget, self._streams, self.unread)
        except Unreadable as error:
            is_gzipped_data = prefix and file.packing == "tar" and not file.is_archive
            if not is_gzipped_data:
                self.unread.append(unread_note(file.shown, error))
            return []


class Intake(Listing):
    """A submission while it is taken in for an assignment. Each file is read as code only once."""

    def __init__(self, assignment: Assignment, submission: Path, streams: ExitStack) -> None:
        super().__init__(submission, streams)
        self.assignment, self.name = assignment, submission.stem
        self.wanted, self.reserved = assignment.hand_in, assignment.reserved_names
        self.failures: dict[File, str] = {}  # Of the files that could not be read as code.
        self._sources: dict[File, StudentCode] = {}

    def source(self, file: File) -> StudentCode | None:
        if file not in self._sources and file not in self.failures:
            try:
                self._sources[file] = read_code(file, self.assignment.stub_sources)
            except Unreadable as error:
                self.failures[file] = unread_note(file.shown, error)
        return self._sources.get(file)


def may_be_archive(file: File) -> bool:
    """Go by the name as well as the content, so that a zip with a damaged start is reported."""
    if file.name.lower().endswith(_NOT_ARCHIVES):
        return False
    return file.is_archive or file.packing is not None
