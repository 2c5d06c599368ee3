"""The scorer's handle on one worker process: send a request, and wait under supervision."""

from __future__ import annotations

import contextlib
import itertools
import os
import queue
import signal
import tempfile
import threading
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tensormark._model import Limits
from tensormark._protocol import OUT_OF_MEMORY, OUT_OF_TIME, encode
from tensormark._sandbox.launcher import Process
from tensormark._sandbox.meter import POLL_SECONDS, Breach, Meter
from tensormark._sandbox.output import Output
from tensormark._sandbox.replies import Frame, StudentError, read_reply, read_stack
from tensormark._support import (
    FrameTooLargeError,
    children_of,
    read_frame,
    thread_count,
    write_frame,
)

_ENVELOPE_BYTES = 2**20  # A reply holds a value of up to `reply_mb`, and a little more.
_SAMPLES = 4  # Stack samples that must agree before a function is taken to be stuck.
_PATIENCE_WHEN_STUCK = 0.2  # The share of its limit that a test gets in a function known to hang.
Function = tuple[str, str]  # A file and a function's name.


class Worker:
    def __init__(
        self, process: Process, cell: dict[str, Any], limits: Limits, notes: Path, metered: bool
    ) -> None:
        """`notes` is a private folder for the files in which the worker says where it is."""
        self.process = process
        self.root: str = cell["root"]
        self.driver_mb: float = cell["driver_mb"]
        self.limits = limits
        self.pid = process.pid if metered else None
        self.reply_bytes = int(limits.reply_mb * 2**20)
        self.output = Output(process.output, int(limits.output_kb * 1024))
        self.status: int | None = None
        self.stuck: Collection[Function] = ()
        self._sightings = 0
        self._trace, trace_path = tempfile.mkstemp(dir=notes)
        self._progress, progress_path = tempfile.mkstemp(dir=notes)
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._incoming: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._relay, daemon=True).start()
        self.meter = Meter(None, Limits(), float("inf"))
        self.last_statement = ""
        own = {"trace": trace_path, "progress": progress_path, "reply_bytes": self.reply_bytes}
        sizes = {name: getattr(limits, name) for name in ("memory_mb", "file_mb", "processes")}
        try:
            greeting = self.ask({**cell, **own, **sizes}, guards=[str], threads=int)
        except StudentError as error:  # No student code has run yet.
            raise RuntimeError(f"A worker did not start.\n{self.output.take(1)}") from error
        self.guards: list[str] = greeting["guards"]
        self.own_threads: int = greeting["threads"]  # A GPU's driver starts some.

    def start_meter(
        self, limits: Limits, deadline: float, stuck: Collection[Function] = ()
    ) -> None:
        self.meter = Meter(self.pid, limits, deadline, self.own_threads, self.driver_mb)
        self.stuck, self._sightings = stuck, 0

    def ask(self, request: dict[str, Any], **fields: Any) -> dict[str, Any]:
        """Return a reply with the given fields, or raise StudentError."""
        if self.status is not None:
            raise StudentError("crash", "it had already ended")
        allowed = (self.meter.limits.cpu_seconds, self.meter.wall_left)
        hints = {"time": allowed, "stuck": list(self.stuck), "patience": _PATIENCE_WHEN_STUCK}
        self._outgoing.put(encode({**request, **hints}))
        asked = time.monotonic()
        while True:
            try:
                message = self._incoming.get(timeout=POLL_SECONDS)
            except queue.Empty:
                breach = self.meter.poll(asked) or self._stuck_again()
                if breach and self._incoming.empty():
                    raise self._stop(breach) from None
                continue
            if message is None:
                raise self._stop("died")
            if breach := self.meter.poll(time.monotonic()):
                raise self._stop(breach)
            try:
                return read_reply(message, self.reply_bytes + _ENVELOPE_BYTES, **fields)
            except StudentError as error:
                if error.kind == "garbled":
                    self.end()
                raise

    def is_alive(self) -> bool:
        return self.status is None and (self.pid is None or thread_count(self.pid) > 0)

    def has_company(self) -> bool:
        """Tell whether it has started threads or processes that are still there."""
        if self.status is not None or self.pid is None:
            return False
        return thread_count(self.pid) > self.own_threads or bool(children_of(self.pid))

    def end(self) -> int:
        if self.status is None:
            self.last_statement = _read_from(self._progress, 0).partition("\n")[0]
            self._outgoing.put(None)
            os.close(self._trace)
            os.close(self._progress)
            self.status = self.process.end()
        return self.status

    def _relay(self) -> None:
        """Do the blocking I/O, so that the main thread stays free to enforce the limits."""
        process = self.process
        try:
            with contextlib.suppress(OSError), process.requests, process.replies:
                while (request := self._outgoing.get()) is not None:
                    write_frame(process.requests, request)
                    self._incoming.put(
                        read_frame(process.replies, self.reply_bytes + _ENVELOPE_BYTES)
                    )
        except FrameTooLargeError:
            self._incoming.put(b"")
        except EOFError:
            pass
        self._incoming.put(None)

    def _stuck_again(self) -> Breach | None:
        """Cut a test short once it has sat for a while in a function that has already hung."""
        if (
            not self.stuck
            or self.meter.seconds < self.meter.limits.cpu_seconds * _PATIENCE_WHEN_STUCK
        ):
            return None
        inside = any((frame.file, frame.function) in self.stuck for frame in self._sample_stack())
        self._sightings = self._sightings + 1 if inside else 0
        return "time" if self._sightings >= _SAMPLES else None

    def _sample_stack(self) -> tuple[Frame, ...]:
        if self.pid is None:
            return ()
        start = size = os.fstat(self._trace).st_size
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGUSR1)
        for _ in range(50):
            time.sleep(0.01)
            before, size = size, os.fstat(self._trace).st_size
            if start < size == before:
                break
        return read_stack(_read_from(self._trace, start), self.root)

    def _where_it_stays(self) -> tuple[Frame, ...]:
        """Return the frames that several samples share: the loop, and not what it calls."""
        stack = self._sample_stack()
        for _ in range(_SAMPLES * 2 if stack else 0):
            later = self._sample_stack() or stack
            pairs = zip(stack, later, strict=False)
            shared = itertools.takewhile(lambda pair: pair[0].function == pair[1].function, pairs)
            stack = tuple(frame for frame, _ in shared) or stack
        return stack

    def _stop(self, breach: Breach) -> StudentError:
        if breach != "died":
            timed = breach in ("time", "wall")
            frames = self._where_it_stays() if timed else self._sample_stack()
            again = "again" if self._sightings >= _SAMPLES else ""
            self.end()
            return StudentError(breach, again, frames)
        time.sleep(0.02)  # Its pipes close just before it exits, and a kill would mask the status.
        dump = _read_from(self._trace, 0)
        status = self.end()
        watched = {OUT_OF_TIME: "time", OUT_OF_MEMORY: "memory"} if self.pid is None else {}
        kind = "wall" if dump.startswith("Timeout") else watched.get(status, "crash")
        fatal = dump if self.pid is None else dump.partition("Fatal Python error")[2]
        return StudentError(
            kind, _cause(status) if kind == "crash" else "", read_stack(fatal, self.root)
        )


def _read_from(descriptor: int, start: int) -> str:
    os.lseek(descriptor, start, os.SEEK_SET)
    return os.read(descriptor, 2**17).decode(errors="replace").replace("\r", "")


def _cause(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}, as os._exit() does"
    causes = {
        6: "it aborted (SIGABRT), as os.abort() does",
        9: "it was killed (SIGKILL), which often means that memory ran out",
        11: "a segmentation fault (SIGSEGV), which endless recursion can cause",
    }
    return causes.get(-status, f"it was ended by signal {-status}")
