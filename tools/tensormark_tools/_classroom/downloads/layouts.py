"""Recognise a download's layout, and find out who handed in what."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Download
from tensormark_tools._classroom.downloads.items import DiskItem, Item, contents, open_download
from tensormark_tools._classroom.downloads.platforms import (
    blackboard,
    brightspace,
    canvas,
    folders,
    gradescope,
    moodle,
)

_MAX_WRAPPERS = 4
_FEW = 10  # So few students may really be downloads: one for each section, say.


def read_download(root: Item, modules: Collection[str], assignment: str, shown: str) -> Download:
    """`modules` are the paths of the files that students hand in."""
    items = contents(root)
    download = _recognise(items, modules) or _in_wrapper(items, modules, assignment, _MAX_WRAPPERS)
    if download is None:
        if folders.is_one_submission(items, modules):
            raise CourseError(
                f"{shown} looks like one submission. Use `tensormark grade` for it, "
                "or pass the folder that holds the whole class."
            )
        download = _read_folders(items, modules, assignment)
    if not download.handins:
        raise CourseError(
            f"{shown} holds no submissions. Pass a Gradescope export, a Canvas, Moodle, Blackboard "
            "or Brightspace download, or a folder with a folder or zip for each student."
        )
    ((id_, count),) = Counter(student.id for student in download.students).most_common(1)
    if count > 1:
        raise CourseError(
            f"In {shown}, {id_} is the id of {count} different hand-ins. "
            "Does it mix the downloads of several assignments?"
        )
    download.handins.sort(key=lambda handin: handin.id)
    return download


def _recognise(items: list[Item], modules: Collection[str]) -> Download | None:
    if found := gradescope.read(items) or _by_names(items, modules):
        folders.adopt_strays(found, items, modules)
    return found


def _by_names(items: list[Item], modules: Collection[str]) -> Download | None:
    # Canvas's names are the least distinctive, so it loses a tie.
    readings = [reader.read(items) for reader in (moodle, blackboard, brightspace)]
    readings.append(canvas.read(items, modules))
    if not (readings := [download for download in readings if download.handins]):
        return None
    best = min(readings, key=lambda download: len(download.unassigned))
    left = set(best.unassigned)
    plain = folders.by_id([item for item in items if item.shown in left], modules)
    return best if len(best.handins) >= len(plain) else None


def _in_wrapper(
    items: list[Item], modules: Collection[str], assignment: str, depth: int
) -> Download | None:
    """Look into a sole folder, which may hold the class or be a class of one."""
    plain = list(folders.by_id(items, modules).values())
    if not depth or len(plain) != 1:
        return None
    wrapper = next((item for _, item in plain[0].attempts[0].items if item.is_folder), None)
    if wrapper is None:
        return None
    inner = contents(wrapper)
    download = _recognise(inner, modules) or _in_wrapper(inner, modules, assignment, depth - 1)
    if download is None and folders.is_class(inner, modules):
        download = _read_folders(inner, modules, assignment)
    if download:
        download.unassigned.extend(item.shown for item in items if item is not wrapper)
    return download


def _read_folders(items: list[Item], modules: Collection[str], assignment: str) -> Download:
    for item in items if len(items) <= _FEW else ():
        if platform := _platform_inside(item, modules):
            raise CourseError(
                f"{item.shown} is a download from {platform}, and not one student's work. "
                "Pass it alone, or unpack all such downloads into one folder."
            )
    return folders.read_class(items, modules, assignment)


def _platform_inside(item: Item, modules: Collection[str]) -> str:
    with suppress(CourseError, OSError):
        if item.is_folder:
            inner = _recognise(contents(item), modules)
        elif isinstance(item, DiskItem) and item.name.lower().endswith(".zip"):
            with open_download(item.path) as root:
                inner = _recognise(contents(root), modules)
        else:
            inner = None
        # One student's plots can have names like Canvas's, but then there is code beside them.
        if inner and len(inner.handins) > 1 and not any(one.is_added for one in inner.handins):
            return inner.platform
    return ""
