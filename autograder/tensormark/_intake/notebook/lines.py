"""Follow strings and brackets from line to line, to know where a statement can start."""

import re
from typing import NamedTuple

_TOKEN = re.compile(r"""\\.?|'''|\"\"\"|["'#()\[\]{}]""")


class LineState(NamedTuple):
    """What is still open at the end of a line."""

    quote: str = ""
    brackets: int = 0
    backslash: bool = False

    @property
    def is_open(self) -> bool:
        return any(self)

    def after(self, line: str) -> "LineState":
        quote, brackets, backslash = self.quote, self.brackets, False
        position = 0
        while match := _TOKEN.search(line, position):
            token, position = match[0], match.end()
            if token[0] == "\\":
                backslash = token == "\\"
            elif quote:
                if token.startswith(quote):
                    position, quote = match.start() + len(quote), ""
            elif token == "#":
                break
            elif token[0] in "'\"":
                quote = token
            else:
                brackets = brackets + 1 if token in "([{" else max(brackets - 1, 0)
        return LineState(quote if len(quote) == 3 or backslash else "", brackets, backslash)
