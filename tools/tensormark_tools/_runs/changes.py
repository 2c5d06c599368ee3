"""Find which functions a variant changes in the reference, and so which tests it can affect."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from tensormark._source.definitions import Function, first_line, line_indices
from tensormark._source.parsing import try_parsing
from tensormark._support.digests import digest
from tensormark._support.graphs import reachable
from tensormark_tools._course.variants import Sources

Span = tuple[str, int, int]  # A file of the reference, and a function's first and last lines.
_OWN_SCOPE = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
# Hundreds of variants share most of their statements, and dumping a tree is slow.
_SYNTAX_BY_TEXT: dict[tuple[object, ...], str] = {}


class Piece(NamedTuple):
    """A statement of the module or of a class, or the start or end of a class."""

    node: ast.stmt
    syntax: str


@dataclass(frozen=True)
class Change:
    syntax: str  # A hash of the variant's syntax trees.
    functions: list[Span] | None  # None if more differs than the bodies of functions.

    def affects(self, reached: list[tuple[str, int]] | None) -> bool:
        """A test that runs no function at all is taken to inspect the code instead."""
        if self.functions is None or not reached:
            return True
        return any(
            file == changed and first <= line <= last
            for changed, first, last in self.functions
            for file, line in reached
        )


def compare(reference: Sources, variant: Sources) -> Change:
    modules = {file: _pieces(text) for file, text in sorted(variant.items())}
    syntax = digest(repr([file, *(one.syntax for one in body)]) for file, body in modules.items())
    if reference.keys() != variant.keys():
        return Change(syntax, None)
    spans = []
    for file in (file for file in reference if reference[file] != variant[file]):
        before, after = _pieces(reference[file]), modules[file]
        if len(before) != len(after):
            return Change(syntax, None)
        for (old, old_syntax), (new, new_syntax) in zip(before, after, strict=True):
            if old_syntax == new_syntax:
                continue
            if not _defined_alike(old, new):  # Something differs that runs on import.
                return Change(syntax, None)
            spans.append((file, first_line(old), old.end_lineno or old.lineno))
    return Change(syntax, spans)


@lru_cache(32)
def function_starts(text: str) -> set[int]:
    """Return each line that `reached` can name in this module."""
    module = compile(text, "reference", "exec", dont_inherit=True)
    codes = reachable([module], lambda code: [c for c in code.co_consts if isinstance(c, CodeType)])
    return {code.co_firstlineno for code in codes}


def tree_of(text: str) -> ast.Module:
    """A module that does not parse counts by its text. Whatever imports it will say why."""
    return try_parsing(text) or ast.parse(repr(text))


def pieces_of(body: list[ast.stmt], lines: list[str]) -> Iterator[Piece]:
    """Cut code into pieces that compare as syntax trees, without comments or line numbers."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            heading = copy.copy(node)
            heading.body = []
            yield Piece(node, ast.dump(heading))
            yield from pieces_of(node.body, lines)
            yield Piece(node, "end of class")
        elif isinstance(node, ast.FunctionDef):
            text = tuple(lines[index] for index in line_indices(node))
            if text not in _SYNTAX_BY_TEXT:
                _SYNTAX_BY_TEXT[text] = ast.dump(node)
            yield Piece(node, _SYNTAX_BY_TEXT[text])
        else:
            yield Piece(node, ast.dump(node))


@lru_cache(32)
def _pieces(text: str) -> list[Piece]:
    return list(pieces_of(tree_of(text).body, text.split("\n")))


def _defined_alike(old: ast.stmt, new: ast.stmt) -> bool:
    """Tell whether two functions differ only once they run. The new one may omit annotations."""
    if not (isinstance(old, Function) and isinstance(new, Function)):
        return False
    return _outline(old) == _outline(new) and _annotations(new) <= _annotations(old)


def _outline(function: Function) -> list[object]:
    args = function.args
    groups = (args.posonlyargs, args.args, [args.vararg], args.kwonlyargs, [args.kwarg])
    evaluated = (*function.decorator_list, None, *args.defaults, None, *args.kw_defaults)
    return [
        type(function),
        function.name,
        _is_generator(function),  # Calling a generator does not yet run it.
        [[arg and arg.arg for arg in group] for group in groups],
        [node and ast.dump(node) for node in evaluated],
    ]


def _annotations(function: Function) -> set[str]:
    found = [getattr(node, "annotation", None) for node in ast.iter_child_nodes(function.args)]
    return {ast.dump(node) for node in (*found, function.returns) if node}


def _is_generator(function: Function) -> bool:
    def children(node: ast.AST) -> Iterable[ast.AST]:
        return () if isinstance(node, _OWN_SCOPE) else ast.iter_child_nodes(node)

    nodes: Iterable[ast.AST] = reachable(function.body, children)
    return any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in nodes)
