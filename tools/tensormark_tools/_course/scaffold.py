"""Start a course, empty or from the bundled one, or an assignment from a small example."""

from __future__ import annotations

import re
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark_tools._course.layout import TOOLS_FOLDER, files_under, write_tree
from tensormark_tools._course.templates import render


def init_course(folder: Path, empty: bool = False) -> None:
    if folder.exists() and (folder.is_file() or any(p.name != ".git" for p in folder.iterdir())):
        raise CourseError(f"{folder} already exists and is not empty. Choose a new folder.")
    bundled = TOOLS_FOLDER / "bundled"
    if not bundled.is_dir():  # An editable install, where the repository is the course.
        bundled = TOOLS_FOLDER.parent.parent
    paths = [*files_under(bundled / "assignments"), *files_under(bundled / "solutions")]
    files = {"assignments/.gitkeep": b"", "solutions/.gitkeep": b""}
    if not empty:
        files = {path.relative_to(bundled).as_posix(): path.read_bytes() for path in paths}
    write_tree(
        folder, files | render("course", empty=empty) | {".gitignore": b"dist/\n__pycache__/\n"}
    )


def new_assignment(course: Path, name: str) -> list[Path]:
    """Return the two new folders."""
    folders = unused_folders(course, name)
    for folder in folders:
        write_tree(folder, render(f"new/{folder.parent.name}", name=name))
    return folders


def unused_folders(course: Path, name: str) -> list[Path]:
    """Return the folders that a new assignment and its solution would have."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name):
        raise CourseError(f'"{name}" cannot name an assignment. Use letters, digits, _ and -.')
    folders = [course / "assignments" / name, course / "solutions" / name]
    for folder in folders:
        if folder.exists():
            raise CourseError(f"{folder} already exists. Choose another name.")
    return folders
