"""Carry staff's marks over from the last download to a new one."""

from __future__ import annotations

from collections.abc import Mapping

from tensormark._intake.written.answers import NO_ANSWER
from tensormark_tools._classroom.store.folder import ClassFolder, FormerStudent
from tensormark_tools._classroom.store.marks.changes import ChangeKey
from tensormark_tools._classroom.store.state import ClassState


def former_students(
    before: ClassFolder, now: ClassFolder, works: Mapping[str, str], state: ClassState
) -> list[FormerStudent]:
    """`works` has the hash of each student's work now, by id."""
    former = [one for one in before.stored.former if one.person.id not in now.names]
    arrived = [one for one in now.download.students if one.id not in before.names]
    for gone in (one for one in before.download.students if one.id not in now.names):
        work = state.sights[gone.id].work if gone.id in state.sights else ""
        alike = [
            one.id
            for one in arrived
            if len(arrived) == 1
            or works.get(one.id) == work
            or (gone.name and one.name == gone.name)
        ]
        former.append(FormerStudent(gone, alike))
    return former


def moved_marks(folder: ClassFolder) -> list[tuple[ChangeKey, ChangeKey]]:
    """Follow answers whose hashes changed with an upgrade.

    A shared mark follows only if its answers are still the same as each other.
    """
    moves: dict[ChangeKey, set[ChangeKey]] = {}
    for student in folder.download.students:
        stored = folder.stored_answers(student)
        for question, older in stored.older_hashes.items():
            old, new = (
                ("mark", question, older),
                ("mark", question, stored.answers[question]["hash"]),
            )
            moves[(*old, student.id)] = {(*new, student.id)}
            if older != NO_ANSWER:
                moves.setdefault(old, set()).add(new)
    return [(old, min(new)) for old, new in moves.items() if len(new) == 1 and old not in new]
