"""File operations that leave nothing half done."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tensormark._support.errors import CourseError

Migrations = Mapping[int, Callable[[dict[str, Any]], dict[str, Any]]]


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that a reader sees the old content or the new."""
    if path.exists() and not path.is_file():  # /dev/stdout, say, must not be replaced.
        path.write_bytes(content)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        reason = error.strerror
        if isinstance(error, PermissionError) and draft.exists():  # Windows locks an open file.
            reason = "it cannot be replaced. If it is open in Excel or elsewhere, close it"
        raise OSError(error.errno, reason, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def json_bytes(value: object) -> bytes:
    return (json.dumps(value, indent=1, allow_nan=False) + "\n").encode()


def versioned_bytes(version: int, stored: Mapping[str, object]) -> bytes:
    return json_bytes({"format": version, **stored})


def read_versioned(
    path: Path,
    version: int,
    migrations: Migrations | None = None,
    advice: str = "Unpack the zip again, into a new folder.",
) -> dict[str, Any]:
    """Read a JSON object that tensormark wrote, and return it without its `format`.

    `migrations` maps each older format to a function that converts it to the next one.
    `advice` says what to do if the file is missing or damaged.
    """
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        found = stored.pop("format")
        while migrations and found in migrations:
            stored, found = migrations[found](stored), found + 1
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path} is missing or damaged. {advice}") from error
    if found != version:
        raise CourseError(f"{path} has format {found}; this tensormark reads format {version}.")
    return stored


def remove_tree(folder: Path) -> None:
    """Delete a folder of ours, however deep, and whatever permissions student code gave it."""
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    pending = [folder] if folder.is_dir() and not folder.is_symlink() else []
    if not pending:
        return
    while pending:
        with contextlib.suppress(OSError):
            for inner in list(pending.pop().iterdir()):
                if inner.is_dir() and not inner.is_symlink():
                    if not os.access(inner, os.R_OK | os.W_OK | os.X_OK):
                        inner.chmod(0o700)
                    # Moved to the top, so that no path grows past the system's limit.
                    pending.append(inner.rename(folder / os.urandom(8).hex()))
    shutil.rmtree(folder, ignore_errors=True)
