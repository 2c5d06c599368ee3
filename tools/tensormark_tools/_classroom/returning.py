"""feedback.zip: each student's page, under the name by which their platform takes it back."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable

from tensormark_tools._classroom.downloads.handins import Handin, Person
from tensormark_tools._classroom.downloads.platforms import brightspace, canvas, moodle
from tensormark_tools._classroom.notices import Notice, listed

FEEDBACK_ZIP = "feedback.zip"
PAGE = "feedback.html"


class FeedbackZip:
    def __init__(self, platform: str) -> None:
        self._platform = platform
        self._files: dict[str, bytes] = {}
        self._unplaced: list[str] = []

    def add(self, student: Person, handin: Handin, folder: str, page: bytes) -> None:
        name = self._name(student, handin)
        if name is None:
            self._unplaced.append(student.label)
        name = name or f"{folder}/{PAGE}"
        self._files[name] = _zip([(PAGE, page)]) if name.endswith(".zip") else page

    def content(self) -> bytes:
        return _zip(sorted(self._files.items()))

    @property
    def notices(self) -> list[Notice]:
        heading = f"{self._platform} has no upload to return {PAGE} to, so send it yourself"
        return listed(heading, self._unplaced)

    def _name(self, student: Person, handin: Handin) -> str | None:
        """Return None if the platform will not take it, and "" if it takes no feedback at all."""
        # Platforms split these names at underscores, and skip those that start with . or ~.
        name = re.sub(r'[\x00-\x1f<>:"/\\|?*_]', " ", student.name).strip(" .~") or "Student"
        upload = handin.upload if student == handin.students[0] else ""
        if self._platform == moodle.PLATFORM and student.id.isdigit():
            return f"{name}_{student.id}_assignsubmission_file/{PAGE}"
        if self._platform == brightspace.PLATFORM and upload:
            return f"{student.id}-{upload} - {name}/{PAGE}"
        if self._platform == canvas.PLATFORM and upload:
            # Canvas shows the page under the name of the student's upload, so a zip gets a zip.
            attachment, _, suffix = upload.partition(".")
            name = re.sub(r"[\W\d]", "", student.name) or "anon"  # Numbers would be read as ids.
            return f"{name}_{student.id}_{attachment}_feedback.{suffix or 'html'}"
        takes_some = self._platform in (moodle.PLATFORM, brightspace.PLATFORM, canvas.PLATFORM)
        return None if takes_some else ""


def _zip(files: Iterable[tuple[str, bytes]]) -> bytes:
    """The dates are fixed, so that the same pages give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files:
            entry = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()
