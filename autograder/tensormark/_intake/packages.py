"""Decide which folder Python starts in, so that the modules import as they did at home."""

import keyword
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tensormark._intake.files import File, Parts
from tensormark._intake.limits import MAX_FOLDER_DEPTH
from tensormark._intake.listing import Intake
from tensormark._intake.names import module_of
from tensormark._intake.sources import StudentCode
from tensormark._support.graphs import reachable
from tensormark._support.modules import is_installed

_MAX_LEVEL = 8
_MAX_FOLLOWED = 200


@dataclass(frozen=True)
class Arrangement:
    """Where files are staged. Every path here is a staged one, except the keys of `renamed`."""

    home: Parts
    modules: dict[str, Parts]  # By the required file's name.
    prefix: Parts = ()  # Folders added around a hand-in whose top folder is itself a package.
    renamed: Mapping[Parts, str] = field(default_factory=dict)  # Names that Python cannot import.

    def place(self, parts: Parts) -> Parts:
        names = (self.renamed.get(parts[: n + 1], part) for n, part in enumerate(parts))
        return (*self.prefix, *names)


def base_of(file: File, module: str) -> Parts:
    """Return the folder above the module's packages, or the file's own if those are missing."""
    packages = tuple(module.split("/")[:-1])
    depth = len(file.folder) - len(packages)
    return file.folder[:depth] if depth >= 0 and file.folder[depth:] == packages else file.folder


def arrange(
    taken: Mapping[str, StudentCode], base: Parts, files: Sequence[File], intake: Intake
) -> Arrangement:
    """`base` is the folder with most of the work."""
    tree, reserved = _Tree(files, intake), intake.reserved
    roots = []  # The folders above top packages. A negative depth lies above the hand-in.
    for name, code in taken.items():
        if (depth := tree.root_depth(code, name)) is not None:
            roots.append((depth, code.file.folder))
    if not roots:
        return Arrangement(base, {name: base + _parts(name) for name in taken})

    depth = min(depth for depth, _ in roots)
    while len({folder[: max(depth, 0)] for _, folder in roots}) > 1:
        depth -= 1
    above = roots[0][1][: max(depth, 0)]
    # `test` is in the standard library, although `sys.stdlib_module_names` omits it.
    taken_names = {"test", *(module_of(name).removesuffix(".py") for name in (*taken, *reserved))}

    def importable(name: str, is_top: bool) -> str:
        if name in tree.named_packages:
            return name
        name = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
        is_taken = name in taken_names or is_installed(name)
        return f"{name}_" if keyword.iskeyword(name) or (is_top and is_taken) else name

    # The hand-in's own name is left out, since it differs from one platform to the next.
    prefix = ("work",) * -depth
    if prefix:
        prefix = (*prefix[:-1], tree.own_name or importable("work", is_top=True))
    renamed = {
        folder[: n + 1]: importable(folder[n], is_top=n == depth)
        for folder in (code.file.folder for code in taken.values())
        if folder[: len(above)] == above
        for n in range(len(above), len(folder))
    }
    arrangement = Arrangement(above, {}, prefix, renamed)
    for name, code in taken.items():
        own = base_of(code.file, name)
        folder = arrangement.place(own) if own[: len(above)] == above else above
        arrangement.modules[name] = folder + _parts(name)
    return arrangement


def _parts(module: str) -> Parts:
    return tuple(module_of(module).split("/"))


class _Tree:
    def __init__(self, files: Sequence[File], intake: Intake) -> None:
        self._scripts = {file.parts: file for file in files if file.name.endswith(".py")}
        self._folders = {parts[:n] for parts in self._scripts for n in range(len(parts))}
        self._intake = intake
        self.named_packages: set[str] = set()  # Folders that the work imports by name.
        self.own_name: str | None = None  # What the work calls the hand-in's top folder.

    def root_depth(self, code: StudentCode, module: str) -> int | None:
        """Return the depth of the folder above a module's top package, or None if it has none."""
        base = base_of(code.file, module)
        is_moved = "/" in module and base == code.file.folder  # It is put into its package.
        depths = [len(base)]
        # The neighbours of a moved module are ignored, since their depth in the package is lost.
        reached = [code] if is_moved else islice(reachable([code], self._imported), _MAX_FOLLOWED)
        for one in reached:
            inside = len(one.file.folder) + (module.count("/") if is_moved else 0)
            depths += [inside - level for level, _ in one.imports if 0 < level <= _MAX_LEVEL]
            if not is_moved:
                depths += self._named_depths(one)
        if (depth := min(depths)) == len(base):
            return None
        while (
            depth > 0
            and not self.named_packages
            and (*base[:depth], "__init__.py") in self._scripts
        ):
            depth -= 1
        return depth

    def _imported(self, code: StudentCode) -> Iterator[StudentCode]:
        """Yield the modules that this one may import from its own folder, or by a relative path."""
        folder = code.file.folder
        for level, path in code.imports:
            start = folder[: max(len(folder) + 1 - level, 0)] if level else folder
            for length in range(0 if level else 1, min(len(path), MAX_FOLDER_DEPTH) + 1):
                files = (self._scripts[parts] for parts in self._files_of(start + path[:length]))
                yield from filter(None, map(self._intake.source, files))

    def _named_depths(self, code: StudentCode) -> Iterator[int]:
        """Find imports such as `from cs231n.layers import *` in a file under `cs231n`."""
        folder = code.file.folder
        for level, path in code.imports:
            if level or len(path) < 2 or self._has(folder + path[:1]):
                continue
            name, member = path[:2]
            places = [n for n, part in enumerate(folder) if part == name]
            if places := [n for n in places if self._has((*folder[: n + 1], member))]:
                self.named_packages.add(name)
                yield places[-1]
            elif (
                self._has((member,))
                and (name == self._intake.name or ("__init__.py",) in self._scripts)
                and not (self._has((name,)) or is_installed(name))
            ):
                self.own_name = name
                yield -1

    def _files_of(self, module: Parts) -> list[Parts]:
        paths = [(*module, "__init__.py")]
        if module:
            paths.append((*module[:-1], f"{module[-1]}.py"))
        return [parts for parts in paths if parts in self._scripts]

    def _has(self, module: Parts) -> bool:
        return module in self._folders or bool(self._files_of(module))
