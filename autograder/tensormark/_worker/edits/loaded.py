"""Give the student's loaded functions other code for a while, made from their changed source."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

from tensormark._protocol.messages import Settings
from tensormark._source.definitions import first_line
from tensormark._source.parsing import parse, quietly
from tensormark._support.modules import import_name
from tensormark._worker.edits.candidates import SourceFunction, definitions_in
from tensormark._worker.loading.loader import read_module
from tensormark._worker.loading.repair import repair

_MAX_DEPTH = 6  # Of classes and decorators around a function.


class LoadedCode:
    def __init__(self, settings: Settings, modules: Mapping[str, ModuleType]) -> None:
        """`modules` are those that the loader has run."""
        self._modules = modules
        self._settings = settings
        self._functions: dict[str, list[FunctionType]] = {}  # By file.
        self._originals: list[tuple[FunctionType, CodeType]] = []

    def path_of(self, file: str) -> str:
        return os.path.join(self._settings.root, *file.split("/"))

    def read(self, file: str) -> list[SourceFunction]:
        """Parse a file anew, so that the caller may change what it gets."""
        required = {path: name for name, path in self._settings.modules.items()}
        name = import_name(required.get(file, file), self._settings.pythonpath)
        source = read_module(self.path_of(file))
        return [*definitions_in(file, name, parse(repair(source, file)[0]))]

    def compile(self, definition: SourceFunction, changed: ast.stmt) -> CodeType:
        """Return the code that a function would have, if it were defined by `changed`."""
        # Inside its class, `super()` and private names mean what they did.
        module = ast.parse(f"class {definition.owner}: pass" if definition.owner else "")
        holder: Any = module.body[0] if definition.owner else module
        holder.body = [changed]
        with quietly():
            code = compile(module, self.path_of(definition.file), "exec", dont_inherit=True)
        for name in filter(None, [definition.owner, definition.node.name]):
            code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
        return code

    def functions_in(self, file: str) -> list[FunctionType]:
        """A file that nothing imported has none."""
        if file not in self._functions:
            self._functions[file] = _functions_from(self.path_of(file), self._modules.values())
        return self._functions[file]

    def replace(self, definition: SourceFunction, code: CodeType) -> None:
        """Make a function run this code, until `restore`."""
        wanted = first_line(definition.node), definition.node.name
        for function in self.functions_in(definition.file):
            if (function.__code__.co_firstlineno, function.__code__.co_name) == wanted:
                self._originals.append((function, function.__code__))
                function.__code__ = code

    def restore(self) -> None:
        while self._originals:
            function, code = self._originals.pop()
            function.__code__ = code

    def forget(self) -> None:
        """For a process that will import the code again."""
        self.restore()
        self._functions.clear()


def _functions_from(path: str, modules: Iterable[ModuleType]) -> list[FunctionType]:
    """Find a file's functions, also behind decorators and in a class that was redefined."""
    namespaces = (vars(module) for module in modules if vars(module).get("__file__") == path)
    level = [value for namespace in namespaces for value in namespace.values()]
    found: list[FunctionType] = []
    for _ in range(_MAX_DEPTH):
        functions = (value for value in level if isinstance(value, FunctionType))
        found += [one for one in functions if one.__code__.co_filename == path]
        level = list({id(inner): inner for value in level for inner in _inside(value)}.values())
    return list(dict.fromkeys(found))


def _inside(value: Any) -> Iterator[Any]:
    if isinstance(value, type):
        members = (member for kind in value.__mro__ for member in vars(kind).values())
        yield from (one for one in members if not isinstance(one, type))
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, (staticmethod, classmethod)):
        yield value.__func__
    elif isinstance(value, Callable):  # type: ignore[arg-type]
        yield getattr(value, "__dict__", {}).get("__wrapped__")
        for cell in value.__closure__ or () if isinstance(value, FunctionType) else ():
            try:
                yield cell.cell_contents
            except ValueError:  # Its variable has no value yet.
                continue
