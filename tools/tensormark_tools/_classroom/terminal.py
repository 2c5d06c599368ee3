"""What `grade-class` prints when it has finished."""

from __future__ import annotations

import statistics
from collections.abc import Iterator

from tensormark._support import points, printable
from tensormark_tools._classroom.run import ClassResult

_SHOWN = 20  # Of a list that the report gives in full.


def summary(result: ClassResult) -> str:
    return printable("\n".join(_lines(result)))


def _lines(result: ClassResult) -> Iterator[str]:
    roster, tally, before = result.roster, result.tally, result.last_cents
    kept = len(roster.handins) - result.graded_now
    yield f"Layout: {roster.platform}. Students: {len(tally.rows)}."
    yield f"Submissions: {result.graded_now} graded now, {kept} unchanged."
    if scores := [row.cents or 0 for row in tally.with_status("graded")]:
        mean, median = (points(round(of(scores))) for of in (statistics.fmean, statistics.median))
        yield f"Mean {mean} and median {median}, out of {points(result.max_cents)}."
    moved = [
        f"{id_}: {points(before[id_])} -> {points(cents)}"
        for id_, cents in tally.cents.items()
        if before.get(id_, cents) != cents
    ]
    yield from _section("Scores that moved", moved, len(moved))
    for status, heading in (
        ("no_submission", "Nothing to grade, so the score is 0"),
        ("grader_error", "The grader failed, so the score is blank until another run succeeds"),
    ):
        rows = tally.with_status(status)
        yield from _section(heading, [f"{row.student.id}: {row.remark}" for row in rows])
    yield from _section("Not assigned to any student", roster.unassigned)
    yield from _section("Replaced by a later attempt", roster.superseded)
    gone = sorted(before.keys() - {row.student.id for row in tally.rows})
    yield from _section("Not in this download, so kept only under students/", gone, len(gone))
    if filled := result.filled:
        yield f'Gradebook: filled {filled.count} of {filled.rows} rows of "{filled.column}".'
        yield from filled.warnings
        yield from _section("Not found in the gradebook", filled.unmatched, len(filled.unmatched))
    elif (earlier := result.written[0].with_name("gradebook.csv")).exists():
        yield f"{earlier} is from an earlier run. Pass --gradebook to bring it up to date."
    yield from _section("Wrote", [str(path) for path in result.written], counted=False)


def _section(
    heading: str, lines: list[str], shown: int = _SHOWN, counted: bool = True
) -> Iterator[str]:
    if lines:
        yield f"{heading} ({len(lines)}):" if counted else f"{heading}:"
        yield from (f"  {line}" for line in lines[:shown])
    if len(lines) > shown:
        yield f"  ... and {len(lines) - shown} more, listed in report.html."
