"""Text: reading it from bytes, and making it safe and short enough to show."""

import io
import re

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Given every encoding, the detector takes Windows-1252 for 1250. Latin-1 can read any bytes.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp932", "latin_1"]
_UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]  # Nearly any bytes pass as these, but for the NULs.


def decode_text(content: bytes, also: str = "utf_8", is_declared: bool = False) -> tuple[str, str]:
    """Return a file's text with LF line ends, however it was saved, and its encoding's name.

    `also` is one more encoding to consider, which the file may declare in a `# coding:` line.
    """
    import charset_normalizer

    matches = charset_normalizer.from_bytes(
        content,
        cp_isolation=[*(_UNMARKED_UTF_16 if b"\0" in content else ()), *_ENCODINGS, also],
        threshold=100,  # However odd a text looks, it must be read.
        preemptive_behaviour=is_declared,
    )
    # The detector's own ranking puts valid UTF-8 that is full of symbols below mojibake.
    match = min(matches, key=lambda one: one.encoding != "utf_8" or "\0" in str(one)[:4])
    return with_lf(str(match)), match.encoding


def with_lf(text: str) -> str:
    """For text that did not come from `decode_text`, such as a string in JSON."""
    return io.StringIO(text, newline=None).read()


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def printable(text: str) -> str:
    """Drop terminal codes, and replace control characters and lone surrogates."""
    return _UNPRINTABLE.sub("?", with_lf(_TERMINAL_CODES.sub("", text)))


def shorten(text: str, limit: int) -> str:
    """Keep the start and the end."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]} [... {len(text) - 2 * half:,} characters left out ...] {text[-half:]}"


def listing(names: list[str], most: int | None = None) -> str:
    """Join names as a sentence would: "a, b and c", or past the `most`, "a, b and 3 more"."""
    if most and len(names) > most:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def place_name(file: str, line: int, cell: int | None = None) -> str:
    """Editors and terminals link `path:line`. A notebook's line counts from the top of its cell."""
    return f"{file}:{line}" if cell is None else f"{file}, cell {cell}, line {line}"


def points(cents: int) -> str:
    return f"{cents / 100:.2f}".rstrip("0").rstrip(".")
