"""The files that may hold the answers, and what each of them has for each question."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tensormark._intake.files import File
from tensormark._intake.limits import MAX_CANDIDATES, MAX_CODE_BYTES, Unreadable
from tensormark._intake.names import is_named_for
from tensormark._intake.notes import unread_note
from tensormark._intake.text import read_source
from tensormark._intake.written.documents import (
    Document,
    added_prose,
    as_text,
    code_lines,
    has_placeholder,
    marker_places,
    own_lines,
    read_document,
    wording_place,
)
from tensormark._intake.written.extras import MARKDOWN
from tensormark._intake.written.figures import file_hash
from tensormark._model.assignment import Question

# "unclear": something was handed in, and it takes a person to find the answer in it.
AnswerState = Literal["answered", "unclear", "untouched", "blank", "missing"]
_TEXT = (*MARKDOWN, ".txt", ".ipynb")


@dataclass
class Passage:
    """What one file has for one question."""

    state: AnswerState
    text: str = ""
    unshown: list[str] = field(default_factory=list)  # What else could be part of the answer.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # As in `Answer`.


class Reading(NamedTuple):
    file: File
    is_named: bool  # Whether it has the name that the questions ask for.
    document: Document
    passages: dict[str, Passage]  # By question.


def read_files(asked: list[Question], files: list[File], graded: File | None) -> Iterator[Reading]:
    """Read every file that has the name of the questions' file, or one of their markers."""
    stem = asked[0].file.rpartition("/")[2].rpartition(".")[0]

    def has_the_name(file: File) -> bool:
        own, dot, suffix = file.name.lower().rpartition(".")
        is_text = not dot or dot + suffix in _TEXT
        bare = (own or suffix).replace(".md", "")
        return file is graded or (is_text and is_named_for(f"{bare}.py", f"{stem}.py"))

    named = list(filter(has_the_name, files))
    texts = (file for file in files if file.name.lower().endswith(_TEXT))
    for file in list(dict.fromkeys([*named, *texts]))[:MAX_CANDIDATES]:
        is_named = file in named
        if not (is_named or _may_have_markers(file)):
            continue
        try:
            document = _document(file)
        except Unreadable as error:
            doubt = unread_note(file.shown, error)
            unread = Passage("unclear", unshown=[file_hash(file)], doubts=[doubt])
            yield Reading(file, is_named, Document([]), {one.id: unread for one in asked})
            continue
        if document is None:
            continue
        if is_named or {one.id.lower() for one in asked} & marker_places(document).keys():
            yield Reading(file, is_named, document, dict(_passages(file, document, asked)))


def _may_have_markers(file: File) -> bool:
    if file.size > MAX_CODE_BYTES and not file.name.lower().endswith(".ipynb"):
        return False
    try:
        return b"QUESTION" in file.read().replace(b"\0", b"")  # UTF-16 has NULs between letters.
    except Unreadable:
        return False


def _document(file: File) -> Document | None:
    """Return None for a module that holds a notebook's code alone."""
    text = read_source(file.read())[0]
    if not file.name.endswith(".py") or text.lstrip().startswith("{"):
        return read_document(file.name, text)
    # A notebook's export has its prose in comments, where a person has to find the answers.
    return Document(code_lines(text, 0)) if "QUESTION" in text else None


def _passages(
    file: File, document: Document, asked: list[Question]
) -> Iterator[tuple[str, Passage]]:
    markers, lines = marker_places(document), document.lines
    places = {
        one.id: markers.get(one.id.lower()) or wording_place(document, one.given) for one in asked
    }
    starts = sorted([len(lines), *(at for own in places.values() for at in own)])
    starter = _starter_prose(asked)
    above = as_text(added_prose(lines[: starts[0]], starter))
    for question in asked:
        own, marker = places[question.id], f"<!-- QUESTION {question.id} -->"
        sections = [lines[at : starts[bisect_right(starts, at)]] for at in own]
        parts = [own_lines(section, document, question, starter) for section in sections]
        texts = dict.fromkeys(as_text(part) for part in parts if part)
        passage = Passage("answered", "\n\n---\n\n".join(texts))
        if not own and document.text.strip():
            parts = [lines]
            passage = Passage("unclear", "\n".join(line.text.rstrip() for line in lines).strip())
        elif not passage.text:
            passage.state = "untouched" if any(map(has_placeholder, sections)) else "blank"

        if question.id.lower() not in markers:
            lost = f"{file.shown} has lost the line {marker} from above the question."
            if file.name.endswith(".py"):
                lost = f"{file.shown} is an export, and not the notebook."
            is_doubtful = passage.state in ("unclear", "blank") and document.text.strip()
            (passage.doubts if is_doubtful else passage.notes).append(lost)
            if passage.state == "blank" and is_doubtful:
                passage.unshown.append(document.text)
        elif len(own) > 1:
            passage.notes.append(
                f"{file.shown} has the line {marker} {len(own)} times. All were read."
            )
        if cut := [line.unshown for part in parts for line in part if line.unshown]:
            passage.unshown += dict.fromkeys(cut)
            passage.notes.append(
                f"Some output is left out where the answer says so. {file.shown} has all of it."
            )
        if above and passage.text:
            passage.unshown.append(above)
        elif above:
            passage.text = above
            passage.doubts.append(f"{file.shown} has added text above its first question.")
        yield question.id, passage


def _starter_prose(asked: list[Question]) -> list[str] | None:
    if any(question.prose_around is None for question in asked):
        return None
    return [line for one in asked for line in (*one.given.split("\n"), *(one.prose_around or ()))]
