"""Write each student's results.json and page. Its template is given only what it may show."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from tensormark._render.results import to_results
from tensormark._support.digests import digest
from tensormark._support.files import json_bytes
from tensormark_tools._classroom.grades.assessment import assess
from tensormark_tools._classroom.grades.grade import Grade, after_penalty
from tensormark_tools._classroom.grades.rules import ClassRules, Work
from tensormark_tools._classroom.outputs.problems import excerpts, shown_problems
from tensormark_tools._classroom.outputs.returning import PAGE
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.store.answers import as_addresses
from tensormark_tools._classroom.store.state import ClassState
from tensormark_tools._course.layout import own_digest
from tensormark_tools._output.files import dates_digest, refresh
from tensormark_tools._output.pages import render_page

_RESULTS = "results.json"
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


def write_students(rules: ClassRules, state: ClassState, only: Collection[str] = ()) -> Tally:
    """Drawing takes most of an update's time, so files that would be the same are left alone."""
    folder, tally = rules.folder, Tally()
    settings = folder.key.sources, folder.terms.sources, folder.choices.final, rules.rulings.voided
    shared = digest([own_digest(), ascii(settings)])
    for work in rules.people.works(only):
        grades = assess(work, rules, state)
        comments = rules.marks.line_comments.get(work.owner.id)
        for grade in grades:
            own = folder.path / "students" / grade.folder
            shown = work.record.stamp, work.record.seconds, grade, comments
            inputs = digest([shared, ascii(shown)])
            if state.pages.get(grade.student.id) != _stamp(inputs, own):
                refresh(own / _RESULTS, json_bytes(_results(grade, work)))
                refresh(own / PAGE, _page(grade, work, rules))
                state.pages[grade.student.id] = _stamp(inputs, own)
        tally.add(work, grades)
    return tally


def _stamp(inputs: str, folder: Path) -> str:
    """Cover the files too, so that one that is deleted or edited is made again."""
    return digest([inputs, dates_digest([folder / _RESULTS, folder / PAGE])])


def _results(grade: Grade, work: Work) -> dict[str, object]:
    results, report = to_results(work.report), work.report
    if percent := grade.lateness.percent:
        results["extra_data"]["late"] = {"percent": percent, "score_before": results["score"]}
        results["score"] = after_penalty(report.earned, report.possible, percent) / 100
    return results


def _page(grade: Grade, work: Work, rules: ClassRules) -> bytes:
    if work.handin.is_refused and not work.record.added:  # Its results would be one more attempt.
        work = replace(work, report=replace(work.report, problems=[]))
    if rules.folder.choices.final and grade.cents is not None:
        return _final_page(grade, work, rules)
    return _provisional_page(grade, work, rules)


def _provisional_page(grade: Grade, work: Work, rules: ClassRules) -> bytes:
    """The visible tests alone: no total, no mark, and no adjustment but lateness."""
    report, answers, folder = work.report, work.answers, rules.folder
    problems = [
        replace(one, tests=[r for r in one.tests if r.case.visibility == "visible"], carried=None)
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
        problems=shown_problems(visible),
        voided=dict.fromkeys(rules.rulings.voided, ""),
        withheld=report.max_cents - visible.max_cents,
        credit_may_come=folder.assignment.carry_forward and builds_on_an_error,
        answer_notes=[f"Question {id_}: {note}" for id_ in answers for note in answers[id_].notes],
    )


def _final_page(grade: Grade, work: Work, rules: ClassRules) -> bytes:
    """All that Gradescope shows once grades are published, and what staff did by hand."""
    report, on_lines = work.report, rules.marks.line_comments.get(work.owner.id, ())
    answers = {id_: _html(one.text, one.figures) for id_, one in work.answers.items()}
    return render_page(
        "final",
        report=report,
        grade=grade,
        problems={one.result.id: one for one in shown_problems(report)},
        answers=work.answers,
        rendered=answers,
        comments={part.id: _html(part.comment, {}) for part in grade.by_hand},
        excerpts=excerpts(rules.folder, work.owner, on_lines),
        voided=rules.rulings.voided,
    )


def _html(text: str, figures: Mapping[str, bytes]) -> str:
    if not text:
        return ""
    from tensormark_tools._course.markdown import render_markdown  # Slow to import.

    return render_markdown(text, as_addresses(figures))
