"""Write each student's page and results.json."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from tensormark._render.results import to_results
from tensormark._support.digests import digest
from tensormark._support.files import json_bytes
from tensormark_tools._classroom.grades.assessment import assess
from tensormark_tools._classroom.grades.grade import Grade, after_penalty
from tensormark_tools._classroom.grades.rules import ClassRules, Work
from tensormark_tools._classroom.outputs.feedback import student_page
from tensormark_tools._classroom.outputs.returning import PAGE
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.store.state import ClassState
from tensormark_tools._course.layout import own_digest
from tensormark_tools._output.files import dates_digest, refresh

_RESULTS = "results.json"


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
                results = _results(grade, work)
                page = student_page(grade, work, rules)
                refresh(own / _RESULTS, json_bytes(results))
                refresh(own / PAGE, page)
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
