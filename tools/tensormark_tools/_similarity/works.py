"""What is compared: this class's hand-ins, and those of earlier years."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Handin, Person, Roster
from tensormark_tools._classroom.downloads.items import open_download
from tensormark_tools._classroom.downloads.platforms import read_roster
from tensormark_tools._classroom.downloads.unpacking import Snapshot
from tensormark_tools._classroom.running.batch import Batch
from tensormark_tools._classroom.store import Store
from tensormark_tools._classroom.student_code import load_code, read_code

Code = dict[str, str]  # Text, by file name.


@dataclass(frozen=True)
class Work:
    """One hand-in. Its code is read when needed, so that a class's is never all in memory."""

    students: list[Person]
    stamp: str  # A hash that changes when the code does.
    read: Callable[[], Code]


def class_works(store: Store, roster: Roster) -> list[Work]:
    works = []
    for handin in roster.handins:
        read = partial(_stored, store.folder_of(handin.students[0]))
        if code := read():
            works.append(Work(handin.students, digest([ascii(code)]), read))
    return works


def _stored(folder: Path) -> Code:
    return load_code(folder) or {}


@contextmanager
def open_earlier(
    paths: Sequence[Path], download: Path, modules: Sequence[str], assignment: str
) -> Iterator[dict[str, Roster]]:
    """Give each earlier download's roster, by a name that tells it from the others."""
    resolved = sorted({path.resolve() for path in paths})
    for path in resolved:
        if download.resolve().is_relative_to(path) or path.is_relative_to(download.resolve()):
            raise CourseError(
                f"--earlier {path} overlaps the download, so students would match themselves."
            )
    with ExitStack() as downloads:
        rosters = {}
        for path in resolved:
            root = downloads.enter_context(open_download(path))
            roster = read_roster(root, modules, assignment, f"--earlier {path}")
            rosters[_shortest_name(path, resolved)] = roster
        yield rosters


def _shortest_name(path: Path, paths: Sequence[Path]) -> str:
    """Platforms give every year's download the same name."""
    length = 1
    while sum(one.parts[-length:] == path.parts[-length:] for one in paths) > 1:
        length += 1
    return "/".join(path.parts[-length:])


def earlier_works(batch: Batch, rosters: dict[str, Roster]) -> list[Work]:
    return [
        Work(
            [Person(f"{name}/{one.id}", one.name) for one in handin.students],
            Snapshot(handin).fingerprint,
            partial(_latest_code, batch, handin),
        )
        for name, roster in rosters.items()
        for handin in roster.handins
    ]


def _latest_code(batch: Batch, handin: Handin) -> Code:
    return next(filter(None, (read_code(batch, attempt) for attempt in handin.attempts)), {})
