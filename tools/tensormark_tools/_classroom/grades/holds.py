"""The reasons for which a grade waits for a person, and what settles each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class HoldKind(NamedTuple):
    title: str
    action: str  # Columns are those of adjustments.csv.
    # The parts of the student's `Sight` that the hold is about. When staff say that the score
    # stands, it does so until one of these changes.
    about: tuple[str, ...] = ("work", "fingerprint", "answers")


KINDS = {
    "unmarked": HoldKind("Not marked yet", "Mark it with `tensormark mark`."),
    "conflict": HoldKind("Markers disagree", "Keep one side with `tensormark mark`."),
    "changed": HoldKind(
        "Staff decided on other work",
        "Change or remove the decision.",
        ("work", "fingerprint", "answers", "submitted", "tests", "marks"),
    ),
    "error": HoldKind(
        "The grader failed", "Run grade-class again, or `void` the test.", ("work", "tests")
    ),
    "unreadable": HoldKind(
        "Work that could not be read", "Unpack or fetch it, and give its path as `handin`."
    ),
    "unclear": HoldKind(
        "Unclear whose work, or which",
        "Give the right files as `handin`, or an owner as `same_as`.",
    ),
    "unmatched": HoldKind(
        "Not on the class list", "Give their id or email on that list as `same_as`.", ()
    ),
    "late": HoldKind(
        "Late by an unknown time", "Give `days_late`, or 0 if the platform charges for it itself."
    ),
    "late_days": HoldKind(
        "Late days that are not known yet", "Give `days_late` in the earlier assignment."
    ),
    "draft": HoldKind("A draft, never submitted", "Set the `points` of the problem `total`."),
    "limit": HoldKind("Past the attempt limit", "Set the `points` of the problem `total`."),
    "tampered": HoldKind(
        "The work changed how tests compare",
        "Read it, and set the `points` of the problem `total`.",
    ),
    "gradebook": HoldKind(
        "The platform has another grade",
        "To keep that one, set it as the `points` of the problem `total`.",
        ("cell",),
    ),
    "ungraded": HoldKind(
        "An added hand-in is not graded yet", "Run the same `tensormark grade-class` command again."
    ),
}


@dataclass(frozen=True)
class Hold:
    kind: str  # A key of KINDS.
    student: str
    reason: str
    part: str = ""  # The problem or question that it concerns, if it concerns one.

    @property
    def text(self) -> str:
        return ": ".join(filter(None, (self.kind, self.part, self.reason)))
