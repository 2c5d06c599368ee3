"""Lay a folder out as Gradescope lays out /autograder."""

from __future__ import annotations

import os
import shutil
import zipfile
import zlib
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from tensormark._support.errors import CourseError

_UPLOAD_BYTES = 100 * 2**20  # What Gradescope is reported to accept.
_NEVER_UPLOADED = (".git", ".venv", "venv", "__pycache__")
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def unpack_autograder(archive: Path, root: Path) -> None:
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(root / "source")
    shutil.copyfile(root / "source/run_autograder", root / "run_autograder")
    (root / "run_autograder").chmod(0o755)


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
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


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


def first_submission(title: str, test_points: float, manual_points: float) -> dict[str, Any]:
    """Return the metadata of one student's first submission, a day before it is due."""
    now = datetime.now(timezone(timedelta(hours=-8)))  # Gradescope writes Pacific time.

    def after(days: int) -> str:
        return (now + timedelta(days=days)).isoformat(timespec="microseconds")

    dates = {"release_date": after(-13), "due_date": after(1), "late_due_date": None}
    autograder = {"id": 1, "type": "ProgrammingQuestion", "title": "Autograder", "parent_id": None}
    user = {"id": 1, "name": "Test Student", "email": "student@example.edu", "sid": None}
    return {
        "id": 1,
        "created_at": after(0),
        "submission_method": "upload",
        "assignment_id": None,
        "assignment": {
            "id": 1,
            "course_id": 1,
            "title": title,
            "total_points": str(test_points + manual_points),
            "group_submission": False,
            "group_size": None,
            "outline": [{**autograder, "weight": str(test_points), "index": 0, "content": []}],
            **dates,
        },
        "users": [{**user, "assignment": dates}],
        "previous_submissions": [],
    }
