"""Grade on this machine."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from tensormark._grading.scoring import run_tests
from tensormark._intake.limits import MB
from tensormark._intake.result import Submission
from tensormark._model.assignment import Assignment
from tensormark._model.jobs import Run
from tensormark._support.errors import CourseError
from tensormark._support.requirements import missing_requirements
from tensormark._support.text import listing
from tensormark_tools._classroom.running.batch import DISK_FULL, Batch
from tensormark_tools._output.pages import compile_templates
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
    batch: Batch, submissions: Iterator[Submission], count: int
) -> Generator[tuple[Submission, Run], None, None]:
    """Yield runs as they finish. Closing the generator ends the graders."""
    device, importer = batch.options.device, batch.options.importer
    jobs = min(batch.options.jobs or default_jobs(batch.assignment), count)
    running: dict[Future[Run], Submission] = {}

    def fill() -> None:
        for submission in itertools.islice(submissions, _TASKS_PER_JOB * jobs - len(running)):
            running[pool.submit(_run, batch, pool, submission)] = submission

    with GraderPool(batch.assignment, device, batch.secrets, jobs, batch.guards, importer) as pool:
        fill()
        _require_packages(batch)  # Only now, so that the graders start meanwhile.
        _prepare_outputs()
        while running:
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
            fill()


def _prepare_outputs() -> None:
    """Load what writing the results needs. Until the graders are ready, a core is free for it."""
    importlib.import_module("tensormark_tools._similarity.comparison")
    compile_templates("page", "tests", "feedback", "report", "readiness", "similar")


def _require_packages(batch: Batch) -> None:
    from tensormark_tools._course.config import read_config

    requirements = read_config(batch.layout.config).requirements
    if missing := missing_requirements(requirements, any_version=True):
        raise CourseError(
            f"This machine lacks {listing(missing)}, which students of {batch.assignment.name} "
            "may import. Install the assignment's requirements, and run the same command again."
        )


def _run(batch: Batch, pool: GraderPool, submission: Submission) -> Run:
    try:
        return run_tests(pool.grader(), batch.key, submission)
    except OSError as error:
        if error.errno in DISK_FULL:
            raise
        return Run(fault=repr(error))
