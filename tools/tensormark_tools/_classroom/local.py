"""Grade on this machine: one warm grader for each job, each driven by a thread."""

from __future__ import annotations

import queue
import threading
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress

from tensormark._grading import Grader, grade
from tensormark._intake import MB, Refusal
from tensormark._model import Assignment, Report
from tensormark_tools._classroom.marking import Marking, with_notes
from tensormark_tools._classroom.parcels import path_on_disk
from tensormark_tools._classroom.roster import Handin
from tensormark_tools._runs import usable_cores

_GRADER_MB = 400  # A scorer and a template that has imported torch.


def default_jobs(assignment: Assignment) -> int:
    """Count the CPUs that this process may use, or fewer if memory would not hold that many."""
    import psutil

    fitting = psutil.virtual_memory().available / MB // (_GRADER_MB + assignment.limits.memory_mb)
    return max(min(usable_cores(), int(fitting)), 1)


def grade_locally(
    marking: Marking, handins: Sequence[Handin], jobs: int | None
) -> Generator[tuple[Handin, Report], None, None]:
    """Yield reports as they finish. Closing the generator ends the graders."""
    waiting: queue.SimpleQueue[Handin] = queue.SimpleQueue()
    for handin in handins:
        waiting.put(handin)
    slots = min(jobs or default_jobs(marking.assignment), len(handins))
    # Bounded, so that reports do not pile up in memory behind a slow disk.
    finished: queue.Queue[tuple[Handin, Report] | BaseException] = queue.Queue(4 * slots)
    stopping = threading.Event()

    def drive(grader: Grader) -> None:
        try:
            with grader, suppress(queue.Empty):
                while not stopping.is_set():
                    handin = waiting.get_nowait()
                    finished.put((handin, _grade(marking, grader, handin)))
        except BaseException as error:
            finished.put(error)

    with ExitStack() as cleanup:
        threads = []
        for _ in range(slots):
            grader = Grader(marking.assignment, marking.device, secrets=marking.secrets)
            cleanup.enter_context(grader)
            threads.append(threading.Thread(target=drive, args=(grader,), daemon=True))
        cleanup.callback(stopping.set)
        for thread in threads:
            thread.start()
        for _ in handins:
            if isinstance(event := _next(finished), BaseException):
                raise event
            yield event
        for thread in threads:
            thread.join()


def _next(
    finished: queue.Queue[tuple[Handin, Report] | BaseException],
) -> tuple[Handin, Report] | BaseException:
    while True:
        with suppress(queue.Empty):
            return finished.get(timeout=0.5)  # On Windows, Ctrl-C does not end an endless wait.


def _grade(marking: Marking, grader: Grader, handin: Handin) -> Report:
    try:
        if path := path_on_disk(handin):
            return grade(grader, marking.key, path)
        with marking.packed(handin) as (parcel, notes):
            return with_notes(grade(grader, marking.key, parcel), notes)
    except (Refusal, OSError) as error:
        return marking.failed(error)
