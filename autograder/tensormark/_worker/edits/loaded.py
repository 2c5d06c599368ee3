"""Give the student's loaded functions other code for a while, made from their changed source."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
from collections.abc import Iterator, Mapping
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
        self.functions_in = functools.cache(self._find_functions)
        self._originals: list[tuple[FunctionType, CodeType]] = []

    def path_of(self, file: str) -> str:
        return os.path.join(self._settings.root, *file.split("/"))

    def read(self, file: str) -> list[SourceFunction]:
        """Parse a file anew, so that the caller may change what it gets."""
        required = {path: name for name, path in self._settings.modules.items()}
        name = import_name(required.get(file, file), self._settings.pythonpath)
        source = read_module(self.path_of(file))
        return [*definitions_in(file, name, parse(repair(source, file)[0]))]

    def compile(self, definition: SourceFunction) -> CodeType:
        """Return the code that a function would have, as its definition now stands."""
        # Inside its class, `super()` and private names mean what they did.
        module = ast.parse(f"class {definition.owner}: pass" if definition.owner else "")
        holder: Any = module.body[0] if definition.owner else module
        holder.body = [definition.node]
        with quietly():
            code = compile(module, self.path_of(definition.file), "exec", dont_inherit=True)
        for name in filter(None, [definition.owner, definition.node.name]):
            code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
        return code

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
        self.functions_in.cache_clear()

    def _find_functions(self, file: str) -> list[FunctionType]:
        """Look also behind decorators and in a class that was redefined, if the file was run."""
        path, namespaces = self.path_of(file), map(vars, self._modules.values())
        level = [one for its in namespaces if its.get("__file__") == path for one in its.values()]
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
    elif callable(value):
        yield getattr(value, "__dict__", {}).get("__wrapped__")
        for cell in value.__closure__ or () if isinstance(value, FunctionType) else ():
            with contextlib.suppress(ValueError):  # Its variable has no value yet.
                yield cell.cell_contents
