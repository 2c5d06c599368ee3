"""Find what a source defines, by pattern: it may have syntax errors, and it is never run."""

import re
from typing import NamedTuple

_LANDMARK = re.compile(
    r"\n([ \t]*)(?:(?:async +)?(?:def|class) +(\w{1,100}) *[(:\[]"
    r"|(return|raise +NotImplementedError)\b)"
)
_VARIABLES = re.compile(
    r"\n((?:\w{1,100}, *){0,20}\w{1,100}) *(?::[^=\n]{1,100})?=(?!=)( *\.\.\. *(?=[#\n]|$))?"
)


class Definition(NamedTuple):
    name: str  # Qualified, as in "MLP.forward".
    line: int


class Outline(NamedTuple):
    definitions: list[Definition]
    defined: frozenset[str]  # With the module's variables.
    unfinished: frozenset[str]  # Whose last definition raises NotImplementedError, or is `...`.


def outline(text: str) -> Outline:
    text = f"\n{text}"
    definitions = []
    unfinished: set[str] = set()
    enclosing: list[tuple[int, str]] = []
    line = position = 0
    returned_at = None
    for match in _LANDMARK.finditer(text):
        indent, name = len(match[1]), match[2]
        while enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        if name:
            line += text.count("\n", position, match.start() + 1)
            position = match.start() + 1
            qualified = f"{enclosing[-1][1]}.{name}" if enclosing else name
            enclosing.append((indent, qualified))
            definitions.append(Definition(qualified, line))
            unfinished.discard(qualified)
            returned_at = None
        elif match[3] == "return":
            returned_at = indent
        elif returned_at != indent:  # Students often leave the stub's raise under their return.
            unfinished.update(qualified for _, qualified in enclosing)
    defined = frozenset(definition.name for definition in definitions)
    is_blank = {
        name.strip(): bool(blank)
        for names, blank in _VARIABLES.findall(text)
        for name in names.split(",")
    }
    unfinished.update(name for name in is_blank.keys() - defined if is_blank[name])
    return Outline(definitions, defined.union(is_blank), frozenset(unfinished))
