"""In the scorer: turn what a suite reports from the worker into outcomes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tensormark._model.jobs import Cause, Outcome
from tensormark._model.key import Recording
from tensormark._protocol.calls import TestEnded
from tensormark._protocol.codec import CodecError
from tensormark._protocol.messages import as_type
from tensormark._sandbox.explanations import explain
from tensormark._sandbox.replies import StudentError, clean, read_reply
from tensormark._sandbox.session import GradingSession
from tensormark._scorer.suites.worker import SuiteWorker, needs_of
from tensormark._scorer.verdict import ROUNDING, decide
from tensormark._support.text import listing
from tensormark._worker.testing.decorators import LeaderboardEntry

_MOST_REPLACED = 10
_Reply = tuple[bool, bytes | None, list[str], float | None, LeaderboardEntry | None, list[str]]


class SuiteRun:
    """Consecutive tests of a suite share a worker, as they shared a process, until one ends it."""

    def __init__(self, session: GradingSession, record: Callable[[str], Recording]) -> None:
        """`record` says what a test needs, while there is no key to say it."""
        self.session = session
        self.record = record
        self.worker: SuiteWorker | None = None
        self.skipped: set[str] = set()
        self._unloadable: dict[object, TestEnded] = {}  # So that a hang there is paid for once.

    def outcome_of(self, test: str) -> Outcome | None:
        """Return None for a test that is in no suite, having made way for its worker."""
        if test.partition("::")[0] not in self.session.assignment.suites:
            self.leave()
            return None
        recordings = self.session.job.recordings
        recording = self.record(test) if recordings is None else recordings[test]
        outcome, was_killed = self._run(test, recording)
        if was_killed:  # The host kills when its memory runs out, perhaps through another's doing.
            outcome, _ = self._run(test, recording)
        self.session.rule_out_a_full_disk("\n".join(outcome.failures))
        return outcome

    def _run(self, test: str, recording: Recording) -> tuple[Outcome, bool]:
        file, _, label = test.partition("::")
        limits = replace(self.session.limits, **recording.limits)
        outcome, needs = Outcome(test, recording=recording), needs_of(self.session, file, recording)
        if ending := self._unloadable.get(needs):
            return replace(outcome, failures=[str(ending)], cause=ending.cause), False
        if self.worker and self.worker.needs != needs:
            self.leave()
        worker = self.worker or SuiteWorker(self.session, file, recording)
        self.worker = worker
        try:
            self._judge(outcome, worker.call(limits, "run_test", label))
            outcome.reached = worker.connection.reached()
            outcome.probed = worker.connection.probe()
            outcome.output = worker.connection.output()
        except TestEnded as ending:
            was_killed = bool(worker.connection.worker and worker.connection.worker.was_killed)
            if not worker.loaded and not was_killed:
                self._unloadable[needs] = ending
            outcome.failures, outcome.cause = [str(ending)], ending.cause
            outcome.output = self.leave()
            return outcome, was_killed
        return outcome, False

    def leave(self) -> str:
        worker, self.worker = self.worker, None
        return worker.close() if worker else ""

    def _judge(self, outcome: Outcome, reply: Any) -> None:
        try:
            skipped, error, details, share, entry, replaced = as_type(reply, _Reply)
        except CodecError:
            raise TestEnded("Your code disturbed the test's runner.", "crash") from None
        if skipped:
            self.skipped.add(outcome.test)
        if error:
            self._explain(outcome, error, details[:4])
        if self.session.job.recordings is None:  # The reference shows what the suite itself does.
            outcome.recording = replace(outcome.recording, replaced=replaced)
            if share and share > 1 + ROUNDING:
                outcome.fault = f"{outcome.test}: set_score got more than the test's weight."
        foreign = [clean(name) for name in replaced if name not in outcome.recording.replaced]
        if foreign:
            outcome.replaced = foreign[:_MOST_REPLACED]
            outcome.failures.append(
                f"Your code replaces {listing(outcome.replaced)}, which tests compare values "
                "with. So this test cannot count. Remove the code that replaces it."
            )
        decide(outcome, share, entry)

    def _explain(self, outcome: Outcome, described: bytes, details: list[str]) -> None:
        session = self.session
        assert self.worker and self.worker.connection.worker
        limits = self.worker.connection.worker.meter.limits
        try:
            read_reply(described, len(described) + 2**20)
        except StudentError as error:
            unwritten = error.kind == "unimplemented"
            lines = [explain(error, "the test", limits, session.folders)]
            outcome.failures.append(
                "\n".join(lines if unwritten else [*lines, *map(clean, details)])
            )
            causes: dict[str, Cause] = {"unimplemented": "unimplemented", "memory": "limit"}
            outcome.cause = causes.get(error.kind, "exception")
