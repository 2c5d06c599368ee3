"""Parse small pieces of a student's code, which is never run here."""

import ast
import warnings

MAX_PARSED = 20_000  # This runs in the scorer, and more text could nest deeply enough to crash it.
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def statements_of(text: str) -> list[ast.stmt]:
    """Return the top-level statements, or none if the text is too long or does not parse."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text).body if len(text) <= MAX_PARSED else []
    except UNPARSABLE:
        return []
