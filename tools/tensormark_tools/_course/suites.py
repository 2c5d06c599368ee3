"""Recognise existing suites among an assignment's tests, without running them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tensormark._model.assignment import HIDDEN_FOLDER, Assignment, Problem, selects, suite_problem
from tensormark._model.key import Key
from tensormark._source.definitions import Function, imports_of
from tensormark._source.parsing import try_parsing
from tensormark._support.errors import CourseError
from tensormark._support.graphs import reachable
from tensormark_tools._course.config import Config
from tensormark_tools._course.layout import read_text

_FIXTURES = {"student", "expect", "run_cell"}  # A file that uses one was written for the scorer.
_MEANT_TO_HIDE = re.compile(r"hid+en|private|secret", re.IGNORECASE)
_IMPORTING = ("__import__", "import_module", "importorskip", "run_module")


class _Sorter:
    """Tells what each module under tests/ needs, and what it was written for."""

    def __init__(self, assignment: Assignment, names: Iterable[str]) -> None:
        self.assignment = assignment
        self.trees = {name: _parse_file(assignment.folder / name) for name in names}
        self._imports = {name: set(_imported_paths(tree)) for name, tree in self.trees.items()}

    def needed_by(self, *files: str) -> list[str]:
        """Return what these import, directly or not. Only a hidden test can use hidden modules."""
        extra = [HIDDEN_FOLDER] if files[0].startswith(HIDDEN_FOLDER) else []
        allowed = [name for name in self.trees if extra or not name.startswith(HIDDEN_FOLDER)]

        def imported(file: str) -> Iterator[str]:
            for path in sorted(self._imports[file]):
                parts = path.removeprefix("tests.").removeprefix("hidden.").split(".")
                starts = [folder + parts[0] for folder in (*extra, *_folders_above(file))]
                yield from (name for name in allowed if _is_at(name, starts, parts))

        return list(reachable(files, imported))[1:]

    def imports_of(self, files: Iterable[str]) -> set[str]:
        """Return the top-level names that these modules import."""
        return {path.partition(".")[0] for file in files for path in self._imports[file]}

    def work_used_by(self, files: Iterable[str]) -> list[str]:
        """Return the student's modules that these import, even through supplied ones."""
        supplied = [name for name in self.assignment.supplied if name.endswith(".py")]

        def imported(name: str) -> Iterator[str]:
            for file in (file for file in supplied if name in _import_names(file)):
                paths = _imported_paths(_parse_file(self.assignment.supplied_folder / file))
                yield from (path.partition(".")[0] for path in paths)

        names = set(reachable(self.imports_of(files), imported))
        used = (file for file in self.assignment.stubs if names & _import_names(file))
        return sorted(map(self.assignment.module_name, used))

    def above(self, file: str, name: str) -> list[str]:
        """Return the modules of this name in the file's folder, and in those above it."""
        names = (folder + name for folder in _folders_above(file))
        return [one for one in names if one in self.trees]

    def loaded_with(self, file: str) -> list[str]:
        """Return all the modules that pytest imports for a test file."""
        loaded = [*self.above(file, "conftest.py"), *self.above(file, "__init__.py")]
        return self.needed_by(file, *loaded)

    def runner_of(self, file: str) -> str | None:
        """Return "unittest" or "pytest" for a suite, and None for any other module."""
        stem, tree = PurePosixPath(file).stem, self.trees[file]
        if not (stem.startswith("test") or stem.endswith("_test")):
            return None
        loaded = [file, *self.loaded_with(file)]
        if self._takes_our_fixtures(file, loaded):
            return None
        if _is_nested(file) or not (stem.startswith("test") and self.has_test_case(file)):
            named = stem.startswith("test_") or (
                stem.endswith("_test") and self.defines_tests(file)
            )
            return "pytest" if named and self.uses_work(loaded) else None
        for_gradescope = "gradescope_utils" in self.imports_of(loaded)
        signs = any(map(_is_plain_test, tree.body)), "pytest" in self.imports_of([file])
        return "pytest" if all(signs) or (any(signs) and not for_gradescope) else "unittest"

    def uses_work(self, files: list[str]) -> bool:
        """A suite may also run the student's file as a program."""
        names = {PurePosixPath(file).name for file in self.assignment.stubs}
        texts = (text for file in files for text in _strings_in(self.trees[file]))
        spelt = any(text.rpartition("/")[2] in names for text in texts)
        return spelt or bool(self.work_used_by(files))

    def has_test_case(self, file: str) -> bool:
        return any(_bases(self.trees[file])) and any(
            "TestCase" in bases
            for name in (file, *self.needed_by(file))
            for bases in _bases(self.trees[name])
        )

    def defines_tests(self, file: str) -> bool:
        return any(function.name.startswith("test") for function in _functions(self.trees[file]))

    def _takes_our_fixtures(self, file: str, loaded: list[str]) -> bool:
        """Count those asked for through other fixtures, but not a suite's own namesakes."""
        defined = (function for name in loaded for function in _functions(self.trees[name]))
        fixtures = list(filter(_is_fixture, defined))
        ours = _FIXTURES - {one.name for one in fixtures if one.name not in _requests(one)}
        for _ in fixtures:
            ours |= {one.name for one in fixtures if ours & _requests(one)}
        own = _functions(self.trees[file])
        askers = (one for one in own if _is_fixture(one) or one.name.startswith("test"))
        return any(ours & _requests(function) for function in askers)


def with_suites(
    assignment: Assignment, config: Config, files: list[str], hidden_data: list[str]
) -> tuple[Assignment, list[str]]:
    """Fill in `test_files` and `suites`, given all the files under tests/.

    Also return the modules that grading needs: those in tests/ and tests/hidden/ themselves, the
    suites, and all that any of them imports.
    """
    sorter = _Sorter(assignment, [name for name in files if _is_module(name)])
    runners = {name: runner for name in sorter.trees if (runner := sorter.runner_of(name))}
    _refuse_misplaced(assignment.folder, sorter.trees, runners)
    imported = {name for file in runners for name in sorter.needed_by(file)}
    named = (name for name in sorter.trees if PurePosixPath(name).name.startswith("test_"))
    own = [name for name in named if name not in {*runners, *imported}]
    whole = [one for one in config.leave_out if any(selects(one, file, []) for file in runners)]
    dropped = {file for file in runners if any(selects(one, file, []) for one in whole)}
    claimed = {*own, *runners, *(n for file in (*own, *runners) for n in sorter.loaded_with(file))}
    data = [name for name in files if name not in claimed and not name.endswith("/conftest.py")]
    if "pytest" in runners.values():
        _refuse_nearly_hidden(assignment.folder, data)
    suites = {}
    for file, runner in runners.items():
        if file in dropped or (file in imported and not sorter.defines_tests(file)):
            continue  # A file that is imported and has no tests only holds a base class.
        hidden = file.startswith(HIDDEN_FOLDER)
        if runner == "pytest":
            given = [name for name in data if hidden or not name.startswith(HIDDEN_FOLDER)]
        else:
            given = hidden_data if hidden else []
        # A conftest.py then belongs to the scorer's tests, since `JSONTestRunner` ignores it.
        alone = runner == "unittest" and own
        suites[file] = [*(sorter.needed_by if alone else sorter.loaded_with)(file), *given]

    tops = [name for name in sorter.trees if not _is_nested(name) and name not in dropped]
    needed = (name for file in (*tops, *suites) for name in (file, *sorter.loaded_with(file)))
    modules = list(dict.fromkeys([*tops, *needed]))
    if not runners:
        if config.leave_out or any(problem.tests for problem in config.problems):
            place = assignment.folder / "assignment.toml"
            raise CourseError(
                f"{place}: `tests` and `leave_out` are for existing suites, and there is none."
            )
        return replace(assignment, test_files=own), modules
    from tensormark._protocol.messages import SUITE_RUNNER  # Late, since it imports numpy.

    pytest_suites = [file for file in suites if runners[file] == "pytest"]
    conftests = {name for file in pytest_suites for name in sorter.above(file, "conftest.py")}
    return replace(
        assignment,
        test_files=own,
        suites=suites,
        pytest_suites=pytest_suites,
        conftest_uses_work=any(
            sorter.work_used_by([name, *sorter.needed_by(name)]) for name in conftests
        ),
        claims={problem.id: problem.tests for problem in config.problems},
        left_out=[selector for selector in config.leave_out if selector not in whole],
        problems=[*assignment.problems, *_undeclared_problems(sorter, config, suites)],
        preload=[*assignment.preload, SUITE_RUNNER],
    ), modules


def for_students(
    assignment: Assignment, names: list[str], key: Key
) -> tuple[Assignment, list[str]]:
    """Return the assignment as students get it, and its files under tests/.

    Students get neither a withheld suite nor the helpers that only such a suite imports.
    """
    shipped = {case.id.partition("::")[0] for case in key.cases if case.public}
    suites = {file: needed for file, needed in assignment.suites.items() if file in shipped}
    public = [name for name in names if not name.startswith(HIDDEN_FOLDER)]
    sorter = _Sorter(assignment, public)
    withheld = assignment.suites.keys() - shipped
    private = {name for file in withheld for name in (file, *assignment.suites[file])}
    own = [name for name in assignment.test_files if name in public]
    own += (name for name in ("tests/__init__.py", "tests/conftest.py") if own and name in public)
    tops = [name for name in public if not (name in private or _is_nested(name))]
    files = [*tops, *suites, *own, *(name for file in own for name in sorter.needed_by(file))]
    files += (name for file in tops for name in sorter.needed_by(file) if name not in private)
    files = [name for name in files if name not in withheld]
    files += (name for needed in suites.values() for name in needed)

    def harmless(selectors: list[str]) -> list[str]:
        """Keep the selectors that name a mark, or a file that students get."""
        return [
            one
            for one in selectors
            if one.isidentifier()
            or any(selects(one.partition("::")[0], file, []) for file in suites)
        ]

    return replace(
        assignment,
        test_files=[name for name in assignment.test_files if name in files],
        suites=suites,
        pytest_suites=[file for file in assignment.pytest_suites if file in suites],
        claims={problem: harmless(selectors) for problem, selectors in assignment.claims.items()},
        left_out=harmless(assignment.left_out),
    ), list(dict.fromkeys(files))


def _undeclared_problems(
    sorter: _Sorter, config: Config, suites: dict[str, list[str]]
) -> list[Problem]:
    """Make a problem of each file, unless the declared ones are meant to take its tests."""
    if any(problem.tests for problem in config.problems):
        return []
    declared = {problem.id for problem in config.problems}
    added: dict[str, set[str]] = {}
    for file in suites:
        if suite_problem(file) not in declared and (not declared or sorter.has_test_case(file)):
            used = sorter.work_used_by([file, *sorter.loaded_with(file)])
            added.setdefault(suite_problem(file), set()).update(used)
    return [  # With no points of their own, they are worth their tests' weights.
        Problem(name, name.replace("_", " ").capitalize(), 0, sorted(covers), [])
        for name, covers in added.items()
    ]


def _refuse_misplaced(folder: Path, modules: Iterable[str], runners: dict[str, str]) -> None:
    for name in filter(_is_nested, modules):
        above, _, file = name.rpartition("/")
        exposed = not name.startswith(HIDDEN_FOLDER) and _MEANT_TO_HIDE.search(above)
        if exposed if name in runners else file.startswith("test_"):
            raise CourseError(
                f"{folder / name}: tests belong directly in tests/ or in {HIDDEN_FOLDER}."
            )


def _refuse_nearly_hidden(folder: Path, data: list[str]) -> None:
    for name in data:
        if name.lower().startswith(HIDDEN_FOLDER) and not name.startswith(HIDDEN_FOLDER):
            raise CourseError(
                f"{folder / name} would go to students. Only {HIDDEN_FOLDER} is secret."
            )


def _is_module(name: str) -> bool:
    return name.endswith(".py") and PurePosixPath(name).stem.isidentifier()


def _is_nested(name: str) -> bool:
    return "/" in name.removeprefix(HIDDEN_FOLDER).removeprefix("tests/")


def _bases(tree: ast.AST) -> Iterator[str]:
    classes = (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    return (" ".join(map(ast.unparse, node.bases)) for node in classes)


def _functions(tree: ast.AST) -> Iterator[Function]:
    return (node for node in ast.walk(tree) if isinstance(node, Function))


def _is_plain_test(node: ast.stmt) -> bool:
    return isinstance(node, Function) and node.name.startswith("test")


def _is_fixture(function: Function) -> bool:
    names = (ast.unparse(getattr(one, "func", one)) for one in function.decorator_list)
    return any(name.endswith("fixture") for name in names)


def _requests(function: Function) -> set[str]:
    """Return the fixtures that a function asks for: the arguments that no decorator fills."""
    filled: set[str] = set()
    for call in (one for one in function.decorator_list if isinstance(one, ast.Call)):
        if ast.unparse(call.func).endswith("parametrize") and call.args:
            filled.update(re.findall(r"\w+", " ".join(_strings_in(call.args[0]))))
        filled.update(keyword.arg or "" for keyword in call.keywords)
    return {one.arg for one in (*function.args.args, *function.args.kwonlyargs)} - filled


def _folders_above(name: str) -> list[str]:
    """Return the folders from a file's own up to tests/, each with its final slash."""
    return [f"{folder}/" for folder in PurePosixPath(name).parents if folder.name]


def _parse_file(path: Path) -> ast.Module:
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
            yield from (text for argument in node.args[:1] for text in _strings_in(argument))
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "pytest_plugins":
            yield from _strings_in(node.value)


def _strings_in(tree: ast.AST) -> Iterator[str]:
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return (value for value in constants if isinstance(value, str))
