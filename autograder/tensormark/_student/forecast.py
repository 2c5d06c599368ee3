"""Warn of what works on the student's machine and will not in grading."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path, PurePosixPath

from packaging.requirements import Requirement  # pytest installs it.

from tensormark._intake.result import Submission
from tensormark._model.assignment import RELEASE_NAMES, Assignment
from tensormark._model.shipment import load_shipment
from tensormark._source.definitions import ImportStatement, guarded_by_main, imports_of
from tensormark._source.parsing import try_parsing
from tensormark._student.newer_syntax import GRADING_PYTHON, newer_syntax
from tensormark._support.graphs import reachable
from tensormark._support.requirements import importable_names, installed_version

_NEWER_STANDARD_MODULES = {"annotationlib", "compression", "tomllib"}  # Python 3.10 has none.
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
            line = getattr(node, "lineno", 1)
            for name in (path[0] for level, path in imports_of(node) if not level):
                imported.setdefault(name, locate(line))
            if file := _absent_file(node, assignment, submission.folder / submission.home):
                found.append(
                    f"{locate(line)}: grading will not have {file}. Keep "
                    "what you need in this folder, not hidden, and name it by a relative path."
                )
    if shipment.requirements is not None:
        paths = (*submission.origins, *assignment.supplied, "adapters.py")
        own = {part.removesuffix(".py") for path in paths for part in path.split("/")}
        found += [
            f"{imported[name]}: grading does not have the package {name}. "
            "Any test that needs it will fail there."
            for name in sorted(_lacking(imported.keys() - own, shipment.requirements))
        ]
    return list(dict.fromkeys(found)) + version_warnings(shipment.versions)


def _reached(submission: Submission) -> list[tuple[str, str, ast.Module]]:
    """Follow imports by name alone, since code may add any of its folders to sys.path."""
    by_name: dict[str, list[str]] = {}
    for path in map(PurePosixPath, submission.origins):
        name = path.parent.name if path.stem == "__init__" else path.stem
        by_name.setdefault(name, []).append(str(path))
    trees: dict[str, ast.Module] = {}

    def imported(file: str) -> list[str]:
        # A syntax error is passed over here, since the check itself reports it.
        trees[file] = try_parsing(submission.text_of(file)) or ast.Module([], [])
        imports = (one for node in _nodes_that_run(trees[file], True) for one in imports_of(node))
        return [other for one in imports for name in one.path for other in by_name.get(name, ())]

    files = list(reachable(submission.modules.values(), imported))
    return [(file, submission.text_of(file), trees[file]) for file in files if trees[file].body]


def _nodes_that_run(tree: ast.AST, optional: bool) -> Iterator[ast.AST]:
    """Skip main guards. Without `optional`, also skip imports whose failure a `try` catches."""

    def children(node: ast.AST) -> list[ast.AST]:
        skipped = guarded_by_main(node)
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            skipped = node.body
        elif isinstance(node, ast.Try) and not optional and any(map(_catches, node.handlers)):
            skipped = [line for line in node.body if isinstance(line, ImportStatement)]
        return [child for child in ast.iter_child_nodes(node) if child not in skipped]

    return reachable([tree], children)


def _catches(handler: ast.ExceptHandler) -> bool:
    return not handler.type or any(name in ast.unparse(handler.type) for name in _CATCH_IMPORTS)


def _absent_file(node: ast.AST, assignment: Assignment, home: Path) -> str | None:
    """Return the node's text if it is a path that exists here, but will not in grading."""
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
    given = (*assignment.data, *assignment.supplied, *RELEASE_NAMES)
    is_given = any(f"{one}/".startswith(f"{name}/") for one in given)
    return None if is_given or os.path.exists(home / name) else text


def _lacking(imported: Collection[str], requirements: Collection[str]) -> set[str]:
    """Return the top-level modules that neither Python nor these requirements bring."""
    names = set(imported) - (sys.stdlib_module_names - _NEWER_STANDARD_MODULES)
    names -= {Requirement(line).name for line in requirements}
    if not names:  # The usual case, which is spared reading every package's list of files.
        return names
    return names - importable_names(requirements, sys_platform="linux", platform_system="Linux")


def version_warnings(recorded: Mapping[str, str]) -> list[str]:
    here = {name: version for name in recorded if (version := installed_version(name))}
    warnings = []
    if different := [
        f"{name} {version} here and {recorded[name]} there"
        for name, version in here.items()
        if version != recorded[name]
    ]:
        warnings.append(
            f"The expected values were recorded with other versions: {'; '.join(different)}. "
            "This rarely matters, but a function that only yours has will fail in grading."
        )
    torch, numpy = here.get("torch", ""), here.get("numpy", "1.")
    if torch.startswith(("1.", "2.0.", "2.1.", "2.2.")) and not numpy.startswith("1."):
        warnings.append(
            f"torch {torch} cannot exchange arrays with numpy {numpy}, so right code will fail "
            'here. Run: python -m pip install "numpy<2"'
        )
    return warnings
