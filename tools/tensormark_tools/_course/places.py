"""Decide which problems are tested where their check cell stands, and not at the notebook's end."""

from __future__ import annotations

from collections.abc import Mapping

from tensormark._source.covers import holds_cover, is_covered
from tensormark._source.definitions import bindings
from tensormark._source.parsing import parse
from tensormark._source.places import place_of
from tensormark._support.errors import CourseError
from tensormark._support.modules import import_name
from tensormark_tools._course.config import ProblemConfig
from tensormark_tools._course.layout import Layout


def notebook_to_pause(
    problem: ProblemConfig, notebooks: Mapping[str, tuple[str, list[str]]], layout: Layout
) -> str:
    """Return `Problem.tested_in`. `notebooks` has each one's text and stubs, by its module."""
    for file, (text, stubs) in notebooks.items():
        line = place_of(problem.id, text)
        if line and (problem.at_check or _is_bound_again(problem, file, text, stubs, line)):
            return file
    if problem.at_check:
        raise CourseError(
            f'{layout.config}: "{problem.id}" has at_check, but no notebook has a cell with '
            f'check("{problem.id}").'
        )
    return ""


def _is_bound_again(
    problem: ProblemConfig, file: str, text: str, stubs: list[str], line: int
) -> bool:
    """Tell whether an answer that is defined above `line` is defined below it too."""
    bound = [(name, node.lineno) for name, node in bindings(parse(text))]
    again = {name for name, at in bound if at < line} & {name for name, at in bound if at > line}
    answers = (stub for stub in stubs if stub.partition(".")[0] in again)
    names = (f"{import_name(file)}.{stub}" for stub in answers)
    return any(is_covered(one, problem.covers) or holds_cover(one, problem.covers) for one in names)
