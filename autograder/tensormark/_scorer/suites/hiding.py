"""In the scorer: take a suite's hidden tests, and all that only they use, out of its modules."""

from __future__ import annotations

import ast
import re
import unittest
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from tensormark._source.definitions import Function, bound_names, line_indices
from tensormark._support.graphs import reachable

_FOUND_BY_A_RUNNER = re.compile(r"(?i)test|setup|teardown|load_tests")


class _SuiteStatement(NamedTuple):
    """A statement of a module, or of a class that has a hidden test."""

    file: str
    node: ast.stmt
    is_hidden: bool  # Whether it is a hidden test.
    defines: set[str]  # The names that it binds or fills.
    uses: set[str]


def without_hidden(modules: dict[str, str], omitted: list[str], functions: bool) -> dict[str, str]:
    """Blank out the omitted methods, and with `functions` those too. Lines keep their numbers.

    In a unittest suite, other code may refer to a function outside a class.
    """
    hidden = {name for name in omitted if functions or name.count(".") > 1}
    if not hidden:
        return modules
    statements = [
        statement
        for file, text in modules.items()
        for statement in _statements(file, ast.parse(text).body, PurePosixPath(file).stem, hidden)
    ]
    others = [one for one in statements if not one.is_hidden]

    def needed_for(name: str) -> list[str]:
        return [used for one in others if name in one.defines for used in one.uses]

    def used_by(starts: list[_SuiteStatement]) -> set[str]:
        return set(reachable((name for one in starts for name in one.uses), needed_for))

    secret = used_by([one for one in statements if one.is_hidden])
    secret -= used_by([one for one in others if not (one.defines and one.defines <= secret)])
    lines = {file: text.split("\n") for file, text in modules.items()}
    for one in statements:
        if one.is_hidden or (one.defines and one.defines <= secret):
            _blank(lines[one.file], one.node)
    return {file: "\n".join(text) for file, text in lines.items()}


def _statements(
    file: str, body: list[ast.stmt], prefix: str, hidden: set[str]
) -> Iterator[_SuiteStatement]:
    for node in body:
        name = f"{prefix}.{getattr(node, 'name', '')}"
        if isinstance(node, ast.ClassDef) and any(one.startswith(f"{name}.") for one in hidden):
            members = list(_statements(file, node.body, name, hidden))
            if _has_only_hidden_tests(node, members):  # Its `setUp` is as secret as they are.
                yield from (one._replace(uses={node.name}) for one in members if one.is_hidden)
                yield _SuiteStatement(file, node, False, {node.name}, _words(node))
            else:
                heading = _words(*node.bases, *node.keywords, *node.decorator_list)
                yield from [*members, _SuiteStatement(file, node, False, set(), heading)]
        elif isinstance(node, ast.If | ast.Try | ast.With) and not bound_names(node).isdisjoint(
            one.removeprefix(f"{prefix}.").partition(".")[0] for one in hidden
        ):
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.stmt | ast.ExceptHandler):
                    inner = [child] if isinstance(child, ast.stmt) else child.body
                    yield from _statements(file, inner, prefix, hidden)
                else:
                    yield _SuiteStatement(file, node, False, set(), _words(child))
        else:
            yield _SuiteStatement(file, node, name in hidden, _defined_by(node), _words(node))


def _has_only_hidden_tests(node: ast.ClassDef, members: list[_SuiteStatement]) -> bool:
    inherits_tests = not _words(*node.bases) <= {"unittest", "TestCase", "object"}
    shown = [name for one in members if not one.is_hidden for name in bound_names(one.node)]
    return not inherits_tests and not any(name.lower().startswith("test") for name in shown)


def _defined_by(node: ast.stmt) -> set[str]:
    """Return nothing for a statement that may matter although no code names it."""
    text, names = ast.unparse(node), bound_names(node)
    if isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef) or "autouse" in text:
        return set()
    if isinstance(node, Function) and _FOUND_BY_A_RUNNER.match(node.name):
        return set()
    if any(name.startswith("pytest") or hasattr(unittest.TestCase, name) for name in names):
        return set()
    filled = re.match(r"(\w+)(\[|\.(append|add|extend|update)\()", text)
    return {filled[1]} if filled else names


def _words(*nodes: ast.AST) -> set[str]:
    return {word for node in nodes for word in re.findall(r"\w+", ast.unparse(node))}


def _blank(lines: list[str], node: ast.stmt) -> None:
    span = line_indices(node)
    before = lines[node.lineno - 1].encode()[: node.col_offset].decode()
    after = lines[span[-1]].encode()[node.end_col_offset :].decode()
    if not before.strip() and not after.lstrip().startswith(";"):  # It has its lines to itself.
        lines[span.start : span.stop] = [f"{before}pass", *[""] * (len(span) - 1)]
