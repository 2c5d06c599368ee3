"""Run tests on edited code. Trials can share a test's process, which saves a fork or an import."""

from __future__ import annotations

import time
from typing import Any

from tensormark._model.assignment import Limits
from tensormark._protocol.calls import Reply
from tensormark._protocol.messages import Edit, Ready, TryEdit
from tensormark._sandbox.connection import Connection, Setting
from tensormark._sandbox.replies import Expected, StudentError
from tensormark._sandbox.session import GradingSession
from tensormark._sandbox.worker import Worker

_READING_SECONDS = 0.2  # Between readings of /proc, which take longer than a trial does.


class Trials:
    """Makes the connections of one submission's trials, and adds up their CPU time."""

    def __init__(self, session: GradingSession) -> None:
        self.session = session
        self.files = session.folders.own_files
        self.worker: Worker | None = None  # Set while its test's process can be used again.
        self.calls: list[bytes] = []  # The requests of the latest trial.
        self._latest: Worker | None = None
        # The workers that ran the tests have used some time already.
        self._seconds = {worker: worker.cpu_seconds() for worker in session.workers}
        self._before = sum(self._seconds.values())
        self._next_reading = 0.0

    def connect(self, setting: Setting, edit: Edit | None, steps: int = 0) -> Connection:
        """With `steps`, code that runs more lines than that is stopped."""
        self.calls = []
        request = TryEdit(edit, self.files, steps, setting.seed)
        return _TrialConnection(self, setting, request)

    def ask(
        self, request: tuple[Any, ...], kind: type[Expected], limits: Limits
    ) -> Expected | None:
        """Ask the process of the latest trial. If that fails, the next trial gets another."""
        try:
            if self.worker:
                self.worker.start_meter(limits)
                return self.worker.ask(request, kind)
        except StudentError:
            self.start_afresh()
        return None

    def keep(self, worker: Worker) -> None:
        self.worker = worker if worker.is_in_a_test else None
        self._latest = worker
        self._seconds.setdefault(worker, 0.0)

    def start_afresh(self) -> None:
        """Give the next trial a process that no other has used."""
        if self.worker:
            self.worker.finish()
        self.worker = None

    def seconds(self) -> float:
        """Return a count of the scorer's and the workers' CPU time, or else of the clock."""
        if self.session.launcher.route == "portable":
            return time.monotonic()
        if self._latest and time.monotonic() > self._next_reading:
            self._next_reading = time.monotonic() + _READING_SECONDS
            used = self._latest.cpu_seconds()
            self._seconds[self._latest] = max(used, self._seconds[self._latest])
        used = sum(self._seconds.values()) - self._before
        # The account also has time asleep, and that of workers that were ended.
        return time.process_time() + max(used, self.session.account.spent)


class _TrialConnection(Connection):
    def __init__(
        self, trials: Trials, setting: Setting, request: TryEdit, unrelated: bool = False
    ) -> None:
        super().__init__(trials.session, setting, unrelated=unrelated)
        self._trials = trials
        self._request = request

    def open(self) -> Worker:
        if self.worker is None:
            self.worker = None if self._unrelated else self._trials.worker
            worker = super().open()
            worker.start_meter(self.setting.limits)
            with self._explained("the edit"):
                worker.ask(self._request, Ready)
        return super().open()

    def call(self, name: str, request: bytes) -> Reply:
        self._trials.calls.append(request)
        return super().call(name, request)

    def close(self, may_stay: bool = False) -> None:
        if self.worker:
            self._trials.keep(self.worker)

    def _unrelated_connection(self, seed: int) -> Connection:
        setting, request = self.setting._replace(seed=seed), self._request._replace(seed=seed)
        return _TrialConnection(self._trials, setting, request, unrelated=True)
