"""List the edits worth trying on the lines that ran in a problem's functions and their helpers."""

from __future__ import annotations

import ast
import builtins
import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tensormark._protocol.messages import Edit, ListEdits
from tensormark._source.covers import is_covered
from tensormark._support.graphs import reachable
from tensormark._worker.edits.additions import additions
from tensormark._worker.edits.repairs import Vocabulary, replacements
from tensormark._worker.edits.scopes import Kinds

_MAX_LINES = 150  # Of one function.
_MAX_STRINGS = 8
_BLOCK_PARTS = (ast.stmt, ast.ExceptHandler, ast.match_case)


class SourceFunction(NamedTuple):
    """A function at the top of a module, or a method of a class there."""

    file: str
    name: str  # As `covers` has it.
    owner: str  # The class, or "".
    node: ast.FunctionDef
    module: ast.Module


def definitions_in(file: str, module_name: str, tree: ast.Module) -> Iterator[SourceFunction]:
    for top in tree.body:
        owner = top.name if isinstance(top, ast.ClassDef) else ""
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(node, ast.FunctionDef):
                name = ".".join(filter(None, [module_name, owner, node.name]))
                yield SourceFunction(file, name, owner, node, tree)


def list_edits(
    definitions: list[SourceFunction], scopes: Mapping[tuple[str, int], Kinds], request: ListEdits
) -> list[Edit]:
    """Return at most `request.most` + 1, so that the caller can tell if there are too many."""
    written = [one for one in definitions if one.name not in request.given]
    own = [one for one in written if is_covered(one.name, request.covers)]
    free = [one for one in written if not is_covered(one.name, [*request.others, *request.given])]
    suspects = with_helpers(own, free)
    # A method may have stored the wrong thing for this one, and still pass its own tests.
    classes = {(one.file, one.owner) for one in own if one.owner}
    siblings = [one for one in written if (one.file, one.owner) in classes and one not in suspects]
    read = _attributes_of_self(one.node for one in own)
    edits = itertools.chain(
        *(_edits_of(one, scopes, one in own, None) for one in suspects),
        *(_edits_of(one, scopes, False, read) for one in siblings),
    )
    return list(itertools.islice(edits, request.most + 1))


def _attributes_of_self(trees: Iterable[ast.AST]) -> set[str]:
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    return {node.attr for node in nodes if getattr(node.value, "id", "") == "self"}


def with_helpers(own: list[SourceFunction], free: list[SourceFunction]) -> list[SourceFunction]:
    """Add those of the `free` functions that are named, directly or through one another."""

    def named_in(definition: SourceFunction) -> list[SourceFunction]:
        nodes = ast.walk(definition.node)
        named = {getattr(node, field, None) for node in nodes for field in ("id", "attr")}
        return [one for one in free if one.node.name in named or one.owner in named]

    return list(reachable(own, named_in))


def _edits_of(
    definition: SourceFunction,
    scopes: Mapping[tuple[str, int], Kinds],
    is_own: bool,
    stored: set[str] | None,
) -> Iterator[Edit]:
    """With `stored`, only statements that store in one of these attributes of `self` change."""
    function, file = definition.node, definition.file
    ran = {line: scopes[file, line] for line in _lines(function) if (file, line) in scopes}
    if not ran:
        return
    if len(_lines(function)) > _MAX_LINES:
        raise ValueError(f"{definition.name} is too long to search")
    vocabulary = _vocabulary(definition)
    for statement, holder in statements_in(function):
        parts = list(_parts(statement, holder)) if _may_change(statement, stored) else []
        lines = {getattr(node, "lineno", statement.lineno) for node, _ in parts} & ran.keys()
        if not lines:
            continue
        # An inner function could also use the variables around it.
        in_scope = sorted(lines) if _is_at_top(statement, function) else ran
        words = replace(vocabulary, kinds={k: v for n in in_scope for k, v in ran[n].items()})
        seen = {ast.unparse(statement)}
        for node, parent in parts:
            for new, effect in _changes(node, parent, statement, words):
                with replaced(parent, node, new):
                    whole = ast.fix_missing_locations(new) if node is statement else statement
                    text = ast.unparse(whole)
                if text not in seen:
                    seen.add(text)
                    place = statement.lineno, statement.col_offset
                    first, last = _changed_lines(node, new)
                    yield Edit(file, first, last, effect, is_own, *place, text)


def statements_in(function: ast.FunctionDef) -> Iterator[tuple[ast.stmt, ast.AST]]:
    """Yield each statement with its parent, the outermost first."""
    parents: list[ast.AST] = [function]
    for parent in parents:  # It grows meanwhile.
        inside = [one for one in ast.iter_child_nodes(parent) if isinstance(one, _BLOCK_PARTS)]
        parents += inside
        yield from ((one, parent) for one in inside if isinstance(one, ast.stmt))


def _lines(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _is_at_top(statement: ast.stmt, function: ast.FunctionDef) -> bool:
    inner = (n for n in ast.walk(function) if isinstance(n, (ast.FunctionDef, ast.Lambda)))
    return not any(n is not function and statement.lineno in _lines(n) for n in inner)  # type: ignore[arg-type]


def _may_change(statement: ast.stmt, stored: set[str] | None) -> bool:
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef, ast.Raise, ast.Assert, ast.Try)):
        return False
    if isinstance(statement, ast.Expr):
        is_print = ast.unparse(statement).startswith("print(")
        if is_print or isinstance(statement.value, ast.Constant):
            return False
    if stored is None:
        return True
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    targets = [statement.value] if isinstance(statement, ast.Expr) else targets
    return bool(stored & _attributes_of_self(filter(None, targets)))


def _parts(statement: ast.stmt, holder: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Yield a statement and its expressions, but not those of its body, each with its parent."""
    pending: list[tuple[ast.AST, ast.AST]] = [(statement, holder)]
    while pending:
        node, parent = pending.pop()
        if isinstance(node, (ast.stmt, ast.expr)):
            yield node, parent
        for child in ast.iter_child_nodes(node):
            is_text = isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)
            is_annotation = child is getattr(node, "annotation", None)
            if not (isinstance(child, ast.stmt) or is_text or is_annotation):
                pending.append((child, node))


def _changes(
    node: ast.AST, parent: ast.AST, statement: ast.stmt, words: Vocabulary
) -> Iterator[tuple[ast.AST, str]]:
    """Yield each replacement, and whether it "adds" to the code, "removes" or "changes" some."""
    is_called = node is getattr(parent, "func", None)
    if isinstance(node, (ast.FormattedValue, ast.Starred)) or (
        is_called and isinstance(node, ast.Attribute) and ast.unparse(node) not in words.kinds
    ):
        return
    children = list(ast.iter_child_nodes(node))
    for new in replacements(node, words):
        undoes = isinstance(node, (ast.BinOp, ast.UnaryOp)) and new in children
        yield new, "removes" if undoes else "changes"
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    is_result = not isinstance(parent, ast.Expr)
    if isinstance(node, ast.expr) and is_read and is_result and not is_called:
        root = ast.unparse(node).partition(".")[0]
        is_library = root in words.known and isinstance(node, (ast.Name, ast.Attribute))
        if root in words.kinds or not is_library:
            yield from ((new, "adds") for new in additions(node, parent, statement, words))


@contextlib.contextmanager
def replaced(parent: ast.AST, old: ast.AST, new: ast.AST) -> Iterator[None]:
    def swap(value: Any) -> Any:
        return [*map(swap, value)] if isinstance(value, list) else new if value is old else value

    before = dict(vars(parent))
    vars(parent).update({field: swap(value) for field, value in before.items()})
    try:
        yield
    finally:
        vars(parent).update(before)


def _changed_lines(node: Any, new: ast.AST) -> tuple[int, int]:
    """Return the lines on which the edit could be typed: one, unless the node spans several."""
    if isinstance(node, ast.stmt):
        return node.lineno, node.lineno
    if isinstance(node, ast.Call) and isinstance(new, ast.Call) and new.args is node.args:
        if new.keywords is node.keywords:
            return node.func.end_lineno or 0, node.func.end_lineno or 0
    elif isinstance(node, ast.BinOp) and getattr(new, "right", None) is node.right:
        return node.left.end_lineno or 0, node.right.lineno
    return node.lineno, node.end_lineno


def _vocabulary(definition: SourceFunction) -> Vocabulary:
    known, functions, library = set(dir(builtins)), {}, ""
    for top in definition.module.body:
        if isinstance(top, (ast.Import, ast.ImportFrom)):
            for alias in top.names:
                known.add(name := (alias.asname or alias.name).partition(".")[0])
                if alias.name == "torch" or (alias.name == "numpy" and not library):
                    library = name
        elif isinstance(top, (ast.FunctionDef, ast.ClassDef)):
            known.add(top.name)
            if isinstance(top, ast.FunctionDef) and top is not definition.node:
                functions[top.name] = len(top.args.args)
        else:
            known |= {node.id for node in ast.walk(top) if isinstance(node, ast.Name)}
    around = next(top for top in definition.module.body if definition.node.lineno in _lines(top))
    texts = (node.value for node in ast.walk(around) if isinstance(node, ast.Constant))
    keys = dict.fromkeys(text for text in texts if isinstance(text, str) and text.isidentifier())
    return Vocabulary({}, known, functions, list(keys)[:_MAX_STRINGS], library)
