"""A Markdown file or a notebook as lines of Markdown, and the answer to a question among them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tensormark._intake.limits import MAX_DOCUMENT_LINES, Unreadable
from tensormark._intake.notebook.reading import looks_like_notebook, read_cells
from tensormark._intake.written.outputs import Embedded, as_table, embed, fenced, read_outputs
from tensormark._model.assignment import Question

PLACEHOLDER = "*Your answer here.*"
# Editors escape the brackets, and turn two hyphens into a dash.
QUESTION_MARKER = re.compile(
    r"(?:\\?<|&lt;)\\?!\\?[-\u2013\u2014]{1,3} ?\s{0,9}QUESTION[ \t:]{1,9}(?P<id>\w[\w.\\-]{0,99}?)"
    r"\s{0,9}\\?[-\u2013\u2014]{1,3}(?:\\?>|&gt;)"
)
_PLACEHOLDER = re.compile(r"^\s*[*_]*Your answer here(?:[.:][*_]*|[*_]+\.?|\s*$)\s*", re.IGNORECASE)
_DEFINITION = re.compile(r"^(?:def|class) \w+", re.MULTILINE)
_SET_UP = "def _set_up(name"  # In the cell that the build adds, which is no part of any question.
# Students sign their work at the top, and Colab puts a badge there. Neither is an answer.
_SIGNATURE = re.compile(
    r"\W*(?:(?:your|student|full) )?(?:names?|student|id|number|e-?mail|date|authors?"
    r"|collaborators?)[*_ ]*:|.*colab-badge\.svg",
    re.IGNORECASE,
)


class Line(NamedTuple):
    text: str
    cell: int
    kind: Literal["prose", "code", "output", "result"] = "prose"  # See `CellOutput.is_result`.
    unshown: str = ""  # As in `CellOutput`.

    @property
    def is_output(self) -> bool:
        return self.kind in ("output", "result")


@dataclass(frozen=True)
class Document:
    lines: list[Line]  # A question's marker has a line of its own.
    signs: dict[int, list[str]] = field(default_factory=dict)  # From `cell_signs`, by cell.
    embedded: Embedded = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


def cell_signs(is_code: bool, source: str) -> list[str]:
    """Return a cell's first line and definitions, which identify it after a student's edits."""
    first = [line for line in map(_squeezed, source.split("\n")) if line][:1]
    return first + (_DEFINITION.findall(source) if is_code else [])


def read_document(name: str, text: str) -> Document:
    """This can raise Unreadable."""
    if text.count("\n") + text.count("\\n") > MAX_DOCUMENT_LINES:
        raise Unreadable(f"it is past the limit of {MAX_DOCUMENT_LINES:,} lines")
    if not looks_like_notebook(name, text):
        return Document(list(_prose(text, 0)))
    document = Document([])
    for cell in read_cells(text):
        number, source, stored = cell.number, cell.source, cell.stored or {}
        if _SET_UP in source:
            continue
        if cell.is_code:
            document.lines.extend(code_lines(source, number))
            for output in read_outputs(stored.get("outputs"), document.embedded):
                document.lines.extend(
                    Line(line, number, "result" if output.is_result else "output", output.unshown)
                    for line in ["", *output.markdown.split("\n")]
                )
        else:
            for file, bundle in as_table(stored.get("attachments")).items():
                link = embed(as_table(bundle), document.embedded)
                for spelling in (file, file.replace(" ", "%20")) if link else ():
                    source = source.replace(f"attachment:{spelling}", link)
            document.lines.extend(_prose(source, number))
        document.signs[number] = cell_signs(cell.is_code, source)
        document.lines.append(Line("", number))
    return document


def code_lines(source: str, cell: int) -> list[Line]:
    return [Line(line, cell, "code") for line in fenced(source, "python").split("\n")]


def _prose(text: str, cell: int) -> Iterator[Line]:
    for line in text.split("\n"):
        parts = QUESTION_MARKER.sub(lambda marker: f"\n{marker[0]}\n", line)
        yield from (Line(part, cell) for part in parts.strip("\n").split("\n"))


def marker_places(document: Document) -> dict[str, list[int]]:
    """Return the markers' lines, by the question's id in lower case."""
    places: dict[str, list[int]] = {}
    for at, line in enumerate(document.lines):
        if line.kind == "prose" and (marker := QUESTION_MARKER.fullmatch(line.text)):
            places.setdefault(marker["id"].replace("\\", "").lower(), []).append(at)
    return places


def wording_place(document: Document, given: str) -> list[int]:
    """Find a question that lost its marker: the line with its first words, if those are unique."""
    first = given.partition(PLACEHOLDER)[0].strip().partition("\n")[0]
    places = [at for at, line in enumerate(document.lines) if _same(line.text, first)]
    return places if first and len(places) == 1 else []


def added_prose(lines: Sequence[Line], starter: Collection[str] | None) -> list[Line]:
    """Return the lines of prose that the starter lacks, or none if the starter is not known."""
    if starter is None:
        return []
    known = {_ascii(line) for line in starter}
    return [
        line
        for line in lines
        if line.kind == "prose"
        and as_text([line])
        and _ascii(line.text) not in known
        and not _SIGNATURE.match(line.text)
    ]


def _ascii(line: str) -> str:
    """Return a line as it is in any encoding and with any spacing. See `_same`."""
    return _squeezed(line).encode("ascii", "replace").decode()


def own_lines(
    section: Sequence[Line], document: Document, question: Question, starter: Collection[str] | None
) -> list[Line]:
    """Return the answer among the lines from one question's marker to the next.

    `starter` is as for `added_prose`.
    """
    known = _starter_cells(section, document, question.later_cells)
    end = min(known, default=float("inf"))
    near = [at for at, line in enumerate(section) if line.cell < end]
    dropped = _given_places([section[at] for at in near], question.given)
    given_cells = {section[at].cell for at in dropped}
    printed = {at for at, line in enumerate(section) if line.kind == "output"}
    own = {at for at in near if not (at in printed and section[at].cell in given_cells)} - dropped

    # Past a cell of the starter, prose and plots may still be the answer, but mere code is not.
    code = {line.cell for line in section if line.kind == "code"}
    results = {line.cell for line in section if line.kind == "result"}
    left_out = known | (code - results)
    inserted = set(added_prose([line for line in section if line.cell in known], starter))
    for at, line in enumerate(section):
        if line.cell >= end and (line.cell not in left_out or line in inserted or not line.text):
            own.add(at)
    if not as_text([section[at] for at in sorted(own)]):
        return []

    # An answer may rest on what the cells around it gave, up to the starter's next prose.
    topic_end = min(known - code, default=float("inf"))
    own.update(at for at, line in enumerate(section) if line.is_output and line.cell < topic_end)
    return [section[at] for at in sorted(own)]


def _starter_cells(section: Sequence[Line], document: Document, later: Sequence[str]) -> set[int]:
    """Return the cells that the starter has below the place for the answer."""
    cells = list(dict.fromkeys(line.cell for line in section))
    known, unmet = set(), Counter(later)
    for cell in reversed(cells[1:]):  # Of two cells that start alike, the answer is the earlier.
        if met := Counter(document.signs[cell]) & unmet:
            known.add(cell)
            unmet -= met
    return known


def _given_places(lines: list[Line], given: str) -> set[int]:
    """Find the lines that match the starter at either end, so that an edit anywhere is kept."""
    parts = [
        [line for line in part.split("\n") if line.strip()] for part in given.split(PLACEHOLDER)
    ]
    typed = [at for at, line in enumerate(lines) if as_text([line]) and not line.is_output]
    texts, whole = [lines[at].text for at in typed], [line for part in parts for line in part]
    if _matching(texts, whole) == len(texts):
        return set(typed)
    start = _matching(texts, parts[0])
    end = _matching(texts[start:][::-1], parts[-1][::-1])
    return {*typed[:start], *typed[len(typed) - end :]}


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


def as_text(lines: Sequence[Line]) -> str:
    """Join the lines, without markers and placeholders."""
    kept = (line.text for line in lines if not QUESTION_MARKER.fullmatch(line.text))
    text = "\n".join(_PLACEHOLDER.sub("", line).rstrip() for line in kept)
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


def has_placeholder(lines: Sequence[Line]) -> bool:
    return any(_PLACEHOLDER.match(line.text) for line in lines)
