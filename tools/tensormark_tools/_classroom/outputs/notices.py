"""What grade-class tells staff: its notices, and the summary that it prints."""

from __future__ import annotations

import shlex
import statistics
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tensormark._model.rounding import to_cents
from tensormark._support.text import points, printable
from tensormark_tools._classroom.grades.adjustments import ADJUSTMENTS
from tensormark_tools._classroom.grades.holds import KINDS, Hold
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.outputs.returning import FEEDBACK_ZIP, unreturned
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.store.folder import GRADEBOOK

_WIDTH = 100
_NAMED_HOLDS = 6  # Shared among the kinds, so that the summary fits on a screen.
_NAMED_CHANGES = 3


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


def summary(
    rules: ClassRules, tally: Tally, first: str, changes: list[Notice], notices: list[Notice]
) -> str:
    """`changes` are since the last run, and their first lines are shown."""
    folder, ready, count = rules.folder, len(tally.cents), len(tally.grades)
    lines = [f"Layout: {folder.download.platform}. Students: {count}. {first}".rstrip()]
    if scores := tally.scores:
        mean, median = (points(round(of(scores))) for of in (statistics.fmean, statistics.median))
        scale = points(rules.max_cents)
        if not tally.is_marked:
            scale = f"{points(to_cents(rules.tests_maximum))} for the tests"
        lines.append(f"Mean {mean} and median {median}, out of {scale}, for those with code.")
    lines.append(f"Grades: {ready} ready, {count - ready} held.")
    lines += _about_holds(tally)
    for notice in changes:
        more = "; ..." if len(notice.lines) > _NAMED_CHANGES else ""
        named = "; ".join(notice.lines[:_NAMED_CHANGES])
        lines.append(f"{notice.heading} ({len(notice.lines)}): {named}{more}")
    lines += [notice.heading for notice in notices if not notice.lines]
    counts = [f"{one.heading} ({len(one.lines)})." for one in notices if one.lines]
    lines += textwrap.wrap(" ".join(counts), _WIDTH, max_lines=3, placeholder=" ...")
    lines += [f"The lists are in {folder.path / 'report.html'}.", f"Next: {_next(rules, tally)}"]
    return printable("\n".join(lines))


def _about_holds(tally: Tally) -> list[str]:
    labels = {grade.student.id: grade.student.label for grade in tally.grades}
    by_kind: dict[str, list[Hold]] = {}
    for hold in tally.holds:
        by_kind.setdefault(hold.kind, []).append(hold)
    lines = []
    if unmarked := Counter(hold.part for hold in by_kind.pop("unmarked", ())):
        counts = ", ".join(f"{part} {count}" for part, count in unmarked.items())
        lines.append(_cut(f"  unmarked ({unmarked.total()}): {counts}"))
    for kind, holds in by_kind.items():
        lines.append(f"  {kind} ({len(holds)}): {KINDS[kind].action}")
        for hold in holds[: _NAMED_HOLDS // len(by_kind)]:
            lines.append(_cut(f"    {labels[hold.student]}{hold.text.removeprefix(kind)}"))
    return lines


def _next(rules: ClassRules, tally: Tally) -> str:
    out, kinds = rules.folder.path, {hold.kind for hold in tally.holds}
    if kinds:
        command = f"tensormark mark {shlex.quote(str(out))}"
        if kinds <= {"unmarked", "conflict"}:
            return command
        return (
            f"{command}\n      Or write the columns named above in {out / ADJUSTMENTS}, and run "
            "this again.\n      To let a score stand there, give the hold's kind as `stands`."
        )
    if not rules.folder.choices.final:
        return "run this again with --final, which puts the totals on students' pages."
    grades = GRADEBOOK if rules.target else "grades.csv"
    return f"upload {out / grades} and {out / FEEDBACK_ZIP}."


def _cut(line: str) -> str:
    line = line.replace("\n", " ")
    return line if len(line) <= 2 * _WIDTH else f"{line[: 2 * _WIDTH - 3]}..."
