"""The class, an answer and a student's work, as the page is sent them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensormark._intake.written.answers import Answer
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.text import shorten
from tensormark_tools._classroom.grades.rulings import ADJUSTMENTS
from tensormark_tools._classroom.store.folder import MANUAL
from tensormark_tools._course.markdown import render_markdown
from tensormark_tools._marking.cohort import Cohort

AddressOf = Callable[..., str]  # Gives the address of a figure, from its query.
_LONGEST_FILE = 200_000


def course_json(cohort: Cohort, marker: str, address_of: AddressOf) -> dict[str, Any]:
    folder, questions = cohort.folder, []
    for guide in cohort.guides.values():
        figures = {name: address_of(question=guide.id, name=name) for name in guide.figures}
        questions.append(
            {
                "id": guide.id,
                "title": guide.title,
                "points": guide.points,
                "prompt": render_markdown(guide.prompt, figures),
                "model": render_markdown(guide.model_answer, figures),
            }
        )
    ruled: dict[str, dict[str, str]] = {id_: {} for id_ in cohort.students}
    for (id_, part), ruling in cohort.rulings.points.items():
        text = f"Row {ruling.row} of {ADJUSTMENTS} gives {float(ruling.value):g}, and that counts."
        ruled.get(id_, {})[part] = text
    manual = folder.terms.manual_points
    return {
        "version": cohort.version,
        "title": folder.assignment.title,
        "marker": marker,
        "storage": f"{digest([str(folder.path.resolve())])[:16]}:",
        "questions": questions,
        "manual": None if manual == 0 else {"ruledAs": MANUAL, "maximum": manual},
        "students": {
            id_: {"name": student.label, "number": number, "ruled": ruled[id_]}
            for number, (id_, student) in enumerate(cohort.students.items(), 1)
        },
    }


def answer_json(answer: Answer, address_of: AddressOf) -> dict[str, Any]:
    figures = {name: address_of(name=name) for name in answer.figures}
    return {
        "html": render_markdown(answer.text, figures),
        "notes": answer.notes,
        "whole": render_markdown(answer.whole_file) if answer.state != "unclear" else "",
    }


def work_json(cohort: Cohort, id_: str) -> dict[str, Any]:
    folder, student = cohort.folder, cohort.students.get(id_)
    if student is None:
        raise CourseError("This student is no longer in the class.")
    report, code = folder.report(student), folder.code(student)
    notes = [*report.notes, *report.faults, *report.doubts]
    if not code and report.status == "graded":
        notes.append("These results hold no code. Run grade-class again to see it here.")
    handin = next(one for one in folder.download.handins if student in one.students)
    voided = cohort.rulings.voided
    problems = [
        {
            "id": problem.id,
            "title": problem.title,
            "points": problem.score,
            "maximum": float(cohort.problems[problem.id]),
            "tests": [
                {
                    "title": test.name + " (voided: all get its points)" * (test.case.id in voided),
                    "passed": test.passed,
                    "points": test.score,
                    "maximum": test.max_score,
                    "message": test.message,
                }
                for test in problem.tests
            ],
        }
        for problem in report.problems
    ]
    return {
        "hash": cohort.code_hashes[id_],
        "group": [one.id for one in handin.students if one.id in cohort.students],
        "notes": notes,
        "files": [
            {"name": name, "text": shorten(text, _LONGEST_FILE)} for name, text in code.items()
        ],
        "problems": problems,
    }
