"""Written questions, in Markdown files and notebooks: what students get, and what stays secret."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tensormark._intake.pipeline import read_submission
from tensormark._intake.written.documents import PLACEHOLDER, QUESTION_MARKER, cell_signs
from tensormark._model.assignment import Assignment, Question
from tensormark._support.errors import CourseError
from tensormark_tools._course.config import Config, suggestion
from tensormark_tools._course.layout import Layout, read_text
from tensormark_tools._course.markers import lines_inside, marked_spans

Cells = list[tuple[str, str]]  # Each one's type and text. A Markdown file is a single cell.
_HTML_COMMENT = re.compile(r"\s*<!--(.*?)-->\s*")
_REGION_MARKER = re.compile(r"(?m)^[ \t]*(?:<!--|#)[# \t]*(?:BEGIN|END)\s+SOLUTION[-#> \t]*$")
_FEWEST_LETTERS = 16  # A shorter line, such as a table's rule, is too common to count as a leak.


@dataclass(frozen=True)
class MarkdownFile:
    starter: str
    solution_lines: dict[str, str]  # Each line of a model answer, with its place in the file.


def read_markdown(path: Path) -> MarkdownFile:
    lines = read_text(path).split("\n")
    spans, starter = without_answers(lines, str(path))
    if not spans:
        raise CourseError(
            f"{path} has no <!-- BEGIN SOLUTION -->, so it would ship as it is. "
            "Mark its answers, or move it from `files` to `supplied`."
        )
    inside = lines_inside(spans, lines, path.name).items()
    secret = {line: at for line, at in inside if sum(map(str.isalnum, line)) >= _FEWEST_LETTERS}
    return MarkdownFile(starter, secret)


def without_answers(lines: list[str], where: str) -> tuple[list[tuple[int, int]], str]:
    """Return the solution regions, and the text with a placeholder for each.

    In prose a region's markers may be HTML comments, since `# BEGIN SOLUTION` shows as a heading.
    """
    as_comments = [
        "" if QUESTION_MARKER.fullmatch(line.strip()) else _as_comment(line) for line in lines
    ]
    spans = marked_spans(as_comments, where, holds_code=False)
    kept = list(lines)
    for first, last in reversed(spans):
        if inner := QUESTION_MARKER.search("\n".join(lines[first:last])):
            raise CourseError(
                f"{where}, line {first}: the question {inner['id']} opens inside this solution "
                "region. Put its marker above BEGIN SOLUTION."
            )
        kept[first - 1 : last] = [PLACEHOLDER]
    return spans, "\n".join(kept)


def _as_comment(line: str) -> str:
    return f"# {comment[1]}" if (comment := _HTML_COMMENT.fullmatch(line)) else line


def read_questions(layout: Layout, config: Config, starters: Mapping[str, Cells]) -> list[Question]:
    """Pair each `[[written]]` table with its marker in these files, in the tables' order."""
    tables, found = {table.id: table for table in config.written}, dict[str, Question]()
    for file, cells in starters.items():
        path = layout.solution / file
        for id_, given, later, prose in _sections(cells):
            if id_ not in tables:
                raise CourseError(
                    f'{path}: the question "{id_}" has no [[written]] table in '
                    f"{layout.config}{suggestion(id_, list(tables))}."
                )
            if id_ in found:
                raise CourseError(
                    f'{path}: the question "{id_}" is opened twice, here and in {found[id_].file}.'
                )
            if PLACEHOLDER not in given:
                raise CourseError(
                    f'{path}: the question "{id_}" has no answer. Below it, in Markdown, put the '
                    "model answer between <!-- BEGIN SOLUTION --> and <!-- END SOLUTION -->."
                )
            table = tables[id_]
            found[id_] = Question(id_, table.title, table.points, file, given, later, prose)
    for number, id_ in enumerate(tables, 1):
        if id_ not in found:
            raise CourseError(
                f"{layout.config}: written[{number}]: no Markdown file or Markdown cell in `files` "
                f"has <!-- QUESTION {id_} -->."
            )
    return [found[id_] for id_ in tables]


def read_model_answers(assignment: Assignment) -> dict[str, tuple[str, str, dict[str, bytes]]]:
    """Return each question's prompt, its model answer, and the figures of both, by id."""
    # With nothing counted as given, an "answer" in the reference includes its question.
    whole = [replace(one, given="", prose_around=None) for one in assignment.questions]
    if not whole:
        return {}
    asking = replace(assignment, questions=whole)
    with read_submission(asking, assignment.supplied_folder, with_answers=True) as reference:
        answers = reference.answers
    models = {}
    for id_, found in answers.items():
        prompt, *rest = _REGION_MARKER.split(found.text)
        models[id_] = prompt.strip(), "".join(rest[:-1]).strip(), found.figures
    return models


def _sections(cells: Cells) -> Iterator[tuple[str, str, list[str], list[str]]]:
    """Yield each question's id, and the `given`, `later_cells` and `prose_around` of `Question`."""
    sections: list[tuple[str, Cells]] = [("", [])]
    for kind, text in cells:
        first, *rest = [text] if kind == "code" else QUESTION_MARKER.split(text)
        sections[-1][1].append((kind, first))
        sections += [(id_, [(kind, part)]) for id_, part in zip(rest[::2], rest[1::2], strict=True)]
    above = sections[0][1]  # What stands above the first marker goes with the first question.
    for id_, own in sections[1:]:
        end = 1 + max((at for at, (_, text) in enumerate(own) if PLACEHOLDER in text), default=0)
        given = (f"```python\n{text}\n```" if kind == "code" else text for kind, text in own[:end])
        later = (sign for kind, text in own[end:] for sign in cell_signs(kind == "code", text))
        prose = "\n".join(text for kind, text in above + own[end:] if kind != "code")
        yield id_, "\n\n".join(given).strip(), list(later), list(filter(None, prose.split("\n")))
        above = []
