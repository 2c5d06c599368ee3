"""A student's page. The template is given only what it may show."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.rules import ClassRules, Work
from tensormark_tools._classroom.outputs.problems import GradedCode, shown_problems
from tensormark_tools._classroom.store.answers import as_addresses
from tensormark_tools._output.pages import render_page

# A hold's own reason is for staff: it may describe hidden tests, or a suspicion.
_WHY_HELD = {
    "unmarked": "Some of it is not marked yet.",
    "conflict": "Some of it is not marked yet.",
    "changed": "It is being checked again after a change.",
    "error": "The grader failed on it, through no fault of yours.",
    "unreadable": "Some of your files could not be read.",
    "unclear": "It is not clear which files should count.",
    "unmatched": "It has to be matched with your entry in the gradebook.",
    "late": "Staff have to check when it was handed in.",
    "late_days": "Your late days depend on an earlier assignment, which staff have to check.",
    "draft": "It was saved as a draft, and never submitted.",
    "limit": "It came after your last allowed attempt.",
    "ungraded": "Files that staff added for you are not graded yet.",
}


def student_page(grade: Grade, work: Work, rules: ClassRules) -> bytes:
    if work.handin.is_refused and not work.record.added:  # Its results would be one more attempt.
        work = replace(work, report=replace(work.report, problems=[]))
    if rules.folder.choices.final and grade.cents is not None:
        return _final_page(grade, work, rules)
    return _provisional_page(grade, work, rules)


def _provisional_page(grade: Grade, work: Work, rules: ClassRules) -> bytes:
    """The visible tests alone: no total, no mark, and no adjustment but lateness."""
    report, answers, folder = work.report, work.answers, rules.folder
    problems = [
        replace(
            one, results=[r for r in one.results if r.case.visibility == "visible"], carried=None
        )
        for one in report.problems
    ]
    visible = replace(report, problems=problems, faults=[], leaderboard=[], doubts=[])
    builds_on_an_error = any(one.advice and one.problem.covers for one in problems)
    return render_page(
        "feedback",
        student=grade.student,
        lateness=grade.lateness,
        is_held=folder.choices.final,
        why_held=list(dict.fromkeys(_WHY_HELD.get(hold.kind, "") for hold in grade.holds)),
        report=visible,
        problems=shown_problems(visible, GradedCode(folder, work.owner)),
        voided=dict.fromkeys(rules.rulings.voided, ""),
        withheld=report.max_cents - visible.max_cents,
        credit_may_come=folder.assignment.carry_forward and builds_on_an_error,
        answer_notes=[f"Question {id_}: {note}" for id_ in answers for note in answers[id_].notes],
    )


def _final_page(grade: Grade, work: Work, rules: ClassRules) -> bytes:
    """All that Gradescope shows once grades are published, and what staff did by hand."""
    report, code = work.report, GradedCode(rules.folder, work.owner)
    answers = {id_: _html(one.text, one.figures) for id_, one in work.answers.items()}
    return render_page(
        "final",
        report=report,
        grade=grade,
        problems={one.result.id: one for one in shown_problems(report, code)},
        answers=work.answers,
        rendered=answers,
        comments={part.id: _html(part.comment, {}) for part in grade.by_hand},
        excerpts=list(map(code.excerpt, rules.marks.line_comments.get(work.owner.id, ()))),
        voided=rules.rulings.voided,
    )


def _html(text: str, figures: Mapping[str, bytes]) -> str:
    if not text:
        return ""
    from tensormark_tools._course.markdown import render_markdown  # Slow to import.

    return render_markdown(text, as_addresses(figures))
