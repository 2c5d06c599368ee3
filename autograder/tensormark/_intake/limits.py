"""How much intake will look at. docs/reference/submissions.md states these numbers."""

from dataclasses import dataclass

MB = 1 << 20

MAX_ENTRIES = 50_000  # Room for a small image data set; junk does not count.
MAX_FOLDER_DEPTH = 64
LONGEST_NAME = 255
MAX_ARCHIVE_DEPTH = 5
MAX_INDEX_BYTES = 16 * MB  # About 100,000 names: several virtual environments with torch.
MAX_UNPACKED_BYTES = 1024 * MB
MAX_READ_BYTES = 2048 * MB  # Bounds time: an archive inside another is read twice.
MAX_TEXT_BYTES = 256 * MB  # Bounds memory: a notebook is read whole, with its outputs.
MAX_CODE_BYTES = 8 * MB
MAX_CANDIDATES = 200
MAX_KEPT_FILES = 5000
MAX_KEPT_BYTES = 256 * MB
MAX_ANSWER_LENGTH = 100_000  # In characters. docs/reference/written-answers.md states these four.
MAX_DOCUMENT_LINES = 500_000
MAX_FIGURES = 20
MAX_FIGURE_BYTES = 20 * MB  # For all of one answer's figures.


class Refusal(Exception):
    """The submission cannot be taken. The message is a sentence for the student."""


class Unreadable(Exception):
    """One file cannot be used. The message completes "NAME could not be read: ..."."""


@dataclass
class Quota:
    """What is left of one limit."""

    left: int
    excess: str

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            advice = "Hand in your code without data sets or checkpoints."
            raise Refusal(f"The submission {self.excess}. {advice}")


class Budget:
    """The limits of one submission. Its archives share them, so nesting gains no more room."""

    def __init__(self) -> None:
        self.entries = Quota(MAX_ENTRIES, f"is past the limit of {MAX_ENTRIES:,} files")
        self.index = Quota(
            MAX_INDEX_BYTES, f"lists too many files, past the limit of {MAX_INDEX_BYTES // MB} MB"
        )
        self.unpacked = Quota(
            MAX_UNPACKED_BYTES, f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB"
        )
        self.read = Quota(
            MAX_READ_BYTES, f"has more to read than the limit of {MAX_READ_BYTES // MB} MB"
        )
