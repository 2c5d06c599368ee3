"""Starting this package's own processes."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from tensormark._support.confinement import Confinement, in_force

RUNTIME_FOLDER = Path(__file__).resolve().parents[2]
# One thread makes results repeat exactly, CPU time mean something, and forking safe.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def command_for(
    module: str, path: Sequence[str] = (), confinement: Confinement | None = None
) -> list[str]:
    """Return a command that runs a module's `main()`, with no current folder on its path.

    With a `path`, packages come from those folders alone. The garbage collector starts off, since
    it would take a sixth of the time of importing and find nothing. `main` must turn it on.
    """
    runtime, steps = str(RUNTIME_FOLDER), ["import gc, sys", "gc.disable()"]
    steps += ["sys.path[:] = [sys.argv[1], *(sys.argv[2:] or filter(None, sys.path))]"]
    steps += ["import tensormark", "sys.argv[2:] and sys.path.pop(0)"]
    if confinement := confinement or next(iter(in_force), None):
        runtime = confinement.runtime
        steps += [
            "from tensormark._support.confinement import confine",
            f"confine{(*confinement,)!a}",
        ]
    code = "; ".join([*steps, f"from {module} import main", "main()"])
    return [sys.executable, "-X", "utf8", "-c", code, runtime, *path]


def claim_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Keep stdin and stdout for messages. From now on, input is empty and prints go to stderr."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing
