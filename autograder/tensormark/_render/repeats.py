"""Show each warning and each hint once."""

from __future__ import annotations

import re

# A warning comes with its line of code.
_REPEATABLE = re.compile(r"^(?:.+\d: \w*Warning: .*(?:\n  .*)?|Hint: .*)(?:\n|\Z)", re.MULTILINE)


def without_repeats(text: str, seen: set[str]) -> str:
    """Leave out the warnings and hints that are in `seen`, and add the others to it."""

    def once(found: re.Match[str]) -> str:
        is_new = found[0].strip() not in seen
        seen.add(found[0].strip())
        return found[0] if is_new else ""

    return _REPEATABLE.sub(once, text).strip("\n")
