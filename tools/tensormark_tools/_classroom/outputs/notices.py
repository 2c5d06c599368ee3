"""What staff may want to know about a class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tensormark._support.text import points, printable
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.outputs.returning import unreturned
from tensormark_tools._classroom.outputs.tally import Tally


@dataclass(frozen=True)
class Notice:
    """Staff need not act on it. The summary counts its lines, and the report lists them."""

    heading: str
    lines: Sequence[str] = ()

    def text(self) -> str:
        heading = f"{self.heading} ({len(self.lines)}):" if self.lines else self.heading
        return printable("\n  ".join([heading, *self.lines]))


def listed(heading: str, lines: Sequence[str]) -> list[Notice]:
    """Return a notice, or none if there is nothing to list."""
    return [Notice(heading, lines)] if lines else []


def class_notices(tally: Tally, rules: ClassRules) -> list[Notice]:
    folder = rules.folder
    penalties = [
        f"{one.student.label}: {points(one.cents_before_penalty)} -> {points(one.cents)}, "
        f"less {one.lateness.percent:g}%"
        for one in tally.grades
        if one.penalty_cents and one.cents is not None
    ]
    empty = [f"{one.student.id}: {one.why_empty}" for one in tally.with_status("no_submission")]
    platform, unplaced = folder.download.platform, unreturned(rules.people, tally.grades)
    gone = [one.person.label for one in folder.download.former]
    is_short = any(part.maximum is None for part in rules.by_hand)  # As in results of format 1.
    about_manual = Notice("max_score lacks [manual]'s points until grade-class runs again.")
    return [
        *([about_manual] if is_short else []),
        *listed("Late penalties", penalties),
        *listed("No code to grade", empty),
        *listed("Answers left blank", tally.unanswered),
        *listed("Graded without a file of the download", tally.left_out),
        *listed("Voided tests", list(rules.rulings.voided)),
        *listed("Matched by id alone", rules.people.directory.doubts),
        *listed("No longer in the download", gone),
        *listed("Files that are nobody's work", folder.download.unassigned),
        *listed("Files replaced by a later upload", folder.download.superseded),
        *listed("Other assignments' folders", folder.download.left_out),
        *listed(f"Pages that {platform} cannot return, so send them yourself", unplaced),
    ]
