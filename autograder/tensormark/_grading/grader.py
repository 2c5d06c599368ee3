"""A handle on a warm scorer process, which grades one submission after another."""

from __future__ import annotations

import contextlib
import math
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from tensormark._model.assignment import Assignment
from tensormark._model.jobs import Arrival, Job, Outcome, Route, Run, Setup, Suspect
from tensormark._model.key import Case
from tensormark._support.confinement import Confinement
from tensormark._support.errors import CourseError
from tensormark._support.files import remove_tree
from tensormark._support.frames import read_frame, write_frame
from tensormark._support.interpreter import ONE_THREAD, command_for

DEVICES = ("auto", "cpu", "cuda", "mps")
_OVERTIME_SECONDS = 10  # The scorer keeps its own deadline; past this, it is the one that hangs.
_COLLECTION_SECONDS = 120


def default_route() -> Route:
    return "fork" if sys.platform == "linux" and hasattr(os, "fork") else "portable"


class Grader:
    """Use it in a `with` block, from one thread at a time; `close` may come from any thread."""

    def __init__(
        self,
        assignment: Assignment,
        device: str = "auto",
        *,
        secrets: Iterable[Path] = (),
        route: Route | None = None,
        confinement: Confinement | None = None,
    ) -> None:
        """Workers read only Python's and the system's folders. `secrets` are denied even there."""
        self.assignment = assignment
        self._device = device
        self._confinement = confinement
        self._route = route or default_route()
        own = (assignment.folder, assignment.supplied_folder)
        self._secrets = tuple(path.resolve() for path in (*own, *secrets))
        self._scorer: _ScorerProcess | None = None
        self._closed = False
        self._start()

    def __enter__(self) -> Grader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def collect(self) -> list[Case]:
        try:
            *_, cases = self._exchange(None, _COLLECTION_SECONDS, math.inf)
        except (RuntimeError, TimeoutError) as error:
            raise CourseError(
                f"The tests of {self.assignment.name} do not load: {error}"
            ) from error
        assert isinstance(cases, list)
        return cases

    def run(self, job: Job) -> Run:
        """Return what has finished, whatever happens. Only a broken course raises CourseError."""
        run, start = Run(), time.monotonic()
        job = replace(job, submission=job.submission.absolute())
        self._closed = False
        for _ in range(2):  # If the host or the scorer fails, a new scorer takes the tests left.
            run.fault, failure = "", self._attempt(job, run)
            if failure is None:
                break
            run.fault, seconds = (
                str(failure),
                job.seconds and start + job.seconds - time.monotonic(),
            )
            if self._closed or isinstance(failure, TimeoutError) or (seconds and seconds < 1):
                break
            left = [test for test in job.tests if test not in run.outcomes]
            job = replace(job, tests=left, seconds=seconds)
        run.seconds = time.monotonic() - start
        return run

    def close(self) -> None:
        self._closed = True
        self._end_scorer()

    def _attempt(self, job: Job, run: Run) -> Exception | None:
        silence = self.assignment.limits.total_seconds + _OVERTIME_SECONDS
        overall = (job.seconds or math.inf) + _OVERTIME_SECONDS
        try:
            for event in self._exchange(job, silence, overall):
                if isinstance(event, Arrival):
                    run.arrival = event
                elif isinstance(event, Outcome):
                    run.outcomes[event.test] = event
                elif isinstance(event, Suspect):
                    run.suspects[event.problem] = event
        except (RuntimeError, OSError) as error:
            return error
        return None

    def _end_scorer(self) -> None:
        scorer, self._scorer = self._scorer, None
        if scorer:
            scorer.end()

    def _start(self) -> _ScorerProcess:
        if self._scorer is None:
            setup = Setup(
                self.assignment, self._device, self._route, make_workspace(), self._secrets
            )
            self._scorer = _ScorerProcess(setup, self._confinement)
        return self._scorer

    def _exchange(self, job: Job | None, silence: float, overall: float) -> Iterator[object]:
        """Give up after `silence` seconds without an event, or `overall` seconds in all."""
        scorer, deadline = self._start(), time.monotonic() + overall
        try:
            scorer.send(job)
            while (event := scorer.receive(min(time.monotonic() + silence, deadline))) is not None:
                yield event
        except BaseException:
            self._end_scorer()  # The next job gets a new one.
            raise


class _ScorerProcess:
    def __init__(self, setup: Setup, confinement: Confinement | None) -> None:
        self.workspace = setup.workspace
        environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
        environment |= {**ONE_THREAD, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}
        self.process = subprocess.Popen(
            command_for("tensormark._scorer.main", confinement=confinement),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=os.name == "posix",  # Ctrl-C is for the parent, which then cleans up.
        )
        self.events: queue.SimpleQueue[object] = queue.SimpleQueue()
        threading.Thread(target=self.listen, args=(self.process.stdout,), daemon=True).start()
        self.send(setup)

    def listen(self, pipe: IO[bytes]) -> None:
        with pipe, contextlib.suppress(EOFError, OSError):
            while True:
                self.events.put(pickle.loads(read_frame(pipe)))
        self.events.put(RuntimeError("The scorer process ended unexpectedly."))

    def send(self, request: Setup | Job | None) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError, ValueError):  # If it has ended, `receive` says so.
            write_frame(self.process.stdin, pickle.dumps(request))

    def receive(self, deadline: float) -> object:
        try:
            event = self.events.get(timeout=max(deadline - time.monotonic(), 0))
        except queue.Empty:
            raise TimeoutError("A test's own code was still running at the deadline.") from None
        if isinstance(event, Exception):
            raise event
        return event

    def end(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()  # It then ends its workers and exits.
        backstop = threading.Timer(3, self.process.kill)
        backstop.start()
        self.process.wait()
        backstop.cancel()
        remove_tree(self.workspace)


def make_workspace() -> Path:
    """Make a folder that a worker's user can pass through but not list."""
    usual = Path(tempfile.gettempdir()).resolve()
    as_root = sys.platform == "linux" and os.geteuid() == 0
    closed = as_root and not all(part.stat().st_mode & 1 for part in (usual, *usual.parents))
    fallback = closed and os.access("/tmp", os.W_OK)
    workspace = Path(tempfile.mkdtemp(prefix="tensormark-", dir="/tmp" if fallback else usual))
    if as_root:
        workspace.chmod(0o711)
    return workspace
