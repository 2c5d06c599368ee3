"""Read a clone's commit, without letting Git see the student's hooks or settings."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from tensormark_tools._classroom.downloads.handins import Handin
from tensormark_tools._classroom.downloads.items import DiskItem

_COMMITTER = re.compile(rb"^committer .* (\d+) ([-+]\d{4})$", re.MULTILINE)
_MOST_BYTES = 1 << 20
_SECONDS = 10


def note_commits(handins: Iterable[Handin]) -> None:
    """Give each clone's commit and time to its hand-in. One that cannot be read has no time."""
    for handin in handins:
        match handin.attempts[0].items:
            case [("", DiskItem(path=path))] if (path / ".git").is_dir():
                with suppress(OSError, ValueError, OverflowError, subprocess.SubprocessError):
                    handin.commit = _head(path / ".git")
                    handin.attempts[0].submitted = _time(path / ".git", handin.commit)


def _head(git: Path) -> str:
    head = _text(git / "HEAD")
    if ref := re.fullmatch(r"ref: (refs/(?!.*\.\.).+)", head):
        packed = re.search(
            rf"^(\w+) {re.escape(ref[1])}$", _text(git / "packed-refs"), re.MULTILINE
        )
        head = _text(git / ref[1]) or (packed[1] if packed else "")
    if not re.fullmatch(r"[0-9a-f]{40}", head):
        raise ValueError("no commit")
    return head


def _text(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as stream:
        return stream.read(_MOST_BYTES).decode(errors="replace").strip()


def _time(git: Path, commit: str) -> str:
    """Git is given an empty repository of ours, which borrows only the clone's objects."""
    with tempfile.TemporaryDirectory() as empty:
        Path(empty, "refs").mkdir()
        Path(empty, "HEAD").write_text("ref: refs/heads/none\n")
        places = {"GIT_DIR": empty, "GIT_OBJECT_DIRECTORY": str(git / "objects")}
        shown = subprocess.run(
            ["git", "cat-file", "commit", commit],
            env=os.environ | places | {"GIT_ALLOC_LIMIT": "64m"},
            cwd=empty,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
        )
    if not (found := _COMMITTER.search(shown.stdout.partition(b"\n\n")[0])):
        raise ValueError("no time")
    zone = datetime.strptime(found[2].decode(), "%z").tzinfo
    return str(datetime.fromtimestamp(int(found[1]), zone))
