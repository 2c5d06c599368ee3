"""Cut a module into pieces that compare as syntax trees, without comments or line numbers."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

from tensormark._source.definitions import line_indices
from tensormark._source.parsing import try_parsing

# Hundreds of variants share most of their statements, and dumping a tree is slow.
_SYNTAX_BY_TEXT: dict[tuple[object, ...], str] = {}


class Piece(NamedTuple):
    """A statement of the module or of a class, or the start or end of a class."""

    node: ast.stmt
    syntax: str


def tree_of(text: str) -> ast.Module:
    """A module that does not parse counts by its text. Whatever imports it will say why."""
    return try_parsing(text) or ast.parse(repr(text))


def pieces_of(body: list[ast.stmt], lines: list[str]) -> Iterator[Piece]:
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
