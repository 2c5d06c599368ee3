"""Follow the imports of the modules under tests/, without running them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from tensormark._model.assignment import HIDDEN_FOLDER, Assignment
from tensormark._support.modules import import_name
from tensormark_tools._course.layout import read_text

_IMPORTING = ("__import__", "import_module", "importorskip", "run_module")


class HelperGraph:
    """Which modules under tests/ each test file needs."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.trees = {name: parse_file(folder / name) for name in names}
        self._imports = {name: set(_imported_paths(tree)) for name, tree in self.trees.items()}

    def needed_by(self, *files: str) -> list[str]:
        """Return what these import, directly or not. Hidden modules count if the first is one."""
        extra = [HIDDEN_FOLDER] if files[0].startswith(HIDDEN_FOLDER) else []
        allowed = [name for name in self.trees if extra or not name.startswith(HIDDEN_FOLDER)]
        reached = list(files)
        for current in reached:
            folders = [*extra, *folders_above(current)]
            for path in sorted(self._imports[current]):
                parts = path.removeprefix("tests.").removeprefix("hidden.").split(".")
                starts = [folder + parts[0] for folder in folders]
                reached += [n for n in allowed if n not in reached and _is_at(n, starts, parts)]
        return reached[1:]

    def imports_of(self, files: Iterable[str]) -> set[str]:
        """Return the top-level names that these modules import."""
        return {path.partition(".")[0] for file in files for path in self._imports[file]}

    def work_used_by(self, files: Iterable[str], assignment: Assignment) -> list[str]:
        """Return the student's modules that these import, even through supplied ones."""
        names, pending = self.imports_of(files), list(assignment.supplied)
        while found := [n for n in pending if n.endswith(".py") and names & _import_names(n)]:
            pending = [name for name in pending if name not in found]
            trees = (parse_file(assignment.supplied_folder / name) for name in found)
            names |= {path.partition(".")[0] for tree in trees for path in _imported_paths(tree)}
        used = (file for file in assignment.stubs if names & _import_names(file))
        return sorted(import_name(file) for file in used)


def folders_above(name: str) -> list[str]:
    """Return the folders from a file's own up to tests/, each with its final slash."""
    return [f"{folder}/" for folder in PurePosixPath(name).parents if folder.name]


def parse_file(path: Path) -> ast.Module:
    try:
        return ast.parse(read_text(path))
    except (SyntaxError, ValueError):  # Whatever imports it will say where.
        return ast.Module([], [])


def _is_at(name: str, starts: list[str], parts: list[str]) -> bool:
    """A package comes whole, but for the tests in it, which count only if they are named."""
    stem = PurePosixPath(name).stem
    belongs = stem in parts or not (stem.startswith("test_") or stem == "conftest")
    return any(name == f"{at}.py" or (belongs and name.startswith(f"{at}/")) for at in starts)


def _import_names(file: str) -> set[str]:
    """Any folder above a module may be the one on the path."""
    return set(PurePosixPath(file.removesuffix(".py")).parts)


def _imported_paths(tree: ast.AST) -> Iterator[str]:
    """Yield dotted paths, without the leading dots of relative ones."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(_IMPORTING):
            yield from (text for argument in node.args[:1] for text in strings_in(argument))
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "pytest_plugins":
            yield from strings_in(node.value)


def strings_in(tree: ast.AST) -> Iterator[str]:
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return (value for value in constants if isinstance(value, str))
