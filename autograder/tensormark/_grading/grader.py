"""A handle on a warm scorer process, which grades one submission after another.

grader -> scorer   "collect"    The cases, then None.
                   Submission   No reply. It opens a session, which gets the jobs that follow.
                   Job          An Arrival, each Outcome, Trace and Suspect, then None.
                   "end"        No reply. It closes the session.
"""

from __future__ import annotations

import contextlib
import functools
import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from tensormark._intake.result import Submission
from tensormark._model.assignment import Assignment
from tensormark._model.jobs import Arrival, Job, Outcome, Route, Run, Setup, Suspect
from tensormark._model.key import Case
from tensormark._model.traces import Trace
from tensormark._protocol.guards import Guard
from tensormark._sandbox.interpreters import make_workspace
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
        required: Iterable[Guard] = (),
        core: int | None = None,
        importer: int | None = None,
    ) -> None:
        """Workers read only Python's and the system's folders. `secrets` are denied even there.

        Where a `required` guard is missing, a job raises UnguardedError before student code runs.
        `core` and `importer` are as in `Setup`.
        """
        self.assignment = assignment
        self._confinement = confinement
        own = (assignment.folder, assignment.supplied_folder)
        self._setup = Setup(
            assignment,
            device,
            route or default_route(),
            workspace=Path(),  # Each scorer gets a new one.
            secrets=tuple(path.resolve() for path in (*own, *secrets)),
            required=tuple(required),
            core=core,
            importer=importer,
        )
        self._scorer: _ScorerProcess | None = None
        self._closed = False
        self._start()

    def __enter__(self) -> Grader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def collect(self) -> list[Case]:
        try:
            *_, cases = self._exchange("collect", _COLLECTION_SECONDS, math.inf)
        except (RuntimeError, TimeoutError) as error:
            raise CourseError(
                f"The tests of {self.assignment.name} do not load: {error}"
            ) from error
        assert isinstance(cases, list)
        return cases

    def run(self, submission: Submission, job: Job) -> Run:
        """Run one job in a session of its own."""
        with self.session(submission) as run:
            return run(job)

    @contextlib.contextmanager
    def session(self, submission: Submission) -> Iterator[Callable[[Job], Run]]:
        """Give a function that runs jobs. They share the submission's folders and its import."""
        self._closed = False
        try:
            yield functools.partial(self._run, replace(submission, answers={}))
        finally:
            if (scorer := self._scorer) and scorer.is_in_session:
                scorer.is_in_session = False
                scorer.send("end")

    def _run(self, submission: Submission, job: Job) -> Run:
        """Return what has finished, whatever happens. Only a broken course raises CourseError."""
        run, start = Run(), time.monotonic()
        for _ in range(2):  # If the host or the scorer fails, a new scorer takes the tests left.
            try:
                run.fault = ""
                self._attempt(submission, job, run)
                break
            except (RuntimeError, OSError) as error:
                run.fault, has_timed_out = str(error), isinstance(error, TimeoutError)
            seconds = job.seconds and start + job.seconds - time.monotonic()
            if self._closed or has_timed_out or (seconds and seconds < 1):
                break
            left = [test for test in job.tests if test not in run.outcomes]
            job = replace(job, tests=left, seconds=seconds)
        run.seconds = time.monotonic() - start
        return run

    def close(self) -> None:
        self._closed = True
        self._end_scorer()

    def _attempt(self, submission: Submission, job: Job, run: Run) -> None:
        silence = self.assignment.limits.total_seconds + _OVERTIME_SECONDS
        overall = (job.seconds or math.inf) + _OVERTIME_SECONDS
        if not (scorer := self._start()).is_in_session:
            scorer.is_in_session = True
            scorer.send(submission)
        for event in self._exchange(job, silence, overall):
            if isinstance(event, Arrival):
                run.arrival = event
            elif isinstance(event, Outcome):
                run.outcomes[event.test] = event
                run.replaced = sorted({*run.replaced, *event.replaced})
            elif isinstance(event, Suspect):
                run.suspects[event.problem] = event
            elif isinstance(event, Trace):
                run.traces[event.problem] = event

    def _end_scorer(self) -> None:
        scorer, self._scorer = self._scorer, None
        if scorer:
            scorer.end()

    def _start(self) -> _ScorerProcess:
        if self._scorer is None:
            setup = replace(self._setup, workspace=make_workspace(self.assignment.models))
            self._scorer = _ScorerProcess(setup, self._confinement)
            # If this scorer fails, the importer may be the cause, so the next does without it.
            self._setup = replace(setup, importer=None)
        return self._scorer

    def _exchange(self, request: Job | str, silence: float, overall: float) -> Iterator[object]:
        """Give up after `silence` seconds without an event, or `overall` seconds in all."""
        scorer, deadline = self._start(), time.monotonic() + overall
        try:
            scorer.send(request)
            while (event := scorer.receive(min(time.monotonic() + silence, deadline))) is not None:
                yield event
        except BaseException:
            self._end_scorer()  # The next job gets a new one.
            raise


class _ScorerProcess:
    def __init__(self, setup: Setup, confinement: Confinement | None) -> None:
        self.workspace = setup.workspace
        self.is_in_session = False
        environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
        environment |= {**ONE_THREAD, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}
        self.process = subprocess.Popen(
            command_for("tensormark._scorer.main", confinement=confinement),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            pass_fds=() if setup.importer is None else (setup.importer,),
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

    def send(self, request: Setup | Submission | Job | str) -> None:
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
