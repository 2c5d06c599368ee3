"""Become an unprivileged user who can still import from Python's folders."""

from __future__ import annotations

import os
import stat
import sys
from pathlib import Path

import numpy as np


def _open_to_all(folder: Path) -> bool:
    """Tell whether any user can pass through this folder and all above it."""
    return all(part.stat().st_mode & stat.S_IXOTH for part in (folder, *folder.parents))


def become(user: int) -> None:
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)


def prepare_for(user: int, devices: list[str]) -> bool:
    """Return whether workers can run as `user`, having tried it in a fork."""
    _bypass_private_folders()
    child = os.fork()
    if child == 0:
        try:
            become(user)
            for module in (os, np):
                Path(str(module.__file__)).read_bytes()
            os._exit(0 if all(os.access(path, os.R_OK | os.W_OK) for path in devices) else 1)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def _bypass_private_folders() -> None:
    """Import through descriptors held open where Python lies under a private folder such as /root.

    This changes no permissions, and reaches nothing else under that folder.
    """
    detours: dict[str, str] = {}
    prefixes = (sys.base_prefix, sys.prefix)
    for entry in sys.path:
        if os.path.isdir(entry) and not _open_to_all(Path(entry).resolve().parent):
            top = next((prefix for prefix in prefixes if entry.startswith(prefix + "/")), entry)
            if top not in detours:
                detours[top] = f"/proc/self/fd/{os.open(top, os.O_PATH)}"
    if not detours:
        return

    def reroute(path: str) -> str:
        for top, detour in detours.items():
            if path == top or path.startswith(top + "/"):
                return detour + path[len(top) :]
        return path

    sys.path[:] = map(reroute, sys.path)
    sys.path_importer_cache.clear()
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        if isinstance(names.get("__file__"), str):
            names["__file__"] = reroute(names["__file__"])
        if isinstance(names.get("__path__"), list):
            names["__path__"][:] = map(reroute, names["__path__"])
