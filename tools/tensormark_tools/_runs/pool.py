"""The pool of graders on this machine, for classes, audits and keys alike."""

from __future__ import annotations

import contextlib
import os
import random
import threading
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tensormark._grading.grader import Grader, default_route
from tensormark._model.assignment import Assignment
from tensormark._protocol.guards import Guard
from tensormark._sandbox.interpreters import shared_import
from tensormark._support.errors import CourseError


def usable_cores() -> int:
    """Count the cores that this process may use, which can be fewer than the host has."""
    return len(_own_cores()) or os.cpu_count() or 1


def _own_cores() -> list[int]:
    return list(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class GraderPool(ThreadPoolExecutor):
    """Runs tasks on threads. Each thread gets a warm grader of its own when it first asks."""

    def __init__(
        self,
        assignment: Assignment,
        device: str,
        secrets: Collection[Path],
        jobs: int | None = None,
        required: Collection[Guard] = (),
        importer: int | None = None,
    ) -> None:
        """`importer` is from `shared_import`. Without one, several graders start their own."""
        self.jobs = jobs or usable_cores()
        super().__init__(self.jobs)
        self._share_import = partial(shared_import, assignment, secrets)
        self._start_grader = partial(Grader, assignment, device, secrets=secrets, required=required)
        self._graders: dict[int, Grader] = {}
        self._cleanup = contextlib.ExitStack()
        self._lock = threading.Lock()
        self._closed = False
        self._importer = importer
        # Graders that fill the machine get a core each. Another pool's should not start alike.
        self._free_cores = _own_cores() if self.jobs == usable_cores() else []
        random.Random().shuffle(self._free_cores)

    def __exit__(self, *_: object) -> None:
        self.close()

    def grader(self) -> Grader:
        """Return the calling thread's grader."""
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise CourseError("Grading was stopped.")
            if thread not in self._graders:
                self._graders[thread] = self._cleanup.enter_context(self._new_grader())
            return self._graders[thread]

    def close(self) -> None:
        """Drop the tasks that are waiting, and end the graders under those that are running."""
        with self._lock:
            self._closed = True
        self.shutdown(wait=False, cancel_futures=True)
        self._cleanup.close()

    def _new_grader(self) -> Grader:
        if self._importer is None and self.jobs > 1 and default_route() == "fork":
            self._importer = self._cleanup.enter_context(self._share_import())
        core = self._free_cores.pop() if self._free_cores else None
        return self._start_grader(core=core, importer=self._importer)
