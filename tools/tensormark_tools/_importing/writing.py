"""Write drafts as an assignment's files."""

from __future__ import annotations

import json

from tensormark._model.assignment import HIDDEN_FOLDER
from tensormark_tools._course.templates import Files, render
from tensormark_tools._importing.draft import DraftNotebook, DraftProblem, DraftTest


def assignment_files(
    drafts: list[DraftNotebook], title: str, settings: dict[str, list[str]]
) -> Files:
    """Return the handout, the tests and assignment.toml, which has these `settings` too."""
    problems = [problem for draft in drafts for problem in draft.problems]
    files = render(
        "imported",
        title=title,
        settings={"files": [f"{draft.module}.ipynb" for draft in drafts], **settings},
        problems=problems,
        questions={id_: points for draft in drafts for id_, points in draft.questions.items()},
        quoted=_quoted,
    )
    for draft in drafts:
        for problem in draft.problems:
            for is_hidden in {test.is_hidden for test in problem.tests}:
                files[file_of(problem, is_hidden)] = _test_file(problem, draft.module, is_hidden)
    return files


def file_of(problem: DraftProblem, is_hidden: bool) -> str:
    return f"{HIDDEN_FOLDER if is_hidden else 'tests/'}test_{problem.id}.py"


def _test_file(problem: DraftProblem, module: str, is_hidden: bool) -> bytes:
    tests = {n: test for n, test in enumerate(problem.tests, 1) if test.is_hidden == is_hidden}
    decorators = ", ".join(sorted({_decorator(test) for test in tests.values()}))
    parts = [f"from gradescope_utils.autograder_utils.decorators import {decorators}"]
    parts += (_test_function(test, f"test_{n}", module) for n, test in tests.items())
    return ("\n\n\n".join(parts) + "\n").encode()


def _decorator(test: DraftTest) -> str:
    return "partial_credit" if test.weight and "points" in test.runs[0] else "weight"


def _test_function(test: DraftTest, name: str, module: str) -> str:
    is_scored = _decorator(test) == "partial_credit"
    lines = [
        f"@{_decorator(test)}({test.weight!r})",
        f"def {name}(run_cell{', set_score' if is_scored else ''}):",
        f"    {_quoted(test.title)}",
    ]
    for run in test.runs:
        lines += [f"    {'score = ' if is_scored else ''}run_cell(", f'        "{module}",']
        lines += (
            f"        {key}={_literal(v)}," for key, v in run.items() if v != "" or key == "output"
        )
        lines.append("    )")
    if is_scored:
        lines.append("    set_score(score)")
    return "\n".join(lines)


def _literal(value: object) -> str:
    """Show several lines as they were written, so that they can be edited."""
    if isinstance(value, str) and "\n" in value and value.replace("\n", "").isprintable():
        for quotes in ('"""', "'''"):
            if quotes not in value:
                return f"r{quotes}\n{value}\n{quotes}"
    return repr(value)


def _quoted(text: str) -> str:
    """A JSON string is valid in TOML and in Python too."""
    return json.dumps(text, ensure_ascii=False)
