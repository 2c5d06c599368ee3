"""Run a test cell among a notebook's own variables, as nbgrader and Otter do."""

from __future__ import annotations

import ast
import contextlib
import importlib
import io
import numbers
import re
import traceback
import warnings
from typing import Any

from tensormark._support.text import shorten
from tensormark._worker.errors import summarise

_FILE, _EARLIER = "<test cell>", "<earlier test cell>"
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:float|u?int)\d+\(([^()]*)\))")


def run_cell(
    notebook: str, source: str, before: str, output: str | None, is_scored: bool
) -> tuple[str, float | None]:
    """Return why the cell fails, if it does, and its value if that is a number.

    An error from inside the student's code is raised instead, to be shown with its line.
    """
    module = importlib.import_module(notebook)
    names = vars(module) if is_scored else dict(vars(module))  # As nbgrader and Otter have it.
    printed, errors = io.StringIO(), io.StringIO()
    with contextlib.ExitStack() as stack:
        stack.callback(names.update, __name__=notebook)
        names["__name__"] = "__main__"  # In a kernel, the body of a main guard runs.
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", ".*non-interactive")  # Only grading cannot show a plot.
        with contextlib.redirect_stdout(io.StringIO()):
            for statement in ast.parse(before).body:
                with contextlib.suppress(Exception):  # It belongs to another test.
                    _run(statement, names, _EARLIER)
        if output is not None:
            stack.enter_context(contextlib.redirect_stdout(printed))
        if is_scored:
            stack.enter_context(contextlib.redirect_stderr(errors))
        value = None
        try:
            for statement in ast.parse(source).body:
                value = _run(statement, names, _FILE, echo=output is not None)
        except Exception as error:
            frames = list(traceback.walk_tb(error.__traceback__))
            called = (one for one, _ in frames if one.f_code.co_filename not in (_FILE, _EARLIER))
            is_students = any(
                one.f_globals.get("__loader__") is module.__loader__ for one in called
            )
            if is_students or isinstance(error, MemoryError):
                raise
            lines = [line for frame, line in frames if frame.f_code.co_filename == _FILE]
            text = "".join(source.split("\n")[lines[-1] - 1 : lines[-1]]).strip() if lines else ""
            return f"{summarise(error)}\nin the test: {shorten(text, 200)}", None
    if errors.getvalue():
        return f"The test allows no warning or other error output: {errors.getvalue()}", None
    if output is not None and _plain(printed.getvalue()) != _plain(output):
        found, wanted = _plain(printed.getvalue()) or "nothing", _plain(output) or "nothing"
        return f"{source.strip()}\nshows {shorten(found, 400)}, but should show {wanted}.", None
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    is_shown = not source.rstrip().endswith(";")
    return "", float(value) if is_number and is_shown else None  # type: ignore[arg-type]


def _run(statement: ast.stmt, names: dict[str, Any], file: str, echo: bool = False) -> Any:
    """With `echo`, the value of each expression is printed, as at Python's prompt."""
    tree: Any = ast.Module([statement], [])
    mode = "exec"
    if echo:
        tree, mode = ast.Interactive([statement]), "single"
    elif isinstance(statement, ast.Expr):
        tree, mode = ast.Expression(statement.value), "eval"
    return eval(compile(tree, file, mode, dont_inherit=True), names)


def _plain(output: str) -> str:
    """numpy 2 shows `np.True_` where numpy 1, or a right answer in plain Python, shows `True`."""
    lines = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], output).strip().split("\n")
    return "\n".join(line.rstrip() for line in lines)
