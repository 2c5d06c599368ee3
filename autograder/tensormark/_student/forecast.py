"""Warn of what works on the student's machine and will not in grading."""

from __future__ import annotations

import ast
import os
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from tensormark._intake.result import Submission
from tensormark._model.assignment import RELEASE_NAMES, Assignment
from tensormark._model.shipment import load_shipment
from tensormark._student.libraries import lacking, version_warnings
from tensormark._student.newer_syntax import GRADING_PYTHON, newer_syntax

_LONGEST_PATH = 260
_CATCH_IMPORTS = ("ImportError", "ModuleNotFoundError", "Exception")


def forecast(assignment: Assignment, submission: Submission) -> list[str]:
    """Look at the required modules, and at all of the student's own that they import."""
    shipment = load_shipment(assignment.folder)
    found: list[str] = []
    imported: dict[str, str] = {}  # Each package, with the first place that imports it.
    for path, text, tree in _reached(submission):
        locate = submission.origins[path].locate
        if newer := newer_syntax(text, tree):
            found.append(
                f"{locate(newer[0])}: {newer[1]}. Grading may use Python "
                f"{'.'.join(map(str, GRADING_PYTHON))}, where this is a syntax error."
            )
        for node in _nodes_that_run(tree, optional=False):
            for name in _imports(node):
                if not getattr(node, "level", 0):
                    imported.setdefault(name[0], locate(getattr(node, "lineno", 1)))
            if file := _absent_file(node, assignment, submission.folder / submission.home):
                found.append(
                    f"{locate(getattr(node, 'lineno', 1))}: grading will not have {file}. Keep "
                    "what you need in this folder, not hidden, and name it by a relative path."
                )
    if shipment.requirements is not None:
        paths = (*submission.origins, *assignment.supplied, "adapters.py")
        own = {part.removesuffix(".py") for path in paths for part in path.split("/")}
        found += [
            f"{imported[name]}: grading does not have the package {name}. "
            "Any test that needs it will fail there."
            for name in sorted(lacking(imported.keys() - own, shipment.requirements))
        ]
    return list(dict.fromkeys(found)) + version_warnings(shipment.versions)


def _reached(submission: Submission) -> Iterator[tuple[str, str, ast.Module]]:
    """Follow imports by name alone, since code may add any of its folders to sys.path."""
    by_name: dict[str, list[str]] = {}
    for path in map(PurePosixPath, submission.origins):
        name = path.parent.name if path.stem == "__init__" else path.stem
        by_name.setdefault(name, []).append(str(path))
    paths = list(submission.modules.values())
    for file in paths:  # Grows as it goes.
        text = submission.text_of(file)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue  # The check itself reports this.
        yield file, text, tree
        for node in _nodes_that_run(tree, optional=True):
            for name in (part for dotted in _imports(node) for part in dotted):
                paths += [path for path in by_name.pop(name, ()) if path not in paths]


def _nodes_that_run(tree: ast.Module, optional: bool) -> Iterator[ast.AST]:
    """Skip main guards and, without `optional`, what a `try` lets fail to import."""
    nodes: list[ast.AST] = [tree]
    for node in nodes:  # Grows as it goes.
        yield node
        skipped: list[ast.stmt] = []
        if isinstance(node, ast.If):
            test = ast.unparse(node.test)
            if test.endswith("TYPE_CHECKING") or ("__main__" in test and "==" in test):
                skipped = node.body
        elif isinstance(node, ast.Try) and not optional and any(map(_catches, node.handlers)):
            skipped = [line for line in node.body if isinstance(line, (ast.Import, ast.ImportFrom))]
        nodes += [child for child in ast.iter_child_nodes(node) if child not in skipped]


def _catches(handler: ast.ExceptHandler) -> bool:
    return not handler.type or any(name in ast.unparse(handler.type) for name in _CATCH_IMPORTS)


def _imports(node: ast.AST) -> list[list[str]]:
    if isinstance(node, ast.Import):
        return [alias.name.split(".") for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        package = node.module.split(".") if node.module else []
        return [[*package, alias.name] for alias in node.names]
    return []


def _absent_file(node: ast.AST, assignment: Assignment, home: Path) -> str | None:
    """Return a string that is the path of something here, and of nothing that is handed in."""
    text = node.value if isinstance(node, ast.Constant) else None
    if not isinstance(text, str) or len(text) > _LONGEST_PATH or text.startswith(("/dev", "/proc")):
        return None
    expanded = os.path.expanduser(text) if text.startswith("~/") else text
    here = assignment.folder / expanded
    is_far_folder = len(Path(text).parts) > (2 if os.path.isabs(text) else 1)  # Not "." or "/tmp".
    if not (os.path.isfile(here) or (is_far_folder and os.path.isdir(here))):
        return None
    if os.path.isabs(expanded) or os.path.normpath(text).startswith(".."):
        return text
    name = Path(os.path.normpath(text)).as_posix()
    is_given = name in (*assignment.data, *assignment.supplied, *RELEASE_NAMES)
    return None if is_given or os.path.exists(home / name) else text
