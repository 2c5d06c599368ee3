"""What runs on a Dask worker: the same guarded graders as anywhere, kept warm between tasks."""

from __future__ import annotations

import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

import distributed

from tensormark._grading import Grader, grade
from tensormark._model import Report, load_release
from tensormark._support import CourseError, remove_tree, write_atomically
from tensormark_tools._course import TOOLS_FOLDER, own_digest

_IDLE_SECONDS = 60  # A client that was killed cannot dismiss its graders.


@dataclass(frozen=True)
class Release:
    run: str  # Tells this run's graders from those of others on the same cluster.
    version: str
    device: str
    files: dict[str, bytes] = field(repr=False)  # Tests, data and key; never a solution.


class _Desk:
    """An unpacked release and its grader, which serve one task at a time."""

    def __init__(self, release: Release) -> None:
        self.run = release.run
        # Dask clears this folder after a worker that was killed.
        home = Path(distributed.get_worker().local_directory)
        self.folder = Path(tempfile.mkdtemp(prefix="tensormark-", dir=home))
        for name, content in release.files.items():
            write_atomically(self.folder / "release" / name, content)
        assignment, self.key = load_release(self.folder / "release")
        self.grader = Grader(assignment, release.device, secrets=[home.parent, TOOLS_FOLDER])
        self.timer: threading.Timer | None = None

    def close(self) -> None:
        self.grader.close()
        remove_tree(self.folder)


# Tasks share nothing but their process, so warm graders have to live in a module.
_idle: list[_Desk] = []
_lock = threading.Lock()


def receive(release: Release) -> Release:
    return release


def grade_parcel(release: Release, parcel: bytes) -> Report:
    if release.version != own_digest():
        raise CourseError(
            f"The Dask worker at {distributed.get_worker().address} has another version of "
            "tensormark. Install the same one on every machine, and restart the workers."
        )
    desk = _take(release.run) or _Desk(release)
    try:
        submission = desk.folder / "submission.zip"
        submission.write_bytes(parcel)
        report = grade(desk.grader, desk.key, submission)
        submission.unlink()
    except BaseException:
        desk.close()
        raise
    desk.timer = threading.Timer(_IDLE_SECONDS, dismiss, [release.run])
    desk.timer.daemon = True
    desk.timer.start()
    with _lock:
        _idle.append(desk)
    return report


def dismiss(run: str) -> None:
    """End a run's idle graders, and delete its tests."""
    while desk := _take(run):
        desk.close()


def _take(run: str) -> _Desk | None:
    with _lock:
        desk = next((desk for desk in _idle if desk.run == run), None)
        if desk:
            _idle.remove(desk)
    if desk and desk.timer:
        desk.timer.cancel()
    return desk
