"""Pack the files to hand in."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path

from tensormark._model import RELEASE_NAMES, load_release
from tensormark._support import CourseError, write_atomically


def pack(folder: Path) -> tuple[Path, list[str]]:
    """Write submission.zip with the student's work. Return its path and their names."""
    assignment, _ = load_release(folder)
    if missing := [name for name in assignment.hand_in if not (folder / name).is_file()]:
        raise CourseError(f"Cannot pack without {', '.join(missing)}, which should be in {folder}.")
    names = [*filter(None, [assignment.notebook]), *own_modules(folder)]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(folder / name, name)
    write_atomically(folder / "submission.zip", content.getvalue())
    return folder / "submission.zip", names


def own_modules(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in _modules(folder, RELEASE_NAMES)]


def _modules(folder: Path, ignored: tuple[str, ...] = ()) -> list[Path]:
    found = []
    for path in sorted(folder.iterdir()):
        if path.name in ignored or not path.stem.isidentifier():
            continue
        if path.suffix == ".py" and path.is_file():
            found.append(path)
        elif path.is_dir() and not path.is_symlink() and not _is_environment(path):
            found += _modules(path)
    return found


def _is_environment(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
