"""Pack the files to hand in."""

from __future__ import annotations

import io
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from tensormark._intake.containers.folders import files_in_folder
from tensormark._intake.limits import Budget, Refusal
from tensormark._intake.names import without_copy_mark
from tensormark._intake.selection import select_files
from tensormark._model.assignment import Assignment
from tensormark._model.shipment import STAMP_PATH, load_shipment, shipped_digest
from tensormark._student.update import belongs_to_staff
from tensormark._support.errors import CourseError
from tensormark._support.files import write_atomically


class OwnFiles(NamedTuple):
    paths: dict[str, Path]  # By name within the release.
    untouched: list[str]  # Supplied files that are as they were shipped.
    notes: list[str]


def own_files(folder: Path, assignment: Assignment) -> OwnFiles:
    """List what grading would keep of a release's folder, less what it has itself."""
    notes: list[str] = []
    try:
        files = files_in_folder(folder, Budget(), notes)
    except Refusal as refusal:
        raise CourseError(str(refusal)) from None
    digests = load_shipment(folder).digests
    if any(_imports_relatively(folder / name) for name in assignment.hand_in if "/" not in name):
        # This folder is then graded as a package, and grading's copies would lie outside it.
        digests = {name: digests[name] for name in digests if name not in assignment.supplied}
    own, untouched = [], []
    graded = {*assignment.hand_in, *(question.file for question in assignment.questions)}
    for file in files:
        name = "/".join(file.parts)
        if name not in digests or name in graded:
            own.append(file)
        elif shipped_digest((folder / name).read_bytes()) != digests[name]:
            own.append(file)
            if name.endswith(".py") and belongs_to_staff(name, assignment):
                notes.append(f"You changed {name}. Grading uses its own, so its score may differ.")
        elif name in assignment.supplied:
            untouched.append(name)
    made = [file for file in own if "/".join(file.parts) in assignment.artifacts]
    # A release, under whatever name a browser gave it, is not work.
    others = [
        file for file in own if file not in made and without_copy_mark(file.name) != "student.zip"
    ]
    selection = select_files(others, (), assignment.reserved_names)
    paths = {"/".join(file.parts): Path(file.on_disk or "") for file in selection.kept + made}
    return OwnFiles(paths, untouched, notes + selection.notes)


def pack(folder: Path, assignment: Assignment) -> tuple[Path, OwnFiles]:
    """Write submission.zip with the student's work."""
    own = own_files(folder, assignment)
    if missing := [name for name in assignment.hand_in if name not in own.paths]:
        raise CourseError(f"Cannot pack without {', '.join(missing)}, which should be in {folder}.")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in own.paths.items():
            archive.write(path, name)
        if (folder / STAMP_PATH).exists():
            archive.write(folder / STAMP_PATH, STAMP_PATH)
    write_atomically(folder / "submission.zip", content.getvalue())
    return folder / "submission.zip", own


def _imports_relatively(module: Path) -> bool:
    return module.is_file() and bool(re.search(rb"(?m)^[ \t]*from +\.", module.read_bytes()))
