"""Disguise a copy of a module as a student might, without changing what it computes."""

from __future__ import annotations

import ast
import itertools
import random
from collections.abc import Callable, Iterator

_DEAD_LINES = (
    "{new} = {old}",
    "{new} = [{number}] * {number}",
    "{new} = len(str({old})) + {number}",
    "{new} = {number}\n{new} += {number}",
    "{new} = []\nfor {new}_ in range({number}):\n    {new}.append({new}_ * {number})",
    "if False:\n    {old} = {old} * {number}",
    "if {number} < 0:\n    print({old})",
)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Return)
_LAZY = (ast.Lambda, ast.IfExp, ast.BoolOp, ast.ListComp, ast.SetComp, ast.DictComp)


def _blocks(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    """Yield each list of statements in a function, those that are added meanwhile aside."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    for node in dict.fromkeys(node for function in functions for node in ast.walk(function)):
        for part in ("body", "orelse"):
            if isinstance(block := getattr(node, part, None), list) and block:
                yield block


def _names(node: ast.AST) -> list[ast.Name]:
    return [one for one in ast.walk(node) if isinstance(one, ast.Name)]


def _assigned(node: ast.AST) -> set[str]:
    targets = getattr(node, "targets", None) or [getattr(node, "target", ast.Pass())]
    return {name.id for target in targets for name in _names(target)}


def rename(tree: ast.Module, rng: random.Random) -> None:
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        names = _names(function)
        local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        local -= {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
        new = {name: f"v{rng.getrandbits(32):x}" for name in sorted(local)}
        for name in names:
            name.id = new.get(name.id, name.id)


def reorder(tree: ast.Module, rng: random.Random) -> None:
    """Shuffle the functions and methods, and swap assignments that do not use each other."""
    for body in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        places = [at for at, node in enumerate(body) if isinstance(node, ast.FunctionDef)]
        shuffled = [body[at] for at in rng.sample(places, len(places))]
        for at, function in zip(places, shuffled, strict=True):
            body[at] = function
    for block in _blocks(tree):
        for at in [*range(len(block) - 1)] * 3:
            pair = block[at : at + 2]
            is_free = all(isinstance(one, (ast.Assign, ast.AugAssign)) for one in pair) and not any(
                _assigned(one) & {name.id for name in _names(other)}
                for one, other in (pair, pair[::-1])
            )
            if is_free and rng.random() < 0.7:
                block[at : at + 2] = pair[::-1]


def add_dead_lines(tree: ast.Module, rng: random.Random) -> None:
    """Follow each assignment to a name with a statement that has no effect."""
    numbers = itertools.count()
    for block in _blocks(tree):
        for at, node in reversed(list(enumerate(block))):
            if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
                line = rng.choice(_DEAD_LINES).format(
                    new=f"spare{next(numbers)}", old=target.id, number=rng.randrange(2, 50)
                )
                block[at + 1 : at + 1] = ast.parse(line).body


class _Splitter(ast.NodeTransformer):
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.hoisted: list[ast.stmt] = []

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, (*_LAZY, ast.GeneratorExp)):
            return node
        self.generic_visit(node)
        if not isinstance(node, (ast.BinOp, ast.Call)) or self.rng.random() > 0.7:
            return node
        name = f"part{self.rng.getrandbits(32):x}"
        self.hoisted += ast.parse(f"{name} = {ast.unparse(node)}").body
        return ast.Name(name, ast.Load())


def split_expressions(tree: ast.Module, rng: random.Random) -> None:
    for block in _blocks(tree):
        for at, node in reversed(list(enumerate(block))):
            if isinstance(node, _SIMPLE) and node.value:
                splitter = _Splitter(rng)
                splitter.generic_visit(node.value)
                block[at:at] = splitter.hoisted


Disguise = Callable[[ast.Module, random.Random], None]
DISGUISES: dict[str, list[Disguise]] = {
    "renamed": [rename],
    "reordered": [reorder],
    "dead lines": [add_dead_lines],
    "split": [split_expressions],
    "all four": [split_expressions, add_dead_lines, reorder, rename],
}


def disguised(files: dict[str, str], kind: str, rng: random.Random) -> dict[str, str]:
    trees = {name: ast.parse(text) for name, text in files.items()}
    for tree, disguise in itertools.product(trees.values(), DISGUISES[kind]):
        disguise(tree, rng)
    return {name: ast.unparse(tree) + "\n" for name, tree in trees.items()}
