"""One test's connection to a submission. It takes a worker with the first call."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from tensormark._model.assignment import Limits, Problem
from tensormark._protocol.calls import Reply, TestEnded
from tensormark._protocol.messages import Begin, Call, ListReached, Place, Reached, Returned
from tensormark._sandbox.explanations import explain, in_own_terms
from tensormark._sandbox.replies import StudentError, clean, read_value
from tensormark._sandbox.session import GradingSession
from tensormark._sandbox.worker import Worker

_CAUSES = ("unimplemented", "exception", "crash", "forbidden")  # All others are limits.


class Setting(NamedTuple):
    """What a test's process is given."""

    limits: Limits
    seed: int
    problem: Problem | None = None  # For what it forbids, and where it is tested.


class Connection:
    def __init__(
        self,
        session: GradingSession,
        setting: Setting,
        may_reuse: bool = False,
        unrelated: bool = False,
    ) -> None:
        """With `may_reuse`, the test may get the process of an earlier one that left it unchanged.

        An `unrelated` connection gets an interpreter that shares nothing with the others.
        """
        self.session = session
        self.setting = setting
        self.worker: Worker | None = None
        self.is_reused = False
        self.fault: Exception | None = None  # Set if the host or the grader failed.
        self._may_reuse = may_reuse
        self._unrelated = unrelated
        self._reached_elsewhere: list[list[Place] | None] = []

    def open(self) -> Worker:
        """Return the worker, with the test begun in it. Raises TestEnded if it cannot be."""
        if self.worker is None:
            limits, seed, problem = self.setting
            rules = (problem.forbidden, problem.covers) if problem else ([], [])
            place = self.session.folders.places.get(problem.id) if problem else None
            with self._explained("importing your code"):
                if self._unrelated:
                    self.worker = self.session.unrelated_worker(limits)
                else:
                    self.worker = self.session.worker_for(limits, self._may_reuse, place)
                self.is_reused = self.worker.has_stayed
                self.session.begin_test(self.worker, Begin(seed, *rules), place)
                self.worker.start_meter(limits)
        return self.worker

    def call(self, name: str, request: bytes) -> Reply:
        worker = self.open()
        with self._explained(name):
            returned = worker.ask(Call(request), Returned)
            value = read_value(returned.value, worker.settings.reply_bytes)
            return Reply(value, [*map(clean, returned.changed)])

    @contextlib.contextmanager
    def elsewhere(self) -> Iterator[Connection]:
        other = self._unrelated_connection(self.setting.seed ^ 0x5EED)
        try:
            yield other
        finally:
            self.fault = self.fault or other.fault
            self._reached_elsewhere.append(other.reached())
            if other.worker:
                self.session.dismiss(other.worker)

    def reached(self) -> list[Place] | None:
        """Return what `Outcome.reached` holds."""
        if not self.session.job.with_reach or self.fault:
            return None
        parts = list(self._reached_elsewhere)
        if self.worker:
            try:
                parts.append(self.worker.ask(ListReached(), Reached).functions)
            except StudentError:
                return None
        known = [part for part in parts if part is not None]
        return sorted(set().union(*known)) if len(known) == len(parts) else None

    def probe(self) -> object:
        """Return what `Outcome.probed` holds."""
        if request := self.session.job.probe:
            with contextlib.suppress(TestEnded):
                return self.call("the probe", request).value
        return None

    def output(self) -> str:
        """Return what the student's code has printed since this was last asked."""
        return self._in_own_terms(self.worker.take_output()) if self.worker else ""

    def close(self, may_stay: bool = False) -> None:
        if self.worker:
            self.worker.finish(may_stay and self.session.reuses_processes)

    def _unrelated_connection(self, seed: int) -> Connection:
        return Connection(self.session, self.setting._replace(seed=seed), unrelated=True)

    def _in_own_terms(self, text: str) -> str:
        root = self.worker and self.worker.settings.root
        return in_own_terms(text, root, self.session.folders) if root and root in text else text

    @contextlib.contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except StudentError as error:
            limits = self.worker.meter.limits if self.worker else self.setting.limits
            message = self._in_own_terms(explain(error, name, limits, self.session.folders))
            cause = error.kind if error.kind in _CAUSES else "limit"
            raise TestEnded(message, cause, error.catchable) from None
        except Exception as error:  # Raised through a test, it would pass for the test's own.
            self.fault = error
            raise TestEnded(f"The grader failed: {error}") from None
