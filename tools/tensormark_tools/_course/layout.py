"""Where a course keeps things."""

from __future__ import annotations

import codecs
import contextlib
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tensormark._support import RUNTIME_FOLDER, CourseError, digest

TOOLS_FOLDER = Path(__file__).resolve().parent.parent


def files_under(folder: Path) -> Iterator[Path]:
    """Yield files in a fixed order, without caches and hidden files."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and name[0] != ".")
        yield from (Path(parent, name) for name in sorted(names) if name[0] != ".")


def digest_of_files(root: Path, files: Iterable[Path]) -> str:
    """Hash names and contents. Line ends do not count, so a Windows checkout gives the same."""
    named = ((path.relative_to(root).as_posix(), path) for path in files if path.is_file())
    return digest(part for name, path in named for part in (name, _as_saved_anywhere(path)))


def _as_saved_anywhere(path: Path) -> bytes:
    content = with_lf(path.read_bytes())
    return (
        content.removeprefix(codecs.BOM_UTF8)
        if path.suffix in (".py", ".ipynb", ".toml")
        else content
    )


def with_lf(content: bytes) -> bytes:
    """Give UTF-8 text LF line ends, and leave any other file as it is."""
    if b"\r\n" not in content or b"\0" in content:
        return content
    try:
        return content.decode().replace("\r\n", "\n").encode()
    except UnicodeDecodeError:
        return content


@cache
def own_digest() -> str:
    """Hash all of tensormark's code, since a change anywhere in it may change an outcome."""
    folders = (RUNTIME_FOLDER / "tensormark", TOOLS_FOLDER)
    return digest(
        digest_of_files(folder, (path for path in files_under(folder) if _is_code(path, folder)))
        for folder in folders
    )


def _is_code(path: Path, package: Path) -> bool:
    return path.suffix == ".py" and not path.is_relative_to(package / "bundled")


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
            path for folder in folders for path in files_under(folder) if _affects_key(path, folder)
        ]
        return digest([own_digest(), digest_of_files(self.course, files)])


def _affects_key(path: Path, folder: Path) -> bool:
    top = path.relative_to(folder).parts[0]
    return top not in ("alternatives", "README.md", "waivers.toml") and not path.name.endswith("~")


def find_assignments(course: Path, names: Iterable[str] = ()) -> list[Layout]:
    """Return the named assignments, or all of them."""
    course = require_course(course)
    folders = (path for path in (course / "assignments").iterdir() if path.is_dir())
    known = sorted(path.name for path in folders if path.name[0] not in "._")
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
        content = path.read_bytes()
        text = content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CourseError(
            f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8."
        ) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
