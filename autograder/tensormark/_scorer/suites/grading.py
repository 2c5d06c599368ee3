"""In the scorer: turn what a suite reports from the worker into outcomes."""

from __future__ import annotations

import math
from typing import Any

from tensormark._model import Outcome, Recording
from tensormark._protocol import TestEnded, fits
from tensormark._sandbox import GradingSession, StudentError, clean, explain, read_reply
from tensormark._scorer.suites.discovery import Discovery
from tensormark._scorer.suites.worker import SuiteWorker


class SuiteRun:
    """Consecutive tests of a suite share a worker, as they shared a process, until one ends it."""

    def __init__(self, session: GradingSession, discovery: Discovery) -> None:
        self.session = session
        self.discovery = discovery
        self.worker: SuiteWorker | None = None

    def outcome_of(self, test: str) -> Outcome | None:
        """Return None for a test that is in no suite, having made way for its worker."""
        file, _, label = test.partition("::")
        if file not in self.session.folders.assignment.suites:
            self._leave()
            return None
        recordings = self.session.job.recordings
        omitted = self.discovery.omitted(test) if recordings is None else recordings[test].omitted
        if self.worker and (self.worker.file, self.worker.omitted) != (file, omitted):
            self._leave()
        worker = self.worker = self.worker or SuiteWorker(self.session, file, omitted)
        outcome = Outcome(test, recording=Recording(omitted=omitted))
        try:
            self._judge(outcome, worker.call("run_test", label))
            outcome.reached = worker.connection.reached()
            outcome.output = worker.connection.output()
        except TestEnded as ending:
            outcome = Outcome(test, 0, [str(ending)], ending.cause, output=self._leave())
        self.session.rule_out_a_full_disk("\n".join(outcome.failures))
        return outcome

    def _leave(self) -> str:
        worker, self.worker = self.worker, None
        return worker.close() if worker else ""

    def _judge(self, outcome: Outcome, reply: Any) -> None:
        if not fits(reply, tuple[list[bytes], list[float], list[object]]):
            raise TestEnded("Your code disturbed the test's runner.", "crash")
        errors, shares, entries = reply
        for error in errors[:1]:
            self._explain(outcome, error)
        outcome.credit = 0.0 if errors else 1.0
        for share in shares[:1]:
            outcome.credit = 0.0 if math.isnan(share) else min(max(share, 0.0), 1.0)
            if math.isnan(share):
                outcome.failures.append("The test's score is not a number.")
            elif share > 1 + 1e-9 and self.session.job.recordings is None:
                outcome.failures.append("set_score got more than the test's weight. Raise that.")
            elif share > 1 - 1e-9:  # As when ten tenths are added up.
                outcome.credit = 1.0
        for entry in entries[:1]:
            text = fits(entry, tuple[str, str, str])
            if text or (fits(entry, tuple[str, float, str]) and math.isfinite(entry[1])):
                value = clean(entry[1]) if text else entry[1]
                outcome.leaderboard = clean(entry[0]), value, "asc" if entry[2] == "asc" else "desc"

    def _explain(self, outcome: Outcome, described: bytes) -> None:
        session = self.session
        try:
            read_reply(described, len(described) + 2**20)
        except StudentError as error:
            outcome.failures.append(explain(error, "the test", session.limits, session.folders))
            outcome.cause = "unimplemented" if error.kind == "unimplemented" else "exception"
