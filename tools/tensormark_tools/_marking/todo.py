"""The view that opens first: what holds each grade, and then what to upload."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from tensormark._support.digests import digest
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.holds import KINDS
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.outputs.report import readiness
from tensormark_tools._output.pages import render_html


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
