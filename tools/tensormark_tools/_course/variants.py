"""Mistakes and alternatives: fragments that are spliced into the reference by qualified name."""

from __future__ import annotations

import ast
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tensormark._source import parsing
from tensormark._source.definitions import Definition, functions, variables
from tensormark._support.errors import CourseError
from tensormark._support.modules import import_name
from tensormark_tools._course.cache import Cache
from tensormark_tools._course.config import Config
from tensormark_tools._course.layout import files_under, read_text
from tensormark_tools._course.markers import parse
from tensormark_tools._course.notebooks import notebook_as_module

Sources = Mapping[str, str]  # Source text by file name.
_READERS = {".py": read_text, ".ipynb": notebook_as_module}


@dataclass(frozen=True)
class Variant:
    """Code that the tests can be run on: a mistake, an alternative, a mutant or the reference."""

    name: str  # It also names an entry in the cache of outcomes.
    sources: Sources  # The whole solution.
    # Failures are kept only where they are expected. Any other is shown to the instructor, so
    # it is run anew, and its message never has the line numbers of an earlier edit.
    should_fail: bool = False
    hint: str = ""
    replaced: Sequence[str] = ()  # As `module.function`, `module.Class.method` or `module.name`.
    folder: Path | None = None  # Artifacts in this folder replace the reference's.


def read_variants(folder: Path, reference: Sources, cache: Cache, config: Config) -> list[Variant]:
    variants = []
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if path.is_dir() and path.name[0] not in "._":
            own = {
                file.relative_to(path).with_suffix(".py").as_posix(): _READERS[file.suffix](file)
                for file in files_under(path)
                if file.suffix in _READERS
            }
            has_artifacts = any((path / name).is_file() for name in config.artifacts)
            if own and not (has_artifacts or own.keys() & reference.keys()):
                raise CourseError(f"{path} holds none of {', '.join(reference)}.")
            if own or has_artifacts:
                variants.append(Variant(path.name, {**reference, **own}, folder=path))
        elif path.suffix == ".py" and path.name[0] != ".":
            variants.append(_read_fragment(path, reference, cache, config.pythonpath))
    return variants


def _read_fragment(path: Path, reference: Sources, cache: Cache, pythonpath: list[str]) -> Variant:
    return cache.remember(
        f"{path.parent.name}/{path.name}",
        [sys.version, path.read_bytes(), *reference, *reference.values(), *pythonpath],
        lambda: splice(read_text(path), reference, path.stem, str(path), pythonpath),
    )


def splice(
    fragment: str, base: Sources, name: str, where: str, pythonpath: Sequence[str] = ()
) -> Variant:
    tree = parse(fragment, where)
    hint = " ".join((ast.get_docstring(tree) or "").split())
    modules = {file: _parsed(source, file) for file, source in base.items()}
    names = {file: import_name(file, pythonpath) for file in base}
    replacing: dict[str, list[ast.stmt]] = {}
    additions: list[ast.stmt] = []
    for node in tree.body[1 if hint else 0 :]:
        if home := _home(node, modules, names, where):
            replacing.setdefault(home, []).append(node)
        else:
            additions.append(node)
    if not replacing:
        raise CourseError(
            f"{where} replaces nothing: it defines no name that the reference does. "
            "Rename its function, or delete the file."
        )
    sources, replaced = dict(base), []
    for file, nodes in replacing.items():
        module, stem = parsing.parse(base[file]), names[file]
        replaced += [found for found, _ in functions(ast.Module(nodes, []), f"{stem}.")]
        replaced += variables(ast.Module(nodes, []), f"{stem}.")
        position = min(_places(module.body, node)[0] for node in nodes)
        for node in nodes:
            _replace(module.body, node)
        module.body[position:position] = [
            node for node in additions if not _imports(node, "__future__", stem)
        ]
        if any(_imports(node, "__future__") for node in additions):
            module.body.insert(0, ast.ImportFrom("__future__", [ast.alias("annotations")], 0))
        sources[file] = ast.unparse(module) + "\n"
    return Variant(name, sources, hint=hint, replaced=replaced)


@lru_cache(32)
def _parsed(source: str, file: str) -> ast.Module:
    """Return a tree that is shared, and so must not be changed."""
    return parse(source, file)


def _imports(node: ast.stmt, *modules: str) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module in modules


def _name(node: ast.stmt) -> str | None:
    if isinstance(node, Definition):
        return node.name
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
    assigns = isinstance(node, (ast.Assign, ast.AnnAssign))
    return targets[0].id if assigns and isinstance(targets[0], ast.Name) else None


def _places(body: list[ast.stmt], new: ast.stmt) -> list[int]:
    """Return the statements that bind what `new` does."""
    name, is_variable = _name(new), not isinstance(new, Definition)
    return [
        index
        for index, node in enumerate(body)
        if name and (_name(node) == name or (is_variable and name in variables(node)))
    ]


def _home(
    node: ast.stmt, modules: dict[str, ast.Module], names: dict[str, str], where: str
) -> str | None:
    """Return the file whose definition this one replaces. `names` has each file's import name."""
    if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Attribute):
        for file in (file for file in modules if names[file] == ast.unparse(target.value)):
            node.targets[0], modules = ast.Name(target.attr, ast.Store()), {file: modules[file]}
            if not _places(modules[file].body, node):
                raise CourseError(
                    f"{where}, line {node.lineno}: that module does not define {target.attr}."
                )
    homes = [file for file, module in modules.items() if _places(module.body, node)]
    for mark in node.decorator_list if isinstance(node, Definition) else ():
        if isinstance(mark, ast.Call) and ast.unparse(mark.func) == "replaces":
            node.decorator_list.remove(mark)  # type: ignore[attr-defined]
            given = [getattr(argument, "value", "") for argument in mark.args]
            named = [file for file in homes if [names[file]] == given]
            if not named:
                raise CourseError(
                    f"{where}, line {mark.lineno}: that module does not define {_name(node)}."
                )
            return named[0]
    if len(homes) > 1 and isinstance(node, Definition):
        raise CourseError(
            f"{where}, line {node.lineno}: {node.name} is in {' and '.join(homes)}. "
            f'Say which with @replaces("{names[homes[0]]}").'
        )
    return homes[0] if len(homes) == 1 else None


def _replace(body: list[ast.stmt], new: ast.stmt) -> None:
    places = _places(body, new)
    old = body[places[0]] if places else None
    if isinstance(old, ast.ClassDef) and isinstance(new, ast.ClassDef):
        old.bases = new.bases or old.bases
        old.decorator_list = new.decorator_list or old.decorator_list
        for member in new.body:
            _replace(old.body, member)
    elif old is None:
        body.append(new)
    elif isinstance(new, Definition) or (len(places) == 1 and _stands_alone(old, new)):
        body[places[0]] = new
    else:  # A variable that is worked out in steps gets its new value after the last.
        body.insert(places[-1] + 1, new)


def _stands_alone(old: ast.stmt, new: ast.stmt) -> bool:
    """Tell whether `new` can replace `old`, which binds one name that `new` does not read."""
    name = _name(new)
    uses = sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(new))
    return _name(old) == name and set(variables(old)) <= {name} and uses == 1
