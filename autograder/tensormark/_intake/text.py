"""Turn a source file into clean text, or say what else it is."""

import importlib.util
import re
from contextlib import suppress

from tensormark._intake.limits import Unreadable
from tensormark._support.text import decode_text

_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a zip file or a Word document",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "rich text (RTF)",
    b"Rar!\x1a": "a RAR archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"L\x00\x00\x00\x01\x14\x02": "a shortcut",
    b"book\x00\x00\x00\x00mark": "an alias",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
}
_SAMPLE_BYTES = 1024
_COOKIE = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")


def read_source(data: bytes) -> tuple[str, str | None]:
    """Return clean text, and the name of the encoding if it had to be guessed."""
    for magic, kind in _OTHER_FORMATS.items():
        if data[:_SAMPLE_BYTES].lstrip().startswith(magic):
            raise Unreadable(f"it is {kind}, not Python code or a notebook")
    text, encoding = decode_text(data)
    if encoding.startswith("utf"):
        return clean(text), None
    with suppress(SyntaxError, ValueError, LookupError):  # Python obeys a `# coding:` line.
        return clean(importlib.util.decode_source(data)), None
    return clean(text), encoding


def as_utf8(source: str) -> bytes:
    """Encode a module for staging, where a `# coding:` line must tell the truth."""
    return _COOKIE.sub(r"\1utf-8", source).encode("utf-8", "replace")


def clean(text: str) -> str:
    """Use LF, and drop NULs, byte-order marks at the start of lines and a DOS end-of-file mark."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a")
