"""Recognise a download's layout, and find out who handed in what."""

from __future__ import annotations

from collections.abc import Collection

from tensormark._support import CourseError
from tensormark_tools._classroom.download import Item, contents
from tensormark_tools._classroom.platforms import blackboard, canvas, folders, gradescope, moodle
from tensormark_tools._classroom.roster import Roster

_MAX_WRAPPERS = 4


def read_roster(root: Item, modules: Collection[str], shown: str) -> Roster:
    """`modules` are the names of the files that students hand in."""
    items = contents(root)
    roster = _recognise(items, modules) or _inside_wrapper(items, modules, _MAX_WRAPPERS)
    if roster is None:
        if folders.is_one_submission(items, modules):
            raise CourseError(
                f"{shown} looks like one submission. Use `tensormark grade` for it, "
                "or pass the folder that holds the whole class."
            )
        roster = folders.read(items, modules)
    if not roster.handins:
        raise CourseError(
            f"{shown} holds no submissions. Pass a Gradescope export, a Canvas, Moodle or "
            "Blackboard download, or a folder with a folder or zip for each student."
        )
    roster.handins.sort(key=lambda handin: handin.students[0].id)
    return roster


def _recognise(items: list[Item], modules: Collection[str]) -> Roster | None:
    if export := gradescope.read(items):
        return export
    # Canvas's names are the least distinctive, so it loses a tie.
    rosters = [moodle.read(items), blackboard.read(items), canvas.read(items, modules)]
    best = min(rosters, key=lambda roster: len(roster.unassigned))
    left = set(best.unassigned)
    plain = folders.read([item for item in items if item.shown in left], modules)
    return best if best.handins and len(best.handins) >= len(plain.handins) else None


def _inside_wrapper(items: list[Item], modules: Collection[str], depth: int) -> Roster | None:
    """Look into a sole folder, which may hold the class or be a class of one."""
    plain = folders.read(items, modules)
    if not depth or len(plain.handins) != 1:
        return None
    wrapper = next((item for _, item in plain.handins[0].items if item.is_folder), None)
    if wrapper is None:
        return None
    inner = contents(wrapper)
    roster = _recognise(inner, modules) or _inside_wrapper(inner, modules, depth - 1)
    if roster is None and folders.is_class(inner, modules):
        roster = folders.read(inner, modules)
    if roster:
        roster.unassigned.extend(item.shown for item in items if item is not wrapper)
    return roster
