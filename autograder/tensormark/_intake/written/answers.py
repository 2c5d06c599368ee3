"""Find the written answers in a submission. docs/reference/written-answers.md states the rules."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from tensormark._intake.files import File, Parts, shared_depth
from tensormark._intake.limits import (
    MAX_ANSWER_LENGTH,
    MAX_CANDIDATES,
    MAX_CODE_BYTES,
    Refusal,
    Unreadable,
)
from tensormark._intake.listing import Listing
from tensormark._intake.names import copy_number, is_named_for
from tensormark._intake.notes import listed
from tensormark._intake.pipeline import search
from tensormark._intake.sources import CodeReader
from tensormark._intake.text import read_source
from tensormark._intake.written.documents import (
    Document,
    has_placeholder,
    marker_places,
    own_text,
    read_document,
    wording_place,
)
from tensormark._intake.written.figures import with_figures
from tensormark._support.digests import digest
from tensormark._support.text import shorten

# "unclear": something was handed in, and it takes a person to find the answer in it.
AnswerState = Literal["answered", "unclear", "untouched", "blank", "missing"]
NO_ANSWER = digest([""])
_TEXT = (".md", ".markdown", ".txt", ".ipynb", ".rmd", ".qmd")
_OTHER_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html", ".tex")


class Asked(Protocol):
    """What intake needs of a `Question`."""

    @property
    def id(self) -> str: ...
    @property
    def file(self) -> str: ...
    @property
    def given(self) -> str: ...
    @property
    def later_cells(self) -> Sequence[str]: ...


@dataclass(frozen=True)
class Answer:
    state: AnswerState
    text: str = ""  # Markdown, whose images link to the keys of `figures`.
    figures: dict[str, bytes] = field(default_factory=dict)
    hash: str = NO_ANSWER  # Of the text and the figures, whatever the line ends and trailing space.
    notes: list[str] = field(default_factory=list)  # For the student, and for whoever marks it.
    file: str = ""
    whole_file: str = ""  # As Markdown, if there is cause to doubt that `text` is the answer.

    @property
    def is_empty(self) -> bool:
        return self.state in ("untouched", "blank", "missing")


class _Reading(NamedTuple):
    file: File
    is_named: bool
    answers: dict[str, Answer]


def find_answers(
    submission: Path,
    questions: Sequence[Asked],
    wanted: Mapping[str, Sequence[str]],
    reserved: Collection[str] = (),
    assignment: str = "",
) -> dict[str, Answer]:
    """Return each question's answer, by id. The last three arguments are those of `take_in`."""
    found: dict[str, Answer] = {}
    if not questions:
        return found
    with ExitStack() as streams:
        try:
            listing = Listing(submission, streams)
            choice = search(listing, wanted, reserved, CodeReader(), assignment)
            graded = {name: code.file for name, code in choice.taken.items()}
            for name in dict.fromkeys(question.file for question in questions):
                asked = [question for question in questions if question.file == name]
                found |= _answers_for(name, asked, listing, choice.base, graded.get(name))
        except Refusal as refusal:
            found = {question.id: Answer("missing", notes=[str(refusal)]) for question in questions}
    return {question.id: found[question.id] for question in questions}


def _answers_for(
    name: str, asked: list[Asked], listing: Listing, base: Parts, graded: File | None
) -> dict[str, Answer]:
    readings = list(_readings(name, asked, listing.files(), graded))
    if not readings:
        for file in listing.files():
            if file.is_archive and not listing.is_tried(file):
                listing.open_archive(file, may_refuse=False)
        readings = list(_readings(name, asked, listing.files(), graded))
    if not readings:
        others = [f.shown for f in listing.files() if f.name.lower().endswith(_OTHER_DOCUMENTS)]
        notes = [f"{name} is missing, and {listed(others)} cannot stand for it."] if others else []
        return {question.id: Answer("missing", notes=notes) for question in asked}

    def rank(reading: _Reading) -> tuple[int, ...]:
        states = [answer.state for answer in reading.answers.values()]
        return (
            shared_depth(reading.file.folder, base),
            "answered" in states,
            "unclear" in states,
            reading.file is graded,
            -len(reading.file.parts),
            reading.is_named,
            reading.file.name == name,
            copy_number(reading.file.name),
            states.count("answered"),
        )

    best = max(readings, key=rank)
    answers = dict(best.answers)
    for id_, answer in answers.items():
        rivals = [
            other.file.shown
            for other in readings
            if other.answers[id_].state == "answered" and other.answers[id_].hash != answer.hash
        ]
        if rivals:
            note = f"It was read from {best.file.shown}, but {listed(rivals)} has another answer."
            answers[id_] = replace(answer, notes=[*answer.notes, note])
    return answers


def _readings(
    name: str, asked: list[Asked], files: list[File], graded: File | None
) -> Iterator[_Reading]:
    """Read every file that has the right name, or one of the questions' markers."""
    stem = name.rpartition("/")[2].rpartition(".")[0]

    def is_named(file: File) -> bool:
        own, dot, suffix = file.name.lower().rpartition(".")
        is_document = not dot or dot + suffix in _TEXT + _OTHER_DOCUMENTS
        bare = (own or suffix).replace(".md", "")
        return file is graded or (is_document and is_named_for(f"{bare}.py", f"{stem}.py"))

    texts = (file for file in files if file.name.lower().endswith(_TEXT))
    named = list(filter(is_named, files))
    for file in list(dict.fromkeys([*named, *texts]))[:MAX_CANDIDATES]:
        if file in named:
            yield _Reading(file, True, _read_named(file, asked, files))
        elif file.size <= MAX_CODE_BYTES or file.name.lower().endswith(".ipynb"):
            with suppress(Unreadable):
                if b"QUESTION" not in (data := file.read()).replace(b"\0", b""):  # As in UTF-16.
                    continue
                document = read_document(file.name, read_source(data)[0])
                if {one.id.lower() for one in asked} & marker_places(document).keys():
                    yield _Reading(file, False, _read(file, document, asked, files))


def _read_named(file: File, asked: list[Asked], files: list[File]) -> dict[str, Answer]:
    data = b""
    try:
        data = file.read()
        if file.name.lower().endswith(_OTHER_DOCUMENTS):
            raise Unreadable("it is neither Markdown nor a notebook")
        text = read_source(data)[0]
        if not file.name.endswith(".py") or text.lstrip().startswith("{"):
            return _read(file, read_document(file.name, text), asked, files)
        if "QUESTION" not in text:  # A notebook's code alone.
            return {question.id: Answer("missing") for question in asked}
        note, whole = f"{file.shown} is an export, and not the notebook.", f"````\n{text}\n````"
    except Unreadable as error:
        note, whole = f"{file.shown} could not be read: {error}.", ""
    whole = shorten(whole, MAX_ANSWER_LENGTH)
    unclear = Answer(
        "unclear", whole, {}, digest([data, str(file.size)]), [note], file.shown, whole
    )
    return {question.id: unclear for question in asked}


def _read(
    file: File, document: Document, asked: list[Asked], files: list[File]
) -> dict[str, Answer]:
    markers, lines = marker_places(document), document.lines
    places = {
        one.id: markers.get(one.id.lower()) or wording_place(document, one.given) for one in asked
    }
    starts = sorted([len(lines), *(at for own in places.values() for at in own)])
    answers = {}
    for question in asked:
        id_, own = question.id, places[question.id]
        marker, notes = f"<!-- QUESTION {id_} -->", []
        if id_.lower() not in markers:
            notes.append(f"{file.shown} has lost the line {marker} from above the question.")
        elif len(own) > 1:
            notes.append(f"{file.shown} has the line {marker} {len(own)} times. All were read.")
        sections = [lines[at : starts[bisect_right(starts, at)]] for at in own]
        parts = (own_text(one, document, question.given, question.later_cells) for one in sections)
        text = "\n\n---\n\n".join(dict.fromkeys(filter(None, parts)))
        state: AnswerState = "answered"
        if not own and document.text.strip():
            text, state = "\n".join(line.text.rstrip() for line in lines).strip(), "unclear"
        elif not text:
            state = "untouched" if any(map(has_placeholder, sections)) else "blank"
        whole = shorten(document.text, MAX_ANSWER_LENGTH) if notes else ""
        shown = with_figures(text, document, file.folder, files)
        if len(shown.text) > MAX_ANSWER_LENGTH:
            notes.append(f"It is past {MAX_ANSWER_LENGTH:,} characters, so its middle is left out.")
        answers[id_] = Answer(
            state,
            shorten(shown.text, MAX_ANSWER_LENGTH),
            shown.figures,
            digest([shown.text.encode(errors="replace"), *shown.figures.values(), *shown.unshown]),
            list(dict.fromkeys(notes + shown.notes))[:10],
            file.shown,
            whole,
        )
    return answers
