"""Text: reading it from bytes, and making it safe and short enough to show."""

import re

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Unlimited, the detector takes Windows-1252 for 1250. Latin-1 reads any bytes at all.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp932", "latin_1"]


def decode_text(content: bytes) -> tuple[str, str]:
    """Return a file's text, however it was saved, and the name of its encoding."""
    import charset_normalizer

    matches = charset_normalizer.from_bytes(
        content,
        cp_isolation=_ENCODINGS,
        threshold=100,  # However odd a text looks, it is kept as a candidate.
        preemptive_behaviour=False,  # An `encoding="latin-1"` in the text is not about the text.
    )
    # The detector ranks UTF-8 full of symbols below mojibake. NULs are what UTF-16 leaves in it.
    match = min(matches, key=lambda one: one.encoding != "utf_8" or "\0" in str(one)[:4])
    return str(match), match.encoding


def is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def printable(text: str) -> str:
    """Drop terminal codes, and replace control characters and lone surrogates."""
    text = _TERMINAL_CODES.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _UNPRINTABLE.sub("?", text)


def shorten(text: str, limit: int) -> str:
    """Keep the start and the end."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]} [... {len(text) - 2 * half:,} characters left out ...] {text[-half:]}"


def listing(names: list[str]) -> str:
    """Join names as a sentence would: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def points(cents: int) -> str:
    return f"{cents / 100:.2f}".rstrip("0").rstrip(".")
