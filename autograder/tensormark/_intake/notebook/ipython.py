"""Stand in for what IPython gives a cell: its built-in names, `%run` and top-level `await`."""

import ast
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from tensormark._source.definitions import Definition
from tensormark._source.parsing import statements_of
from tensormark._support.graphs import reachable

# Each is one line of plain Python, since the staged module may not import tensormark.
_BUILT_INS = {
    "display": "display = lambda *objects, **_: print(*objects)",
    "get_ipython": 'get_ipython = lambda: __import__("unittest.mock").mock.MagicMock()',
}
_SCRIPT = re.compile(r"""(?:^|\s)(?:"([^"]+)"|'([^']+)'|([^-\s]\S*))""")
_ASYNC = (ast.Await, ast.AsyncFor, ast.AsyncWith)


def built_ins_for(text: str) -> list[str]:
    return [line for name, line in _BUILT_INS.items() if re.search(rf"(?<![\w.]){name}\b", text)]


def local_path(path: str) -> str:
    """Where a path in a magic lies from the notebook. Colab's working folder is /content."""
    pure = PurePosixPath(path.replace("\\", "/").removeprefix("/content/"))
    return pure.name if pure.is_absolute() or ".." in pure.parts or ":" in path else str(pure)


def run_statement(arguments: str) -> str:
    """Translate `%run`. As for any other module, a main guard's body does not run."""
    if not (script := _SCRIPT.search(arguments)):
        return "pass"
    path = local_path(script[1] or script[2] or script[3])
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
