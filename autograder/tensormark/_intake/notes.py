"""What intake tells the student, kept short and printable whatever the files are called."""

from collections.abc import Iterable, Sequence

from tensormark._support.text import printable, shorten

MAX_NOTES = 20
MAX_NOTE_LENGTH = 500
MAX_NAME_LENGTH = 120
MAX_LISTED = 5
ONLY_ONE_COPY = "Hand in only what you want graded."


def one_line(text: str, limit: int = MAX_NAME_LENGTH) -> str:
    return shorten(printable(text).replace("\n", "?"), limit)


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:MAX_LISTED])
    return shown if len(names) <= MAX_LISTED else f"{shown} and {len(names) - MAX_LISTED} more"


def bounded(notes: Iterable[str]) -> tuple[str, ...]:
    unique = list(dict.fromkeys(notes))
    if len(unique) > MAX_NOTES:
        unique[MAX_NOTES - 1 :] = [f"{len(unique) - MAX_NOTES + 1} more notes are not shown."]
    return tuple(one_line(note, MAX_NOTE_LENGTH) for note in unique)


def missing_note(name: str) -> str:
    return f"{name} is missing from the submission."


def unread_note(name: str, reason: object) -> str:
    """For a file that was handed in, and that we could not open or read. It may hold work."""
    return f"{name} could not be read: {reason}."
