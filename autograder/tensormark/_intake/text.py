"""Turn a source file into clean text, or say what else it is."""

import re

from tensormark._intake.limits import Unreadable
from tensormark._support.text import decode_text, with_lf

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
_COOKIE = re.compile(r"\A((?:[ \t\r]*(?:#.*)?\n)??[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)")


def read_source(data: bytes) -> tuple[str, str | None]:
    """Return clean text, and the name of the encoding if it had to be guessed."""
    for magic, kind in _OTHER_FORMATS.items():
        if data[:_SAMPLE_BYTES].lstrip().startswith(magic):
            raise Unreadable(f"it is {kind}, not Python code or a notebook")
    cookie = _COOKIE.match(data[:_SAMPLE_BYTES].decode("latin-1"))
    text, encoding = decode_text(data, cookie[2] if cookie else "gb18030", is_declared=bool(cookie))
    is_guess = not (cookie or encoding.startswith("utf"))
    return _without_stray_marks(text), encoding if is_guess else None


def as_utf8(source: str) -> bytes:
    """Encode a module for staging, where a `# coding:` line must tell the truth."""
    return _COOKIE.sub(r"\1utf-8", source).encode("utf-8", "replace")


def clean(cell: str) -> str:
    """Tidy a notebook cell's source. JSON escapes its line ends, so decoding did not see them."""
    return _without_stray_marks(with_lf(cell))


def _without_stray_marks(text: str) -> str:
    """Drop NULs, byte-order marks at the start of lines, and a DOS end-of-file mark."""
    return text.replace("\0", "").lstrip("\ufeff").replace("\n\ufeff", "\n").rstrip("\x1a")
