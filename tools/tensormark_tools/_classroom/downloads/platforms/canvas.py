"""Canvas's "Download Submissions": NAME[_LATE]_USER_ATTACHMENT_FILE, all in one folder."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from tensormark_tools._classroom.downloads.handins import Attempt, Download, Handin, Person
from tensormark_tools._classroom.downloads.items import Item

PLATFORM = "Canvas"
# Canvas shows feedback under the name of one of the student's files. These kinds can hold it,
# the best first.
RETURNABLE = (".html", ".zip", ".ipynb", ".md", ".txt", ".py")
_REST = r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))$"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_{_REST}")
_AFTER_NAME = re.compile(rf"(?=_(?P<late>LATE_|late_)?(?P<id>\d+)_{_REST})")
_PERSON = re.compile(r"(?:[\w-]|[^\x00-\x7f])*")  # \w lacks combining marks.
_CLASH_SUFFIX = re.compile(r"-(?:\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")


class _Upload(NamedTuple):
    attachment: int
    student: Person
    late: bool
    file: str

    @property
    def digits(self) -> tuple[int, int]:
        return len(self.student.id), len(str(self.attachment))


def read(items: list[Item], modules: Collection[str]) -> Download:
    readings = [(item, [] if item.is_folder else _readings(item.name)) for item in items]
    # Numbers in a name or a file's name allow several readings. Ids in one course are alike.
    certain = Counter(found[0].digits for _, found in readings if len(found) == 1)
    usual = certain.most_common(1)[0][0] if certain else None
    uploads = [(_likeliest(found, usual), item) for item, found in readings if found]
    # An id has one name. "ann_2026_10_hw.zip" and "bo_2026_10_hw.zip" are not from Canvas.
    names = Counter(student.id for student in {upload.student for upload, _ in uploads})
    uploads = [(upload, item) for upload, item in uploads if names[upload.student.id] == 1]
    handins: dict[str, Handin] = {}
    superseded, wanted = [], Counter(map(posixpath.basename, modules))
    for upload, item in sorted(uploads, key=lambda pair: -pair[0].attachment):
        handin = handins.setdefault(upload.student.id, Handin([upload.student], [Attempt()]))
        plain = _CLASH_SUFFIX.sub("", upload.file)
        # Files of one name from different packages differ only by that suffix.
        is_unique = wanted[plain] == 1 and plain != "__init__.py"
        name = plain if is_unique or plain.endswith(".md") else upload.file
        if any(name == taken for taken, _ in handin.attempts[0].items):
            superseded.append(item.shown)
        else:
            handin.attempts[0].items.append((name, item))
            handin.late |= upload.late
            if upload.attachment:
                own = f"{upload.attachment}{posixpath.splitext(name)[1].lower()}"
                handin.upload = min(filter(None, (handin.upload, own)), key=_unsuitability)
    assigned = {item for _, item in uploads}
    return Download(
        platform=PLATFORM,
        handins=list(handins.values()),
        unassigned=[item.shown for item in items if item not in assigned],
        superseded=superseded,
        anonymous=all(_ANONYMOUS.match(item.name) for item in assigned),
    )


def _unsuitability(upload: str) -> int:
    suffix = posixpath.splitext(upload)[1]
    return RETURNABLE.index(suffix) if suffix in RETURNABLE else len(RETURNABLE)


def _readings(name: str) -> list[_Upload]:
    if anonymous := _ANONYMOUS.match(name):
        return [_upload(anonymous, "")]
    found: dict[int, _Upload] = {}
    for match in _AFTER_NAME.finditer(name):
        person = name[: match.start()]
        if _PERSON.fullmatch(person):  # With and without _LATE is one reading.
            found.setdefault(
                match.start("id"), _upload(match, unicodedata.normalize("NFC", person))
            )
    return list(found.values())


def _upload(match: re.Match[str], name: str) -> _Upload:
    file = match["file"] or match["entry"]
    return _Upload(
        int(match["attachment"] or 0), Person(match["id"], name), bool(match["late"]), file
    )


def _likeliest(readings: list[_Upload], usual: tuple[int, int] | None) -> _Upload:
    def oddness(upload: _Upload) -> int:
        if usual is None:  # "team_1" and "2_final.py" hold shorter numbers than ids are.
            return -min(*upload.digits, 3)
        return sum(abs(a - b) for a, b in zip(upload.digits, usual, strict=True))

    return min(readings, key=lambda upload: (not upload.late, oddness(upload)))
