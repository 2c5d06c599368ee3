"""For each test, hash all that its outcome depends on, apart from the code under test."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tensormark._model.assignment import dump_assignment
from tensormark._source.definitions import functions
from tensormark._support.digests import digest
from tensormark._support.graphs import reachable
from tensormark_tools._course.layout import digest_of_files, files_under, is_backup, read_text
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._runs.changes import pieces_of, tree_of

_ALWAYS_LOADED = ("tests/conftest.py", "tests/hidden/conftest.py")
_WORD = re.compile(r"\w+")


class _TestModule:
    """A module under tests/, as a syntax tree, in which comments and line numbers do not show."""

    def __init__(self, path: Path) -> None:
        text = read_text(path)
        tree = tree_of(text)
        self.whole = ast.dump(tree)
        self.words = set(_WORD.findall(self.whole))
        self.tests = {name.rpartition(".")[2] for name, _ in functions(tree)}
        # Each piece comes with the name of the only test that it matters to, if there is one.
        owners = _separable_tests(tree)
        pieces = pieces_of(tree.body, text.split("\n"))
        self._pieces = [(owners.get(piece.node, ""), piece.syntax) for piece in pieces]

    def as_seen_by(self, test: str) -> list[str]:
        """Return the module without the other tests, which cannot affect this one."""
        if test not in self.tests:  # It is inherited or generated.
            return [self.whole]
        return [piece for owner, piece in self._pieces if owner in ("", test)]


def _separable_tests(tree: ast.Module) -> dict[ast.stmt, str]:
    """Return the tests that nothing else calls, and whose definition has no effect."""
    marks = {"pytest"} | {
        alias.asname or alias.name
        for node in tree.body
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("gradescope_utils")
        for alias in node.names
    }
    mentioned = {
        value
        for node in ast.walk(tree)
        for value in (getattr(node, field, None) for field in ("id", "attr", "arg", "value"))
        if isinstance(value, str)
    }
    return {
        function: function.name
        for _, function in functions(tree)
        if function.name.startswith("test")
        and function.name not in mentioned
        and not _calls(function.args)
        and all(_only_marks(decorator, marks) for decorator in function.decorator_list)
    }


class Stamps:
    """`shared` covers what every test depends on, and `everything` what any of them does."""

    def __init__(self, source: AssignmentSource) -> None:
        assignment = source.assignment
        self._known: dict[str, str] = {}
        self._suites = assignment.suites
        self._test_files = {*assignment.test_files, *assignment.suites}
        self._modules = {
            name: _TestModule(assignment.folder / name) for name in source.test_modules
        }
        needed = {file: self.named_by([file]) for file in self._test_files}
        # pytest loads these itself, or a test imports them by a name that it computes.
        unclaimed = self._modules.keys() - self._test_files.union(*needed.values())
        common = self.named_by({*unclaimed, *(self._modules.keys() & _ALWAYS_LOADED)})
        self.tests_share_state = False  # Set once a test has left something in a test module.
        adapters = assignment.folder / "adapters.py"
        with_rules = (one for one in assignment.problems if one.forbidden or one.tested_in)
        settings = replace(
            assignment,
            title="",
            problems=[replace(one, title="", points=0, needs=[]) for one in with_rules],
            test_files=[],
            carry_forward=False,
            find_line=False,
            given=[],
            questions=[],
            manual_points=0,
        )
        self.shared = digest(
            [
                dump_assignment(settings),
                ast.dump(tree_of(read_text(adapters))) if adapters.exists() else "",
                digest_of_files(source.layout.solution, assignment.supplied + assignment.artifacts),
                digest_of_files(assignment.folder, self._readable(assignment.folder)),
                self._digest(common),
            ]
        )
        self.everything = digest([self.shared, self._digest(self._modules)])
        self._helpers = {file: self._digest(named - {file}) for file, named in needed.items()}

    def group_of(self, test: str) -> str | None:
        """Name the tests that this one shares state with, and so must be run together with."""
        file = test.partition("::")[0]
        return file if file in self._suites else "scorer" if self.tests_share_state else None

    def of(self, test: str) -> str:
        file, _, name = test.partition("::")
        if self.group_of(test) == "scorer":
            return self.everything
        if test not in self._known:
            module, function = self._modules[file], name.partition("[")[0].rpartition("::")[2]
            own = [module.whole] if file in self._suites else module.as_seen_by(function)
            self._known[test] = digest([self.shared, self._helpers[file], *own])
        return self._known[test]

    def _digest(self, names: Iterable[str]) -> str:
        return digest(part for name in sorted(names) for part in (name, self._modules[name].whole))

    def named_by(self, files: Iterable[str]) -> set[str]:
        """Return these modules and all that they name, in an import or in a string."""

        def named_in(file: str) -> list[str]:
            return [one for one in self._modules if _import_name(one) in self._modules[file].words]

        return set(reachable(files, named_in))

    def _readable(self, folder: Path) -> Iterator[str]:
        """Yield the other files that a test may read. In a course it can read unlisted ones too."""
        trees = [one.whole for one in self._modules.values()]
        for path in files_under(folder):
            name = path.relative_to(folder).as_posix()
            if name in self._modules or name == "adapters.py" or is_backup(path):
                continue
            if name.startswith(("tests/", "data/")) or any(path.name in tree for tree in trees):
                yield name


def _import_name(file: str) -> str:
    """Return the top-level module or package that a file under tests/ belongs to."""
    inside = file.removeprefix("tests/").removeprefix("hidden/")
    return PurePosixPath(inside).parts[0].removesuffix(".py")


def _calls(node: ast.AST) -> bool:
    return any(isinstance(inner, (ast.Call, ast.NamedExpr)) for inner in ast.walk(node))


def _only_marks(decorator: ast.expr, marks: set[str]) -> bool:
    """Tell whether a decorator is pytest's or gradescope-utils', and runs nothing of its own."""
    name = ast.unparse(getattr(decorator, "func", decorator))
    arguments = [*getattr(decorator, "args", ()), *getattr(decorator, "keywords", ())]
    called = (n for one in arguments for n in ast.walk(one) if isinstance(n, ast.Call))
    harmless = all(ast.unparse(call.func) in ("range", "pytest.param") for call in called)
    return name.partition(".")[0] in marks and "fixture" not in name and harmless
