"""Where a course keeps things."""

from __future__ import annotations

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.interpreter import RUNTIME_FOLDER
from tensormark._support.text import decode_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

TOOLS_FOLDER = Path(__file__).resolve().parent.parent


def files_under(folder: Path, links: bool = True) -> Iterator[Path]:
    """Yield files in a fixed order, without caches and dot files. Follow links, but not loops."""
    for parent, folders, names in os.walk(folder, followlinks=links):
        kept = (name for name in folders if name != "__pycache__" and name[0] != ".")
        folders[:] = sorted(name for name in kept if not _loops(Path(parent, name)))
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def _loops(folder: Path) -> bool:
    return folder.is_symlink() and any(
        above.resolve().is_relative_to(folder.resolve()) for above in folder.parents
    )


def is_backup(path: Path) -> bool:
    return path.name.endswith(("~", "#", ".bak", ".orig", ".swp", ".pyc"))


def digest_of_files(root: Path, names: Iterable[str]) -> str:
    """Hash the name and the bytes of each of these files that exists."""
    present = (name for name in names if (root / name).is_file())
    return digest(part for name in present for part in (name, (root / name).read_bytes()))


@cache
def own_digest() -> str:
    """Hash all of tensormark's code, since a change anywhere in it may change an outcome."""
    packages = (RUNTIME_FOLDER / "tensormark", TOOLS_FOLDER)
    return digest(digest_of_files(package, modules_in(package)) for package in packages)


def modules_in(package: Path) -> Iterator[str]:
    names = (path.relative_to(package).as_posix() for path in files_under(package))
    return (name for name in names if name.endswith(".py") and not name.startswith("bundled/"))


@cache
def packages_digest() -> str:
    """Hash which packages can be imported. The name of a package's metadata holds its version."""
    own = {RUNTIME_FOLDER, TOOLS_FOLDER.parent}
    added = map(Path, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    installed = (Path(entry) for entry in sys.path if entry.endswith("-packages"))
    folders = [*installed, *(folder for folder in added if folder.resolve() not in own)]
    names = {name for folder in folders if folder.is_dir() for name in os.listdir(folder)}
    return digest([sys.version, *sorted(names - {"__pycache__"})])


@dataclass(frozen=True)
class Layout:
    """One assignment's places in a course."""

    course: Path
    name: str

    @property
    def assignment(self) -> Path:
        return self.course / "assignments" / self.name

    @property
    def config(self) -> Path:
        return self.assignment / "assignment.toml"

    @property
    def solution(self) -> Path:
        return self.course / "solutions" / self.name

    @property
    def starter(self) -> Path:
        return self.course / "starter" / self.name

    @property
    def secrets(self) -> tuple[Path, ...]:
        """What workers may not read. An installed tensormark holds the bundled solutions."""
        return (self.course, TOOLS_FOLDER)

    @cached_property
    def cache(self) -> Path:
        """Return a folder for what can be made again. A read-only course gets a temporary one."""
        top = self.course / ".tensormark"
        with contextlib.suppress(OSError):
            top.mkdir(0o700, exist_ok=True)
            (top / self.name).mkdir(exist_ok=True)
            (top / ".gitignore").write_text("*\n")
            return top / self.name
        holder = vars(self)["_temporary"] = tempfile.TemporaryDirectory(prefix="tensormark-")
        return Path(holder.name)

    def sources_digest(self) -> str:
        """Hash all that the key might be made from, without reading the configuration."""
        folders = (self.assignment, self.solution)
        files = [
            path.relative_to(self.course).as_posix()
            for folder in folders
            for path in files_under(folder)
            if _affects_key(path, folder)
        ]
        return digest([own_digest(), digest_of_files(self.course, files)])


def _affects_key(path: Path, folder: Path) -> bool:
    top = path.relative_to(folder).parts[0]
    return top not in ("alternatives", "README.md", "waivers.toml") and not path.name.endswith("~")


def assignment_names(course: Path) -> list[str]:
    folders = (path for path in (course / "assignments").iterdir() if path.is_dir())
    return sorted(path.name for path in folders if path.name[0] not in "._")


def find_assignments(course: Path, names: Iterable[str] = ()) -> list[Layout]:
    """Return the named assignments, or all of them."""
    course = require_course(course)
    known = assignment_names(course)
    wanted = list(dict.fromkeys(name.rstrip("/\\") for name in names)) or known
    for name in wanted:
        if name not in known:
            raise CourseError(
                f'There is no assignment "{name}". This course has: {", ".join(known) or "none"}.'
            )
    if not wanted:
        raise CourseError(f"{course} has no assignments yet. Start one with `tensormark new NAME`.")
    return [Layout(course, name) for name in wanted]


def require_course(course: Path) -> Path:
    for part in ("assignments", "solutions"):
        if not (course / part).is_dir():
            raise CourseError(
                f"{course.resolve()} is not a course: it has no {part}/ folder. "
                "Pass --course DIR, or make a course with `tensormark init DIR`."
            )
    return course.resolve()


def read_text(path: Path) -> str:
    """Read an instructor's file, however their editor saved it, with LF line ends."""
    try:
        return decode_text(path.read_bytes())[0]
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from error


def parse_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{path} is not valid TOML: {error}.") from error


def write_tree(folder: Path, files: Mapping[str, bytes | str]) -> Path:
    """Fill a new or temporary folder with files, given by their relative paths."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
