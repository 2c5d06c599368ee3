"""One submission in the scorer: find out how to import it, then give each test a worker."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tensormark._model import Arrival, Job, Limits
from tensormark._protocol import Reply, TestEnded
from tensormark._sandbox.explanations import explain, headline
from tensormark._sandbox.folders import Folders
from tensormark._sandbox.launcher import Launcher
from tensormark._sandbox.pool import WorkerPool
from tensormark._sandbox.replies import StudentError, clean, read_value
from tensormark._sandbox.worker import Function, Worker

_FIRST_LOOK_SECONDS = 2  # What a top-level statement gets unless the tests may need it.
_IMPORT_SECONDS = 10  # What the statements that they may need get.
_MAX_RESTARTS = 40
_MAX_NOTES = 20
_STATEMENT = re.compile(r"(\d{1,9}) (\w+) ([01]) (.+)")
_CAUSES = {"unimplemented": "unimplemented", "exception": "exception", "crash": "crash"}


class GradingSession:
    def __init__(self, launcher: Launcher, job: Job, deadline: float) -> None:
        self.launcher = launcher
        self.job = job
        self.deadline = deadline
        self.limits = launcher.setup.assignment.limits
        self.stage = Folders(launcher.setup.assignment, job.submission, launcher.setup.workspace)
        self.compiled = b""
        self.skipped: list[tuple[str, int]] = []
        self.stuck: set[Function] = set()
        surely_run = 1 if job.stop_at_failure else len(job.tests)
        self.crew = WorkerPool(
            launcher, self.stage, expected=surely_run + 1
        )  # And one to probe with.

    def arrive(self) -> Arrival:
        self.launcher.wait_until_ready()
        self.stage.open_to(self.launcher.user)
        intake = self.stage.intake
        notes = [*filter(None, [intake.refusal]), *intake.notes]
        empty = bool(intake.refusal) or len(intake.missing) == len(self.stage.assignment.stubs)
        if not empty:
            found = sorted(set(self._probe()))[:_MAX_NOTES]
            notes += [f"{self.stage.locate(file, line)}: {text}" for file, line, text in found]
        return Arrival(
            list(dict.fromkeys(map(clean, notes))), empty, self.launcher.device, self.crew.guards
        )

    def _probe(self) -> Iterator[tuple[str, int, str]]:
        """Import the submission until that works, leaving out each statement that stops it."""
        seconds = _FIRST_LOOK_SECONDS
        for _ in range(_MAX_RESTARTS):
            limits = replace(self.limits, cpu_seconds=seconds, wall_seconds=None)
            worker = self.crew.take(limits)
            worker.start_meter(limits, self.deadline)
            try:
                fields = {
                    "compiled": bytes,
                    "incidents": [(str, int, str)],
                    "slow": [(str, int, str)],
                }
                reply = worker.ask(self.request("probe", 0), **fields)
            except StudentError as error:
                self.crew.dismiss(worker)
                statement = _STATEMENT.fullmatch(worker.last_statement)
                if statement is None or error.kind == "deadline":
                    return
                line, kind, spare, file = int(statement[1]), *statement.group(2, 3, 4)
                if error.kind in ("time", "wall") and spare == "0" and seconds < _IMPORT_SECONDS:
                    seconds = _IMPORT_SECONDS
                    continue
                self.skipped.append((file, line))
                if kind != "import" or spare == "0":
                    yield file, line, f"Skipped. {headline(error, 'this statement', limits)}"
                seconds = _FIRST_LOOK_SECONDS
                continue
            self.crew.release(worker)
            self.compiled = reply["compiled"]
            self.skipped += [(file, line) for file, line, _ in reply["slow"]]
            yield from reply["incidents"]
            for file, line, kind in reply["slow"]:
                if kind == "other":
                    yield file, line, "Skipped: no test needs it. Put it under a main guard."
            return

    def request(self, action: str, seed: int) -> dict[str, Any]:
        loading = {"skipped": self.skipped, "compiled": self.compiled}
        return {"do": action, "seed": seed, "stream_shift": self.job.stream_shift, **loading}

    def close(self) -> None:
        try:
            self.crew.close()
        finally:
            self.stage.remove()


class Connection:
    """One test's use of a submission. The worker starts with the first call."""

    def __init__(self, submission: GradingSession, limits: Limits, seed: int) -> None:
        self.submission = submission
        self.limits = limits
        self.seed = seed
        self.worker: Worker | None = None
        self.begun = False
        self.is_second = False

    def call(self, name: str, request: bytes) -> Reply:
        submission = self.submission
        worker = self.worker = self.worker or submission.crew.take(self.limits)
        try:
            if not self.begun:
                importing = replace(self.limits, cpu_seconds=2 * _IMPORT_SECONDS, wall_seconds=None)
                worker.start_meter(importing, submission.deadline)
                worker.ask(submission.request("begin", self.seed))
                worker.start_meter(self.limits, submission.deadline, submission.stuck)
                self.begun = True
            reply = worker.ask({"do": "call", "call": request}, value=bytes, changed=[str])
            return Reply(
                read_value(reply["value"], worker.reply_bytes), [*map(clean, reply["changed"])]
            )
        except StudentError as error:
            if self.is_second and not self.begun and error.kind == "exception":
                # Student code's own exceptions never end an import, and the first worker managed.
                raise RuntimeError(f"A second interpreter failed: {error.message}") from None
            own = [frame for frame in error.frames if frame.file != "adapters.py"]
            if error.kind in ("time", "wall") and own:
                submission.stuck.add((own[-1].file, own[-1].function))
            message = explain(error, name, worker.meter.limits, submission.stage)
            raise TestEnded(message, _CAUSES.get(error.kind, "limit")) from None

    @contextlib.contextmanager
    def elsewhere(self) -> Iterator[Connection]:
        other = Connection(self.submission, self.limits, self.seed ^ 0x5EED)
        other.is_second = self.begun
        other.worker = self.submission.crew.take_unrelated(self.limits)
        try:
            yield other
        finally:
            self.submission.crew.dismiss(other.worker)

    def close(self, keep_output: bool = True) -> str:
        """Return what the student's code printed, which means waiting for all of it."""
        if self.worker is None:
            return ""
        self.submission.crew.release(self.worker, wait=keep_output)
        patience = 0 if not keep_output else 0.002 if self.worker.status is None else 0.5
        return self.worker.output.take(patience)
