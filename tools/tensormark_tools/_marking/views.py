"""The class and an answer, as the page is sent them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensormark._intake.written.answers import Answer
from tensormark._support.digests import digest
from tensormark_tools._classroom.grades.rulings import ADJUSTMENTS
from tensormark_tools._classroom.store.folder import MANUAL
from tensormark_tools._course.markdown import render_markdown
from tensormark_tools._marking.cohort import Cohort

AddressOf = Callable[..., str]  # Gives the address of a figure, from its query.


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


def answer_json(answer: Answer, address_of: AddressOf) -> dict[str, Any]:
    figures = {name: address_of(name=name) for name in answer.figures}
    return {
        "html": render_markdown(answer.text, figures),
        "typed": answer.text,
        "notes": answer.notes,
        "whole": render_markdown(answer.whole_file) if answer.state != "unclear" else "",
    }
