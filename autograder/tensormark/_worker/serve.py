"""A worker's life: confine itself, then answer the scorer's requests."""

from __future__ import annotations

import contextlib
import faulthandler
import io
import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from tensormark._protocol import decode, encode
from tensormark._support import children_of, read_frame, remove_tree, thread_count, write_frame
from tensormark._worker import state
from tensormark._worker.calls import perform
from tensormark._worker.errors import describe
from tensormark._worker.guards import Guards
from tensormark._worker.loader import Loader, ProbingLoader
from tensormark._worker.warmup import warm_up_accelerator
from tensormark._worker.watchdog import Watchdog

_reserve = [bytes(2**22)]  # Freed on an error, so that even a MemoryError can be described.


def serve(requests: IO[bytes], replies: IO[bytes], guards: Guards | None, device: str) -> None:
    cell = decode(read_frame(requests))
    if device != "cpu":
        warm_up_accelerator(device)
    worker = _Worker(cell, device, watched=guards is None)
    active = guards.apply(cell) if guards else []
    pid = os.getpid()
    threads = thread_count(pid) if device != "cpu" or cell["reused"] else 1
    write_frame(replies, encode({"guards": active, "threads": threads}))  # The last to be trusted.
    while True:
        reply = worker.answer(decode(read_frame(requests)))
        if os.getpid() != pid:  # Student code forked, and both halves returned.
            return
        write_frame(replies, encode(reply))


class _Worker:
    def __init__(self, cell: dict[str, Any], device: str, watched: bool) -> None:
        self.cell = cell
        self.root: str = cell["root"]
        self.device = device
        self.trace = os.open(cell["trace"], os.O_WRONLY | os.O_APPEND)
        self.progress = os.open(cell["progress"], os.O_WRONLY)
        memory_mb = cell["memory_mb"] + cell["driver_mb"]
        self.watchdog = Watchdog(self.trace, memory_mb) if watched else None
        self.test_state = contextlib.ExitStack()
        self.printed = _text_stream()
        faulthandler.enable(self.trace)
        if not watched:
            faulthandler.register(signal.SIGUSR1, self.trace)
        self.own_threads = threading.active_count()
        sys.dont_write_bytecode = True

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if self.watchdog:
            self.watchdog.arm(request)
        try:
            if request["do"] == "call":
                return perform(decode(request["call"]), self.cell["reply_bytes"])
            if request["do"] == "end":
                self.test_state.close()
                return {"clean": self.is_alone()}
            with self.quiet_start(request):
                return self.probe(request) if request["do"] == "probe" else self.begin(request)
        except BaseException as error:
            _reserve.clear()
            return {"error": describe(error, self.root)}
        finally:
            if self.watchdog:
                self.watchdog.disarm()
            with contextlib.suppress(OSError, ValueError):
                self.printed.flush()

    @contextlib.contextmanager
    def quiet_start(self, request: dict[str, Any]) -> Iterator[None]:
        """Set the scene for a test, and discard what importing prints."""
        if self.printed.closed:
            self.printed = _text_stream()
        sys.stdout = sys.stderr = self.printed
        if self.cell["reused"]:
            self.test_state.enter_context(state.preserved(self.root))
        self.furnish_scratch()
        sys.argv = [""]
        if request["stream_shift"]:
            state.shift_streams(request["stream_shift"])
        state.seed_generators(request["seed"], self.device)
        output, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        try:
            yield
        finally:
            with contextlib.suppress(OSError, ValueError):
                self.printed.flush()
            os.dup2(output, 1)
            os.close(output)
            os.close(nowhere)
        np.seterr(under="ignore")  # A leftover `seterr(all="raise")` would fail a right softmax.
        state.seed_generators(request["seed"], self.device)

    def furnish_scratch(self) -> None:
        """Make the working folder look like the student's, with copies that may be overwritten."""
        scratch = self.cell["scratch"]
        if self.cell["reused"]:
            scratch = tempfile.mkdtemp(dir=scratch)
            self.test_state.callback(remove_tree, Path(scratch))
        os.chdir(scratch)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), scratch))
        tempfile.tempdir = scratch
        with contextlib.suppress(OSError):
            for file in self.cell["extra_files"]:
                os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
                shutil.copyfile(os.path.join(self.root, file), file)
            data = os.path.join(self.root, "data")
            if os.path.isdir(data):
                try:
                    os.symlink(data, "data")
                except OSError:  # Windows allows links only in developer mode.
                    shutil.copytree(data, "data")

    def probe(self, request: dict[str, Any]) -> dict[str, Any]:
        loader = ProbingLoader(self.root, self.cell["stubs"], request["skipped"], self.announce)
        loader.import_all()
        incidents = list(dict.fromkeys(loader.incidents))[:50]
        return {"compiled": loader.compiled(), "incidents": incidents, "slow": loader.slow}

    def begin(self, request: dict[str, Any]) -> dict[str, Any]:
        loader = Loader(self.root, self.cell["stubs"], request["skipped"])
        if request["compiled"]:
            loader.adopt(request["compiled"])
        loader.import_all()
        return {}

    def is_alone(self) -> bool:
        """Tell whether the test left no thread or process running, so that another may follow."""
        children = [] if self.watchdog else children_of(os.getpid())
        return not children and threading.active_count() <= self.own_threads

    def announce(self, statement: str) -> None:
        """Leave word of the running statement, in case it never returns."""
        os.lseek(self.progress, 0, os.SEEK_SET)
        os.write(self.progress, f"{statement}\n".encode(errors="replace"))


def _text_stream() -> io.TextIOWrapper:
    # Buffered, so that a flood of prints costs little of the time limit.
    raw = io.FileIO(1, "w", closefd=False)
    return io.TextIOWrapper(io.BufferedWriter(raw, 2**16), "utf-8", "backslashreplace")
