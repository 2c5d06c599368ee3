"""The figures of a written answer: files that it links to, and images inside the document."""

import base64
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from tensormark._intake.files import File, Parts, shared_depth
from tensormark._intake.limits import MAX_FIGURE_BYTES, MAX_FIGURES, MB, Unreadable
from tensormark._intake.names import without_copy_mark
from tensormark._intake.notes import one_line
from tensormark._intake.written.documents import Document
from tensormark._support.digests import digest

_LINK = re.compile(
    r"(?P<code>`[^`\n]{1,300}`)"  # A link in there is only quoted.
    r"|!\[\[(?P<wiki>[^\]|\n]{1,300})[^\]\n]{0,99}\]\]"
    r"|(?P<bang>!?)\[(?P<alt>[^\[\]\n]{0,300})\]"
    r"(?:\((?P<inline>(?:[^()\n]+(?![^()\n])|\([^()\n]*\))*)\)|\[(?P<label>[^\[\]\n]{0,300})\])"
    r"""|<img\b[^<>]{0,300}?\bsrc\s*=\s*(?P<tag>"[^"]*"|'[^']*'|[^\s<>]+)[^<>]{0,300}>""",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,300})\]:[ \t]*(\S.*)$", re.MULTILINE)
_DATA = re.compile(r"data:image/[\w.+-]+;base64,", re.IGNORECASE)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|pdf)$", re.IGNORECASE)
_MAGIC = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


@dataclass
class Illustrated:
    text: str = ""  # Each figure is a Markdown image in it, whose link is a key of `figures`.
    figures: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unshown: list[str] = field(default_factory=list)  # Hashes of figures that were left out.


def with_figures(
    text: str, document: Document, folder: Parts, files: Sequence[File]
) -> Illustrated:
    """`folder` is the document's, among the submission's `files`."""
    result = Illustrated()
    labels = {label.lower(): link for label, link in _DEFINITION.findall(document.text)}

    def replace(match: re.Match[str]) -> str:
        if match["code"] or len(result.notes) >= MAX_FIGURES:
            return match[0]
        label = (match["label"] or match["alt"] or "").lower()
        link = _bare(match["wiki"] or match["inline"] or match["tag"] or labels.get(label, ""))
        is_link = match["bang"] == ""
        if not link or (is_link and ("://" in link or not _PICTURE.search(link))):
            return match[0]
        is_inside = link in document.embedded or _DATA.match(link)
        try:
            if len(result.figures) >= MAX_FIGURES:
                raise Unreadable(f"an answer can have {MAX_FIGURES}")
            name = _add(_content(link, document, folder, files), result)
        except Unreadable as error:
            shown = "A figure" if is_inside else f"The figure {one_line(link)}"
            result.notes.append(f"{shown} cannot be shown: {error}.")
            return "(figure)" if is_inside else match[0]
        return f"![{match['alt'] or ''}]({name})"

    text = _LINK.sub(replace, text)
    result.text = _DEFINITION.sub(lambda one: "" if _DATA.search(one[2]) else one[0], text).rstrip()
    return result


def _bare(link: str) -> str:
    """Drop quotes, brackets, a title and a size."""
    link = link.strip()
    if link[:1] in "\"'<":
        return re.split("[\"'>]", link[1:])[0] if link else ""
    return re.split(r""" (?:["']|=\d)""", link)[0].strip()


def _content(link: str, document: Document, folder: Parts, files: Sequence[File]) -> bytes:
    kind, stored = document.embedded.get(link, ("", ""))
    if kind == "image/svg+xml" and "<" in stored:
        return stored.encode(errors="replace")
    if kind or _DATA.match(link):
        try:
            return base64.b64decode((stored if kind else link.partition(",")[2]) + "==")
        except ValueError:
            raise Unreadable("it is damaged") from None
    if re.match("https?://", link):
        raise Unreadable("it is on the web. Save it beside your answers, and link to that file")
    path = unquote(link).replace("\\", "/").partition("?")[0]
    wanted = posixpath.normpath("/".join([*folder, path])).casefold()
    name = posixpath.basename(wanted)
    # Course sites drop folders and number names, and students link by absolute paths.
    named = [f for f in files if name in (f.name.casefold(), without_copy_mark(f.name).casefold())]
    if not named:
        raise Unreadable("it is not among the files handed in")
    parts = tuple(wanted.split("/"))

    def fit(file: File) -> tuple[bool, int, int]:
        own = tuple(part.casefold() for part in file.parts)
        return own == parts, shared_depth(file.folder, folder), shared_depth(own[::-1], parts[::-1])

    return max(named, key=fit).read()


def _add(content: bytes, result: Illustrated) -> str:
    kind = next((kind for magic, kind in _MAGIC.items() if content.startswith(magic)), "")
    kind = kind or ("svg" if b"<svg" in content[:2000] else "")
    if not kind or len(content) + sum(map(len, result.figures.values())) > MAX_FIGURE_BYTES:
        result.unshown.append(digest([content]))
        raise Unreadable(
            f"an answer's figures can have {MAX_FIGURE_BYTES // MB} MB"
            if kind
            else "it is not a PNG, JPEG, GIF, WebP or SVG image"
        )
    name = f"figure-{len(result.figures) + 1}.{kind}"
    result.figures[name] = content
    return name
