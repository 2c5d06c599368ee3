"""What the page is sent of the whole class: its questions, an answer, and what is left to do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from tensormark._intake.written.answers import Answer
from tensormark._support.digests import digest
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.holds import KINDS
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.grades.rulings import ADJUSTMENTS
from tensormark_tools._classroom.outputs.report import readiness
from tensormark_tools._classroom.store.folder import MANUAL
from tensormark_tools._course.markdown import render_markdown
from tensormark_tools._marking.cohort import Cohort
from tensormark_tools._output.pages import render_html


def course_json(cohort: Cohort, marker: str) -> dict[str, Any]:
    folder = cohort.folder
    questions = [
        {
            "id": guide.id,
            "title": guide.title,
            "points": guide.points,
            "prompt": render_markdown(guide.prompt, guide.figures),
            "model": render_markdown(guide.model_answer, guide.figures),
        }
        for guide in cohort.guides.values()
    ]
    people = cohort.students | cohort.people.directory.people  # Numbered in the order of marking.
    ruled: dict[str, dict[str, str]] = {id_: {} for id_ in people}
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
            id_: {"name": one.label, "email": one.email, "number": number, "ruled": ruled[id_]}
            for number, (id_, one) in enumerate(people.items(), 1)
        },
    }


def answer_html(answer: Answer, question: str, student: str, token: str) -> str:
    """Its figures can be photographs, so the browser fetches them by themselves."""
    query = {"question": question, "student": student, "hash": answer.hash, "token": token}
    figures = {name: f"figure?{urlencode(query | {'name': name})}" for name in answer.figures}
    return render_markdown(answer.text, figures)


def answer_json(answer: Answer, question: str, student: str, token: str) -> dict[str, Any]:
    return {
        "html": answer_html(answer, question, student, token),
        "typed": answer.text,
        "notes": answer.notes,
        "whole": render_markdown(answer.whole_file) if answer.state != "unclear" else "",
    }


def seen_of(grade: Grade) -> str:
    """Sent back with a decision, so that none is made about work that staff have not seen."""
    return digest([ascii(grade.sight)])


def hold_values(rules: ClassRules) -> dict[str, Any]:
    """What the forms of holds.html.jinja need."""
    directory = rules.people.directory
    return {
        "kinds": KINDS,
        "seen_of": seen_of,
        "questions": {one.id: one.title for one in rules.folder.terms.questions},
        "cases": rules.folder.key.cases,
        "unclaimed": [one for one in directory.people.values() if one.id not in directory.handins],
    }


def todo_html(rules: ClassRules, grades: list[Grade], address_of: Callable[[str], str]) -> str:
    holds = [(hold, grade) for grade in grades for hold in grade.holds]
    return render_html(
        "todo",
        unmarked=Counter(hold.part for hold, _ in holds if hold.kind == "unmarked"),
        holds={kind: [one for one in holds if one[0].kind == kind] for kind in KINDS},
        readiness=readiness(rules, grades),
        folder=rules.folder.path.resolve(),
        misfit=rules.misfit,
        address_of=address_of,
        **hold_values(rules),
    )
