"""standing.json: what a term needs of one assignment. It is made again when anything changes."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from tensormark._model.assignment import GRADER_FOLDER
from tensormark._support.digests import digest
from tensormark_tools._classroom.people.term import ROSTER_FILE, TERM_FILE
from tensormark_tools._classroom.store.marks.journal import marks_files
from tensormark_tools._course.layout import own_digest
from tensormark_tools._output.files import dates_digest
from tensormark_tools._output.stored import Stored


@dataclass(frozen=True)
class Entry:
    """One student's grade in one assignment."""

    cents: int | None  # None while it is held.
    held: str = ""
    folder: str = ""  # Under students/.
    has_work: bool = True
    is_excused: bool = False  # On the platform.
    days_late: int | None = 0  # None while that is not known.
    late_days_used: int = 0
    mistakes: list[str] = field(default_factory=list)


ABSENT = Entry(0, has_work=False)


class Standing(Stored):
    FILE, FORMAT = ".standing.json", 1
    inputs: str = ""  # A hash of all that the grades were made from, but for late days.
    outputs: str = ""  # A hash of the files that were written then.
    title: str = ""
    max_cents: int = 0
    entries: dict[str, Entry] = {}  # By the roster's id.
    balances: dict[str, tuple[int, int]] = {}  # The late days that the grades were made with.
    unmatched: list[str] = []  # Hand-ins that are held because they fit nobody, or two people.
    hints: dict[str, str] = {}  # By the name of each mistake that was recognised.


def input_files(out: Path) -> list[Path]:
    """Return what a class's grades are made from, but for its marks. A regrade changes these."""
    term = out.resolve().parent
    adjustments = (path for path in out.glob("[!.]*") if "adjust" in path.name.lower())
    files = [term / TERM_FILE, term / ROSTER_FILE, *out.glob(f"{GRADER_FOLDER}/[!.]*")]
    return sorted(path for path in (*files, *adjustments) if path.is_file())


def inputs_digest(out: Path) -> str:
    contents = (part for path in input_files(out) for part in (path.name, path.read_bytes()))
    return digest([own_digest(), *contents, dates_digest(marks_files(out))])


def outputs_digest(out: Path) -> str:
    return dates_digest(sorted(out.glob("[!.]*")))
