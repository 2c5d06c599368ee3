"""The class report and the feedback pages. Jinja escapes every value."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

from tensormark._model import Assignment, Case, Report, cents_of
from tensormark._support import points, printable, shorten
from tensormark_tools._classroom.notices import Notice
from tensormark_tools._classroom.roster import Handin, Person, Roster
from tensormark_tools._classroom.similarity.findings import Similarities
from tensormark_tools._classroom.tally import Board, Tally
from tensormark_tools._course import TOOLS_FOLDER

if TYPE_CHECKING:
    import jinja2

_BINS = 10
_HARDEST = 3


@dataclass(frozen=True)
class _Bin:
    label: str
    count: int


def feedback(student: Person, handin: Handin, report: Report) -> bytes:
    """The template is given the visible tests alone, so it cannot show any other."""
    problems = [
        replace(one, results=[r for r in one.results if r.case.visibility == "visible"])
        for one in report.problems
    ]
    visible = replace(report, problems=problems, faults=[], leaderboard=[])
    withheld = report.max_cents - visible.max_cents
    return render_page(
        "feedback", student=student, handin=handin, report=visible, withheld=withheld
    )


def class_report(
    assignment: Assignment,
    cases: list[Case],
    roster: Roster,
    tally: Tally,
    notices: list[Notice],
    similar: Similarities,
) -> bytes:
    scores = [row.cents or 0 for row in tally.with_status("graded")]
    max_cents = cents_of(cases)
    failed = [case for case in cases if tally.passes[case.id] < len(scores)]
    return render_page(
        "report",
        assignment=assignment,
        cases=cases,
        roster=roster,
        tally=tally,
        notices=notices,
        similar=similar,
        rows={row.student.id: row for row in tally.rows},
        scores=scores,
        mean=round(statistics.fmean(scores)) if scores else None,
        median=round(statistics.median(scores)) if scores else None,
        max_cents=max_cents,
        problem_cents=[
            cents_of(case for case in cases if case.problem == problem.id)
            for problem in assignment.problems
        ],
        bins=_histogram(scores, max_cents),
        hardest=sorted(failed, key=lambda case: tally.passes[case.id])[:_HARDEST],
        mistakes=sorted(tally.mistakes.values(), key=lambda one: (-len(one.ids), one.name)),
        shared=tally.wrong_answers.shared(),
        boards={name: _ranked(board) for name, board in tally.boards.items()},
    )


def _histogram(scores: list[int], max_cents: int) -> list[_Bin]:
    """Each bin holds its lower edge. Full marks have a bin of their own."""
    counts = [0] * (_BINS + 1)
    for cents in scores:
        counts[cents * _BINS // max(max_cents, 1)] += 1
    return [_Bin(points(max_cents * at // _BINS), count) for at, count in enumerate(counts)]


def _ranked(board: Board) -> list[tuple[int, str, list[str]]]:
    """Return rank, value and ids. Ties share a rank, and text comes after numbers."""
    sign = 1 if board.ascending else -1
    numbers = [(value, ids) for value, ids in board.entries if not isinstance(value, str)]
    texts = [(value, ids) for value, ids in board.entries if isinstance(value, str)]
    ordered: list[tuple[float | str, list[str]]] = [
        *sorted(numbers, key=lambda entry: sign * entry[0]),
        *sorted(texts, key=lambda entry: entry[0], reverse=not board.ascending),
    ]
    ranks: dict[float | str, int] = {}
    return [
        (ranks.setdefault(value, place), value if isinstance(value, str) else f"{value:.6g}", ids)
        for place, (value, ids) in enumerate(ordered, 1)
    ]


def render_page(page: str, **values: object) -> bytes:
    return printable(_environment().get_template(f"{page}.html.jinja").render(values)).encode()


@cache
def _environment() -> jinja2.Environment:
    import jinja2  # Late, so that the graders start first.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TOOLS_FOLDER / "templates" / "report"),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["points"] = lambda cents: "" if cents is None else points(cents)
    environment.filters["url_part"] = lambda name: quote(name, safe="")
    environment.filters["shorten"] = shorten
    return environment
