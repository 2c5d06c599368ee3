"""Bring a corrected release into a student's folder, and lose nothing of theirs.

Each update has a numbered folder under .updates/. Its old/ gets every file that is replaced or
removed, and its new/ gets the release's version of each file in which the student's work stays.
A notebook calls this before anything is installed, so it needs only the standard library.
"""

from __future__ import annotations

import itertools
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PureWindowsPath

from tensormark._model.assignment import GRADER_FOLDER, MANIFEST_PATH, Assignment, load_assignment
from tensormark._model.shipment import (
    SHIPMENT_PATH,
    STAMP_PATH,
    load_shipment,
    release_in,
    shipped_digest,
)
from tensormark._support.errors import CourseError
from tensormark._support.files import write_atomically

_UPDATES = ".updates"
_UNFINISHED = f"{GRADER_FOLDER}/updating"  # It goes with the old grader, in the last step.
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_BAD_CONTENT = (OSError, ValueError, LookupError, TypeError)


class UnusableRelease(CourseError):
    """The zip is not a newer release of this assignment. Nothing has been changed."""


def require_whole(folder: Path) -> None:
    """New tests with an old key would fail right work."""
    if (folder / _UNFINISHED).exists():
        raise CourseError("An update was interrupted. Run it again: python check.py --update ZIP")


def require_loaded(folder: Path, release: str) -> None:
    """`--watch` and a notebook keep a release loaded, and an update may come meanwhile."""
    require_whole(folder)
    if release_in(_content(folder / STAMP_PATH) or b"") not in ("", release):
        raise CourseError(
            "The release was updated. Start --watch again, or run the notebook's first cell again."
        )


def update(folder: Path, source: Path) -> list[str]:
    """`source` is a student.zip, or an unpacked one. Return what was done, if anything was."""
    assignment = load_assignment(folder / MANIFEST_PATH, folder, folder)
    files = _read_release(source, assignment.name)
    release = release_in(files[STAMP_PATH])
    grader = {name: files[name] for name in files if name.startswith(f"{GRADER_FOLDER}/")}
    is_same = all(_content(folder / name) == content for name, content in grader.items())
    if is_same and not (folder / _UNFINISHED).exists():
        return []
    if _was_replaced(folder, release, source):
        raise UnusableRelease(
            f"{source} is release {release}, which you have already replaced with a newer one. "
            "If staff have gone back to it, download it again."
        )

    places = (folder / _UPDATES / str(number) for number in itertools.count(1))
    kept = next(place for place in places if not place.exists())
    for name, content in grader.items():
        write_atomically(kept / "new" / name, content)
    write_atomically(folder / _UNFINISHED, b"")
    others = {name: files[name] for name in files if name not in grader}
    lines = list(_update_files(assignment, others, kept))
    (kept / "old").mkdir(exist_ok=True)
    try:
        (folder / GRADER_FOLDER).rename(kept / "old" / GRADER_FOLDER)
    finally:  # Even after Ctrl-C, since without a grader the update could not be run again.
        if not (folder / GRADER_FOLDER).exists():
            (kept / "new" / GRADER_FOLDER).rename(folder / GRADER_FOLDER)
    return [*lines, f"You now have release {release}. What it replaced is in {kept / 'old'}."]


def update_from_nearby(folder: Path) -> list[str]:
    """Update from the latest release that was saved where a notebook's first cell looks."""
    name = load_assignment(folder / MANIFEST_PATH, folder, folder).name
    places = [folder, folder.parent] if folder.name == name else [folder]
    zips = [path for place in places for path in place.glob("*.zip") if path.is_file()]
    for path in sorted(zips, key=lambda path: path.stat().st_mtime, reverse=True):
        try:
            return update(folder, path)
        except UnusableRelease as error:
            if path.name.startswith("student"):  # Any other is data, or the student's own.
                print(f"Warning: {error}")
    require_whole(folder)
    return []


def _update_files(assignment: Assignment, files: dict[str, bytes], kept: Path) -> Iterator[str]:
    folder = assignment.folder
    shipped = load_shipment(folder).digests
    dropped = [name for name in shipped if name not in files]
    # Removals come first: on macOS and Windows, a file renamed in its case is the same file.
    for name in dropped:
        mine = None if name.startswith(f"{GRADER_FOLDER}/") else _content(folder / name)
        if mine is not None and shipped_digest(mine) == shipped[name]:
            write_atomically(kept / "old" / name, mine)
            (folder / name).unlink()
            yield f"Removed {name}."
    for name, content in files.items():
        mine, new = _content(folder / name), shipped_digest(content)
        is_staffs = belongs_to_staff(name, assignment)
        if mine is None:
            if is_staffs or new != shipped.get(name):
                write_atomically(folder / name, content)
                yield f"Added {name}."
        elif new in (shipped.get(name), shipped_digest(mine)):
            continue
        elif (is_untouched := shipped_digest(mine) == shipped.get(name)) or is_staffs:
            write_atomically(kept / "old" / name, mine)
            write_atomically(folder / name, content)
            yours = "" if is_untouched else f" Your edited copy is now {kept / 'old' / name}."
            yield f"Updated {name}.{yours}"
        else:
            write_atomically(theirs := kept / "new" / name, content)
            yield f"Kept your {name}, though staff changed it. Compare it with {theirs}."


def belongs_to_staff(name: str, assignment: Assignment) -> bool:
    """Tell whether grading uses its own copy of a file, whatever the student hands in."""
    is_reserved = name.partition("/")[0] in assignment.reserved_names
    return is_reserved or name in (*assignment.read_only, *assignment.data)


def _was_replaced(folder: Path, release: str, source: Path) -> bool:
    """Versions have no order. But one that this folder left after the zip was saved is older."""
    return any(
        release_in(stamp.read_bytes()) == release
        and stamp.parent.parent.stat().st_mtime > source.stat().st_mtime
        for stamp in (folder / _UPDATES).glob(f"*/old/{STAMP_PATH}")
    )


def _read_release(source: Path, name: str) -> dict[str, bytes]:
    """Read and verify all of it, before anything is changed."""
    not_a_release = UnusableRelease(
        f"{source} is not a whole student.zip of {name}, so nothing was changed. Download it again."
    )
    try:
        with ExitStack() as stack:
            top = (
                source
                if source.is_dir()
                else zipfile.Path(stack.enter_context(zipfile.ZipFile(source)))
            )
            # Someone may have zipped the release's folder, and not its files.
            root = next(one for one in (top, *top.iterdir()) if (one / SHIPMENT_PATH).exists())
            if (other := json.loads((root / MANIFEST_PATH).read_bytes())["name"]) != name:
                raise UnusableRelease(f"{source} is for {other}, and this folder is for {name}.")
            shipment = (root / SHIPMENT_PATH).read_bytes()
            digests = json.loads(shipment)["digests"]
            if STAMP_PATH not in digests or not all(map(_stays_inside, digests)):
                raise not_a_release
            files = {file: (root / file).read_bytes() for file in digests}
    except (*_BAD_ZIP, *_BAD_CONTENT, StopIteration):
        raise not_a_release from None
    if any(shipped_digest(files[file]) != digests[file] for file in files):
        raise not_a_release
    return files | {SHIPMENT_PATH: shipment}


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # It knows both kinds of slash, and drives.
    return not path.anchor and ".." not in path.parts


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
