"""One student, whole: their grade and its parts, their answers, code and files."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.grades.adjustments_file import Cells, find_adjustments, read_rows
from tensormark_tools._classroom.grades.rules import ClassRules, Work
from tensormark_tools._classroom.outputs.problems import GradedCode, shown_problems
from tensormark_tools._marking.decisions import FROM_THE_PAGE
from tensormark_tools._marking.desk import Desk
from tensormark_tools._marking.views import answer_html, hold_values
from tensormark_tools._output.pages import render_html

_MOST_LINES = 5000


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
        **hold_values(rules),
    )
    if work is None or grade is None:
        return {"summary": summary, "owner": None, "notes": [], "files": [], "problems": []}
    report, code = work.report, GradedCode(rules.folder, work.owner)
    notes = [*report.notes, *report.faults, *report.doubts]
    if not code.lines and report.status == "graded":
        notes.append("These results hold no code. Run grade-class again to see it here.")
    notes += [
        f"Only the first {_MOST_LINES} lines of {name} are shown as graded."
        for name, lines in code.lines.items()
        if len(lines) > _MOST_LINES
    ]
    owner, answers = rules.people.owner_of(id_), work.answers
    rendered = {of: answer_html(one, of, work.owner.id, token) for of, one in answers.items()}
    return {
        "summary": summary,
        "hash": work.record.work,
        "owner": owner if owner in desk.cohort.students else None,  # Whose points count.
        "author": work.owner.id,  # Whose code a comment on a line is stored for.
        "group": [one.id for one in work.handin.students if one.id in desk.cohort.students],
        "notes": notes,
        "answers": render_html("answers", grade=grade, answers=answers, rendered=rendered),
        "files": [{"name": name, "lines": one[:_MOST_LINES]} for name, one in code.lines.items()],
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
