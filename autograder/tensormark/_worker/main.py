"""Entry point of a new interpreter, which becomes a template or a single worker."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import socket
import sys
from typing import IO

from tensormark._support import CourseError, claim_standard_streams, read_frame, write_frame


def main() -> None:
    gc.disable()  # Importing torch makes no garbage, but a sixth of its time goes on looking.
    requests, replies = claim_standard_streams()
    with contextlib.suppress(EOFError, OSError):  # The scorer has gone.
        _run(requests, replies)
    os._exit(0)


def _run(requests: IO[bytes], replies: IO[bytes]) -> None:
    setup = json.loads(read_frame(requests))
    sys.path[:] = setup["path"]
    from tensormark._worker.guards import Guards
    from tensormark._worker.packages import prepare_packages
    from tensormark._worker.serve import serve
    from tensormark._worker.template import run_template
    from tensormark._worker.warmup import warm_up

    try:
        device = prepare_packages(setup["preload"], setup["device"])
    except CourseError as error:
        write_frame(replies, json.dumps({"error": str(error)}).encode())
        return
    guards = Guards(setup["secrets"], device, setup["user"]) if setup["guarded"] else None
    if setup["control"] is not None:
        warm_up()
    gc.freeze()  # A collection in a fork would otherwise copy every page that holds an object.
    gc.enable()
    user = guards.user if guards else None
    write_frame(replies, json.dumps({"device": device, "user": user}).encode())
    if setup["control"] is None:
        serve(requests, replies, guards, device)
    else:
        requests.close()
        replies.close()
        control = socket.socket(fileno=setup["control"])
        run_template(control, lambda incoming, outgoing: serve(incoming, outgoing, guards, device))
