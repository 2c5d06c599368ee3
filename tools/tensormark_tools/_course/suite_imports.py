"""Follow the imports of the modules under tests/, without running them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from tensormark._model.assignment import HIDDEN_FOLDER, Assignment
from tensormark._source.imports import imports_of
from tensormark._source.parsing import try_parsing
from tensormark._support.graphs import reachable
from tensormark_tools._course.layout import read_text

_IMPORTING = ("__import__", "import_module", "importorskip", "run_module")


class HelperGraph:
    """Which modules under tests/ each test file needs."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.trees = {name: parse_file(folder / name) for name in names}
        self._imports = {name: set(_imported_paths(tree)) for name, tree in self.trees.items()}

    def needed_by(self, *files: str) -> list[str]:
        """Return what these import, directly or not. Only a hidden test can use hidden modules."""
        extra = [HIDDEN_FOLDER] if files[0].startswith(HIDDEN_FOLDER) else []
        allowed = [name for name in self.trees if extra or not name.startswith(HIDDEN_FOLDER)]

        def imported(file: str) -> Iterator[str]:
            for path in sorted(self._imports[file]):
                parts = path.removeprefix("tests.").removeprefix("hidden.").split(".")
                starts = [folder + parts[0] for folder in (*extra, *folders_above(file))]
                yield from (name for name in allowed if _is_at(name, starts, parts))

        return list(reachable(files, imported))[1:]

    def imports_of(self, files: Iterable[str]) -> set[str]:
        """Return the top-level names that these modules import."""
        return {path.partition(".")[0] for file in files for path in self._imports[file]}

    def work_used_by(self, files: Iterable[str], assignment: Assignment) -> list[str]:
        """Return the student's modules that these import, even through supplied ones."""
        supplied = [name for name in assignment.supplied if name.endswith(".py")]

        def imported(name: str) -> Iterator[str]:
            for file in (file for file in supplied if name in _import_names(file)):
                paths = _imported_paths(parse_file(assignment.supplied_folder / file))
                yield from (path.partition(".")[0] for path in paths)

        names = set(reachable(self.imports_of(files), imported))
        used = (file for file in assignment.stubs if names & _import_names(file))
        return sorted(map(assignment.module_name, used))


def folders_above(name: str) -> list[str]:
    """Return the folders from a file's own up to tests/, each with its final slash."""
    return [f"{folder}/" for folder in PurePosixPath(name).parents if folder.name]


def parse_file(path: Path) -> ast.Module:
    """A syntax error is not reported here, since importing the file will say where it is."""
    return try_parsing(read_text(path)) or ast.Module([], [])


def _is_at(name: str, starts: list[str], parts: list[str]) -> bool:
    """Importing a package needs all of it, except for test files that the import omits."""
    stem = PurePosixPath(name).stem
    belongs = stem in parts or not (stem.startswith("test_") or stem == "conftest")
    return any(name == f"{at}.py" or (belongs and name.startswith(f"{at}/")) for at in starts)


def _import_names(file: str) -> set[str]:
    """Any folder above a module may be the one on the path."""
    return set(PurePosixPath(file.removesuffix(".py")).parts)


def _imported_paths(tree: ast.AST) -> Iterator[str]:
    """Yield dotted paths, without the leading dots of relative ones."""
    for node in ast.walk(tree):
        yield from (".".join(one.path) for one in imports_of(node))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(_IMPORTING):
            yield from (text for argument in node.args[:1] for text in strings_in(argument))
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "pytest_plugins":
            yield from strings_in(node.value)


def strings_in(tree: ast.AST) -> Iterator[str]:
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return (value for value in constants if isinstance(value, str))
