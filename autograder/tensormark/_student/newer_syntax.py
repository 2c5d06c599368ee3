"""Find syntax that this Python accepts and Gradescope's does not."""

from __future__ import annotations

import ast
import io
import tokenize

GRADING_PYTHON = (3, 10)  # The oldest that grades, and the one in Gradescope's usual image.


def newer_syntax(text: str, tree: ast.Module) -> tuple[int, str] | None:
    """Return a line of `text`, which parses as `tree`, and what is too new on it."""
    try:
        ast.parse(text, feature_version=GRADING_PYTHON)
    except SyntaxError as error:
        return error.lineno or 1, error.msg
    # The parser lets the rest through, whatever version it is asked for.
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
            first = node.slice.elts[:1]
            is_bare = first and first[0].col_offset == node.slice.col_offset
            if is_bare and any(isinstance(item, ast.Starred) for item in node.slice.elts):
                return node.lineno, "A starred index needs parentheses before Python 3.11"
    return _newer_f_string(text)


def _newer_f_string(text: str) -> tuple[int, str] | None:
    """Only Python 3.12 and later have these tokens, and only they accept such strings."""
    quotes: list[str] = []  # Of the f-strings that are open.
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        around = quotes[:-1] if kind in ("FSTRING_MIDDLE", "FSTRING_END") else quotes
        if any(quote in token.string for quote in around):
            return token.start[0], "An f-string cannot hold its own quotes before Python 3.12"
        is_break = kind == "NL" and any(len(quote) == 1 for quote in around)
        if around and ("\\" in token.string or kind == "COMMENT" or is_break):
            what = "a backslash, comment or line break"
            return token.start[0], f"An f-string's braces cannot hold {what} before Python 3.12"
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
        elif kind == "FSTRING_END":
            quotes.pop()
    return None
