"""Who handed in what."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, PlainSerializer, PlainValidator

from tensormark_tools._classroom.downloads.items import Item

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*~]|^[. ]|[. ]$')
_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_LONGEST_NAME_BYTES = 120


@dataclass(frozen=True)
class Person:
    id: str
    name: str = ""
    email: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


@dataclass(eq=False)
class Attempt:
    # Each item, with its name in the submission. A folder named "" is the submission's root.
    items: list[tuple[str, Item]] = field(default_factory=list)
    submitted: str = ""

    @classmethod
    def of(cls, *items: Item, submitted: str = "") -> Attempt:
        """A folder's contents are the submission, and a file is a part of it."""
        return cls([("" if item.is_folder else item.name, item) for item in items], submitted)


# Only an attempt's time is stored, and not its files.
_StoredAsTime = Annotated[
    Attempt,
    PlainValidator(lambda time: Attempt(submitted=time)),
    PlainSerializer(lambda attempt: attempt.submitted),
]


@dataclass(eq=False)
class Handin:
    """One submission, by a student or a group."""

    students: list[Person]
    attempts: list[_StoredAsTime]  # The latest first.
    group: str = ""
    late: bool = False
    # What feedback is returned to: Brightspace's folder, or Canvas's attachment and its suffix.
    upload: str = ""
    doubts: list[str] = field(default_factory=list)  # Why it may not be one student's work.
    is_added: bool = False  # Staff added it, so the platform does not know its id.
    commit: str = ""  # Of a Git clone. Its time is whatever the student's machine said.
    # The rest is what tensormark's autograder noted on Gradescope.
    late_percent: float = 0
    late_days: int | None = None
    deadline: str = ""
    is_refused: bool = False  # It was past the attempt limit.
    kept_score: float | None = None  # The earlier score that stood in its place.

    @property
    def id(self) -> str:
        return self.students[0].id


class Download(BaseModel):
    platform: str
    handins: list[Handin]
    unassigned: list[str] = []  # Paths in the download that belong to nobody.
    superseded: list[str] = []  # Paths that a later upload replaced.
    left_out: list[str] = []  # Other assignments' folders.
    anonymous: bool = False

    @property
    def students(self) -> list[Person]:
        return [student for handin in self.handins for student in handin.students]


def folder_names(ids: Iterable[str]) -> dict[str, str]:
    """Name a folder for each id: the id itself, if every file system can tell it from the rest."""
    folded = {id_: unicodedata.normalize("NFC", id_).casefold() for id_ in ids}
    uses = Counter(folded.values())
    return {
        id_: id_ if uses[same] == 1 and _is_safe(id_) else _stand_in(id_)
        for id_, same in folded.items()
    }


def _is_safe(name: str) -> bool:
    fits = 0 < len(name.encode()) <= _LONGEST_NAME_BYTES
    return fits and not _UNSAFE.search(name) and not _DEVICE_NAME.match(name)


def _stand_in(id_: str) -> str:
    """No safe name holds a tilde, so this clashes with none. Stored results have these names."""
    readable = re.sub(r"[^\w-]", "_", id_)[:24]
    return f"{readable}~{hashlib.sha256(id_.encode()).hexdigest()[:12]}"
