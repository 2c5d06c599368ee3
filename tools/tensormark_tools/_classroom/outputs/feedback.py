"""A student's page. The template is given only what it may show."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tensormark._intake.written.answers import Answer
from tensormark._model.report import Report
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.rules import Work
from tensormark_tools._classroom.store.answers import as_addresses
from tensormark_tools._output.pages import render_page


def feedback_page(
    grade: Grade, work: Work, results: Mapping[str, Any], voided: Mapping[str, str], is_final: bool
) -> bytes:
    if work.handin.is_refused and not work.record.added:  # Its results would be one more attempt.
        work = replace(work, report=replace(work.report, problems=[]))
    if is_final and grade.cents is not None:
        return _final_page(grade, work.report, results, work.answers, voided)
    return _provisional_page(grade, work.report, work.answers, is_final)


def _provisional_page(
    grade: Grade, report: Report, answers: Mapping[str, Answer], is_held: bool
) -> bytes:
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
        student=grade.student,
        lateness=grade.lateness,
        is_held=is_held,
        report=visible,
        withheld=report.max_cents - visible.max_cents,
        answer_notes=[f"Question {id_}: {note}" for id_ in answers for note in answers[id_].notes],
    )


def _final_page(
    grade: Grade,
    report: Report,
    results: Mapping[str, Any],
    answers: Mapping[str, Answer],
    voided: Mapping[str, str],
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
        for one, part in zip(report.problems, grade.problems, strict=False)
    ]
    by_hand = [
        {
            "part": part,
            "answer": (answer := answers.get(part.id)),
            "text": _html(answer.text, answer.figures) if answer else "",
            "comment": _html(part.comment, {}),
        }
        for part in grade.by_hand
    ]
    return render_page(
        "final",
        student=grade.student,
        title=report.title,
        status=report.status,
        notes=report.notes,
        total=grade,
        problems=problems,
        by_hand=by_hand,
        voided=voided,
    )


def _html(text: str, figures: Mapping[str, bytes]) -> str:
    if not text:
        return ""
    from tensormark_tools._course.markdown import render_markdown  # Slow to import.

    return render_markdown(text, as_addresses(figures))
