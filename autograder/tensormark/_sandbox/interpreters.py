"""Start a Python that may come to run student code, and so inherits next to nothing."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from tensormark._model.assignment import Assignment, Model
from tensormark._sandbox.models import hub_environment, offer_models
from tensormark._support.files import remove_tree
from tensormark._support.interpreter import ONE_THREAD, command_for

_INHERITED = (
    *("SYSTEMROOT", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "KMP_DUPLICATE_LIB_OK"),
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"),
)


def make_workspace(models: Iterable[Model] = ()) -> Path:
    """Make a folder that holds these models. A worker's user can pass through but not list it."""
    usual = Path(tempfile.gettempdir()).resolve()
    as_root = sys.platform == "linux" and os.geteuid() == 0
    closed = as_root and not all(part.stat().st_mode & 1 for part in (usual, *usual.parents))
    fallback = closed and os.access("/tmp", os.W_OK)
    workspace = Path(tempfile.mkdtemp(prefix="tensormark-", dir="/tmp" if fallback else usual))
    if as_root:
        workspace.chmod(0o711)
    try:
        offer_models(models, workspace)
    except BaseException:
        remove_tree(workspace)
        raise
    return workspace


def start_interpreter(
    module: str, workspace: Path, path: list[str], hash_seed: int = 0, **streams: Any
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command_for(module, path),
        cwd=workspace,
        env=_environment(workspace, hash_seed),
        start_new_session=os.name == "posix",
        **streams,
    )


def end_interpreter(child: subprocess.Popen[bytes]) -> int:
    """Kill it and its process group, and return its exit status."""
    if child.returncode is None:  # Not yet reaped, so the id is still its own.
        with contextlib.suppress(OSError, AttributeError):  # Windows has no process groups.
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
    return child.wait()


@contextlib.contextmanager
def shared_import(assignment: Assignment, secrets: Collection[Path]) -> Iterator[int]:
    """Import an assignment's packages once for several graders, in a process of its own.

    This gives the socket on which each grader has that process fork its template. It needs Linux.
    """
    with contextlib.ExitStack() as cleanup:
        workspace = make_workspace(assignment.models)
        cleanup.callback(remove_tree, workspace)
        orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        cleanup.enter_context(orders)
        with theirs:
            orders.send(" ".join(["numpy", *assignment.preload]).encode())
            path = library_path([secret.resolve() for secret in secrets])
            importer = start_interpreter(
                "tensormark._worker.importer",
                workspace,
                path,
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        cleanup.callback(end_interpreter, importer)
        yield orders.fileno()


def library_path(secrets: Collection[Path]) -> list[str]:
    """Return the folders that hold Python's packages, without the grader's own."""

    def is_library(folder: Path) -> bool:
        if folder.name in ("site-packages", "dist-packages"):
            return True
        if any(folder.is_relative_to(Path(top).resolve()) for top in (sys.prefix, sys.base_prefix)):
            return True
        return not any(folder.is_relative_to(secret) for secret in secrets)

    # The first entry is the script's folder, or the runtime's, put there by `command_for`.
    return [entry for entry in sys.path[1:] if entry and is_library(Path(entry).resolve())]


def _environment(workspace: Path, hash_seed: int) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **ONE_THREAD,
        **hub_environment(workspace),
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(workspace)),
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
