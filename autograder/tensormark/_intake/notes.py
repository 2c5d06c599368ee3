"""Sentences for the student, kept short and printable whatever the files are called."""

from collections.abc import Sequence

MAX_NOTES = 20
MAX_NOTE_LENGTH = 500
MAX_NAME_LENGTH = 120
MAX_LISTED = 5


def printable(text: str, limit: int = MAX_NAME_LENGTH) -> str:
    """Cut the middle out of a long text, and hide control characters and undecodable bytes."""
    if len(text) > limit:
        half = (limit - 3) // 2
        text = f"{text[:half]}...{text[-half:]}"
    return "".join(char if char.isprintable() else "?" for char in text)


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:MAX_LISTED])
    return shown if len(names) <= MAX_LISTED else f"{shown} and {len(names) - MAX_LISTED} more"


def bounded(notes: Sequence[str]) -> tuple[str, ...]:
    unique = list(dict.fromkeys(notes))
    if len(unique) > MAX_NOTES:
        unique[MAX_NOTES - 1 :] = [f"{len(unique) - MAX_NOTES + 1} more notes are not shown."]
    return tuple(printable(note, MAX_NOTE_LENGTH) for note in unique)


def missing_note(name: str) -> str:
    return f"{name} is missing from the submission."
