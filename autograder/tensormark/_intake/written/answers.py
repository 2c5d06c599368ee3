"""Find the written answers in a submission. docs/reference/written-answers.md states the rules."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from tensormark._intake.choice import Choice
from tensormark._intake.files import File, shared_depth
from tensormark._intake.limits import MAX_ANSWER_LENGTH, Refusal
from tensormark._intake.listing import Intake
from tensormark._intake.names import copy_number
from tensormark._intake.notes import listed
from tensormark._intake.written.extras import find_extras, is_released
from tensormark._intake.written.figures import Attachments, file_hash
from tensormark._intake.written.readings import AnswerState, Reading, read_files
from tensormark._model.assignment import Question
from tensormark._support.digests import digest
from tensormark._support.text import shorten

NO_ANSWER = digest([""])
_MOST_NOTES = 10


@dataclass(frozen=True)
class Answer:
    state: AnswerState
    text: str = ""  # Markdown, whose images link to the keys of `figures`.
    figures: dict[str, bytes] = field(default_factory=dict)
    hash: str = NO_ANSWER  # Of all that could be part of the answer, shown or not.
    notes: list[str] = field(default_factory=list)  # For the student, and for whoever marks it.
    file: str = ""
    whole_file: str = ""  # As Markdown, if there is cause to doubt that `text` is the answer.
    # Why the real answer may be elsewhere. These are among the notes too, and an answer that has
    # any is never empty.
    doubts: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return self.state in ("untouched", "blank", "missing")


def read_answers(intake: Intake, choice: Choice) -> dict[str, Answer]:
    """Return each question's answer, by id. This may open more of the submission's archives."""
    assignment = intake.assignment
    released = {*intake.reserved, *assignment.supplied, *assignment.data}
    if intake.unread and not intake.files():  # The submission is an archive that did not open.
        return unread_answers(assignment.questions, intake.unread[0])
    try:
        found = _answers(intake, choice, released)
        wanting = [id_ for id_, answer in found.items() if answer.state != "answered"]
        if wanting and _open_archives(intake, released):
            again = _answers(intake, choice, released)
            found |= {id_: again[id_] for id_ in wanting}
    except Refusal as refusal:
        return unread_answers(assignment.questions, str(refusal))
    return found


def unread_answers(questions: Sequence[Question], cause: str) -> dict[str, Answer]:
    """Nothing is known of these answers, so a random hash keeps them from sharing a mark."""
    unread = Answer("unclear", hash=digest([uuid.uuid4().bytes]), notes=[cause], doubts=[cause])
    return {question.id: unread for question in questions}


def _open_archives(intake: Intake, released: Collection[str]) -> bool:
    """Open the archives that the search for code left closed. Return whether there were any."""
    closed = [
        file
        for file in intake.files()
        if (file.is_archive or file.name.lower().endswith((".7z", ".rar")))
        and not intake.is_tried(file)
        and (file.name == "submission.zip" or not is_released(file, released))
    ]
    for file in closed:
        intake.open_archive(file, may_refuse=False)
    return bool(closed)


def _answers(intake: Intake, choice: Choice, released: Collection[str]) -> dict[str, Answer]:
    questions, files = intake.assignment.questions, intake.files()
    readings = {
        name: _best_first([one for one in questions if one.file == name], files, choice)
        for name in dict.fromkeys(question.file for question in questions)
    }
    drafts = {one.id: _Draft(one.id, readings[one.file], files) for one in questions}
    used = {code.file for code in choice.taken.values()}
    used.update(reading.file for own in readings.values() for reading in own)
    # A figure serves the answer that shows it, but a document that one names may hold others too.
    used.update(file for draft in drafts.values() for file in draft.attached.pictures)
    write_ups, plots = find_extras(intake, used, released)
    hashes = sorted(file_hash(file) for file in write_ups + plots)
    return {id_: draft.finish(write_ups, hashes) for id_, draft in drafts.items()}


def _best_first(asked: list[Question], files: list[File], choice: Choice) -> list[Reading]:
    name = asked[0].file
    graded = choice.taken[name].file if name in choice.taken else None

    def rank(reading: Reading) -> tuple[int, ...]:
        states = [passage.state for passage in reading.passages.values()]
        return (
            shared_depth(reading.file.folder, choice.base),
            "answered" in states,
            "unclear" in states,
            reading.file is graded,
            -len(reading.file.parts),
            reading.is_named,
            reading.file.name == name,
            copy_number(reading.file.name),
            states.count("answered"),
        )

    return sorted(read_files(asked, files, graded), key=rank, reverse=True)


class _Draft:
    """One question's answer, put together from every file that has something for it."""

    def __init__(self, id_: str, readings: list[Reading], files: list[File]) -> None:
        self.attached = Attachments(files)
        self._best = readings[0] if readings else None
        self._state: AnswerState = readings[0].passages[id_].state if readings else "missing"
        self._texts: list[str] = []
        self._doubts: list[str] = []
        self._whole_file = ""
        seen = set()
        for reading in readings:
            passage, alone = reading.passages[id_], Attachments(files)
            text = alone.illustrate(passage.text, reading.document, reading.file)
            content = _hash(text, alone, passage.unshown)
            if reading is self._best:
                self.attached = alone
                self.attached.notes[:0] = passage.notes
                if passage.notes or passage.doubts:
                    self._whole_file = shorten(reading.document.text, MAX_ANSWER_LENGTH)
            elif content in seen or content == NO_ANSWER:
                continue
            elif text:
                self._doubts.append(f"{reading.file.shown} has another answer, which is shown too.")
                text = self.attached.illustrate(passage.text, reading.document, reading.file)
                text = f"---\n\n**From `{reading.file.shown}`:**\n\n{text}"
            seen.add(content)
            self._texts.append(text)
            self._doubts += passage.doubts
            self.attached.unshown += passage.unshown

    def finish(self, write_ups: list[File], extra_hashes: list[str]) -> Answer:
        """The last argument has the hashes of all files that no answer shows."""
        state, texts, doubts = self._state, list(self._texts), list(self._doubts)
        names = listed([file.shown for file in write_ups])
        if write_ups and state == "answered":
            self.attached.notes.append(f"Also handed in, and not shown here: {names}.")
        elif write_ups:
            doubts.append(f"No answer was found, but it may be in {names}.")
            texts += [self.attached.attach(file) for file in write_ups]
        if doubts and state != "answered":
            state = "unclear"
        text = "\n\n".join(filter(None, texts))
        if len(text) > MAX_ANSWER_LENGTH:
            cut = f"It is past {MAX_ANSWER_LENGTH:,} characters, so its middle is left out."
            self.attached.notes.insert(0, cut)
        return Answer(
            state,
            shorten(text, MAX_ANSWER_LENGTH),
            self.attached.figures,
            _hash(text, self.attached, extra_hashes if text or doubts else []),
            list(dict.fromkeys(doubts + self.attached.notes))[:_MOST_NOTES],
            self._best.file.shown if self._best else "",
            self._whole_file,
            doubts[:_MOST_NOTES],
        )


def _hash(text: str, attached: Attachments, more: Sequence[str]) -> str:
    unshown = (one.encode(errors="replace") for one in (*attached.unshown, *more))
    return digest([text.encode(errors="replace"), *attached.figures.values(), *unshown])
