"""feedback.zip: each student's page, under the name by which their platform takes it back."""

from __future__ import annotations

import filecmp
import html
import io
import json
import re
import textwrap
import zipfile
from pathlib import PurePosixPath

from tensormark_tools._classroom.downloads.platforms import brightspace, canvas, moodle
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.rules import ClassPeople

FEEDBACK_ZIP = "feedback.zip"
PAGE = "feedback.html"


def write_feedback_zip(people: ClassPeople, grades: list[Grade], keep_others: bool = False) -> None:
    """Pages are read back one at a time, since they can hold photographs.

    With `keep_others`, the zip keeps the pages that it has of students who are not in `grades`.
    """
    out = people.folder.path
    path, draft = out / FEEDBACK_ZIP, out / f".{FEEDBACK_ZIP}.tmp"
    try:
        with zipfile.ZipFile(draft, "w") as archive:
            for grade in grades:
                if name := _returned_name(people, grade):
                    page = (out / "students" / grade.folder / PAGE).read_bytes()
                    _add(archive, name, _as_kind(PurePosixPath(name).suffix, page))
            if keep_others:
                with zipfile.ZipFile(path) as old:
                    for name in sorted(set(old.namelist()) - set(archive.namelist())):
                        _add(archive, name, old.read(name))
        if not (path.exists() and filecmp.cmp(path, draft, shallow=False)):
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def unreturned(people: ClassPeople, grades: list[Grade]) -> list[str]:
    """Name those whose page the platform has no place for."""
    return [grade.student.label for grade in grades if not _returned_name(people, grade)]


def _returned_name(people: ClassPeople, grade: Grade) -> str | None:
    """Return None if the platform takes feedback, but has no place for this student's."""
    download, handin, id_ = people.folder.download, grade.handin, grade.student.id
    is_uploader = id_ == handin.id and not handin.is_added
    name = handin.students[0].name if is_uploader else grade.student.name
    # Platforms split these names at underscores, and skip those that start with . or ~.
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*_]', " ", name).strip(" .~") or "Student"
    if download.platform == moodle.PLATFORM:
        number = id_ if is_uploader else _participant(people, id_)
        return f"{name}_{number}_assignsubmission_file/{PAGE}" if number.isdigit() else None
    if download.platform == brightspace.PLATFORM:
        return f"{id_}-{handin.upload} - {name}/{PAGE}" if is_uploader else None
    if download.platform == canvas.PLATFORM:
        attachment, _, suffix = handin.upload.partition(".")
        if not (is_uploader and attachment and f".{suffix or 'html'}" in canvas.RETURNABLE):
            return None
        # Canvas reads numbers as ids, and what follows "anon_" as an anonymous one.
        name = re.sub(r"[\W\d]|^anon$", "", name) or "student"
        prefix = "anon" if download.anonymous else name
        return f"{prefix}_{id_}_{attachment}_feedback.{suffix or 'html'}"
    return f"{grade.folder}/{PAGE}"


def _participant(people: ClassPeople, id_: str) -> str:
    """In an assignment for teams, Moodle would take a participant's number for a team's."""
    directory, gradebook = people.directory, people.gradebook
    if gradebook is None or not directory.rows.get(id_):
        return id_ if id_ in directory.handins and not directory.handins[id_].is_added else ""
    return "" if directory.has_teams else gradebook.participants.get(directory.rows[id_][0], "")


def _as_kind(suffix: str, page: bytes) -> bytes:
    """Canvas names the feedback after a student's own file, so it must be a file of that kind."""
    if suffix == ".html":
        return page
    if suffix == ".zip":
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            _add(archive, PAGE, page)
        return packed.getvalue()
    text = _words_of(page.decode())
    if suffix == ".ipynb":
        cell = {"cell_type": "markdown", "metadata": {}, "source": textwrap.indent(text, " " * 4)}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 0}
        return json.dumps(notebook).encode()
    return textwrap.indent(text, {".py": "# ", ".md": " " * 4}.get(suffix, "")).encode()


def _words_of(page: str) -> str:
    """Our own markup needs no parser: Jinja has escaped every other angle bracket."""
    body = re.sub(r"(?s)<(head|annotation)\b.*?</\1>", "", page)
    pieces = re.split(r"(?s)(<pre\b.*?</pre>)", body)
    pieces[::2] = (re.sub(r"\s+", " ", piece) for piece in pieces[::2])
    body = re.sub(r"</(p|div|tr|h\d|pre|li|section)> ?|<br ?/?>", "\n", "".join(pieces))
    text = html.unescape(re.sub(r"<[^>]*>", "", body))
    return re.sub(r"\n\s*\n", "\n\n", text).strip() + "\n"


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    """The dates are fixed, so that the same pages give the same bytes."""
    entry = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
    entry.external_attr = 0o100644 << 16
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
