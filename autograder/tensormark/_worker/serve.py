"""A worker's life: confine itself, import the submission, and run one test after another."""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from tensormark._protocol import messages
from tensormark._protocol.messages import pack, unpack
from tensormark._support.frames import read_frame, write_frame
from tensormark._support.procfs import thread_count
from tensormark._worker import state
from tensormark._worker.calling.calls import perform
from tensormark._worker.calling.forbidden import ForbiddenCalls
from tensormark._worker.calling.objects import forget_objects
from tensormark._worker.edits.editor import Editor
from tensormark._worker.edits.loaded import LoadedCode
from tensormark._worker.errors import describe
from tensormark._worker.guards import Guards
from tensormark._worker.leftovers import Leftovers
from tensormark._worker.loading.folder import WorkingFolder
from tensormark._worker.loading.loader import Incident, Loader
from tensormark._worker.packages import load_checkpoints_onto, start_accelerator
from tensormark._worker.reach import Reach
from tensormark._worker.tracer.tracer import Tracer
from tensormark._worker.watchdog import Watchdog

_reserve = [bytes(2**22)]  # Freed on an error, so that even a MemoryError can be described.


def serve(
    requests: IO[bytes],
    replies: IO[bytes],
    guards: Guards | None,
    forbidden: ForbiddenCalls,
    device: str,
) -> None:
    settings = unpack(read_frame(requests), messages.Settings)
    if device != "cpu":
        start_accelerator(device)
    server = _Server(settings, forbidden, device, watched=guards is None)
    active = guards.apply(settings) if guards else []
    server.folder.enter()
    pid = worker = os.getpid()
    write_frame(
        replies, pack(messages.Confined(active, 1 if settings.forks else thread_count(pid)))
    )
    while True:
        request = unpack(read_frame(requests), *messages.REQUESTS)
        if isinstance(request, messages.Begin) and settings.forks and pid == worker:
            server.folder.remember()
            if child := os.fork():
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                server.folder.restore()
                write_frame(replies, pack(messages.Ended(status)))
                continue
            pid = os.getpid()
        if isinstance(request, messages.Finish) and pid != worker:
            if not (request.may_stay and server.tidy_up()):
                return  # The test's process exits, and its parent replies.
            reply: tuple[Any, ...] | None = messages.Stayed()
        else:
            reply = server.answer(request)
        if os.getpid() != pid:  # Student code forked, and both halves returned.
            return
        if reply is not None:
            write_frame(replies, pack(reply))


class _Server:
    def __init__(
        self, settings: messages.Settings, forbidden: ForbiddenCalls, device: str, watched: bool
    ) -> None:
        self.settings = settings
        self.device = device
        self.forbidden = forbidden
        forbidden.root = settings.root
        self.folder = WorkingFolder(settings)
        self.seed: int | None = None  # The test's, while one is running.
        self.stacks = os.open(settings.stacks, os.O_WRONLY | os.O_APPEND)
        self.progress = open(settings.progress, "r+b")  # noqa: SIM115
        memory_mb = settings.memory_mb + settings.driver_mb
        self.watchdog = Watchdog(self.stacks, memory_mb) if watched else None
        self.reach = Reach(settings.root)
        self.loader = Loader(
            settings.root,
            settings.home,
            settings.modules,
            settings.stubs,
            settings.pythonpath,
            settings.swaps,
            self.announce,
        )
        self.code = LoadedCode(settings, self.loader.executed)
        self.tracer = Tracer(self.code)
        self.editor = Editor(self.code, device, settings.reply_bytes)
        self.undo = contextlib.ExitStack()
        self.leftovers: Leftovers | None = None  # Set if tests are forked after the import.
        self.printed = _text_stream()
        faulthandler.enable(self.stacks)
        if not watched:
            faulthandler.register(signal.SIGUSR1, self.stacks)
        self.own_threads = set(threading.enumerate())
        sys.dont_write_bytecode = True

    def answer(self, request: Any) -> tuple[Any, ...] | None:
        if isinstance(request, messages.Allowance):
            assert self.watchdog
            self.watchdog.allowance = request
            return None
        if self.watchdog:
            self.watchdog.arm()
        try:
            reply = self.dispatch(request)
        except BaseException as error:
            _reserve.clear()
            reply = describe(error, self.settings.root)
        finally:
            if self.watchdog:
                self.watchdog.disarm()
            self.flush()
        if isinstance(request, messages.Call) and reply is not None:
            return self.forbidden.complaint(self.loader.place_of) or reply
        return reply

    def dispatch(self, request: Any) -> tuple[Any, ...] | None:
        match request:
            case messages.Load():
                return self.load(request)
            case messages.Begin():
                return self.begin(request)
            case _ if self.seed is None:  # This was meant for a test whose process has died.
                return None
            case messages.Call():
                self.tracer.call += 1
                return perform(request.request, self.settings.reply_bytes)
            case messages.ListReached():
                return messages.Reached(self.reach.reached())
            case messages.TryEdit():
                self.editor.start(request)
            case messages.Screen():
                with self.silenced():
                    return self.editor.screen(request)
            case messages.ListEdits():
                return self.editor.edits(request)
            case messages.StartTracing():
                self.tracer.start(request)
            case messages.ListTraced():
                return self.tracer.traced()
            case messages.Finish():
                return self.finish()
        return messages.Ready()

    def begin(self, test: messages.Begin) -> messages.Begun:
        self.forbidden.begin(test.forbidden, test.covers)
        self.seed = test.seed
        if not self.settings.forks:
            self.folder.remember()
            self.undo.enter_context(state.preserved(self.settings.root))
        state.seed_generators(test.seed, self.device)
        return messages.Begun(os.getpid())

    def finish(self) -> messages.Ended:
        """End a test that ran in the worker itself."""
        self.seed = None
        self.editor.stop()
        self.forbidden.begin([], [])
        self.undo.close()
        self.folder.restore()
        return messages.Ended(0 if self.is_alone() else 1)

    def tidy_up(self) -> bool:
        """End a test in its own process, and tell whether that is as good as a new fork."""
        self.seed = None
        forget_objects()
        with contextlib.suppress(BaseException):
            if self.leftovers and self.leftovers.are_none() and self.is_alone():
                self.folder.restore()
                return sys.stdout is sys.stderr is self.printed and not self.printed.closed
        return False

    def load(self, request: messages.Load) -> messages.Loaded:
        """Import the submission: once for all tests, or else within each."""
        if self.printed.closed:
            self.printed = _text_stream()
        sys.stdout = sys.stderr = self.printed
        sys.argv = [""]
        with self.silenced():
            incidents = self.import_all(request)
        np.seterr(under="ignore")  # A leftover `seterr(all="raise")` would fail a right softmax.
        if self.seed is None:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # So that tests can be waited for.
            modules = list(self.loader.executed.values())
            sources = [*self.loader.sources_read, str(self.settings.swaps)]
            self.leftovers = Leftovers(self.settings.root, modules, sources)
            gc.freeze()
        else:
            state.seed_generators(self.seed, self.device)
        return messages.Loaded(incidents[:50], self.is_alone())

    def import_all(self, request: messages.Load) -> list[Incident]:
        if request.resumes:
            self.folder.forget()
            self.loader.resume(request.until)
            return []  # The first import ran the whole notebook, and has reported on it.
        if self.settings.stream_shift:
            state.shift_streams(self.settings.stream_shift, self.settings.root)
        if self.settings.with_reach:
            self.reach.start()
        state.seed_generators(self.settings.input_seed, self.device)
        return self.loader.import_all(request.skipped, request.until)

    @contextlib.contextmanager
    def silenced(self) -> Iterator[None]:
        output, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        try:
            yield
        finally:
            self.flush()
            os.dup2(output, 1)
            os.close(output)
            os.close(nowhere)

    def flush(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            self.printed.flush()

    def is_alone(self) -> bool:
        """Tell whether student code left no thread or process running."""
        # A progress bar leaves a thread that only ever redraws bars.
        threads = threading.enumerate()
        bars = {one for one in threads if type(one).__module__ == "tqdm._monitor"}
        if self.settings.forks and len(os.listdir("/proc/self/task")) > 1 + len(bars):
            return False  # A library's own threads, such as OpenMP's, are unknown to `threading`.
        has_children = not self.watchdog and _has_children()
        return not has_children and (self.own_threads | bars).issuperset(threads)

    def announce(self, statement: messages.Running) -> None:
        """Leave word of the running statement, in case it never returns."""
        self.progress.seek(0)
        write_frame(self.progress, pack(statement))
        self.folder.restore_artifacts()
        load_checkpoints_onto(self.device)
        if self.watchdog:
            self.watchdog.arm()  # Each statement has the whole time limit.


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _text_stream() -> io.TextIOWrapper:
    # Buffered, so that a flood of prints costs little of the time limit.
    raw = io.FileIO(1, "w", closefd=False)
    return io.TextIOWrapper(io.BufferedWriter(raw, 2**16), "utf-8", "backslashreplace")
