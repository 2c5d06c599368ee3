"""Compare names and ids as different platforms and spreadsheets spell them."""

from __future__ import annotations

import re
import unicodedata


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def words(name: str) -> list[str]:
    """Drop accents and punctuation, but not the marks that are vowels in Indic scripts."""
    decomposed = unicodedata.normalize("NFKD", name).casefold()
    kept = (char for char in decomposed if not unicodedata.combining(char))
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in kept).split()


def letters(name: str) -> str:
    return "".join(words(name)) or name


def spellings(name: str) -> set[str]:
    """Return the name's letters, starting at each word: "Doe, Jane" is also "Jane Doe"."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def bare_id(text: str) -> str:
    """Spreadsheets drop leading zeros, and add decimals and separators. Brightspace adds a #."""
    text = unicodedata.normalize("NFKC", text).strip().casefold().lstrip("'=").strip('"')
    text = text.removeprefix("#")
    if number := re.fullmatch(r"(\d+|\d{1,3}(?:[,. ']\d{3})+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", number[1]).lstrip("0") or "0"
    return text
