"""What the page is sent: the questions, an answer, one student whole, and what is left to do."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from tensormark._intake.written.answers import Answer
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.grades.adjustments_file import (
    ADJUSTMENTS,
    Cells,
    find_adjustments,
    read_rows,
)
from tensormark_tools._classroom.grades.holds import KINDS
from tensormark_tools._classroom.grades.rules import ClassRules, Work
from tensormark_tools._classroom.outputs.problems import code_lines, shown_problems
from tensormark_tools._classroom.outputs.report import Readiness
from tensormark_tools._classroom.store.folder import MANUAL
from tensormark_tools._course.markdown import render_markdown
from tensormark_tools._marking.cohort import Cohort
from tensormark_tools._marking.decisions import FROM_THE_PAGE
from tensormark_tools._marking.desk import Desk, seen_of
from tensormark_tools._output.pages import render_html

_MOST_LINES = 5000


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


def _answer_html(answer: Answer, question: str, student: str, token: str) -> str:
    """Its figures can be photographs, so the browser fetches them by themselves."""
    query = {"question": question, "student": student, "hash": answer.hash, "token": token}
    figures = {name: f"figure?{urlencode(query | {'name': name})}" for name in answer.figures}
    return render_markdown(answer.text, figures)


def answer_json(answer: Answer, question: str, student: str, token: str) -> dict[str, Any]:
    return {
        "html": _answer_html(answer, question, student, token),
        "typed": answer.text,
        "notes": answer.notes,
        "whole": render_markdown(answer.whole_file) if answer.state != "unclear" else "",
    }


def _hold_values(rules: ClassRules) -> dict[str, Any]:
    """What the forms of holds.html.jinja need."""
    directory = rules.people.directory
    return {
        "kinds": KINDS,
        "seen_of": seen_of,
        "questions": {one.id: one.title for one in rules.folder.terms.questions},
        "cases": rules.folder.key.cases,
        "unclaimed": [one for one in directory.people.values() if one.id not in directory.handins],
    }


def todo_html(desk: Desk, token: str) -> str:
    rules = desk.rules()
    grades = desk.grades(rules)
    holds = [(hold, grade) for grade in grades for hold in grade.holds]
    return render_html(
        "todo",
        unmarked=Counter(hold.part for hold, _ in holds if hold.kind == "unmarked"),
        holds={kind: [one for one in holds if one[0].kind == kind] for kind in KINDS},
        readiness=Readiness(rules, grades),
        folder=rules.folder.path.resolve(),
        misfit=rules.misfit,
        address_of=lambda name: f"out/{token}/{name}",
        **_hold_values(rules),
    )


def work_json(desk: Desk, id_: str, token: str) -> dict[str, Any]:
    rules = desk.rules()
    if id_ not in rules.people.directory.people:
        raise CourseError("This student is no longer in the class.")
    work, grade = desk.graded(rules, id_)
    summary = render_html(
        "student",
        id=id_,
        grade=grade,
        trouble=desk.cohort.trouble,
        has_policy=rules.folder.terms.late is not None,
        rows=[] if desk.cohort.trouble else _rows_about(rules, id_),
        from_the_page=FROM_THE_PAGE,
        **_hold_values(rules),
    )
    if work is None or grade is None:
        return {"summary": summary, "owner": None, "notes": [], "files": [], "problems": []}
    report, code = work.report, code_lines(rules.folder, work.owner)
    notes = [*report.notes, *report.faults, *report.doubts]
    if not code and report.status == "graded":
        notes.append("These results hold no code. Run grade-class again to see it here.")
    notes += [
        f"Only the first {_MOST_LINES} lines of {name} are shown as graded."
        for name, lines in code.items()
        if len(lines) > _MOST_LINES
    ]
    owner, answers = rules.people.owner_of(id_), work.answers
    rendered = {of: _answer_html(one, of, work.owner.id, token) for of, one in answers.items()}
    return {
        "summary": summary,
        "hash": work.record.work,
        "owner": owner if owner in desk.cohort.students else None,  # Whose points count.
        "author": work.owner.id,  # Whose code a comment on a line is stored for.
        "group": [one.id for one in work.handin.students if one.id in desk.cohort.students],
        "notes": notes,
        "answers": render_html("answers", grade=grade, answers=answers, rendered=rendered),
        "files": [{"name": name, "lines": one[:_MOST_LINES]} for name, one in code.items()],
        "problems": _problems(work, rules),
    }


def _problems(work: Work, rules: ClassRules) -> list[dict[str, Any]]:
    order = [problem.id for problem in work.report.problems]
    has_tests = work.report.status != "no_submission"
    return [
        {
            "id": one.result.id,
            "place": order.index(one.result.id),
            "title": one.result.problem.label,
            "points": one.result.score,
            "maximum": float(one.result.possible),
            "tests": render_html("problem", shown=one, voided=rules.rulings.voided)
            if has_tests
            else "",
        }
        for one in shown_problems(work.report)
    ]


def _rows_about(rules: ClassRules, id_: str) -> list[tuple[int, Cells]]:
    """Return the student's rows of adjustments.csv, without their empty cells."""
    found = []
    for number, cells in read_rows(find_adjustments(rules.folder.path)).items():
        with suppress(CourseError):  # The name may fit two people.
            if (person := rules.people.directory.find(cells["id"])) and person.id == id_:
                found.append((number, {name: cell for name, cell in cells.items() if cell}))
    return found
