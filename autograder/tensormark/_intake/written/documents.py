"""A Markdown file or a notebook as lines of Markdown, and the answer to a question among them."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tensormark._intake.limits import MAX_DOCUMENT_LINES, Unreadable
from tensormark._intake.notebook.reading import looks_like_notebook, read_cells

PLACEHOLDER = "*Your answer here.*"
# Editors escape the brackets, and turn two hyphens into a dash.
QUESTION_MARKER = re.compile(
    r"(?:\\?<|&lt;)\\?!\\?[-\u2013\u2014]{1,3} ?\s{0,9}QUESTION[ \t:]{1,9}(?P<id>\w[\w.\\-]{0,99}?)"
    r"\s{0,9}\\?[-\u2013\u2014]{1,3}(?:\\?>|&gt;)"
)
_PLACEHOLDER = re.compile(r"^\s*[*_]*Your answer here(?:[.:][*_]*|[*_]+\.?|\s*$)\s*", re.IGNORECASE)
_DEFINITION = re.compile(r"^(?:def|class) \w+", re.MULTILINE)
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_SET_UP = "def _set_up(name"  # In the cell that the build adds, which is no part of any question.
_LONGEST_OUTPUT = 2000


class Line(NamedTuple):
    text: str
    cell: int
    is_output: bool = False


@dataclass(frozen=True)
class Document:
    lines: list[Line]  # A question's marker has a line of its own.
    signs: dict[int, list[str]]  # By cell.
    code_cells: set[int]
    embedded: dict[str, tuple[str, str]]  # Images' types and stored text, by the lines' links.

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


def cell_signs(is_code: bool, source: str) -> list[str]:
    """What tells a cell of the starter, after a student has worked in it."""
    first = [line for line in map(_squeezed, source.split("\n")) if line][:1]
    return first + (_DEFINITION.findall(source) if is_code else [])


def read_document(name: str, text: str) -> Document:
    """This can raise Unreadable."""
    document = Document([], {}, set(), {})
    if text.count("\n") + text.count("\\n") > MAX_DOCUMENT_LINES:
        raise Unreadable(f"it is past the limit of {MAX_DOCUMENT_LINES:,} lines")
    if not looks_like_notebook(name, text):
        document.lines.extend(_prose(text, 0))
        return document
    for cell in read_cells(text):
        number, source, stored = cell.number, cell.source, cell.stored or {}
        if _SET_UP in source:
            continue
        if cell.is_code:
            document.code_cells.add(number)
            fenced = f"```python\n{source}\n```" if source.strip() else ""
            document.lines.extend(Line(line, number) for line in fenced.split("\n"))
            for output in _outputs(stored.get("outputs"), document):
                document.lines.extend(
                    Line(line, number, True) for line in ["", *output.split("\n")]
                )
        else:
            for file, bundle in _table(stored.get("attachments")).items():
                link = _embed(_table(bundle), document)
                for spelling in (file, file.replace(" ", "%20")) if link else ():
                    source = source.replace(f"attachment:{spelling}", link)
            document.lines.extend(_prose(source, number))
        document.signs[number] = cell_signs(cell.is_code, source)
        document.lines.append(Line("", number))
    return document


def _prose(text: str, cell: int) -> Iterator[Line]:
    for line in text.split("\n"):
        parts = QUESTION_MARKER.sub(lambda marker: f"\n{marker[0]}\n", line)
        yield from (Line(part, cell) for part in parts.strip("\n").split("\n"))


def _outputs(outputs: Any, document: Document) -> Iterator[str]:
    for output in map(_table, outputs if isinstance(outputs, list) else ()):
        data = _table(output.get("data"))
        if link := _embed(data, document):
            yield f"![]({link})"
        elif text := _joined(output.get("text") or data.get("text/plain")).strip():
            yield f"```\n{text[:_LONGEST_OUTPUT]}\n```"


def _embed(bundle: dict[str, Any], document: Document) -> str:
    if not (kind := next((kind for kind in _IMAGE_TYPES if kind in bundle), "")):
        return ""
    link = f"embedded:{len(document.embedded)}"
    document.embedded[link] = kind, _joined(bundle[kind])
    return link


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _joined(value: Any) -> str:
    parts = value if isinstance(value, list) else [value or ""]
    return "".join(part if isinstance(part, str) else json.dumps(part) for part in parts)


def marker_places(document: Document) -> dict[str, list[int]]:
    """Return the markers' lines, by the question's id in lower case."""
    places: dict[str, list[int]] = {}
    for at, line in enumerate(document.lines):
        if not line.is_output and (marker := QUESTION_MARKER.fullmatch(line.text)):
            places.setdefault(marker["id"].replace("\\", "").lower(), []).append(at)
    return places


def wording_place(document: Document, given: str) -> list[int]:
    """Find a question that lost its marker: the line with its first words, if those are unique."""
    first = given.partition(PLACEHOLDER)[0].strip().partition("\n")[0]
    places = [at for at, line in enumerate(document.lines) if _same(line.text, first)]
    return places if first and len(places) == 1 else []


def own_text(section: Sequence[Line], document: Document, given: str, later: Sequence[str]) -> str:
    """Return what a student added to the lines from one question's marker to the next.

    Only what matches the starter at either end is dropped, so an edit anywhere is kept.
    """
    cells = list(dict.fromkeys(line.cell for line in section))
    known, unmet = set(), Counter(later)
    for cell in reversed(cells[1:]):  # Of two cells that start alike, the answer is the earlier.
        if met := Counter(document.signs[cell]) & unmet:
            known.add(cell)
            unmet -= met
    end = min(known, default=float("inf"))
    near = _less_given([line for line in section if line.cell < end], given)
    # Past a cell of the starter, prose and plots may still be the answer, but mere code is not.
    plots = {line.cell for line in section if _is_plot(line)}
    others = set(cells) - known - (document.code_cells - plots)
    far = _text([line for line in section if line.cell > end and line.cell in others])
    return "\n\n".join(filter(None, [near, far]))


def _is_plot(line: Line) -> bool:
    return line.is_output and line.text.startswith("![](embedded:")


def _less_given(lines: list[Line], given: str) -> str:
    parts = [
        [line for line in part.split("\n") if line.strip()] for part in given.split(PLACEHOLDER)
    ]
    typed = [at for at, line in enumerate(lines) if _text([line]) and not line.is_output]
    texts, whole = [lines[at].text for at in typed], [line for part in parts for line in part]
    if _matching(texts, whole) == len(texts):
        dropped = set(typed)
    else:
        start = _matching(texts, parts[0])
        end = _matching(texts[start:][::-1], parts[-1][::-1])
        dropped = {*typed[:start], *typed[len(typed) - end :]}
    given_cells = {lines[at].cell for at in dropped}
    return _text(
        [
            line
            for at, line in enumerate(lines)
            if at not in dropped
            # Of what the question's own cells give, a plot is part of the answer.
            and not (line.is_output and line.cell in given_cells and not _is_plot(line))
        ]
    )


def _matching(texts: Sequence[str], given: Sequence[str]) -> int:
    pairs = enumerate(zip(texts, given, strict=False))
    return next((at for at, pair in pairs if not _same(*pair)), min(len(texts), len(given)))


def _same(text: str, given: str) -> bool:
    """An editor that saves in a small encoding writes "?" for the characters that it lacks."""
    text, given = _squeezed(text), _squeezed(given)
    return text == given or (
        len(text) == len(given)
        and all(a == b or (a == "?" and not b.isascii()) for a, b in zip(text, given, strict=True))
    )


def _squeezed(line: str) -> str:
    return "".join(line.split())


def _text(lines: Sequence[Line]) -> str:
    kept = (line.text for line in lines if not QUESTION_MARKER.fullmatch(line.text))
    text = "\n".join(_PLACEHOLDER.sub("", line).rstrip() for line in kept)
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


def has_placeholder(lines: Sequence[Line]) -> bool:
    return any(_PLACEHOLDER.match(line.text) for line in lines)
