"""What runs on a Dask worker: the same guarded graders as anywhere, kept warm between tasks."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

import distributed

from tensormark._grading.grader import Grader
from tensormark._grading.scoring import run_tests
from tensormark._intake.result import Submission
from tensormark._model.jobs import Run
from tensormark._model.key import Key, load_release
from tensormark._protocol.guards import Guard
from tensormark._support.errors import CourseError
from tensormark._support.files import remove_tree
from tensormark._support.requirements import missing_requirements
from tensormark._support.text import listing
from tensormark_tools._course.layout import TOOLS_FOLDER, own_digest, write_tree

_IDLE_SECONDS = 60  # A client that was killed cannot dismiss its graders.


@dataclass(frozen=True)
class WorkerBundle:
    """What a worker needs for every submission."""

    run: str  # Tells this run's graders from those of others on the same cluster.
    version: str
    requirements: list[str]
    device: str
    guards: tuple[Guard, ...]
    # Tests, data and key. With `carry_forward`, the key has some of the reference's definitions.
    files: dict[str, bytes] = field(repr=False)


@dataclass(frozen=True, repr=False)
class StagedWork:
    submission: Submission
    files: dict[str, bytes]  # Of its folder.


@dataclass(frozen=True)
class Unfit:
    """The reply of a worker that would give other results than the machine that asks."""

    address: str
    reason: str


@dataclass
class _WarmGrader:
    """An unpacked bundle and its grader, which serve one task at a time."""

    run: str
    folder: Path
    key: Key
    grader: Grader
    close: Callable[[], None]  # Ends the grader, and deletes the folder.
    timer: threading.Timer | None = None


# Tasks share nothing but their process, so warm graders have to live in a module.
_idle: list[_WarmGrader] = []
_lock = threading.Lock()


def receive(bundle: WorkerBundle) -> WorkerBundle:
    return bundle


def run_files(bundle: WorkerBundle, work: StagedWork) -> Run | Unfit:
    address = distributed.get_worker().address
    if bundle.version != own_digest():
        return Unfit(address, "has another version of tensormark")
    if missing := missing_requirements(bundle.requirements):
        return Unfit(address, f"lacks {listing(missing)}")
    try:
        warm = _take(bundle.run) or _start(bundle)
    except CourseError as error:  # As when this machine cannot download a model.
        return Unfit(address, f"cannot grade: {str(error).rstrip('.')}")
    try:
        folder = warm.folder / "submission"
        folder.mkdir()
        write_tree(folder, work.files)
        run = run_tests(warm.grader, warm.key, replace(work.submission, folder=folder))
        remove_tree(folder)
    except BaseException:
        warm.close()
        raise
    warm.timer = threading.Timer(_IDLE_SECONDS, dismiss, [bundle.run])
    warm.timer.daemon = True
    warm.timer.start()
    with _lock:
        _idle.append(warm)
    return run


def dismiss(run: str) -> None:
    """End a run's idle graders, and delete its tests."""
    while warm := _take(run):
        warm.close()


def _start(bundle: WorkerBundle) -> _WarmGrader:
    home = Path(distributed.get_worker().local_directory)  # Dask clears it if the worker is killed.
    with ExitStack() as cleanup:
        folder = Path(tempfile.mkdtemp(prefix="tensormark-", dir=home))
        cleanup.callback(remove_tree, folder)
        assignment, key = load_release(write_tree(folder / "release", bundle.files))
        secrets = [home.parent, TOOLS_FOLDER]
        grader = Grader(assignment, bundle.device, secrets=secrets, required=bundle.guards)
        cleanup.callback(grader.close)
        return _WarmGrader(bundle.run, folder, key, grader, cleanup.pop_all().close)


def _take(run: str) -> _WarmGrader | None:
    with _lock:
        warm = next((warm for warm in _idle if warm.run == run), None)
        if warm:
            _idle.remove(warm)
    if warm and warm.timer:
        warm.timer.cancel()
    return warm
