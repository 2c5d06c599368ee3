"""A student's upload and its metadata, as Gradescope hands them to an autograder."""

from __future__ import annotations

import os
import zipfile
import zlib
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from tensormark._support.errors import CourseError
from tensormark_tools._course.layout import write_tree

_UPLOAD_BYTES = 100 * 2**20  # What Gradescope is reported to accept.
_NEVER_UPLOADED = (".git", ".venv", "venv", "__pycache__")
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def upload(submission: Path, folder: Path) -> None:
    """Files arrive as plain bytes, and a zip arrives expanded."""
    folder.mkdir()
    if submission.is_file() and submission.suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(submission) as opened:
                _require_small(submission, sum(entry.file_size for entry in opened.infolist()))
                opened.extractall(folder)
        except DAMAGED_ZIP as error:
            raise CourseError(f"{submission} cannot be unpacked: {error}.") from error
        return
    files = _files_in(submission) if submission.is_dir() else {submission.name: submission}
    _require_small(submission, sum(path.stat().st_size for path in files.values()))
    write_tree(folder, {name: path.read_bytes() for name, path in files.items()})


def _files_in(top: Path) -> dict[str, Path]:
    paths: list[Path] = []
    for parent, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in _NEVER_UPLOADED]
        paths += [Path(parent, name) for name in names]
    plain = (path for path in paths if path.is_file() and not path.is_symlink())
    return {path.relative_to(top).as_posix(): path for path in plain}


def _require_small(submission: Path, size: int) -> None:
    if size > _UPLOAD_BYTES:
        raise CourseError(f"{submission} holds {size / 2**20:.0f} MB; Gradescope takes about 100.")


def first_submission(test_points: float, manual_points: float) -> dict[str, Any]:
    """Return what the grader reads of a first submission's metadata, a day before it is due."""
    now = datetime.now(timezone(timedelta(hours=-8)))  # Gradescope writes Pacific time.
    due = {"due_date": (now + timedelta(days=1)).isoformat()}
    return {
        "created_at": now.isoformat(),
        "assignment": {
            "total_points": str(test_points + manual_points),
            "outline": [{"type": "ProgrammingQuestion", "weight": str(test_points)}],
            **due,
        },
        "users": [{"email": "student@example.edu", "assignment": due}],
        "previous_submissions": [],
    }
