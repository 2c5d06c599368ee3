"""Expressions as trees that renaming and splitting leave the same.

A variable stands for the tree that was assigned to it, so `t = a * b; t + c` is `a * b + c`.
"""

from __future__ import annotations

import ast
import builtins
import zlib
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from functools import lru_cache

DEPTH = 4  # The deepest shape that is compared.
_DEEPEST_EXPRESSION = 50
_BUILTINS = frozenset(name for name, value in vars(builtins).items() if callable(value))
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_COMMUTATIVE = frozenset(["Add", "Mult", "BitAnd", "BitOr", "And", "Or", "Eq", "NotEq", "either"])
_NEUTRAL = {"Add": 0, "Sub": 0, "Mult": 1, "Div": 1}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)


@lru_cache(maxsize=4096)
def _number(label: str) -> int:
    """Unlike a string's hash, that of a tuple of numbers is the same in every process."""
    return zlib.crc32(label.encode(errors="replace"))


class Expression:
    """`shapes[n]` is a hash of the tree down to `n` levels below its top."""

    __slots__ = ("children", "label", "line", "shapes")

    def __init__(self, label: str, children: Sequence[Expression] = (), line: int = 0) -> None:
        self.label, self.children, self.line = label, children, line
        top = _number(label)
        if not children:
            self.shapes = [top] * (DEPTH + 1)
            return
        order = sorted if label in _COMMUTATIVE else tuple
        levels = zip(*[child.shapes for child in children], strict=True)
        # Cut off below its top, a tree looks like any variable.
        self.shapes = [_VARIABLE, *[hash((top, *order(level))) for level in levels]][: DEPTH + 1]

    def fragments(self) -> Iterator[tuple[int, int]]:
        """Yield each different shape, with its depth."""
        for depth in range(1, DEPTH + 1):
            if self.shapes[depth] != self.shapes[depth - 1]:
                yield self.shapes[depth], depth


_VARIABLE = _number("variable")
VARIABLE = Expression("variable")


class TermMaker:
    """Translates the expressions of one statement, and notes what they hold."""

    def __init__(
        self, values: MutableMapping[str, Expression], imports: Mapping[str, Expression]
    ) -> None:
        self._values, self._imports = values, imports
        self._bound: list[str] = []  # By the comprehensions and lambdas around an expression.
        self.terms: list[Expression] = []
        self.reads: set[str] = set()

    def join(self, label: str, children: Sequence[Expression], line: int) -> Expression:
        self.terms.append(term := Expression(label, children, line))
        return term

    def operation(
        self, operator: ast.AST, left: ast.expr, right: ast.expr, depth: int = 0
    ) -> Expression:
        label = type(operator).__name__
        if isinstance(right, ast.Constant) and right.value == _NEUTRAL.get(label, ()):
            return self.term(left, depth)
        operands = [self.term(left, depth), self.term(right, depth)]
        if label in _MIRRORED:
            label, operands = _MIRRORED[label], operands[::-1]
        return self.join(label, operands, left.lineno)

    def term(self, node: ast.AST | None, depth: int = 0) -> Expression:
        if (depth := depth + 1) > _DEEPEST_EXPRESSION:
            return VARIABLE
        match node:
            case ast.Name(name):
                return self._named(name)
            case ast.Constant(value):
                # Python refuses to write a huge integer in decimal.
                return Expression(hex(value) if isinstance(value, int) else repr(value))
            case ast.Attribute(ast.Name("self")):  # As easily renamed as a variable.
                return Expression("field")
            case ast.Attribute(value, name):
                owner = self.term(value, depth)
                if owner.label.startswith("import ") and "(" not in owner.label:
                    return Expression(f"{owner.label}.{name}")
                return self.join(f".{name}", [owner], node.lineno)
            case ast.Call():
                return self._call(node, depth)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self.operation(operator, left, right, depth)
            case ast.BoolOp() | ast.UnaryOp():
                operands = node.values if isinstance(node, ast.BoolOp) else [node.operand]
                children = [self.term(one, depth) for one in operands]
                return self.join(type(node.op).__name__, children, node.lineno)
            case ast.Slice(lower, upper, step):
                children = [self.term(one, depth) for one in (lower, upper, step)]
                return self.join("Slice", children, node.lineno)
            case ast.NamedExpr(ast.Name(name), value):
                self._values[name] = self.term(value, depth)
                return self._values[name]
            case None:
                return Expression("None")
        return self._other(node, depth)

    def _named(self, name: str) -> Expression:
        if name in self._bound:
            return VARIABLE
        self.reads.add(name)
        known = self._values.get(name) or self._imports.get(name)
        return known or (Expression(f"import {name}") if name in _BUILTINS else VARIABLE)

    def _call(self, call: ast.Call, depth: int) -> Expression:
        """What is called goes in the label, so that the shallowest shape already has it."""
        function = self.term(call.func, depth)
        label, children = f"{function.label}(", list(function.children)
        children += [self.term(one, depth) for one in call.args]
        for keyword in sorted(call.keywords, key=lambda one: one.arg or ""):
            label += f"{keyword.arg}="
            children.append(self.term(keyword.value, depth))
        # A call of a call of a call must not make the label, or the children, grow without end.
        return self.join(label[-200:], children[-100:], call.lineno)

    def _other(self, node: ast.AST, depth: int) -> Expression:
        outer = len(self._bound)
        if isinstance(node, _COMPREHENSIONS):
            targets = (one for loop in node.generators for one in ast.walk(loop.target))
            self._bound += [one.id for one in targets if isinstance(one, ast.Name)][:20]
        elif isinstance(node, ast.Lambda):
            self._bound += [one.arg for one in node.args.args][:20]
        parts = (one for one in ast.iter_child_nodes(node) if not isinstance(one, ast.expr_context))
        children = [self.term(one, depth) for one in parts]
        del self._bound[outer:]
        label = type(node).__name__
        if not children:
            return Expression(label)
        return self.join(label, children, getattr(node, "lineno", 0))
