"""Follow a function's statements, and keep the terms of those that can affect its result."""

from __future__ import annotations

import ast
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from tensormark._source.parsing import salvage_lines
from tensormark_tools._similarity.terms import VARIABLE, Expression, TermMaker

_DEEPEST_BLOCK = 40  # Each `elif` is one deeper.
# Changing one of these changes nothing else, unlike an argument or a part of one.
_FRESH = (ast.Constant, ast.List, ast.Dict, ast.Set, ast.ListComp, ast.BinOp)
_FILLING = ("append", "extend", "insert", "add", "update")
_INERT = (ast.Name, ast.Attribute, ast.Subscript, ast.BinOp, ast.Compare)  # As whole statements.
_EXITS = (ast.Return, ast.Continue, ast.Break)


@dataclass(eq=False)
class _Step:
    """A simple statement, or the header of a compound one."""

    maker: TermMaker
    header: _Step | None
    is_given: bool  # It is in the starter.
    has_effect: bool = False


@dataclass
class Routine:
    """A function or method, or all of a file that is outside them."""

    file: str
    name: str
    lines: range  # Counted from 1.
    terms: list[Expression] = field(default_factory=list)


class FlowReader:
    def __init__(
        self, file: str, lines: list[str], own: set[str], given: Collection[str], keep_dead: bool
    ) -> None:
        """`own` names the hand-in's modules, and `given` holds the starter's lines."""
        self._file, self._lines = file, lines
        self._own, self._given, self._keep_dead = own, given, keep_dead
        self._imports: dict[str, Expression] = {}

    def routines(self) -> Iterator[Routine]:
        """Parse as much as can be parsed, in pieces too small to crash Python's parser."""
        file, count = self._file, len(self._lines)
        pending = [(Routine(file, "", range(1, count + 1)), salvage_lines(self._lines, 0, count))]
        for routine, body in pending:  # Grows as it goes.
            self._values: ChainMap[str, Expression] = ChainMap()
            self._steps: list[_Step] = []
            self._writers: dict[str, list[_Step]] = defaultdict(list)
            self._fresh: set[str] = set()
            self._inner: list[ast.FunctionDef | ast.AsyncFunctionDef] = []
            self._block(body, None, 0)
            # Any function may read a global, and a nested one its parent's variables.
            is_open = self._keep_dead or not routine.name or bool(self._inner)
            live = self._steps if is_open else self._live()
            routine.terms = [term for one in live if not one.is_given for term in one.maker.terms]
            yield routine
            for function in self._inner:
                lines = range(function.lineno, (function.end_lineno or 0) + 1)
                pending.append((Routine(file, function.name, lines), function.body))

    def _live(self) -> list[_Step]:
        pending = [step for step in self._steps if step.has_effect]
        live = set()
        while pending:
            if (step := pending.pop()) not in live:
                live.add(step)
                pending += [step.header] if step.header else []
                for name in step.maker.reads:
                    pending += self._writers.pop(name, ())
        return [step for step in self._steps if step in live]

    def _block(self, body: list[ast.stmt], header: _Step | None, depth: int) -> None:
        for node in body if depth < _DEEPEST_BLOCK else ():
            match node:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    self._inner.append(node)
                case ast.Import() | ast.ImportFrom():
                    self._import(node)
                case ast.If(ast.Constant(value)) | ast.While(ast.Constant(False | 0 as value)):
                    self._block(node.body if value else node.orelse, header, depth + 1)
                case ast.Expr(ast.Constant()) | ast.Pass():
                    pass
                case _:
                    self._statement(node, self._step(node, header), depth + 1)
            if isinstance(node, _EXITS) and not self._keep_dead:
                break

    def _step(self, node: ast.stmt, header: _Step | None) -> _Step:
        last = node.lineno if hasattr(node, "body") else node.end_lineno
        lines = self._lines[node.lineno - 1 : last]
        is_given = all(line.strip() in self._given for line in lines)
        self._steps.append(step := _Step(TermMaker(self._values, self._imports), header, is_given))
        return step

    def _statement(self, node: ast.stmt, step: _Step, depth: int) -> None:
        maker = step.maker
        match node:
            case ast.Assign(targets, value):
                self._assign(targets, value, step)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign([target], value, step)
            case ast.AugAssign(target, operator, value):
                self._change(target, step)
                self._bind(target, maker.operation(operator, target, value), step)
            case ast.If():
                self._branch(node, step, depth)
            case ast.For(target, items):
                self._bind(target, maker.join("each", [maker.term(items)], node.lineno), step)
                self._block([*node.body, *node.orelse], step, depth)
            case ast.Expr(ast.Call(ast.Attribute(owner, method)) as call) if method in _FILLING:
                maker.term(call)
                self._change(owner, step)
            case ast.Expr(value):
                maker.term(value)
                step.has_effect = not isinstance(value, _INERT)
            case _:
                self._other(node, step, depth)

    def _other(self, node: ast.stmt, step: _Step, depth: int) -> None:
        values: list[Expression] = []
        body: list[ast.stmt] = []
        for part in ast.iter_child_nodes(node):
            if isinstance(part, ast.stmt):
                body.append(part)
            elif isinstance(part, (ast.ExceptHandler, ast.match_case)):
                body += part.body
            else:
                values.append(step.maker.term(part))
        if values:
            step.maker.join(type(node).__name__, values, node.lineno)
        step.has_effect = not body
        self._block(body, step, depth)

    def _branch(self, node: ast.If, step: _Step, depth: int) -> None:
        step.maker.join("if", [step.maker.term(node.test)], node.lineno)
        before, arms = self._values, []
        for body in (node.body, node.orelse):
            self._values = before.new_child()
            self._block(body, step, depth)
            arms.append(self._values)
        self._values = before
        for name in {**arms[0].maps[0], **arms[1].maps[0]}:
            one, other = (arm.get(name, VARIABLE) for arm in arms)
            before[name] = one if one is other else Expression("either", [one, other])

    def _assign(self, targets: list[ast.expr], value: ast.expr, step: _Step) -> None:
        pairs = [(targets, value)]
        match targets, value:
            case [ast.Tuple(names)], ast.Tuple(values) if len(names) == len(values):
                pairs = [([name], one) for name, one in zip(names, values, strict=True)]
        terms = [step.maker.term(one) for _, one in pairs]
        for (places, one), term in zip(pairs, terms, strict=True):
            for place in places:
                self._bind(place, term, step)
                if isinstance(place, ast.Name):
                    (self._fresh.add if isinstance(one, _FRESH) else self._fresh.discard)(place.id)

    def _bind(self, target: ast.expr, value: Expression, step: _Step) -> None:
        if isinstance(target, ast.Name):
            self._values[target.id] = value
            self._writers[target.id].append(step)
        elif isinstance(target, (ast.Tuple, ast.List)):
            for at, part in enumerate(target.elts):
                self._bind(part, Expression(f"item {at}", [value], target.lineno), step)
        else:
            step.maker.join("store", [step.maker.term(target), value], target.lineno)
            self._change(target, step)

    def _change(self, target: ast.expr, step: _Step) -> None:
        """Note a change in place, which others may see."""
        while isinstance(target, (ast.Attribute, ast.Subscript)):
            target = target.value
        if isinstance(target, ast.Name) and target.id in self._fresh:
            self._writers[target.id].append(step)
        else:
            step.has_effect = True

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        """A library's names stay, under any alias. The student's own could be renamed."""
        if isinstance(node, ast.ImportFrom) and node.level:
            return
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            if (prefix + name).partition(".")[0] not in self._own:
                self._imports[alias.asname or name] = Expression(f"import {prefix}{name}")
