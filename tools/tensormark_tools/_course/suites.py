"""Recognise existing unittest suites among an assignment's tests, without running them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tensormark._model import HIDDEN_FOLDER, Assignment, Key, Problem, suite_problem
from tensormark_tools._course.layout import read_text

_FIXTURES = ("student", "expect")  # A file that uses one was written for the scorer.


class _Modules:
    """The modules in tests/ and tests/hidden/."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.trees = {name: _parse(folder / name) for name in names}

    def needed_by(self, file: str) -> list[str]:
        """Return the modules that a file imports, directly or not. Its own folder comes first."""
        folders = [HIDDEN_FOLDER, "tests/"] if file.startswith(HIDDEN_FOLDER) else ["tests/"]
        reached = [file]
        for current in reached:
            for name in sorted(set(_imported_names(self.trees[current]))):
                paths = (f"{folder}{name}.py" for folder in folders)
                path = next((path for path in paths if path in self.trees), file)
                reached += [path] if path not in reached else []
        return reached[1:]

    def uses_unittest(self, file: str) -> bool:
        nodes = list(ast.walk(self.trees[file]))
        if any(map(_takes_our_fixtures, nodes)):
            return False
        if not any(isinstance(node, ast.ClassDef) and node.bases for node in nodes):
            return False
        return any(
            isinstance(node, ast.ClassDef) and "TestCase" in " ".join(map(ast.unparse, node.bases))
            for name in (file, *self.needed_by(file))
            for node in ast.walk(self.trees[name])
        )

    def defines_tests(self, file: str) -> bool:
        functions = (n for n in ast.walk(self.trees[file]) if isinstance(n, ast.FunctionDef))
        return any(function.name.startswith("test") for function in functions)


def with_suites(assignment: Assignment, names: list[str], hidden_data: list[str]) -> Assignment:
    """Take the suites out of `test_files`, and give each a problem unless it has one."""
    names = [name for name in names if not _package_of(name)]
    modules = _Modules(assignment.folder, names)
    named = [name for name in names if PurePosixPath(name).name.startswith("test")]
    unittests = {name: modules.needed_by(name) for name in named if modules.uses_unittest(name)}
    if not unittests:
        return assignment
    from tensormark._protocol import SUITE_RUNNER  # Late, since that package imports numpy.

    imported = {name for needed in unittests.values() for name in needed}
    suites = {
        file: [*needed, *(hidden_data if file.startswith(HIDDEN_FOLDER) else [])]
        for file, needed in unittests.items()
        if file not in imported or modules.defines_tests(file)  # Or else it holds a base class.
    }
    declared = {problem.id for problem in assignment.problems}
    added: dict[str, set[str]] = {}
    for file in (file for file in suites if suite_problem(file) not in declared):
        trees = (modules.trees[name] for name in (file, *unittests[file]))
        used = {name for tree in trees for name in _imported_names(tree)}
        added.setdefault(suite_problem(file), set()).update(used.intersection(assignment.modules))
    problems = [  # With no points of their own, they are worth their tests' weights.
        Problem(name, name.replace("_", " ").capitalize(), 0, sorted(covers), [])
        for name, covers in added.items()
    ]
    return replace(
        assignment,
        test_files=[name for name in assignment.test_files if name not in {*unittests, *imported}],
        suites=suites,
        problems=[*assignment.problems, *problems],
        preload=[*assignment.preload, SUITE_RUNNER],
    )


def public_modules(assignment: Assignment, names: list[str], key: Key) -> list[str]:
    """Return the test modules that students get: not a withheld suite, nor what only it imports."""
    public = [name for name in names if not name.startswith(HIDDEN_FOLDER)]
    packaged = [name for name in public if _package_of(name)]
    public = [name for name in public if name not in packaged]
    shipped = {case.id.partition("::")[0] for case in key.cases if case.public}
    withheld = {file: needed for file, needed in assignment.suites.items() if file not in shipped}
    if withheld:
        modules = _Modules(assignment.folder, public)
        shared = {name for file in shipped for name in modules.needed_by(file)}
        private = {name for needed in withheld.values() for name in needed} - shared - shipped
        public = [name for name in public if name not in private and name not in withheld]
    return public + imported_packages(assignment.folder, public, packaged)


def imported_packages(folder: Path, modules: list[str], packaged: list[str]) -> list[str]:
    """Return those of `packaged` whose packages these modules import, directly or not."""
    reached = list(modules) if packaged else []
    for current in reached:
        imported = set(_imported_names(_parse(folder / current)))
        reached += [n for n in packaged if n not in reached and _package_of(n) in imported]
    return [name for name in packaged if name in reached]


def _package_of(name: str) -> str:
    """Return the folder in tests/ or tests/hidden/ that holds a module, if one does."""
    inside = name.removeprefix(HIDDEN_FOLDER).removeprefix("tests/")
    return inside.partition("/")[0] if "/" in inside else ""


def _takes_our_fixtures(node: ast.AST) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    is_fixture = any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list)
    takes_one = any(parameter.arg in _FIXTURES for parameter in node.args.args)
    return takes_one and (is_fixture or node.name.startswith("test"))


def _parse(path: Path) -> ast.AST:
    try:
        return ast.parse(read_text(path))
    except (SyntaxError, ValueError):  # Whatever imports it will say where.
        return ast.Pass()


def _imported_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        paths: Iterable[str] = ()
        if isinstance(node, ast.Import):
            paths = (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inside = node.module not in (None, "tests")
            paths = [str(node.module)] if inside else (alias.name for alias in node.names)
        yield from (
            path.removeprefix("tests.").removeprefix("hidden.").partition(".")[0] for path in paths
        )
