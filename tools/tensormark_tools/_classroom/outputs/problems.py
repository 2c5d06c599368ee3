"""A student's problems and code, as their own page and staff's page show them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
    written: LineComment
    place: str
    before: list[str]
    after: list[str]


def code_lines(folder: ClassFolder, owner: Person) -> dict[str, list[str]]:
    """Return a hand-in's code as it was graded, by file."""
    code = folder.code(owner)
    return {name: with_lf(text).removesuffix("\n").split("\n") for name, text in code.items()}


def excerpts(
    folder: ClassFolder, owner: Person, comments: Sequence[LineComment]
) -> list[CommentedLine]:
    code = code_lines(folder, owner) if comments else {}
    files = stored_files(folder.folder_of(owner)) if code else StoredFiles()
    return [_excerpt(one, code.get(one.file, []), files) for one in comments]


def _excerpt(comment: LineComment, lines: list[str], files: StoredFiles) -> CommentedLine:
    """A comment is never put beside a line other than the one that it was written on."""
    at = comment.number - 1
    if lines[at : at + 1] != [comment.text]:
        return CommentedLine(comment, f"{comment.file}, in an earlier hand-in", [], [])
    before, after = lines[max(at - _LINES_AROUND, 0) : at], lines[at + 1 :][:_LINES_AROUND]
    return CommentedLine(comment, files.locate(comment.file, comment.number), before, after)


@dataclass(frozen=True)
class ShownProblem:
    result: ProblemResult
    shares: dict[str, Share]  # Each test's points, rounded so that they add up to the problem's.

    @property
    def carried_cents(self) -> int:
        return self.result.cents - sum(share.cents for share in self.shares.values())


def shown_problems(report: Report) -> list[ShownProblem]:
    """Return the problems, with those that lost points first."""
    problems = sorted(report.problems, key=lambda one: not one.failed)
    return [ShownProblem(one, _shares(one, report)) for one in problems]


def _shares(problem: ProblemResult, report: Report) -> dict[str, Share]:
    """Points that are whole hundredths need no dealing out, which is slow."""
    amounts = (points for one in problem.tests for points in (one.earned, one.possible))
    if all(100 % points.denominator == 0 for points in amounts):
        return {one.case.id: Share(one.cents, one.max_cents) for one in problem.tests}
    alone = replace(problem, problem=replace(problem.problem, extra_credit=False), carried=None)
    return shares_of(replace(report, problems=[alone]))
