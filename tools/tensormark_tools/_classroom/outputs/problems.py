"""A student's problems and code, as their own page and staff's page show them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from tensormark._model.report import ProblemResult, Report
from tensormark._render.shares import Share, shares_of
from tensormark._support.text import with_lf
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.store.files import StoredFiles, stored_files
from tensormark_tools._classroom.store.folder import ClassFolder
from tensormark_tools._classroom.store.marks.ledger import LineComment

_LINES_AROUND = 2


@dataclass(frozen=True)
class CommentedLine:
    place: str
    before: list[str]
    line: str
    after: list[str]
    comment: str


class GradedCode:
    """One hand-in's code. It is read only if a page points into it."""

    def __init__(self, folder: ClassFolder, owner: Person) -> None:
        self._folder, self._owner = folder, owner

    @cached_property
    def lines(self) -> dict[str, list[str]]:
        """By file."""
        code = self._folder.code(self._owner)
        return {name: with_lf(text).removesuffix("\n").split("\n") for name, text in code.items()}

    @cached_property
    def files(self) -> StoredFiles:
        if self._owner.id not in self._folder.names:
            return StoredFiles()
        return stored_files(self._folder.folder_of(self._owner))

    def excerpt(self, comment: LineComment) -> CommentedLine:
        """A comment is never put beside a line other than the one that it was written on."""
        lines, at = self.lines.get(comment.file, []), comment.number - 1
        if lines[at : at + 1] != [comment.text]:
            place = f"{comment.file}, in an earlier hand-in"
            return CommentedLine(place, [], comment.text, [], comment.comment)
        before, after = lines[max(at - _LINES_AROUND, 0) : at], lines[at + 1 :][:_LINES_AROUND]
        place = self.files.locate(comment.file, comment.number)
        return CommentedLine(place, before, comment.text, after, comment.comment)


@dataclass(frozen=True)
class ShownProblem:
    result: ProblemResult
    shares: dict[str, Share]  # Each test's points, rounded so that they add up to the problem's.

    @property
    def carried_cents(self) -> int:
        return self.result.cents - sum(share.cents for share in self.shares.values())


def shown_problems(report: Report) -> list[ShownProblem]:
    """Return the problems, with those that lost points first."""
    shown = []
    for one in sorted(report.problems, key=lambda one: all(r.passed for r in one.results)):
        shown.append(ShownProblem(one, _shares(one, report)))
    return shown


def _shares(problem: ProblemResult, report: Report) -> dict[str, Share]:
    """Points that are whole hundredths need no dealing out, which is slow."""
    amounts = (points for one in problem.results for points in (one.earned, one.possible))
    if all(100 % points.denominator == 0 for points in amounts):
        return {one.case.id: Share(one.cents, one.max_cents) for one in problem.results}
    alone = replace(problem, problem=replace(problem.problem, extra_credit=False), carried=None)
    return shares_of(replace(report, problems=[alone]))
