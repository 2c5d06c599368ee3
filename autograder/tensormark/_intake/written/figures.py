"""The figures of an answer: files that it links to or names, and images inside its document."""

import base64
import posixpath
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from tensormark._intake.files import File, shared_depth
from tensormark._intake.limits import MAX_FIGURE_BYTES, MAX_FIGURES, MB, Unreadable
from tensormark._intake.names import without_copy_mark
from tensormark._intake.notes import one_line
from tensormark._intake.written.documents import Document
from tensormark._intake.written.extras import PICTURES
from tensormark._support.digests import digest

_LINK = re.compile(
    r"(?P<code>`[^`\n]{1,300}`)"  # A link inside backticks is only quoted.
    r"|!\[\[(?P<wiki>[^\]|\n]{1,300})[^\]\n]{0,99}\]\]"
    r"|(?P<bang>!?)\[(?P<alt>[^\[\]\n]{0,300})\]"
    r"(?:\((?P<inline>(?:[^()\n]+(?![^()\n])|\([^()\n]*\))*)\)|\[(?P<label>[^\[\]\n]{0,300})\])"
    r"""|<img\b[^<>]{0,300}?\bsrc\s*=\s*(?P<tag>"[^"]*"|'[^']*'|[^\s<>]+)[^<>]{0,300}>""",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]{1,300})\]:[ \t]*(\S.*)$", re.MULTILINE)
_DATA = re.compile(r"data:image/[\w.+-]+;base64,", re.IGNORECASE)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|pdf)$", re.IGNORECASE)
_WORD = re.compile(r"[\w.-]+")
_TOO_LARGE = f"an answer's figures can have {MAX_FIGURE_BYTES // MB} MB"
_MAGIC = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}


class Attachments:
    """What one answer links to or names, out of the submission's `files`."""

    def __init__(self, files: Sequence[File]) -> None:
        self.figures: dict[str, bytes] = {}
        self.notes: list[str] = []
        self.unshown: list[str] = []  # Hashes of what belongs to the answer, but is not shown.
        self._used: set[File] = set()
        self._by_name: dict[str, list[File]] = {}
        for file in files:
            # Course sites number the names of files that are uploaded again.
            for name in {file.name.casefold(), without_copy_mark(file.name).casefold()}:
                self._by_name.setdefault(name, []).append(file)

    @property
    def pictures(self) -> list[File]:
        return [file for file in self._used if file.name.lower().endswith(PICTURES)]

    def illustrate(self, text: str, document: Document, source: File) -> str:
        """Return text from `source`, with each figure as an image that links to `figures`."""
        labels = {label.lower(): link for label, link in _DEFINITION.findall(document.text)}

        def replace(match: re.Match[str]) -> str:
            if match["code"]:
                return match[0]
            label = (match["label"] or match["alt"] or "").lower()
            link = _bare(match["wiki"] or match["inline"] or match["tag"] or labels.get(label, ""))
            is_link = match["bang"] == ""
            if not link or (is_link and ("://" in link or not _PICTURE.search(link))):
                return match[0]
            is_inside = link in document.embedded or _DATA.match(link)
            try:
                content = _inside(link, document) if is_inside else self._linked(link, source)
                return f"![{match['alt'] or ''}]({self._add(content)})"
            except Unreadable as error:
                shown = "A figure" if is_inside else f"The figure {one_line(link)}"
                self.notes.append(f"{shown} cannot be shown: {error}.")
                return "(figure)" if is_inside else match[0]

        shown = _LINK.sub(replace, text)
        shown = _DEFINITION.sub(lambda one: "" if _DATA.search(one[2]) else one[0], shown)
        named = [self.attach(file) for file in self._named_in(text, source)]
        return "\n\n".join([shown.rstrip(), *filter(None, named)])

    def attach(self, file: File) -> str:
        """Make a file part of the answer. Return it as an image, or "" if it cannot be shown."""
        self._used.add(file)
        if _kind(file.head):
            try:
                return f"`{file.shown}`:\n\n![]({self._add(file.read())})"
            except Unreadable as error:
                self.notes.append(f"The figure {file.shown} cannot be shown: {error}.")
        self.unshown.append(file_hash(file))
        return ""

    def _named_in(self, text: str, source: File) -> Iterator[File]:
        """Find the files that the text names without a link, as in "See plot.png"."""
        text = unquote(text).casefold()
        words = {word.strip("._-") for word in _WORD.findall(text)}
        for name, files in self._by_name.items():
            # Looking up the name's last word first spares a search of the text for each file.
            last = "".join(_WORD.findall(name)[-1:]).strip("._-")
            is_named = "." in name and last in words and name in text
            if is_named and source not in files and self._used.isdisjoint(files):
                yield max(files, key=lambda file: shared_depth(file.folder, source.folder))

    def _linked(self, link: str, source: File) -> bytes:
        if re.match("https?://", link):
            raise Unreadable("it is on the web. Save it beside your answers, and link to that file")
        path = unquote(link).replace("\\", "/").partition("?")[0]
        parts = tuple(posixpath.normpath("/".join([*source.folder, path])).casefold().split("/"))
        # Course sites drop folders, and students link by absolute paths, so the name decides.
        if not (named := self._by_name.get(parts[-1])):
            raise Unreadable("it is not among the files handed in")

        def fit(file: File) -> tuple[bool, int, int]:
            own = tuple(part.casefold() for part in file.parts)
            nearness = shared_depth(file.folder, source.folder)
            return own == parts, nearness, shared_depth(own[::-1], parts[::-1])

        file = max(named, key=fit)
        self._used.add(file)
        if file.size > MAX_FIGURE_BYTES:
            self.unshown.append(file_hash(file))
            raise Unreadable(_TOO_LARGE)
        return file.read()

    def _add(self, content: bytes) -> str:
        if not (kind := _kind(content)):
            fault = "it is not a PNG, JPEG, GIF, WebP or SVG image"
        elif len(self.figures) >= MAX_FIGURES:
            fault = f"an answer can have {MAX_FIGURES}"
        elif len(content) + sum(map(len, self.figures.values())) > MAX_FIGURE_BYTES:
            fault = _TOO_LARGE
        else:
            name = f"figure-{len(self.figures) + 1}.{kind}"
            self.figures[name] = content
            return name
        self.unshown.append(digest([content]))
        raise Unreadable(fault)


def file_hash(file: File) -> str:
    try:
        return digest([file.read()])
    except Unreadable:
        return digest([file.shown, str(file.size), file.head])


def _bare(link: str) -> str:
    """Drop quotes, brackets, a title and a size."""
    link = link.strip()
    if link[:1] in "\"'<":
        return re.split("[\"'>]", link[1:])[0] if link else ""
    return re.split(r""" (?:["']|=\d)""", link)[0].strip()


def _inside(link: str, document: Document) -> bytes:
    """Return an image that the document itself holds."""
    kind, stored = document.embedded.get(link, ("", link.partition(",")[2]))
    if kind == "image/svg+xml" and "<" in stored:
        return stored.encode(errors="replace")
    try:
        return base64.b64decode(stored + "==")
    except ValueError:
        raise Unreadable("it is damaged") from None


def _kind(content: bytes) -> str:
    """Return the type of an image that browsers can show, or else ""."""
    if content.lstrip()[:1] in (b"<", b"\xef") and b"<svg" in content[:2000]:
        return "svg"
    return next((kind for magic, kind in _MAGIC.items() if content.startswith(magic)), "")
