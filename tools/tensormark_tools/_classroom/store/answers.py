"""A student's answers.json: their written answers and figures, by question."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tensormark._intake.written.answers import Answer
from tensormark._support.digests import digest
from tensormark_tools._output.stored import Stored

WITHDRAWN = "This answer is from an earlier hand-in. The latest one has none."


class StoredAnswers(Stored):
    FILE, FORMAT = "answers.json", 2
    stamp: str = ""  # A hash of the files that they were read from.
    answers: dict[str, dict[str, Any]] = {}  # Each `Answer`, with its figures as addresses.
    # The hashes that the same answers had in format 1. Marks may be stored under those.
    older_hashes: dict[str, str] = {}

    def by_question(self) -> dict[str, Answer]:
        return {
            id_: replace(Answer(**stored), figures=_from_addresses(stored["figures"]))
            for id_, stored in self.answers.items()
        }

    def updated(
        self, found: Mapping[str, Answer], stamp: str, older_stamp: str, renamed: Mapping[str, str]
    ) -> StoredAnswers:
        """Take in a new reading, without reopening the mark of an answer that has not changed.

        `older_stamp` is what format 1 would have given the same files.
        """
        known = {renamed.get(id_, id_): id_ for id_ in self.answers}
        earlier, new = self.by_question(), StoredAnswers(stamp=stamp)
        for id_, answer in found.items():
            if id_ in known:
                before = earlier[known[id_]]
                if stamp == self.stamp:
                    answer = before  # Another set of questions may cut the same text differently.
                elif self.stamp == older_stamp:
                    new.older_hashes[id_] = before.hash
                elif answer.is_empty and before.text:
                    answer = withdrawn(before)
                if answer.hash == before.hash and known[id_] in self.older_hashes:
                    new.older_hashes[id_] = self.older_hashes[known[id_]]
            new.answers[id_] = vars(answer) | {"figures": as_addresses(answer.figures)}
        return new


def withdrawn(answer: Answer) -> Answer:
    """A marker decides whether an answer that a resubmission left out still counts."""
    if WITHDRAWN in answer.notes:
        return answer
    hash_ = digest([answer.hash, WITHDRAWN])
    return replace(answer, state="unclear", hash=hash_, notes=[WITHDRAWN, *answer.notes])


def media_type(figure: str) -> str:
    """Intake names a figure for its type."""
    return "image/" + figure.rpartition(".")[2].replace("svg", "svg+xml")


def as_addresses(figures: Mapping[str, bytes]) -> dict[str, str]:
    return {
        name: f"data:{media_type(name)};base64,{base64.b64encode(content).decode()}"
        for name, content in figures.items()
    }


def _from_addresses(figures: Mapping[str, str]) -> dict[str, bytes]:
    return {name: base64.b64decode(text.partition(",")[2]) for name, text in figures.items()}
