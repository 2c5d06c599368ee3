"""The scorer's handle on one worker: send a request, and wait for the reply under supervision."""

from __future__ import annotations

import contextlib
import os
import signal
import time
from typing import Any

from tensormark._model.assignment import Limits
from tensormark._protocol.messages import (
    OUT_OF_MEMORY,
    OUT_OF_TIME,
    Allowance,
    Begin,
    Begun,
    Confined,
    Ended,
    Finish,
    Load,
    Running,
    Settings,
    Stayed,
    pack,
)
from tensormark._sandbox.channel import PolledChannel, ThreadedChannel
from tensormark._sandbox.dumps import Dumps
from tensormark._sandbox.launcher import Process
from tensormark._sandbox.meter import POLL_SECONDS, Breach, HostError, Meter, TimeAccount
from tensormark._sandbox.replies import (
    Expected,
    StudentError,
    cause_of_death,
    read_reply,
    read_stack,
)
from tensormark._support.frames import as_frame
from tensormark._support.procfs import children_of, thread_count, usage_of

_ENVELOPE_BYTES = 2**20  # A reply holds a value of up to `reply_mb`, and a little more.
_HOUSEKEEPING = Limits(cpu_seconds=60, memory_mb=10**6)  # For starting, and between tests.


class Worker:
    def __init__(
        self, process: Process, settings: Settings, account: TimeAccount, metered: bool
    ) -> None:
        self.settings = settings
        self.status: int | None = None  # Set once it has ended.
        self.was_killed = False  # By something other than the scorer.
        self.statement: Running | None = None  # Where the latest import had got to.
        self._process = process
        self._account = account
        self._metered = metered
        self._limit = settings.reply_bytes + _ENVELOPE_BYTES
        self._channel: PolledChannel | ThreadedChannel
        self._channel = (PolledChannel if metered else ThreadedChannel)(process, self._limit)
        self._awaits_reply = False
        self._dumps = Dumps(settings.stacks, settings.progress, settings.signals, settings.root)
        self._test_pid: int | None = None  # Set from `begin` until the test's process ends.
        self.has_stayed = False  # Whether that process has finished a test, and awaits another.
        self._own_threads = 1
        self._loading = self._may_stay = False
        self.meter = Meter([], Limits(cpu_seconds=100), account)
        try:
            self._channel.send(as_frame(pack(settings)))
            confined = self._reply(Confined)
        except StudentError as error:  # No student code has run yet.
            raise HostError(f"A worker did not start.\n{self.take_output()}") from error
        self.guards = confined.guards
        self._own_threads = confined.threads  # A GPU's driver starts some.

    @property
    def is_in_a_test(self) -> bool:
        is_running = self.status is None and bool(self._test_pid)
        return is_running and not (self.has_stayed or self._awaits_reply)

    def cpu_seconds(self) -> float:
        """Return the CPU time of the worker and all its tests so far, or 0 once it has ended."""
        is_known = self._metered and self.status is None
        return usage_of(self._process.pid).cpu_seconds if is_known else 0.0

    def start_meter(self, limits: Limits) -> None:
        pids = [*dict.fromkeys(filter(None, [self._process.pid, self._test_pid]))]
        tasks, driver_mb = self._own_threads + len(pids) - 1, self.settings.driver_mb
        self.meter = Meter(pids if self._metered else [], limits, self._account, tasks, driver_mb)
        self._channel.output.kept_bytes = int(limits.output_kb * 1024)

    def ask(self, request: tuple[Any, ...], kind: type[Expected]) -> Expected:
        """Return the reply, or raise StudentError."""
        lacks_a_test = self._test_pid is None and not isinstance(request, (Load, Begin))
        if self.status is not None or self._awaits_reply or lacks_a_test:
            raise StudentError("crash", "it had already ended")
        self._loading = isinstance(request, Load)
        self._send(request)
        reply: Any = self._reply(kind, Ended)
        if isinstance(reply, Ended):
            self._test_pid = None
            raise self._death(reply.status)
        expected: Expected = reply
        return expected

    def begin(self, test: Begin) -> None:
        self.start_meter(_HOUSEKEEPING)
        self.take_output()
        self.was_killed = self.has_stayed = False
        try:
            self._test_pid = self.ask(test, Begun).pid
        except StudentError:  # If a process that stayed has died, its parent may begin the test.
            self.end()
            raise

    def take_output(self) -> str:
        return self._channel.take_output()

    def finish(self, may_stay: bool = False) -> None:
        """End the test. The reply is awaited only when the worker is needed again."""
        if self.is_in_a_test:
            self.start_meter(_HOUSEKEEPING)
            self._may_stay = may_stay
            self._send(Finish(may_stay))

    def is_ready(self, may_reuse: bool) -> bool:
        """Wait for the last test to end, and tell whether it has left nothing behind.

        With `may_reuse`, the next test may get the last one's process.
        """
        while self.status is None and self._test_pid and not (may_reuse and self.has_stayed):
            self.has_stayed = False
            self.finish()
            self.start_meter(_HOUSEKEEPING)
            try:
                reply: Any = self._reply(Ended, Stayed)
            except StudentError:
                return False
            if isinstance(reply, Stayed):
                if not self._may_stay:  # The reply is forged.
                    return False
                self.has_stayed = True
            else:
                self._test_pid = None
                if not self.settings.forks:
                    return bool(reply.status == 0)
        if self.status is not None or not self._metered:
            return self.status is None
        pid, expected = self._process.pid, [self._test_pid] if self._test_pid else []
        return thread_count(pid) > 0 and children_of(pid) == expected

    def end(self) -> int:
        if self.status is None:
            self.status = self._process.end()
            self._channel.close()
        return self.status

    def _send(self, request: tuple[Any, ...]) -> None:
        frames, self._awaits_reply = as_frame(pack(request)), True
        if not self._metered:
            allowance = Allowance(self.meter.limits.cpu_seconds, self.meter.wall_left)
            frames = as_frame(pack(allowance)) + frames
        self._channel.send(frames)

    def _reply(self, *kinds: type[Expected]) -> Expected:
        asked = time.monotonic()
        try:
            while (message := self._channel.receive(POLL_SECONDS)) is None:
                if breach := self._watch(asked):
                    if (message := self._channel.receive(0)) is not None:
                        break  # It came just in time.
                    raise self._stop(breach)
        except EOFError:
            raise self._stop("died") from None
        self._awaits_reply = False
        if breach := self.meter.poll(time.monotonic()):  # Many short calls add up.
            self.end()
            raise StudentError(breach) if breach != "died" else self._death(self.end())
        try:
            return read_reply(message, self._limit, *kinds)
        except StudentError as error:
            if error.kind == "garbled":
                self.end()
            raise

    def _watch(self, asked: float) -> Breach | None:
        if self._loading and (statement := self._dumps.statement()) != self.statement:
            self.statement = statement
            self.meter.restart_time()  # Each statement has the whole limit.
        for request in self._dumps.take_signals() if self._metered else ():
            with contextlib.suppress(OSError, OverflowError):
                if request.pid > 0 and os.getpgid(request.pid) == self._process.pid:
                    os.kill(request.pid, request.number)
        return self.meter.poll(asked)

    def _running_pid(self) -> int:
        """Return the process that runs student code. The test's id is only the worker's word."""
        pid = self._process.pid
        return self._test_pid if self._test_pid in children_of(pid) and self._test_pid else pid

    def _stop(self, breach: Breach) -> StudentError:
        if breach == "died":
            time.sleep(0.02)  # Its pipes close just before it exits, and a kill would hide why.
            return self._death(self.end())
        if not self._metered:
            self.end()
            return StudentError(breach)
        pid, timed = self._running_pid(), breach in ("time", "wall")
        frames = self._dumps.where_it_stays(pid) if timed else self._dumps.sample(pid)
        if pid == self._process.pid or not timed:
            self.end()
        else:  # The worker outlives the test, which saves importing again.
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return StudentError(breach, "", frames)

    def _death(self, status: int) -> StudentError:
        self.statement = self._dumps.statement()
        self.was_killed = status == -9
        dump = self._dumps.take_dump()
        frames = read_stack(dump, self.settings.root)
        if not self._metered and dump.startswith("Timeout"):
            return StudentError("wall", "", frames)
        if not self._metered and status in (OUT_OF_TIME, OUT_OF_MEMORY):
            return StudentError("time" if status == OUT_OF_TIME else "memory", "", frames)
        return StudentError("crash", cause_of_death(status, dump), frames)
