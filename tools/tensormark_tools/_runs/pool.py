"""The pool of graders on this machine, for classes, audits and keys alike."""

from __future__ import annotations

import contextlib
import os
import random
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import ParamSpec, TypeVar

from tensormark._grading.grader import Grader, default_route
from tensormark._model.assignment import Assignment
from tensormark._protocol.guards import Guard
from tensormark._sandbox.interpreters import shared_import
from tensormark._support.errors import CourseError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Count the cores that this process may use, which can be fewer than the host has."""
    return len(_own_cores()) or os.cpu_count() or 1


def _own_cores() -> list[int]:
    return list(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class GraderPool:
    """Runs tasks on threads. Each thread gets a warm grader of its own when it first asks."""

    def __init__(
        self,
        assignment: Assignment,
        device: str,
        secrets: Iterable[Path],
        jobs: int | None = None,
        required: Iterable[Guard] = (),
        importer: int | None = None,
    ) -> None:
        """`importer` is from `shared_import`. Without one, several graders start their own."""
        self._required = tuple(required)
        self.jobs = jobs or usable_cores()
        self._assignment = assignment
        self._device = device
        self._secrets = tuple(secrets)
        self._threads = ThreadPoolExecutor(self.jobs)
        self._graders: dict[int, Grader] = {}
        self._cleanup = contextlib.ExitStack()
        self._lock = threading.Lock()
        self._closed = False
        self._importer = importer
        # Graders that fill the machine get a core each. Another pool's should not start alike.
        self._free_cores = _own_cores() if self.jobs == usable_cores() else []
        random.Random().shuffle(self._free_cores)

    def __enter__(self) -> GraderPool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(
        self, task: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        return self._threads.submit(task, *args, **kwargs)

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
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._cleanup.close()

    def _new_grader(self) -> Grader:
        if self._importer is None and self.jobs > 1 and default_route() == "fork":
            sharing = shared_import(self._assignment, self._secrets)
            self._importer = self._cleanup.enter_context(sharing)
        return Grader(
            self._assignment,
            self._device,
            secrets=self._secrets,
            required=self._required,
            core=self._free_cores.pop() if self._free_cores else None,
            importer=self._importer,
        )
