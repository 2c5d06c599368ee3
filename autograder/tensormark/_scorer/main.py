"""Entry point of the scorer process. It exchanges pickles with its parent, never a worker."""

from __future__ import annotations

import contextlib
import os
import pickle
import queue
import threading
import traceback
from typing import IO

from tensormark._model.jobs import Setup
from tensormark._sandbox.launcher import Launcher
from tensormark._sandbox.meter import HostError
from tensormark._support.errors import CourseError
from tensormark._support.files import remove_tree
from tensormark._support.frames import read_frame, write_frame
from tensormark._support.interpreter import claim_standard_streams


def main() -> None:
    requests, replies = claim_standard_streams()
    setup: Setup = pickle.loads(read_frame(requests))
    launcher = Launcher(setup)
    jobs: queue.SimpleQueue[object] = queue.SimpleQueue()
    listener = threading.Thread(target=_listen, args=(requests, jobs, launcher), daemon=True)
    listener.start()

    def send(event: object) -> None:
        with contextlib.suppress(OSError):  # The parent has gone, and the listener cleans up.
            write_frame(replies, pickle.dumps(event))

    try:
        from tensormark._scorer.scorer import Scorer  # Late, so the template starts first.

        Scorer(launcher, send).serve(iter(jobs.get, object()))
    except CourseError as error:
        send(error)
    except HostError as error:
        send(RuntimeError(str(error)))
    except BaseException:
        send(RuntimeError(traceback.format_exc()))
    listener.join()


def _listen(requests: IO[bytes], jobs: queue.SimpleQueue[object], launcher: Launcher) -> None:
    """Queue the parent's requests. When it closes the pipe or dies, leave nothing behind."""
    try:
        while True:
            jobs.put(pickle.loads(read_frame(requests)))
    finally:
        try:
            launcher.close()
            remove_tree(launcher.setup.workspace)
        finally:
            os._exit(0)
