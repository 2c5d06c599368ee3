"""A folder, archive, module or notebook for each student, named by the student's id."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from tensormark._intake import ARCHIVE_SUFFIXES, is_named_for
from tensormark._model import RELEASE_NAMES
from tensormark_tools._classroom.download import Item, contents, escapes
from tensormark_tools._classroom.roster import Handin, Roster, Student

PLATFORM = "folder per student"
_SUFFIXES = (*ARCHIVE_SUFFIXES, ".py", ".ipynb")
_SEARCH_DEPTH = 4


def read(items: list[Item], modules: Collection[str]) -> Roster:
    handins: dict[str, Handin] = {}
    unassigned = []
    for item in items:
        if id_ := _id_of(item, modules):
            handin = handins.setdefault(id_, Handin([Student(id_)]))
            handin.items.append(("" if item.is_folder else item.name, item))
        else:
            unassigned.append(item.shown)
    return Roster(PLATFORM, list(handins.values()), unassigned)


def is_one_submission(items: list[Item], modules: Collection[str]) -> bool:
    folders = (item for item in items if item.is_folder and item.name not in RELEASE_NAMES)
    archives = (item for item in items if item.name.lower().endswith(ARCHIVE_SUFFIXES))
    return (
        any(item.name in modules for item in items)
        and not any(item.name not in RELEASE_NAMES for item in archives)
        and not any(_holds_work(folder, modules) for folder in folders)
    )


def is_class(items: list[Item], modules: Collection[str]) -> bool:
    """Tell a folder of students from one student's folder."""
    if is_one_submission(items, modules):
        return False
    with_work = (item for item in items if not item.is_folder or _holds_work(item, modules))
    ids = set()
    for item in with_work:
        named_for_module = any(is_named_for(item.name, module) for module in modules)
        if not named_for_module and (id_ := _id_of(item, modules)):
            ids.add(id_)
        if len(ids) > 1:
            return True
    return False


def _id_of(item: Item, modules: Collection[str]) -> str:
    if escapes(item):
        return ""
    if item.is_folder:
        return item.name
    suffixes = [suffix for suffix in _SUFFIXES if item.name.lower().endswith(suffix)]
    if not suffixes or item.name in modules:
        return ""
    return item.name[: -max(map(len, suffixes))]


def _holds_work(item: Item, modules: Collection[str], depth: int = _SEARCH_DEPTH) -> bool:
    if not item.is_folder:
        packed = item.name.lower().endswith((*ARCHIVE_SUFFIXES, ".ipynb"))
        return packed or any(is_named_for(item.name, module) for module in modules)
    with suppress(OSError):
        return depth > 0 and any(_holds_work(one, modules, depth - 1) for one in contents(item))
    return False
