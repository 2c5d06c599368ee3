"""A student's page. The template is given only what it may show."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tensormark._intake.written.answers import Answer
from tensormark._model.report import Report
from tensormark_tools._classroom.adjustments import Adjustments
from tensormark_tools._classroom.answers import as_addresses
from tensormark_tools._classroom.pages import render_page
from tensormark_tools._classroom.tally import Row


def provisional_page(row: Row, report: Report, answers: Mapping[str, Answer]) -> bytes:
    """The visible tests alone: no total, no mark, and no adjustment but lateness."""
    problems = [
        replace(
            one, results=[r for r in one.results if r.case.visibility == "visible"], carried=None
        )
        for one in report.problems
    ]
    visible = replace(report, problems=problems, faults=[], leaderboard=[], doubts=[])
    return render_page(
        "feedback",
        student=row.student,
        is_late=row.is_late,
        percent=row.total.lateness.percent,
        report=visible,
        withheld=report.max_cents - visible.max_cents,
        answer_notes=[f"Question {id_}: {note}" for id_ in answers for note in answers[id_].notes],
    )


def final_page(
    row: Row,
    report: Report,
    results: Mapping[str, Any],
    answers: Mapping[str, Answer],
    adjustments: Adjustments,
) -> bytes:
    """All that Gradescope shows once grades are published, and what staff did by hand."""
    numbers = {result.case.number for result in report.results}
    # Entries of results.json that are no test, such as credit that was carried forward.
    others = [
        entry
        for entry in results["tests"]
        if entry["visibility"] != "hidden" and entry.get("number") not in numbers
    ]
    problems = [
        {
            "result": replace(
                one, results=[r for r in one.results if r.case.visibility != "hidden"]
            ),
            "tests_cents": one.cents,
            "unshown": sum(result.case.visibility == "hidden" for result in one.results),
            "others": [entry for entry in others if one.id in entry.get("tags", ())],
            "part": part,
        }
        for one, part in zip(report.problems, row.total.problems, strict=True)
    ]
    by_hand = [
        {
            "part": part,
            "answer": (answer := answers.get(part.id)),
            "text": _html(answer.text, answer.figures) if answer else "",
            "comment": _html(part.comment, {}),
        }
        for part in row.total.by_hand
    ]
    return render_page(
        "final",
        student=row.student,
        title=report.title,
        status=report.status,
        notes=report.notes,
        total=row.total,
        problems=problems,
        by_hand=by_hand,
        voided={test: ruling.reason for test, ruling in adjustments.voided.items()},
    )


def _html(text: str, figures: Mapping[str, bytes]) -> str:
    if not text:
        return ""
    from tensormark_tools._course.markdown import render_markdown  # Slow to import.

    return render_markdown(text, as_addresses(figures))
