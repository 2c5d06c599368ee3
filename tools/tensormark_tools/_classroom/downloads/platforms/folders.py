"""A folder or a file for each student, named by the student's id."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from tensormark._intake.files import ARCHIVE_SUFFIXES
from tensormark._intake.names import is_named_for
from tensormark._model.assignment import RELEASE_NAMES
from tensormark._support.errors import CourseError
from tensormark._support.text import listing
from tensormark_tools._classroom.downloads.clones import note_commits
from tensormark_tools._classroom.downloads.handins import Attempt, Download, Handin, Person
from tensormark_tools._classroom.downloads.items import Item, contents, escapes

PLATFORM = "folder per student"
_PACKED = (*ARCHIVE_SUFFIXES, ".7z", ".rar", ".gz", ".bz2", ".xz", ".zipx")
_WORK = (*_PACKED, ".py", ".ipynb", ".py.txt", ".ipynb.txt", ".ipynb.json")
_STAFF_FILE = re.compile(r"readme(\..*)?|index\.html|.*\.(csv|tsv|xlsx?|ya?ml|log)", re.IGNORECASE)
_COPY_NUMBER = re.compile(r" ?\(\d+\)$| - copy$| copy$")
_SEARCH_DEPTH = 4
_EXPECTED = "Give each student one folder or archive, named by their id."


def by_id(items: list[Item], modules: Collection[str]) -> dict[str, Handin]:
    """Take each folder, archive or file of code for a student's."""
    handins: dict[str, Handin] = {}
    for item in items:
        if id_ := _id_of(item, modules):
            _add(handins, id_, item)
    return handins


def read_class(items: list[Item], modules: Collection[str], assignment: str) -> Download:
    """Read what has no platform's names. Refuse it where students would merge or split."""
    _refuse_split(items, modules)
    handins = by_id(items, modules)
    # Where students hand in single files, one with a PDF is a student too.
    single_files = 2 * sum(one.is_folder for one in items) <= len(handins) > 0
    unassigned = []
    for item in (item for item in items if not _id_of(item, modules)):
        stem = item.name.rpartition(".")[0] or item.name
        stray = escapes(item) or item.name in _names(modules) or _STAFF_FILE.fullmatch(item.name)
        if not stray and (single_files or stem in handins):
            _add(handins, stem, item)
        else:
            unassigned.append(item.shown)
    others = _leave_out_other_assignments(handins.values(), modules, assignment)
    note_commits(handins.values())
    _doubt_merges(handins, modules)
    _doubt_splits(handins)
    return Download(
        platform=PLATFORM, handins=list(handins.values()), unassigned=unassigned, left_out=others
    )


def adopt_strays(download: Download, items: list[Item], modules: Collection[str]) -> None:
    """Grade the work that a platform's names do not explain, so that staff can say whose it is."""
    left = set(download.unassigned)
    for item in items:
        is_code = _id_of(item, modules) if not item.is_folder else ""
        if item.shown in left and (is_code or _holds_work(item, modules)) and not escapes(item):
            doubt = f"{item.shown} is not named as {download.platform} names its files"
            handin = Handin([Person(item.name)], [Attempt.of(item)], doubts=[doubt], is_added=True)
            download.handins.append(handin)
            download.unassigned.remove(item.shown)


def is_one_submission(items: list[Item], modules: Collection[str]) -> bool:
    folders = (item for item in items if item.is_folder and item.name not in RELEASE_NAMES)
    folders = (folder for folder in folders if not _is_module(folder, modules))
    archives = (item for item in items if item.name.lower().endswith(ARCHIVE_SUFFIXES))
    return (
        any(item.name in _names(modules) or _is_package(item, modules) for item in items)
        and not any(item.name not in RELEASE_NAMES for item in archives)
        and not any(_holds_work(folder, modules) for folder in folders)
    )


def is_class(items: list[Item], modules: Collection[str]) -> bool:
    """Tell a folder of students from one student's folder."""
    if is_one_submission(items, modules):
        return False
    named = (item for item in items if _id_of(item, modules) and not _is_module(item, modules))
    with_work = [item for item in named if not item.is_folder or _holds_work(item, modules)]
    return len(by_id(with_work, modules)) > 1


def _add(handins: dict[str, Handin], id_: str, item: Item) -> None:
    handin = handins.setdefault(id_, Handin([Person(id_)], [Attempt()]))
    handin.attempts[0].items += Attempt.of(item).items


def _id_of(item: Item, modules: Collection[str]) -> str:
    if escapes(item):
        return ""
    if item.is_folder:
        return item.name
    suffixes = [suffix for suffix in _WORK if item.name.lower().endswith(suffix)]
    if not suffixes or item.name in _names(modules):
        return ""
    return item.name[: -max(map(len, suffixes))]


def _refuse_split(items: list[Item], modules: Collection[str]) -> None:
    """ann_mlp.py beside ann_util.py is one student, in a layout that nobody has described."""
    names = [item.name for item in items if not item.is_folder]
    for name, module in ((name, module) for name in names for module in _names(modules)):
        prefix = name.removesuffix(module)
        if name.endswith(module) and prefix.endswith(("_", "-", " ", ".")):
            others = [other for other in names if other.startswith(prefix) and other != name]
            if other := next((other for other in others if not other.endswith(module)), ""):
                raise CourseError(
                    f"The download's layout is not understood: {name} and {other} seem to be one "
                    f"student's. {_EXPECTED}"
                )


def _doubt_splits(handins: dict[str, Handin]) -> None:
    alike: dict[str, list[str]] = {}
    for id_ in handins:
        same = _COPY_NUMBER.sub("", unicodedata.normalize("NFC", id_).casefold())
        alike.setdefault(same.strip(), []).append(id_)
    for group in (group for group in alike.values() if len(group) > 1):
        for id_ in group:
            handins[id_].doubts.append(f"{listing(group)} may be one student")


def _inside(handin: Handin) -> list[Item]:
    """List a hand-in that is one folder."""
    match handin.attempts[0].items:
        case [("", folder)]:
            with suppress(OSError):
                return contents(folder)
    return []


def _leave_out_other_assignments(
    handins: Collection[Handin], modules: Collection[str], assignment: str
) -> list[str]:
    """nbgrader keeps STUDENT/ASSIGNMENT/, and another assignment may have a file of this name."""
    listings = {handin: _inside(handin) for handin in handins}
    listings = {one: items for one, items in listings.items() if all(i.is_folder for i in items)}
    beside = Counter(
        item.name
        for items in listings.values()
        if any(item.name == assignment for item in items)
        for item in items
        if item.name != assignment
        and not _is_package(item, modules)
        and _holds_module(item, modules)
    )
    nbgrader = any(
        item.shown.split("/")[-3:-2] == ["submitted"] for i in listings.values() for item in i
    )
    others = {name for name, students in beside.items() if students > 1 or nbgrader}
    for handin, items in listings.items():
        if any(item.name in others for item in items):
            handin.attempts[0].items = [(one.name, one) for one in items if one.name not in others]
    return sorted(others)


def _doubt_merges(handins: dict[str, Handin], modules: Collection[str]) -> None:
    """A folder that holds several copies of the work may be a section, and not a student."""
    listings = {id_: _inside(handin) for id_, handin in handins.items()}
    # Every student may have a data.zip, but no two sections have the same student.
    uses = Counter(item.name for items in listings.values() for item in items)
    several = {}
    for id_, items in listings.items():
        if any(_is_module(item, modules) for item in items):
            continue
        # One student's modules may lie in several folders. Copies hold the same module.
        holders = (
            [one.name for one in items if _holds_module(one, [module])] for module in modules
        )
        folders = max(holders, key=len, default=[])
        archives = [item.name for item in items if item.name.lower().endswith(_PACKED)]
        # An archive beside a folder is most likely that folder, packed.
        for copies in folders, [name for name in archives if uses[name] == 1 and not folders]:
            if len(copies) > 1:
                several[id_] = f"{id_} holds {copies[0]} and {copies[1]}"
    if len(several) > 1 and 2 * len(several) > len(handins):
        raise CourseError(
            f"The download's layout is not understood: {next(iter(several.values()))}, which may "
            f"be different students or assignments. {_EXPECTED}"
        )
    for id_, doubt in several.items():
        handins[id_].doubts.append(doubt)


def _names(modules: Collection[str]) -> list[str]:
    return [module.rpartition("/")[2] for module in modules]


def _is_package(item: Item, modules: Collection[str]) -> bool:
    return item.is_folder and any(module.startswith(f"{item.name}/") for module in modules)


def _is_module(item: Item, modules: Collection[str]) -> bool:
    if item.is_folder:
        return _is_package(item, modules)
    return any(is_named_for(item.name, name) for name in _names(modules))


def _holds_module(item: Item, modules: Collection[str]) -> bool:
    return _holds_work(item, modules, suffixes=())


def _holds_work(
    item: Item,
    modules: Collection[str],
    suffixes: tuple[str, ...] = (*_PACKED, ".ipynb"),
    depth: int = _SEARCH_DEPTH,
) -> bool:
    if not item.is_folder:
        return item.name.lower().endswith(suffixes) or _is_module(item, modules)
    with suppress(OSError):
        inner = contents(item) if depth else []
        return any(_holds_work(one, modules, suffixes, depth - 1) for one in inner)
    return False
