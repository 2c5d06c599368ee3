"""The class report, and how any page is rendered. Jinja escapes every value."""

from __future__ import annotations

import statistics
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote

from tensormark._model.assignment import Assignment
from tensormark._model.key import Case
from tensormark._model.rounding import to_cents
from tensormark._support.text import points, printable, shorten
from tensormark_tools._classroom.downloads.handins import Roster
from tensormark_tools._classroom.notices import Notice
from tensormark_tools._classroom.tally import Board, Tally
from tensormark_tools._course.layout import TOOLS_FOLDER
from tensormark_tools._similarity.findings import Similarities

if TYPE_CHECKING:
    import jinja2

_BINS = 10
_HARDEST = 3


@dataclass(frozen=True)
class _Bin:
    label: str
    count: int


def class_report(
    assignment: Assignment,
    cases: list[Case],
    roster: Roster,
    tally: Tally,
    notices: list[Notice],
    similar: Similarities | None,
) -> bytes:
    scores, graded, first = tally.scores, len(tally.with_status("graded")), tally.rows[0].total
    max_cents = first.max_cents if tally.is_marked else to_cents(first.tests_maximum)
    failed = [case for case in cases if tally.passes[case.id] < graded]
    return render_page(
        "report",
        assignment=assignment,
        cases=cases,
        roster=roster,
        tally=tally,
        notices=notices,
        similar=similar,
        rows={row.student.id: row for row in tally.rows},
        graded=graded,
        first=first,
        mean=round(statistics.fmean(scores)) if scores else None,
        median=round(statistics.median(scores)) if scores else None,
        max_cents=max_cents,
        bins=_histogram(scores, max_cents),
        hardest=sorted(failed, key=lambda case: tally.passes[case.id])[:_HARDEST],
        mistakes=sorted(tally.mistakes.values(), key=lambda one: (-len(one.ids), one.name)),
        shared=tally.wrong_answers.shared(),
        boards={name: _ranked(board) for name, board in tally.boards.items()},
    )


def _histogram(scores: list[int], max_cents: int) -> list[_Bin]:
    """Each bin holds its lower edge. Full marks, and more, have a bin of their own."""
    counts = [0] * (_BINS + 1)
    for cents in scores:
        counts[min(cents * _BINS // max(max_cents, 1), _BINS)] += 1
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
