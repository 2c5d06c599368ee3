"""What grade-class prints: how many grades are ready, what is held, and what to do next."""

from __future__ import annotations

import shlex
import statistics
import textwrap
from collections import Counter

from tensormark._model.rounding import to_cents
from tensormark._support.text import points, printable
from tensormark_tools._classroom.grades.adjustments_file import ADJUSTMENTS
from tensormark_tools._classroom.grades.holds import KINDS, Hold
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.outputs.notices import Notice
from tensormark_tools._classroom.outputs.returning import FEEDBACK_ZIP
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.store.folder import GRADEBOOK

_WIDTH = 100
_NAMED_HOLDS = 6  # Shared among the kinds, so that the summary fits on a screen.
_NAMED_CHANGES = 3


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
