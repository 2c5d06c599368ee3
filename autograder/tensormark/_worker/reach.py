"""Note which of a submission's functions run, so that an edit to one reruns only their tests."""

from __future__ import annotations

import sys
import threading
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any

from tensormark._protocol.messages import Place
from tensormark._worker.errors import path_in

# After any of these, functions may run unseen.
_ESCAPES = {"os.fork", "os.posix_spawn", "os.system", "subprocess.Popen", "sys.setprofile"}


class Reach:
    def __init__(self, root: str) -> None:
        self._root = root
        # What other threads ran. By identity: code in two files can be equal.
        self._codes: dict[int, CodeType] = {}
        self._profile: Any = None
        self._complete = False

    def start(self) -> None:
        import cProfile  # Its hook is written in C, and costs a fraction of one in Python.

        if self._profile:
            self._profile.disable()
        else:
            sys.addaudithook(self._on_event)
        self._codes.clear()
        threading.settrace(self._on_call)
        self._profile = cProfile.Profile(subcalls=False, builtins=False)
        self._profile.enable()
        self._complete = True

    def reached(self) -> list[Place] | None:
        """Return each function's file and first line, or None if some may have gone unseen."""
        if not self._complete:
            return None
        codes = [*self._codes.values(), *(entry.code for entry in self._profile.getstats())]
        # The bodies of modules and classes lack this flag.
        functions = (code for code in codes if code.co_flags & CO_OPTIMIZED)
        own = (code for code in functions if code.co_filename.startswith(self._root))
        return sorted({(path_in(self._root, one.co_filename), one.co_firstlineno) for one in own})

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> None:
        self._codes[id(frame.f_code)] = frame.f_code

    def _on_event(self, event: str, arguments: Any) -> None:
        # The worker's own fork, for each test, is made outside any of the submission's code.
        if event in _ESCAPES and sys._getframe(1).f_globals.get("__package__") != __package__:
            self._complete = False
