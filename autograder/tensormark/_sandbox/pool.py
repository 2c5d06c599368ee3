"""The workers of one submission: each is made ready ahead of need, and cleared away after."""

from __future__ import annotations

import contextlib
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tensormark._model import Limits
from tensormark._sandbox.folders import Folders
from tensormark._sandbox.launcher import Launcher, Process
from tensormark._sandbox.replies import StudentError
from tensormark._sandbox.worker import Worker
from tensormark._support import remove_tree

# CUDA loads kernels into host memory as they are first used: 370 MB for a dozen common operations.
_GPU_DRIVER_MB = 1024


class WorkerPool:
    def __init__(self, launcher: Launcher, stage: Folders, expected: int) -> None:
        """`expected` is how many workers will surely be asked for."""
        self.guards: list[str] = []
        self._launcher = launcher
        self._stage = stage
        self._expected = expected
        self._limits = stage.assignment.limits
        self._scratch: dict[Worker, Path] = {}
        self._kept: Worker | None = None
        self._next: Future[Worker] | None = None
        # Forking and reaping take longer than a small test does, so they overlap with it.
        self._background = ThreadPoolExecutor(1)

    def take(self, limits: Limits) -> Worker:
        worker = self._next.result() if self._next else self._kept
        self._next = self._kept = None
        if worker and not (worker.is_alive() and _sizes(worker.limits) == _sizes(limits)):
            self.dismiss(worker)
            worker = None
        worker = worker or self._hire(limits)
        self._expected -= 1
        if self._launcher.route == "fork" and self._expected > 0:
            self._next = self._background.submit(self._hire, self._limits)
        return worker

    def take_unrelated(self, limits: Limits) -> Worker:
        return self._settle(self._launcher.launch_unrelated(), limits, reused=False)

    def release(self, worker: Worker, wait: bool = False) -> None:
        """Keep a healthy spawned worker, since a new one would import everything again."""
        if self._launcher.route != "fork" and worker.status is None:
            with contextlib.suppress(StudentError):
                worker.start_meter(self._limits, float("inf"))
                if worker.ask({"do": "end"}, clean=bool)["clean"]:
                    self._kept = worker
                    return
        if wait or worker.has_company():  # What it started would count against the next test.
            self.dismiss(worker)
        else:
            self._background.submit(self.dismiss, worker)

    def dismiss(self, worker: Worker) -> None:
        worker.end()
        remove_tree(self._scratch.pop(worker))

    def close(self) -> None:
        self._background.shutdown()
        for worker in self._scratch:
            worker.end()

    def _hire(self, limits: Limits) -> Worker:
        return self._settle(self._launcher.launch(), limits, reused=self._launcher.route != "fork")

    def _settle(self, process: Process, limits: Limits, reused: bool) -> Worker:
        cell, metered = self._stage.new_cell(reused), self._launcher.route != "portable"
        cell["driver_mb"] = 0 if self._launcher.device == "cpu" else _GPU_DRIVER_MB
        worker = Worker(process, cell, limits, self._stage.notes, metered)
        self._scratch[worker] = Path(cell["scratch"])
        self.guards = worker.guards
        return worker


def _sizes(limits: Limits) -> Limits:
    return replace(limits, cpu_seconds=0, wall_seconds=None)
