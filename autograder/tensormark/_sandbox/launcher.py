"""Start workers: forked from a warm template where that is safe, and spawned elsewhere."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tensormark._model.jobs import Setup
from tensormark._sandbox.meter import HostError
from tensormark._sandbox.models import hub_environment
from tensormark._support.errors import CourseError
from tensormark._support.frames import read_frame, write_frame
from tensormark._support.interpreter import ONE_THREAD, command_for
from tensormark._support.procfs import adopt_orphans

_INHERITED = (
    *("SYSTEMROOT", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "KMP_DUPLICATE_LIB_OK"),
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"),
)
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
        self._sessions = 0
        self._templates: dict[int, socket.socket] = {}  # The socket to each, by its hash seed.
        self._ordering = threading.Lock()
        self._ready = False
        self._children: list[subprocess.Popen[bytes]] = []
        self._forked: set[int] = set()
        if self.route == "fork":
            adopt_orphans()  # If the template is killed, its workers become ours to end.
            self._first = self._start_template(setup.assignment.preload, hash_seed=0)
        else:
            self._first = self._start(setup.assignment.preload)
        self._unused = None if self._templates else self._first

    def wait_until_ready(self) -> None:
        if self._ready:
            return
        self._greet(self._first)
        self._ready = True
        if self._templates and self.device != "cpu":  # A GPU cannot be used after a fork.
            self.close()
            self._templates, self.route = {}, "spawn"

    def count_session(self) -> None:
        """Once it is clear that submissions keep coming, keep to one core if the pool gave one.

        The scorer and a worker take turns, so on one core neither has to wake another core.
        """
        self._sessions += 1
        if self._sessions == 2 and self._templates and self.setup.core is not None:
            with contextlib.suppress(OSError):
                for pid in (0, self._first.pid):
                    os.sched_setaffinity(pid, [self.setup.core])

    def launch(self) -> Process:
        self.wait_until_ready()
        if self._templates:
            return self._fork(self._templates[0])
        if self._unused:
            process, self._unused = self._unused, None
            return process
        return self._greet(self._start(self.setup.assignment.preload))

    def launch_unrelated(self) -> Process:
        """Start a worker that shares no state with the others, not even the order of a set."""
        packages = sorted({name.partition(".")[0] for name in self.setup.assignment.preload})
        # A second template saves a class time, but would only take memory from one submission.
        if not self._templates or self._sessions < 2:
            return self._greet(self._start(packages, hash_seed=1))
        if 1 not in self._templates:
            self._greet(self._start_template(packages, hash_seed=1))
        return self._fork(self._templates[1])

    def close(self) -> None:
        for control in list(self._templates.values()) if self._ready else ():
            with contextlib.suppress(OSError):
                control.settimeout(2)
                control.shutdown(socket.SHUT_WR)  # The template ends its workers, and hangs up.
                while control.recv(256):
                    pass
        for child in self._children:
            _end(child)
        while self._forked:
            _end_orphan(self._forked.pop())

    def _start_template(self, preload: list[str], hash_seed: int) -> Process:
        self._templates[hash_seed], theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            return self._start(preload, hash_seed, theirs.fileno())

    def _start(self, preload: list[str], hash_seed: int = 0, control: int | None = None) -> Process:
        child = subprocess.Popen(
            command_for("tensormark._worker.main", _library_path(self.setup.secrets)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.setup.workspace,
            env=_environment(self.setup, hash_seed),
            pass_fds=() if control is None else (control,),
            start_new_session=os.name == "posix",
        )
        assert child.stdin and child.stdout and child.stderr
        self._children = [other for other in self._children if other.returncode is None] + [child]
        # Only now, so that importing numpy does not hold the new interpreter up.
        from tensormark._protocol.messages import Start, pack

        secrets, guarded = [str(path) for path in self.setup.secrets], self.route != "portable"
        problems = self.setup.assignment.problems
        forbidden = sorted({name for problem in problems for name in problem.forbidden})
        start = Start(preload, forbidden, self.device, guarded, secrets, self.user, control)
        with contextlib.suppress(OSError):  # If it has died, `_greet` says why.
            write_frame(child.stdin, pack(start))
        return Process(child.pid, child.stdin, child.stdout, child.stderr, lambda: _end(child))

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

    def _fork(self, control: socket.socket) -> Process:
        from tensormark._protocol.codec import CodecError
        from tensormark._protocol.messages import End, Ended, Fork, Forked, pack, unpack

        def order(message: tuple[Any, ...], pipes: list[int]) -> int:
            try:
                with self._ordering:
                    socket.send_fds(control, [pack(message)], pipes)
                    return int(unpack(control.recv(256), Forked, Ended)[0])
            except (OSError, CodecError) as error:
                raise HostError("The process that starts workers has ended.") from error

        def end() -> int:
            status = order(End(pid), [])
            self._forked.discard(pid)
            return status

        requests, replies, output = os.pipe(), os.pipe(), os.pipe()
        theirs = [requests[0], replies[1], output[1]]
        pid = order(Fork(), theirs)
        self._forked.add(pid)
        for descriptor in theirs:
            os.close(descriptor)
        ours = os.fdopen(requests[1], "wb"), os.fdopen(replies[0], "rb"), os.fdopen(output[0], "rb")
        return Process(pid, *ours, end)


def _end_orphan(worker: int) -> None:
    """End all that a worker started, if the template died and left that worker to this process."""
    with contextlib.suppress(OSError):
        os.waitid(os.P_PID, worker, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # Fails unless ours.
        os.killpg(worker, signal.SIGKILL)


def _end(child: subprocess.Popen[bytes]) -> int:
    if child.returncode is None:  # Not yet reaped, so the id is still its own.
        with contextlib.suppress(OSError, AttributeError):  # Windows has no process groups.
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
    return child.wait()


def _environment(setup: Setup, hash_seed: int) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **ONE_THREAD,
        **hub_environment(setup.workspace),
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(setup.workspace)),
        **dict.fromkeys(("USER", "USERNAME"), "student"),
        "PATH": os.environ.get("PATH", "") if os.name == "nt" else os.defpath,  # For conda's DLLs.
        "PYTHONHASHSEED": str(hash_seed),
        "OMP_WAIT_POLICY": "passive",  # Threads that spin as they wait would use up the limit.
        "MPLBACKEND": "Agg",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # A heap of huge pages is quicker to fork.
        "TORCH_COMPILE_DISABLE": "1",  # `torch.compile` would need a compiler, and minutes.
        "TORCHDYNAMO_DISABLE": "1",
        "CUBLAS_WORKSPACE_CONFIG": ":4096:8",  # Older cuBLAS does not repeat itself without it.
        "PYTORCH_NVML_BASED_CUDA_CHECK": "1",  # Looks for a GPU without spoiling later forks.
    }


def _library_path(secrets: tuple[Path, ...]) -> list[str]:
    """Return the folders that hold Python's packages, without the grader's own."""

    def is_library(folder: Path) -> bool:
        if folder.name in ("site-packages", "dist-packages"):
            return True
        if any(folder.is_relative_to(Path(top).resolve()) for top in (sys.prefix, sys.base_prefix)):
            return True
        return not any(folder.is_relative_to(secret) for secret in secrets)

    # The first entry is the runtime's folder, put there by `command_for`.
    return [entry for entry in sys.path[1:] if entry and is_library(Path(entry).resolve())]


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
