"""Import a submission as Python would, except that one bad statement costs nothing else."""

from __future__ import annotations
import __future__

import ast
import contextlib
import importlib
import importlib.abc
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple, NoReturn

from tensormark._protocol.messages import Frame, Place, Running
from tensormark._source.definitions import Definition
from tensormark._source.parsing import UNPARSABLE, quietly
from tensormark._support.modules import import_name, packages_above
from tensormark._worker.errors import UnavailableError, path_in, summarise
from tensormark._worker.loading.repair import repair
from tensormark._worker.loading.swaps import Swaps

Incident = tuple[str, int, str]  # A file, a line, and what happened there.
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


class Statement(NamedTuple):
    line: int
    code: CodeType
    definition: Definition | None  # Set if it defines a function or a class.


class Loader(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Finds and runs the modules under `root`. Packages that are already imported always win."""

    def __init__(
        self,
        root: str,
        home: str,
        modules: dict[str, str],
        stubs: dict[str, list[str]],
        pythonpath: Sequence[str] = (),
        swaps: dict[str, dict[str, list[str]]] | None = None,
        announce: Callable[[Running], None] = lambda statement: None,
    ) -> None:
        """The arguments are as in `Settings`. `announce` hears of each statement as it starts."""
        self.root = root
        self.home = home
        self.announce = announce
        self.stubs = {modules[file]: names for file, names in stubs.items()}
        self.swaps = {modules[file]: names for file, names in (swaps or {}).items()}
        # Where the student keeps a module in a package, it has two names.
        self.paths = {
            import_name(file, pythonpath): Path(root, path) for file, path in modules.items()
        }
        self.adapters_path = Path(home, "adapters.py")
        self.sources = [os.path.join(home, folder) for folder in pythonpath]
        self.packages = packages_above(self.paths)
        self.own_names = {
            name: import_name(path.relative_to(home).as_posix(), pythonpath)
            for name, path in self.paths.items()
        }
        self.originals: dict[str, str] = {}  # The name that tracebacks give a file, if another.
        self.executed: dict[str, ModuleType] = {}
        self.skipped: set[Place] = set()
        self.until: Place | None = None
        self.paused: Iterator[bool] = iter(())  # The rest of the notebook that `until` is in.
        self.incidents: list[Incident] = []
        self.running = [Running("", 0)]
        self.sources_read: list[str] = []
        self.compiled: dict[tuple[str, str], tuple[list[Statement], list[Incident]]] = {}

    @cached_property
    def adapters(self) -> CodeType:
        """Each test imports the adapters anew, so their code is kept."""
        filename = str(self.adapters_path)
        self.sources_read.append(source := read_module(filename))
        return compile(source, self.originals.get(filename, filename), "exec", dont_inherit=True)

    def install(self) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        above = [folder for folder in Path(self.home).parents if folder.is_relative_to(self.root)]
        others = dict.fromkeys([*(path.parent for path in self.paths.values()), *above])
        sys.path[:] = [*self.sources, self.home, *sys.path, *map(str, others)]

    def import_all(self, skipped: Iterable[Place], until: Place | None = None) -> list[Incident]:
        """With `until`, run one notebook up to that line. Other modules wait until needed."""
        self.skipped, self.until, self.incidents = set(skipped), until, []
        self.install()
        for name in (*self.paths, *self.packages):
            sys.modules.pop(name, None)
        vars(sys.modules["__main__"])["__getattr__"] = self.lend_to_main
        for name, path in self.paths.items():
            if until is None or path_in(self.root, str(path)) == until[0]:
                importlib.import_module(name)
        with contextlib.suppress(OSError, SyntaxError):  # A test that uses adapters will say so.
            self.adapters  # noqa: B018 - Compiled here, and not in each test's fork.
        return list(dict.fromkeys(self.incidents))

    def resume(self, until: Place | None) -> None:
        """Run the paused notebook on, up to a later line."""
        self.until = until
        next(self.paused, None)

    def lend_to_main(self, name: str) -> Any:
        """A notebook or script pickles its classes as `__main__.Name`. Here they are in modules."""
        for module in self.paths if not name.startswith("__") else ():
            if hasattr(sys.modules.get(module), name):
                return getattr(sys.modules[module], name)
        raise AttributeError(f"None of the graded modules defines {name}.")

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Even a missing one is ours to import: a solved copy must not stand in.
        if fullname in self.paths or fullname == "adapters":
            file = self.paths.get(fullname) or self.adapters_path
            return self.spec_of(fullname, file)
        if fullname in self.packages:  # Nor may an installed package of that name.
            folders = [Path(top, *fullname.split(".")) for top in (*self.sources, self.home)]
            folder = next(filter(Path.is_dir, folders), folders[-1])
            if (folder / "__init__.py").is_file():
                return self.spec_of(fullname, folder / "__init__.py")
            namespace = ModuleSpec(fullname, None)
            namespace.submodule_search_locations = [str(folder)]
            return namespace
        found = PathFinder.find_spec(fullname, path, target)
        origin = os.path.abspath(found.origin) if found and found.origin else ""
        is_test = origin.startswith(os.path.join(self.home, "tests", ""))  # A link, if anything.
        if found and origin.startswith(self.root) and origin.endswith(".py") and not is_test:
            found.origin, found.loader = origin, self
        return found

    def spec_of(self, name: str, file: Path) -> ModuleSpec | None:
        inside = [str(file.parent)] if file.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            name, file, loader=self, submodule_search_locations=inside
        )

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if self.own_names.get(name, name) != name:
            sys.modules[name] = importlib.import_module(self.own_names[name])
            return
        if name == "adapters":  # The instructor's, so an error in it is not to be skipped.
            exec(self.adapters, vars(module))
            return
        self.executed[name] = module
        if next(remaining := self.run_module(module), False):
            self.paused = remaining

    def run_module(self, module: ModuleType) -> Iterator[bool]:
        """Run each statement, and yield wherever `until` says to pause."""
        filename = str(module.__file__)
        file, handed_in = path_in(self.root, filename), os.path.exists(filename)
        swaps = Swaps(self.swaps[file], vars(module)) if file in self.swaps else None
        for statement in self.statements_of(filename) if handed_in else ():
            while self.until and file == self.until[0] and statement.line > self.until[1]:
                yield True
            if (file, statement.line) not in self.skipped:
                self.run(file, statement, vars(module))
            if swaps:
                swaps.apply()
        if swaps:
            swaps.apply(at_end=True)
        shown = os.path.basename(file)
        for stub in {stub.partition(".")[0] for stub in self.stubs.get(file, ())}:
            reason = f"does not define {stub}" if handed_in else "was not handed in"
            vars(module).setdefault(stub, _placeholder(f"{shown} {reason}."))

    def place_of(self, cover: str) -> list[Frame]:
        """Return, as a stack, the last top-level statement that mentions a covered name."""
        for module, path in self.paths.items():
            name, filename = cover.removeprefix(f"{module}.").partition(".")[0], str(path)
            if cover.startswith(f"{module}.") and path.exists():
                naming = [one for one in self.statements_of(filename) if name in one.code.co_names]
                return [Frame(path_in(self.root, filename), one.line, name) for one in naming[-1:]]
        return []

    def statements_of(self, filename: str) -> list[Statement]:
        source = read_module(filename)
        if (filename, source) not in self.compiled:
            self.sources_read.append(source)
            self.compiled[filename, source] = self.compile(source, filename)
        statements, incidents = self.compiled[filename, source]
        self.incidents += incidents
        return statements

    def compile(self, source: str, filename: str) -> tuple[list[Statement], list[Incident]]:
        shown = self.originals.get(filename, filename)
        # Compiling is much of the time that a small submission takes, so most do it only once.
        with contextlib.suppress(*UNPARSABLE):
            return compile_statements(source, shown), []
        repaired, damage = repair(source, shown)
        incidents = [(path_in(self.root, filename), line, text) for line, text in damage]
        return compile_statements(repaired, shown), incidents

    def run(self, file: str, statement: Statement, namespace: dict[str, Any]) -> None:
        self.running.append(Running(file, statement.line))
        self.announce(self.running[-1])
        try:
            exec(statement.code, namespace)
        except BaseException as error:
            problem = summarise(error)
            if not statement.definition:
                self.incidents.append((file, statement.line, f"Skipped, after {problem}"))
            elif not _define_without_annotations(statement, namespace):
                self.incidents.append((file, statement.line, f"Not defined, after {problem}"))
                reason = f"The definition at {file}:{statement.line} raised {problem}"
                namespace[statement.definition.name] = _placeholder(reason)
        self.running.pop()
        self.announce(self.running[-1])


def compile_statements(source: str, filename: str) -> list[Statement]:
    """Compile a module one top-level statement at a time, so that each can fail alone."""
    statements, flags = [], 0
    with quietly():
        for position, node in enumerate(ast.parse(source, filename).body):
            if position and isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue  # Compiled alone, a stray string would become the module's docstring.
            definition = node if isinstance(node, Definition) else None
            for part in _one_name_each(node):
                code = compile(ast.Module([part], []), filename, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & _LAZY_ANNOTATIONS
                statements.append(Statement(node.lineno, code, definition))
    return statements


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    """Split `import a, b`, so that a missing `a` does not cost `b`."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        parts = (ast.ImportFrom(node.module, [name], node.level) for name in node.names)
        return [ast.copy_location(part, node) for part in parts]
    return [node]


def _define_without_annotations(failed: Statement, namespace: dict[str, Any]) -> bool:
    """Keep a definition whose only fault is a type hint, such as one from a skipped import."""
    assert failed.definition
    module, filename = ast.Module([failed.definition], []), failed.code.co_filename
    with contextlib.suppress(BaseException):
        with quietly():
            code = compile(module, filename, "exec", _LAZY_ANNOTATIONS, dont_inherit=True)
        exec(code, namespace)
        return True
    return False


def read_module(filename: str) -> str:
    return Path(filename).read_text("utf-8", "replace").removeprefix("\ufeff")


def _placeholder(reason: str) -> Callable[..., NoReturn]:
    def unavailable(*_: object, **__: object) -> NoReturn:
        raise UnavailableError(reason)

    return unavailable
