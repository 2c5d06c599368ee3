"""Hide the packages and files of this machine that a grader's machine will lack.

`build` tries a release this way. It catches oversights, and is no guard against student code.
"""

from __future__ import annotations

import errno
import os
import sys
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec
from types import MethodType
from typing import Any, NamedTuple

_SYSTEM = ("/dev", "/etc", "/lib", "/lib64", "/proc", "/sys", "/usr", "/System", "/Library")
_CODE = (".py", ".pyc", ".so", ".pyd")


class Confinement(NamedTuple):
    runtime: str  # The folder that holds the release's copy of this package.
    importable: list[str]  # Top-level names, besides the standard library.
    course: str
    since: int  # In nanoseconds. Any newer file was made by the release or by its tests.

    def is_new(self, path: str) -> bool:
        return os.path.exists(path) and os.stat(path).st_ctime_ns >= self.since


in_force: list[Confinement] = []  # The processes that this one starts inherit it.


def confine(*fields: Any) -> None:
    """Confine this process for good, given the fields of a Confinement."""
    confinement = Confinement(*fields)
    in_force.append(confinement)
    for finder in sys.meta_path:
        if finder not in (BuiltinImporter, FrozenImporter) and hasattr(finder, "find_spec"):
            _filter(finder, confinement)
    sys.addaudithook(_FileFilter(confinement).on_event)


def _filter(finder: Any, confinement: Confinement) -> None:
    """Change the finder itself: a package that probes for another expects None, not an error."""
    find, names = finder.find_spec, {*confinement.importable, *sys.stdlib_module_names}

    def find_spec(_: Any, name: str, *args: Any, **options: Any) -> ModuleSpec | None:
        spec: ModuleSpec | None = find(name, *args, **options)
        if not spec or "." in name or name in names or name.startswith("_sysconfigdata"):
            return spec
        places = spec.submodule_search_locations or [spec.origin or ""]
        return spec if any(map(confinement.is_new, places)) else None

    finder.find_spec = MethodType(find_spec, finder)


class _FileFilter:
    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        installed = [sys.prefix, sys.base_prefix, *(p for p in sys.path if p.endswith("-packages"))]
        shared = [*_SYSTEM, *filter(None, [os.environ.get("SYSTEMROOT"), *sys.path])]
        course = _as_folder(confinement.course)
        # The deepest folder here decides, since a course may hold its own virtual environment.
        self._readable = {f: True for f in map(_as_folder, shared) if not f.startswith(course)}
        self._readable |= dict.fromkeys(map(_as_folder, installed), True) | {course: False}

    def on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(args[0], int) or args[2] & (os.O_WRONLY | os.O_TRUNC):
            return
        path = os.path.abspath(os.fsdecode(args[0]))
        if os.path.isfile(path) and not self._may_read(path):
            raise FileNotFoundError(errno.ENOENT, "No such file in the release", path)

    def _may_read(self, path: str) -> bool:
        if self._confinement.is_new(path):
            return True
        real = os.path.realpath(path)
        folder = max(filter(real.startswith, self._readable), key=len, default=None)
        return path.endswith(_CODE) if folder is None else self._readable[folder]


def _as_folder(path: str) -> str:
    return os.path.join(os.path.realpath(path), "")
