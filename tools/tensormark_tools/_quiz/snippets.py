"""Cut a few lines out of a student's function, so that they can run on stated values alone.

Whatever the lines take from outside, such as `x`, `self.params[name]` or `helper(x)`, becomes a
variable whose value the sheet states. All else must be Python, or an operation in the glossary.
"""

from __future__ import annotations

import ast
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from tensormark._source.definitions import Function
from tensormark._worker.edits.operators import with_fields
from tensormark_tools._quiz.glossary import Glossary
from tensormark_tools._quiz.samples import Sample, position
from tensormark_tools._quiz.work import StoredModule

_MIN_STEPS, _MAX_STEPS = 2, 7  # Operators and calls.
_MAX_LINES, _MAX_GIVENS = 8, 6
_STEPS = (ast.BinOp, ast.Compare, ast.Call, ast.Subscript, ast.AugAssign, ast.comprehension)
_SCOPES = (ast.ListComp, ast.GeneratorExp)
_PLAIN = (
    *(*_STEPS, *_SCOPES, ast.Assign, ast.Return, ast.Expr, ast.For, ast.If, ast.Continue),
    *(ast.UnaryOp, ast.BoolOp, ast.IfExp, ast.Tuple, ast.List, ast.Slice, ast.Starred),
    *(ast.Constant, ast.Attribute, ast.keyword, ast.operator, ast.unaryop, ast.cmpop, ast.boolop),
    ast.expr_context,
)
_CASTS = (
    *("float", "int", "list", "tuple", "len", "size", "array", "asarray", "tensor", "astype"),
    *("double", "long", "tolist", "item", "detach", "cpu", "contiguous", "copy", "clone"),
)
_FIRST = ("generators", "iter", "value", "target")  # The fields that Python evaluates early.


class _UnfitError(Exception):
    """A reader with only the sheet could not work this out."""


@dataclass(frozen=True)
class Snippet:
    quoted: list[ast.stmt]  # The student's own statements.
    target: ast.expr  # What is asked for: a part of the last statement, or what that stores.
    is_part: bool
    body: list[ast.stmt]  # What runs, up to a `return`. Variables' names stand between NULs.
    givens: dict[str, Sample]
    cutter: Cutter

    @cached_property
    def steps(self) -> int:
        return sum(_is_step(node) for one in self.body for node in ast.walk(one))

    @cached_property
    def file(self) -> str:
        """The student's own name for the file, with the cell in a notebook."""
        origin = self.cutter.module.origin
        cell = origin.place(self.target.lineno)[1]
        return origin.name if cell is None else f"{origin.name}, cell {cell}"

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        return self.cutter.module.quote(self.quoted)

    @property
    def returns(self) -> bool:
        return isinstance(self.quoted[-1], ast.Return) and not self.is_part

    def program(self, body: list[ast.stmt]) -> str:
        """Return a function `run` of the givens. `body` is this snippet's, or a mutant of it."""
        numbers = {name: number for number, name in enumerate(self.givens)}
        head = f"def run({', '.join(f'_{number}' for number in numbers.values())}):\n"
        lines = ast.unparse(ast.Module(body, []))
        lines = re.sub("\0(.*?)\0", lambda m: f"_{numbers.setdefault(m[1], len(numbers))}", lines)
        return head + "".join(f"    {line}\n" for line in lines.split("\n"))


@dataclass(frozen=True)
class Cutter:
    """Cuts snippets out of one function, with the samples of one test."""

    module: StoredModule
    function: Function
    samples: Mapping[str, Sample]
    glossary: Glossary
    starter: set[str]  # The statements that every student was given.

    def snippets(self, rng: random.Random, parts: bool) -> Iterator[Snippet]:
        """Give them in a random order. `parts` allows part of a line."""
        blocks = (getattr(node, f, 0) for node in ast.walk(self.function) for f in node._fields)
        ends = [
            (block[: index + 1], *target)
            for block in blocks
            if isinstance(block, list)
            for index, statement in enumerate(block)
            for target in _targets(statement, parts)
        ]
        rng.shuffle(ends)
        found = (self._longest(*end) for end in ends)
        return (one for one in found if one and one.steps >= _MIN_STEPS)

    def steps_of(self, snippet: Snippet) -> Iterator[Snippet]:
        """Yield what else could be asked about a snippet's lines, from the same givens."""
        for count, statement in enumerate(snippet.quoted, 1):
            for target, is_part in _targets(statement, parts=True):
                # After `x = f(x)`, it would be unclear which `x` a part of that line means.
                if snippet.is_part and count == len(snippet.quoted) and not is_part:
                    continue
                step = self._cut(snippet.quoted[:count], target, is_part)
                if step and step.steps and step.givens.keys() <= snippet.givens.keys():
                    yield replace(step, givens=snippet.givens)

    @cached_property
    def _from_starter(self) -> set[ast.stmt]:
        nodes = (node for one in self.function.body for node in ast.walk(one))
        return {n for n in nodes if isinstance(n, ast.stmt) and ast.unparse(n) in self.starter}

    def _longest(self, block: list[ast.stmt], target: ast.expr, is_part: bool) -> Snippet | None:
        """Go back from a block's last statement, and add each that makes one of the givens."""
        snippet = self._cut(block[-1:], target, is_part)
        for earlier in reversed(block[:-1]):
            if snippet and any(_mentions(g, w) for w in _written(earlier) for g in snippet.givens):
                if not (longer := self._cut([earlier, *snippet.quoted], target, is_part)):
                    break
                snippet = longer
        return snippet

    def _cut(self, quoted: list[ast.stmt], target: ast.expr, is_part: bool) -> Snippet | None:
        lines = sum((one.end_lineno or 0) - one.lineno + 1 for one in quoted)
        inner = (node for one in quoted for node in ast.walk(one))
        if lines > _MAX_LINES or not self._from_starter.isdisjoint(inner):
            return None
        run = quoted[:-1] if is_part or isinstance(quoted[-1], ast.Return) else quoted
        if any(isinstance(node, ast.Return) for one in run for node in ast.walk(one)):
            return None
        stored, givens = set[str](), dict[str, Sample]()
        try:
            body = [self._translate(one, stored, givens) for one in run]
            end = ast.Return(self._translate(with_fields(target, ctx=ast.Load()), stored, givens))
        except _UnfitError:
            return None
        body.append(ast.copy_location(end, quoted[-1]))
        snippet = Snippet(quoted, target, is_part, body, givens, self)
        # Two variables that may be one thing, such as `x` and `f(x)`, cannot be stated apart.
        names = {*stored, *givens}
        roots = {(name, name.partition("[")[0]) for name in stored} | {(g, g) for g in givens}
        overlap = any(_mentions(other, root) for name, root in roots for other in names - {name})
        fits = 0 < len(givens) <= _MAX_GIVENS and snippet.steps <= _MAX_STEPS
        return snippet if fits and not overlap else None

    def _translate(self, node: Any, stored: set[str], givens: dict[str, Sample]) -> Any:
        """Return a copy with variables for what comes from outside, and add those to `givens`."""
        if isinstance(node, list):
            kept = (one for one in node if getattr(one, "arg", "") != "device")
            return [self._translate(one, stored, givens) for one in kept]
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.AugAssign):
            self._translate(with_fields(node.target, ctx=ast.Load()), stored, givens)
        if isinstance(node, _PLAIN) and self.glossary.allows(node):
            before = dict(givens)
            try:
                order = sorted(node._fields, key=lambda field: (*_FIRST, field).index(field))
                fields = {f: self._translate(getattr(node, f), stored, givens) for f in order}
                return with_fields(node, **fields)
            except _UnfitError:
                givens.clear()
                givens.update(before)
        if not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call)):
            raise _UnfitError
        name = ast.unparse(node)
        if isinstance(getattr(node, "ctx", None), ast.Store):
            stored.add(name)
        elif name not in stored:
            sample = self.samples.get(position(self.module.file, node))
            if sample is None and self.glossary.knows(name):
                return node
            is_constant = re.fullmatch(r"[\w.]+\([\d.]+\)", name)  # Such as `log(2)`.
            if sample is None or is_constant or not self.glossary.can_state(sample):
                raise _UnfitError
            givens.setdefault(name, sample)
        return ast.Name(f"\0{name}\0")


def _targets(statement: Any, parts: bool) -> Iterator[tuple[ast.expr, bool]]:
    """Yield each thing that could be asked for at a statement, and whether it is a part of it."""
    if isinstance(statement, ast.Return) and statement.value:
        yield statement.value, False
    if isinstance(statement, (ast.Assign, ast.AugAssign, ast.For)):
        for node in ast.walk(statement):
            stores = node.targets if isinstance(node, ast.Assign) else []
            stores = [node.target] if isinstance(node, ast.AugAssign) else stores
            yield from ((one, False) for one in stores if not isinstance(one, ast.Tuple))
            if grown := _grown_by(node):
                yield grown, False
    if parts and isinstance(statement, (ast.Assign, ast.AugAssign, ast.Return, ast.Expr)):
        pending: list[ast.AST] = [statement.value or statement]
        for node in pending:
            is_whole = node is statement.value and isinstance(statement, (ast.Assign, ast.Return))
            if isinstance(node, ast.expr) and _is_step(node) and not is_whole:
                yield node, True
            if not isinstance(node, (*_SCOPES, ast.DictComp, ast.SetComp, ast.Lambda, ast.IfExp)):
                pending += ast.iter_child_nodes(node)


def _written(statement: ast.stmt) -> Iterator[str]:
    """Yield what a statement may change. A call made for its effect may change all it names."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr):
            grown = _grown_by(node)
            yield from (one.id for one in ast.walk(grown or node) if isinstance(one, ast.Name))
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            yield ast.unparse(node).partition("[")[0]


def _grown_by(statement: ast.AST) -> ast.expr | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(grown, "append" | "extend"))):
            return grown
    return None


def _is_step(node: ast.AST) -> bool:
    """Reading a length or changing a type takes no work."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name not in _CASTS
        case ast.Subscript(ast.Attribute(_, "shape")):
            return False
        case ast.Attribute(_, "T" | "mT"):
            return True
    return isinstance(node, _STEPS)


def _mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", text))
