"""Grade on this machine."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from tensormark._grading.scoring import run_tests
from tensormark._intake.limits import MB, Refusal
from tensormark._model.assignment import Assignment
from tensormark._support.errors import CourseError
from tensormark._support.text import listing
from tensormark_tools._classroom.downloads.handins import Attempt
from tensormark_tools._classroom.downloads.unpacking import path_on_disk
from tensormark_tools._classroom.running.batch import (
    Batch,
    Finished,
    failed,
    missing_requirements,
)
from tensormark_tools._runs.pool import GraderPool, usable_cores

_GRADER_MB = 400  # A scorer and a template that has imported torch.
_TASKS_PER_JOB = 2  # More would only pile results up in memory behind a slow disk.
_POLL_SECONDS = 0.5  # On Windows, Ctrl-C does not end an endless wait.


def default_jobs(assignment: Assignment) -> int:
    """Count the CPUs that this process may use, or fewer if memory would not hold that many."""
    import psutil

    fitting = psutil.virtual_memory().available / MB // (_GRADER_MB + assignment.limits.memory_mb)
    return max(min(usable_cores(), int(fitting)), 1)


def run_locally(
    batch: Batch, attempts: Sequence[Attempt], jobs: int | None
) -> Generator[Finished, None, None]:
    """Yield runs as they finish. Closing the generator ends the graders."""
    jobs = min(jobs or default_jobs(batch.assignment), len(attempts))
    waiting = list(reversed(attempts))
    running: set[Future[Finished]] = set()
    checked = False
    with GraderPool(batch.assignment, batch.device, batch.secrets, jobs) as pool:
        while waiting or running:
            while waiting and len(running) < _TASKS_PER_JOB * jobs:
                running.add(pool.submit(_run, batch, pool, waiting.pop()))
            if not checked:  # Only now, so that the graders start meanwhile.
                _require_packages(batch)
                checked = True
            done, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in done)


def _require_packages(batch: Batch) -> None:
    from tensormark_tools._course.config import read_config

    requirements = read_config(batch.layout.config).requirements
    if missing := missing_requirements(requirements, any_version=True):
        raise CourseError(
            f"This machine lacks {listing(missing)}, which students of {batch.assignment.name} "
            "may import. Install the assignment's requirements, and run the same command again."
        )


def _run(batch: Batch, pool: GraderPool, attempt: Attempt) -> Finished:
    try:
        if path := path_on_disk(attempt):
            return Finished(attempt, run_tests(pool.grader(), batch.key, path), [])
        with batch.unpacked(attempt) as (folder, left_out):
            return Finished(attempt, run_tests(pool.grader(), batch.key, folder), left_out)
    except (Refusal, OSError) as error:
        return failed(attempt, error)
