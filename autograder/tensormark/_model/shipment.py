"""What a `student.zip` knows of how it was made, so that `check.py` can foretell the grade."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tensormark._model.assignment import GRADER_FOLDER
from tensormark._support.digests import digest
from tensormark._support.files import read_versioned, versioned_bytes

SHIPMENT_PATH = f"{GRADER_FOLDER}/shipment.json"
# Names the release. It is handed in with the work, so that grading can tell which one was used.
STAMP_PATH = f"{GRADER_FOLDER}/release.txt"
_FORMAT = 1


@dataclass(frozen=True)
class Shipment:
    requirements: list[str] | None = None  # What grading installs, if that is known.
    versions: dict[str, str] = field(default_factory=dict)  # Of the libraries behind the key.
    digests: dict[str, str] = field(default_factory=dict)  # Of each shipped file, by its path.


def shipped_digest(content: bytes) -> str:
    """Git and editors change line ends in files that nobody touched."""
    return digest([content.replace(b"\r\n", b"\n")])


def stamp_of(release: str) -> str:
    return f"This is release {release} of the assignment."


def release_in(content: bytes) -> str:
    """Find a stamp in its own file, or in the saved output of a notebook's first cell."""
    found = re.search(stamp_of("([0-9a-f]{8})").encode(), content)
    return found[1].decode() if found else ""


def dump_shipment(
    files: dict[str, bytes], requirements: list[str], versions: dict[str, str]
) -> bytes:
    digests = {name: shipped_digest(files[name]) for name in sorted(files)}
    return versioned_bytes(_FORMAT, asdict(Shipment(requirements, versions, digests)))


def load_shipment(folder: Path) -> Shipment:
    """Older releases have none."""
    path = folder / SHIPMENT_PATH
    return Shipment(**read_versioned(path, _FORMAT)) if path.exists() else Shipment()
