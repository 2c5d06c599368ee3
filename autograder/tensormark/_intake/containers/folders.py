"""List the regular files of a folder, never following a link out of it."""

import os
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tensormark._intake.containers.junk import is_junk
from tensormark._intake.files import File, Parts, check_depth, points_outside, show
from tensormark._intake.limits import MB, Budget, Unreadable
from tensormark._intake.notes import unread_note

_WINDOWS_JUNCTION = 0xA0000003


def disk_file(path: str, parts: Parts, size: int, budget: Budget) -> File:
    return File(parts, size, partial(_chunks, path, size, budget), on_disk=path)


def files_in_folder(root: Path, budget: Budget, unread: list[str]) -> list[File]:
    real_root = os.path.realpath(root)
    files = []
    pending: list[Parts] = [()]
    while pending:
        folder = pending.pop()
        check_depth(folder)
        directory = os.path.join(real_root, *folder)
        try:
            names = set(os.listdir(directory))
        except OSError as error:
            unread.append(unread_note(show(folder) or "The folder", error.strerror))
            continue
        kept = [name for name in names if not is_junk(name, folder[-1] if folder else "", names)]
        budget.entries.spend(len(kept))
        for name in sorted(kept):
            parts, path = (*folder, name), os.path.join(directory, name)
            try:
                status = os.lstat(path)
                if is_link := _is_link(status):
                    path = os.path.realpath(path)
                    if not Path(path).is_relative_to(real_root):
                        raise points_outside("/".join(parts))
                    status = os.stat(path)
            except OSError as error:
                unread.append(unread_note(show(parts), error.strerror))
                continue
            if stat.S_ISREG(status.st_mode):
                # Some unzip tools leave Windows paths as single names with backslashes.
                pieces = [piece for piece in name.split("\\") if piece] or [name]
                if len(pieces) == 1 or not any(is_junk(piece, "", ()) for piece in pieces):
                    files.append(disk_file(path, (*folder, *pieces), status.st_size, budget))
            elif not stat.S_ISDIR(status.st_mode):
                unread.append(unread_note(show(parts), "it is not a regular file"))
            elif not is_link:  # A linked folder is listed under its real name, so no walk loops.
                pending.append(parts)
    return files


def _is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _WINDOWS_JUNCTION


def _chunks(path: str, size: int, budget: Budget) -> Iterator[bytes]:
    try:
        with open(path, "rb") as stream:
            for start in range(0, size, MB):
                budget.read.spend(min(MB, size - start))
                yield stream.read(min(MB, size - start))
    except OSError as error:
        raise Unreadable(error.strerror) from error
