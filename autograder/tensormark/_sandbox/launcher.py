"""Start workers: forked from a warm template where that is safe, and spawned elsewhere."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from tensormark._model.jobs import Setup
from tensormark._sandbox.interpreters import end_interpreter, library_path, start_interpreter
from tensormark._sandbox.meter import HostError
from tensormark._support.errors import CourseError
from tensormark._support.frames import read_frame, write_frame
from tensormark._support.procfs import adopt_orphans

# Below 65536, for containers, and in no range that systemd uses.
_SPARE_USERS = range(60600, 61184)


@dataclass(frozen=True)
class Process:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    output: IO[bytes]
    end: Callable[[], int]  # Kills it and its descendants, and returns its exit status.


class Launcher:
    def __init__(self, setup: Setup) -> None:
        """Start the first interpreter at once, so that it imports while the scorer does."""
        self.setup = setup
        self.route = setup.route
        self.device = setup.device
        self.user, self._user_claim = _claim_user(setup)
        self._path = library_path(setup.secrets)
        self._sessions = 0
        self._is_ready = False
        self._templates: dict[int, socket.socket] = {}  # The socket to each, by its hash seed.
        self._running: dict[int, Callable[[], int]] = {}  # What ends each process, by its id.
        if self.route == "fork":
            adopt_orphans()  # If the template is killed, its workers become ours to end.
        # The pool's importer can fork only when it has imported, so that order waits until needed.
        self._first = self._start_first() if setup.importer is None else None

    def wait_until_ready(self) -> None:
        if self._is_ready:
            return
        self._first = self._greet(self._first or self._start_first())
        self._is_ready = True
        if self._templates and self.device != "cpu":  # A GPU cannot be used after a fork.
            self.close()
            self._first, self._templates, self.route = None, {}, "spawn"

    def count_session(self) -> None:
        """Once it is clear that submissions keep coming, keep to one core if the pool gave one.

        The scorer and a worker take turns, so on one core neither has to wake another core.
        """
        self._sessions += 1
        if self._sessions == 2 and self._templates and self._first and self.setup.core is not None:
            with contextlib.suppress(OSError):
                for pid in (0, self._first.pid):
                    os.sched_setaffinity(pid, [self.setup.core])

    def launch(self) -> Process:
        self.wait_until_ready()
        if self._templates:
            return self._fork(self._templates[0], os.pipe())
        unused, self._first = self._first, None
        return unused or self._greet(self._start(self.setup.assignment.preload))

    def launch_unrelated(self) -> Process:
        """Start a worker that shares no state with the others, not even the order of a set."""
        packages = sorted({name.partition(".")[0] for name in self.setup.assignment.preload})
        # A second template saves a class time, but would only take memory from one submission.
        if not self._templates or self._sessions < 2:
            return self._greet(self._start(packages, hash_seed=1))
        if 1 not in self._templates:
            self._greet(self._start(packages, hash_seed=1, is_template=True))
        return self._fork(self._templates[1], os.pipe())

    def close(self) -> None:
        for control in list(self._templates.values()) if self._is_ready else ():
            with contextlib.suppress(OSError):
                control.settimeout(2)
                control.shutdown(socket.SHUT_WR)  # The template ends its workers, and hangs up.
                control.recv(1)
        for end in list(self._running.values()):
            with contextlib.suppress(HostError):
                end()

    def _start_first(self) -> Process:
        return self._start(self.setup.assignment.preload, is_template=self.route == "fork")

    def _start(self, preload: list[str], hash_seed: int = 0, is_template: bool = False) -> Process:
        if is_template:  # Its requests come on a socket, which can carry a new worker's pipes.
            self._templates[hash_seed], theirs = socket.socketpair()
            requests = theirs.detach(), os.dup(self._templates[hash_seed].fileno())
        else:
            requests = os.pipe()
        if is_template and hash_seed == 0 and self.setup.importer is not None:
            process = self._fork(socket.socket(fileno=self.setup.importer), requests)
        else:
            process = self._spawn(hash_seed, requests)
        # Only now, so that importing numpy does not hold the new interpreter up.
        from tensormark._protocol.messages import Start, pack

        secrets, guarded = [str(path) for path in self.setup.secrets], self.route != "portable"
        problems = self.setup.assignment.problems
        forbidden = sorted({name for problem in problems for name in problem.forbidden})
        start = Start(
            preload, forbidden, self.device, guarded, secrets, self.user, self._path, is_template
        )
        with contextlib.suppress(OSError):  # If it has died, `_greet` says why.
            write_frame(process.requests, pack(start))
        return process

    def _greet(self, process: Process) -> Process:
        from tensormark._protocol.messages import Raised, Started, unpack

        try:
            greeting: Any = unpack(read_frame(process.replies), Started, Raised)
        except EOFError:
            details = process.output.read().decode(errors="replace")[-2000:]
            raise HostError(f"Python could not start a worker.\n{details}") from None
        if isinstance(greeting, Raised):
            raise CourseError(greeting.message)
        self.device, self.user = greeting.device, greeting.user
        return process

    def _spawn(self, hash_seed: int, requests: tuple[int, int]) -> Process:
        """`requests` are the two ends of a pipe, as `os.pipe` gives them."""
        child = start_interpreter(
            "tensormark._worker.main",
            self.setup.workspace,
            self._path,
            hash_seed,
            stdin=requests[0],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        os.close(requests[0])
        assert child.stdout and child.stderr

        def end() -> int:
            self._running.pop(child.pid, None)
            return end_interpreter(child)

        self._running[child.pid] = end
        return Process(child.pid, os.fdopen(requests[1], "wb"), child.stdout, child.stderr, end)

    def _fork(self, parent: socket.socket, requests: tuple[int, int]) -> Process:
        from tensormark._protocol.messages import End, Fork

        def end() -> int:
            if self._running.pop(pid, None) is None:  # The scorer is closing, in another thread.
                return -signal.SIGKILL
            try:
                return _order(parent, End(pid), [])
            except HostError:
                _end_orphan(pid)
                raise

        replies, output = os.pipe(), os.pipe()
        pid = _order(parent, Fork(), [requests[0], replies[1], output[1]])
        self._running[pid] = end
        ours = os.fdopen(requests[1], "wb"), os.fdopen(replies[0], "rb"), os.fdopen(output[0], "rb")
        return Process(pid, *ours, end)


def _order(parent: socket.socket, message: tuple[Any, ...], pipes: list[int]) -> int:
    """Hand some pipes over with a message, and return the number that the answer holds."""
    from tensormark._protocol.codec import CodecError
    from tensormark._protocol.messages import Ended, Forked, pack, unpack

    ours, theirs = os.pipe()
    try:
        with open(ours, "rb", buffering=0) as answer:
            try:
                socket.send_fds(parent, [pack(message)], [theirs, *pipes])
            finally:
                for pipe in (theirs, *pipes):
                    os.close(pipe)
            return int(unpack(answer.read(256), Forked, Ended)[0])
    except (OSError, CodecError) as error:
        raise HostError("The process that starts workers has ended.") from error


def _end_orphan(worker: int) -> None:
    """End all that a worker started, if the template died and left that worker to this process."""
    with contextlib.suppress(OSError):
        os.waitid(os.P_PID, worker, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # Fails unless ours.
        os.killpg(worker, signal.SIGKILL)


def _claim_user(setup: Setup) -> tuple[int | None, socket.socket | None]:
    """As root, pick a user id that no account has, and reserve it against other graders."""
    if setup.route == "portable" or os.geteuid() != 0:
        return None, None
    import pwd

    if not all(part.stat().st_mode & 1 for part in setup.workspace.resolve().parents):
        return None, None
    taken = {account.pw_uid for account in pwd.getpwall()}
    start = int.from_bytes(os.urandom(2), "little")  # Containers on one host count tasks by user.
    for step in range(len(_SPARE_USERS)):
        user = _SPARE_USERS[(start + step) % len(_SPARE_USERS)]
        if user in taken:
            continue
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0tensormark-user-{user}")
        except OSError:
            claim.close()
        else:
            return user, claim
    return None, None
