"""Turn IPython's own syntax and built-in names into plain Python, line for line."""

import ast
import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from tensormark._intake.notebook.lines import LineState
from tensormark._source.definitions import Definition
from tensormark._source.parsing import statements_of
from tensormark._source.places import mark_for
from tensormark._support.graphs import reachable
from tensormark._support.text import indent_of, is_code

_RUNS_PYTHON = frozenset(
    {"time", "timeit", "capture", "prun", "debug", "memit", "python", "python3", "px", "ipytest"}
)
_OTHER_LANGUAGES = re.compile(
    r"(?:ba|z|power)?sh(?:ell)?|cmd|sx|system|script|html|js|javascript|latex|markdown|svg|sql|r"
    r"|perl|ruby",
    re.IGNORECASE,
)
_CELL_MAGIC = re.compile(r"\s*%%\s*(\w*)(.*)")
_RUN = re.compile(r"%run\s+(.*)")
_ASSIGNED_TIME = re.compile(r"([\w.,()\[\] ]+=)\s*%time\s+")
_TIMED_STATEMENT = re.compile(r"%time\s+(?=[^-\s!%])")
_COMMAND = re.compile(r"[!%?]|(?:pip3?|conda) +install\b|[\w.*\[\]]+\?\??\s*(?:#.*)?$")
_INLINE_CHECK = re.compile(r"""check\((?:[\s,]|device=|"[^"]*"|'[^']*')*\)[\s;]*(?:#.*)?$""")
_ASSIGNED_COMMAND = re.compile(r"([\w.,()\[\] ]+=)\s*(?:!(?!=)|%(?=[A-Za-z]))")
# Each is one line of plain Python, since the staged module may not import tensormark.
_BUILT_INS = {
    "display": "display = lambda *objects, **_: print(*objects)",
    "get_ipython": 'get_ipython = lambda: __import__("unittest.mock").mock.MagicMock()',
}
_SCRIPT = re.compile(r"""(?:^|\s)(?:"([^"]+)"|'([^']+)'|([^-\s]\S*))""")
_ASYNC = (ast.Await, ast.AsyncFor, ast.AsyncWith)


class CellMagic(NamedTuple):
    line: int  # Its index in the cell.
    name: str
    arguments: str

    @property
    def written_path(self) -> str | None:
        """The file that a `%%writefile` writes, from the notebook's folder."""
        words = [word for word in self.arguments.split() if word not in ("-a", "--append")]
        if self.name not in ("writefile", "file") or not words:
            return None
        return _local_path(" ".join(words).strip("\"'"))

    @property
    def appends(self) -> bool:
        return not {"-a", "--append"}.isdisjoint(self.arguments.split())

    @property
    def holds_python(self) -> bool:
        return self.name in _RUNS_PYTHON or (self.written_path or "").endswith(".py")

    @property
    def is_known(self) -> bool:
        return bool(self.holds_python or self.written_path or _OTHER_LANGUAGES.fullmatch(self.name))

    def commented(self, lines: list[str], keep_body: bool) -> list[str]:
        if not keep_body:
            return [f"# {line}" for line in lines]
        return [*lines[: self.line], f"# {lines[self.line]}", *lines[self.line + 1 :]]


def cell_magic(lines: list[str]) -> CellMagic | None:
    index = next((index for index, line in enumerate(lines) if is_code(line)), None)
    if index is None or not (magic := _CELL_MAGIC.match(lines[index])):
        return None
    return CellMagic(index, magic[1], magic[2])


def without_line_magics(lines: list[str], context: LineState) -> list[str]:
    """Comment out or translate each `%magic` and `!command` that starts a statement."""
    plain = []
    in_command = False
    for line in lines:
        if in_command:
            plain.append(f"# {line}")
            in_command = line.endswith("\\")
            continue
        if not context.is_open:
            indent = indent_of(line)
            statement = line[len(indent) :]
            if timed := _TIMED_STATEMENT.match(statement):
                line = indent + statement[timed.end() :]
            elif timed := _ASSIGNED_TIME.match(statement):
                line = f"{indent}{timed[1]} {statement[timed.end() :]}"
            elif script := _RUN.match(statement):
                line = indent + _run_statement(script[1])
            elif (neutral := _neutral(statement, indent)) is not None:
                plain.append(neutral)
                in_command = line.endswith("\\")
                continue
        plain.append(line)
        context = context.after(line)
    return plain


def _neutral(statement: str, indent: str) -> str | None:
    if not indent and _INLINE_CHECK.match(statement):
        return mark_for(statement) or f"# {statement}"
    if _COMMAND.match(statement):
        # At the margin, `pass` would end a class that goes on in the next cell.
        return f"{indent}pass  # {statement}" if indent else f"# {statement}"
    if assigned := _ASSIGNED_COMMAND.match(statement):
        return f"{indent}{assigned[1]} []  # {statement[assigned.end() - 1 :]}"
    return None


def built_ins_for(text: str) -> list[str]:
    return [line for name, line in _BUILT_INS.items() if re.search(rf"(?<![\w.]){name}\b", text)]


def _local_path(path: str) -> str:
    """Where a path in a magic lies from the notebook. Colab's working folder is /content."""
    pure = PurePosixPath(path.replace("\\", "/").removeprefix("/content/"))
    return pure.name if pure.is_absolute() or ".." in pure.parts or ":" in path else str(pure)


def _run_statement(arguments: str) -> str:
    """Translate `%run`. As for any other module, a main guard's body does not run."""
    if not (script := _SCRIPT.search(arguments)):
        return "pass"
    path = _local_path(script[1] or script[2] or script[3])
    module = re.sub(r"\.(?:py|ipynb)$", "", path).split("/")
    if "-i" in arguments[: script.start()].split() or not all(map(str.isidentifier, module)):
        return f"exec(compile(open({path!r}, 'rb').read(), {path!r}, 'exec'), globals())"
    names = "{k: v for k, v in vars(_script).items() if not k.startswith('__')}"
    return f"import {'.'.join(module)} as _script; globals().update({names})"


def without_top_level_await(lines: list[str]) -> list[str]:
    """Run each statement that awaits in an event loop of its own. Lines keep their numbers."""
    text = "\n".join(lines)
    if "await" not in text and "async" not in text:
        return lines
    plain = list(lines)
    spans = {(n.lineno - 1, n.end_lineno or n.lineno) for n in statements_of(text) if _awaits(n)}
    for start, end in spans:
        source = "\n".join(lines[start:end])
        padded = f"'\\n' * (__import__('sys')._getframe().f_lineno - 1) + {source!r}"
        file = "__import__('sys')._getframe().f_code.co_filename"
        code = f"compile({padded}, {file}, 'exec', {ast.PyCF_ALLOW_TOP_LEVEL_AWAIT})"
        statement = f"__import__('asyncio').run(eval({code}, globals()))"
        plain[start:end] = [statement] + [""] * (end - start - 1)
    return plain


def _awaits(statement: ast.stmt) -> bool:
    def inside(node: ast.AST) -> Iterable[ast.AST]:
        return () if isinstance(node, Definition) else ast.iter_child_nodes(node)

    nodes: Iterable[ast.AST] = reachable([statement], inside)
    return any(isinstance(node, _ASYNC) or getattr(node, "is_async", False) for node in nodes)
